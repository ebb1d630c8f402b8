// The colliders around a character, as far as prediction needs them.

import { add, clamp, distance, invert, length, multiply, rotate, subtract, times, ZERO } from "./math.js";
import type { Collider, Quat, Transform, Vec3 } from "./types.js";

/** A box or an upright cylinder, swollen by `radius`. A sphere is a swollen point, and a capsule a swollen line. */
export interface Solid {
    centre: Vec3;
    rotation: Quat;
    half: Vec3;
    radius: number;
    isCylinder: boolean;
}

/** Upright. `reach` is from its centre to that of either end. */
export interface Capsule {
    reach: number;
    radius: number;
}

export interface Contact {
    point: Vec3;
    /** Out of the solid. */
    normal: Vec3;
    /** Negative if they are apart. */
    depth: number;
}

/** A plane is the top of a box that reaches this many metres each way. */
const FAR = 1e6;

/** Gives nothing for hulls and meshes. */
export function solidOf({ shape, size, radius, height, center }: Collider, pose: Transform): Solid | undefined {
    const scale: Vec3 = [Math.abs(pose.scale[0]), Math.abs(pose.scale[1]), Math.abs(pose.scale[2])];
    const centre = add(pose.position, rotate(pose.rotation, multiply(pose.scale, center)));
    const solid = { centre, rotation: pose.rotation, half: ZERO, radius: 0, isCylinder: false };
    const wide = radius * Math.max(scale[0], scale[2]);
    const tall = (height * scale[1]) / 2;
    switch (shape) {
        case "box":
            return { ...solid, half: times(multiply(size, scale), 0.5) };
        case "sphere":
            return { ...solid, radius: radius * Math.max(...scale) };
        case "capsule":
            return { ...solid, half: [0, Math.max(tall - wide, 0), 0], radius: wide };
        case "cylinder":
            return { ...solid, half: [wide, tall, wide], isCylinder: true };
        case "plane":
            return { ...solid, centre: add(centre, rotate(pose.rotation, [0, -FAR, 0])), half: [FAR, FAR, FAR] };
        default:
            return undefined;
    }
}

function nearestInCore({ centre, rotation, half, isCylinder }: Solid, point: Vec3): Vec3 {
    const [x, y, z] = rotate(invert(rotation), subtract(point, centre));
    const shrink = isCylinder ? Math.min(half[0] / (Math.hypot(x, z) || 1), 1) : 1;
    const inside = (lane: number, most: number) => clamp(lane, -most, most);
    const local: Vec3 = [inside(x * shrink, half[0]), inside(y, half[1]), inside(z * shrink, half[2])];
    return add(centre, rotate(rotation, local));
}

export function distanceTo(solid: Solid, point: Vec3): number {
    return distance(nearestInCore(solid, point), point) - solid.radius;
}

/** Gives nothing if the capsule's axis is inside the core, where no way out is the right one. */
export function contact(solid: Solid, { reach, radius }: Capsule, centre: Vec3): Contact | undefined {
    // Both are convex, so going back and forth between them closes in on the nearest pair of points.
    let onAxis = centre;
    let onCore = nearestInCore(solid, onAxis);
    for (let i = 0; i < 4; i++) {
        onAxis = [centre[0], clamp(onCore[1], centre[1] - reach, centre[1] + reach), centre[2]];
        onCore = nearestInCore(solid, onAxis);
    }
    const way = subtract(onAxis, onCore);
    if (length(way) < 1e-6) {
        return undefined;
    }
    const normal = times(way, 1 / length(way));
    return { point: add(onCore, times(normal, solid.radius)), normal, depth: radius + solid.radius - length(way) };
}
