import type { Quat, Transform, Vec3 } from "./types.js";

export const ZERO: Vec3 = [0, 0, 0];
export const IDENTITY: Transform = { position: ZERO, rotation: [0, 0, 0, 1], scale: [1, 1, 1] };

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const multiply = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
export const times = (a: Vec3, factor: number): Vec3 => [a[0] * factor, a[1] * factor, a[2] * factor];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));
export const mix = (a: Vec3, b: Vec3, share: number): Vec3 => add(a, times(subtract(b, a), share));
export const limit = (a: Vec3, most: number): Vec3 => (length(a) > most ? times(a, most / length(a)) : a);
export const invert = ([x, y, z, w]: Quat): Quat => [-x, -y, -z, w];

/** The world keeps a rotation as it was given, and ignores its length, which a renderer would take as scale. */
export function withUnitRotation(transform: Transform): Transform {
    const [x, y, z, w] = transform.rotation;
    const size = Math.sqrt(x * x + y * y + z * z + w * w);
    if (Math.abs(size - 1) < 1e-6) {
        return transform;
    }
    return { ...transform, rotation: size > 0 ? [x / size, y / size, z / size, w / size] : IDENTITY.rotation };
}

function cross(a: Vec3, b: Vec3): Vec3 {
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function rotate([x, y, z, w]: Quat, vector: Vec3): Vec3 {
    const twice = times(cross([x, y, z], vector), 2);
    return add(add(vector, times(twice, w)), cross([x, y, z], twice));
}

export function compose([ax, ay, az, aw]: Quat, [bx, by, bz, bw]: Quat): Quat {
    const a: Vec3 = [ax, ay, az];
    const b: Vec3 = [bx, by, bz];
    return [...add(add(times(b, aw), times(a, bw)), cross(a, b)), aw * bw - dot(a, b)];
}

/** Turns at an even speed, the shorter way round. */
export function slerp(a: Quat, b: Quat, share: number): Quat {
    const cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
    const angle = Math.acos(Math.min(Math.abs(cosine), 1));
    const weigh = (part: number) => (angle < 1e-4 ? part : Math.sin(part * angle) / Math.sin(angle));
    const ofA = weigh(1 - share);
    const ofB = cosine < 0 ? -weigh(share) : weigh(share);
    return [a[0] * ofA + b[0] * ofB, a[1] * ofA + b[1] * ofB, a[2] * ofA + b[2] * ofB, a[3] * ofA + b[3] * ofB];
}

/** A child's pose in its parent's parent's space. */
export function nest(parent: Transform, child: Transform): Transform {
    return {
        position: add(parent.position, rotate(parent.rotation, multiply(parent.scale, child.position))),
        rotation: compose(parent.rotation, withUnitRotation(child).rotation),
        scale: multiply(parent.scale, child.scale),
    };
}
