// The geometry of each shape, at unit size wherever scaling can give the rest, so that its users are drawn together.

import * as three from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Fields, Vec3 } from "worldd-client";

export interface Shape {
    /** Equal for those that share a geometry. */
    key: string;
    solid(isCoarse: boolean): three.BufferGeometry;
    /** Pairs of points. Without it, the solid's edges. */
    lines?(): three.BufferGeometry;
}

export interface Sized {
    shape: Shape;
    size: Vec3;
}

const UNIT: Vec3 = [1, 1, 1];
const PLANE_SIZE: Vec3 = [100, 1, 100];
const ROUND = 32;

function segments(points: Vec3[]): three.BufferGeometry {
    return new three.BufferGeometry().setAttribute("position", new three.Float32BufferAttribute(points.flat(), 3));
}

/** A closed loop through `at`, which is given the cosine and sine of each angle. */
function loop(at: (cosine: number, sine: number) => Vec3): Vec3[] {
    const point = (index: number) =>
        at(Math.cos((2 * Math.PI * (index + 0.5)) / ROUND), Math.sin((2 * Math.PI * (index + 0.5)) / ROUND));
    return Array.from({ length: ROUND }, (_, index) => [point(index), point(index + 1)]).flat();
}

function ring(y: number): Vec3[] {
    return loop((cosine, sine) => [cosine, y, sine]);
}

/** Of radius 1, with its caps' centres this far apart. With none between them, it is a sphere. */
function capsule(length: number): Shape {
    const lift = (sine: number) => sine + (Math.sign(sine) * length) / 2;
    return {
        key: `capsule ${length}`,
        solid: (isCoarse) => new three.CapsuleGeometry(1, length, isCoarse ? 1 : 6, isCoarse ? 6 : 24),
        lines: () =>
            segments([
                ...ring(length / 2),
                ...ring(-length / 2),
                ...loop((c, s) => [c, lift(s), 0]),
                ...loop((c, s) => [0, lift(s), c]),
            ]),
    };
}

export const BOX: Shape = { key: "box", solid: () => new three.BoxGeometry() };
const SPHERE: Shape = {
    ...capsule(0),
    solid: (isCoarse) => new three.SphereGeometry(1, isCoarse ? 6 : 24, isCoarse ? 4 : 16),
    key: "sphere",
};
const PLANE: Shape = { key: "plane", solid: () => new three.PlaneGeometry().rotateX(-Math.PI / 2) };
const CONE: Shape = { key: "cone", solid: (isCoarse) => new three.ConeGeometry(1, 1, isCoarse ? 6 : ROUND) };
const CYLINDER: Shape = {
    key: "cylinder",
    solid: (isCoarse) => new three.CylinderGeometry(1, 1, 1, isCoarse ? 6 : ROUND),
    lines: () =>
        segments([
            ...ring(0.5),
            ...ring(-0.5),
            ...[-1, 1].flatMap((side): Vec3[] => [
                [side, -0.5, 0],
                [side, 0.5, 0],
                [0, -0.5, side],
                [0, 0.5, side],
            ]),
        ]),
};

/** Stands for an entity that has nothing else to show. */
export const MARKER: Shape = { key: "marker", solid: () => new three.OctahedronGeometry(0.15) };
/** From the origin to (1, 0, 0). */
export const LINK: Shape = {
    key: "link",
    solid: () => segments([]),
    lines: () =>
        segments([
            [0, 0, 0],
            [1, 0, 0],
        ]),
};

/** Fields are replaced and never written to, so a list that is the same object has the same shape. */
const listed = new WeakMap<object, Shape>();

function listedShape(
    list: unknown,
    identity: unknown,
    solid: (numbers: number[]) => three.BufferGeometry,
): Sized | undefined {
    if (!Array.isArray(list)) {
        return undefined;
    }
    const shape = listed.get(identity ?? list) ?? {
        key: JSON.stringify([list, identity]),
        solid: () => solid(list.flat() as number[]),
    };
    listed.set(identity ?? list, shape);
    return { shape, size: UNIT };
}

function hull(numbers: number[]): three.BufferGeometry {
    const points = Array.from({ length: Math.floor(numbers.length / 3) }, (_, index) =>
        new three.Vector3().fromArray(numbers, index * 3),
    );
    try {
        return new ConvexGeometry(points);
    } catch {
        // Points that span no volume have no hull, and the daemon makes no shape of them either.
        return segments([]);
    }
}

function triangles(numbers: number[], indices: unknown): three.BufferGeometry {
    const indexed = new three.BufferGeometry().setAttribute("position", new three.Float32BufferAttribute(numbers, 3));
    const geometry = Array.isArray(indices) ? indexed.setIndex(indices as number[]).toNonIndexed() : indexed;
    geometry.computeVertexNormals();
    return geometry;
}

/** Of a `meshGeometry`, a collider or a zone. One that comes from a model has none. */
export function shapeOf(fields: Fields): Sized | undefined {
    const { size, radius, height } = fields as { size: Vec3; radius: number; height: number };
    switch (fields.shape) {
        case "box":
            return { shape: BOX, size };
        case "plane":
            return { shape: PLANE, size: "center" in fields ? PLANE_SIZE : size };
        case "sphere":
            return { shape: SPHERE, size: [radius, radius, radius] };
        case "cylinder":
            return { shape: CYLINDER, size: [radius, height, radius] };
        case "cone":
            return { shape: CONE, size: [radius, height, radius] };
        case "capsule":
            // Rounding lets those of nearly the same proportions share a geometry.
            return {
                shape: capsule(Number(Math.max(0, height / radius - 2).toPrecision(2))),
                size: [radius, radius, radius],
            };
        case "hull":
            return listedShape(fields.points, undefined, hull);
        case "triangles":
            return listedShape(fields.positions, fields, (numbers) => triangles(numbers, fields.indices));
        default:
            return undefined;
    }
}
