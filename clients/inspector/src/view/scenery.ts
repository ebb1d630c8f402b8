// Turns the mirror into layers of instances. It starts afresh after each change: there is no second scene graph to
// keep in step, and moving the camera costs none of this.

import { Matrix4, Quaternion, Vector3 } from "three";
import type { Entity, Fields, Transform, Vec3 } from "worldd-client";
import type { Session } from "../session.js";
import type { Style, Tint } from "./batch.js";
import { Layer } from "./layer.js";
import type { ModelBoxes } from "./model-boxes.js";
import { BOX, LINK, MARKER, type Shape, shapeOf } from "./shapes.js";

/** Above this many entities, round shapes have fewer faces. */
export const CROWD = 5000;

const TINTS = {
    plain: [0.72, 0.75, 0.82, 1],
    body: [0.44, 0.86, 0.55, 0.9],
    fixed: [0.44, 0.86, 0.55, 0.35],
    zone: [0.78, 0.57, 0.92, 0.8],
    marker: [0.6, 0.64, 0.72, 0.9],
    link: [0.42, 0.69, 1, 0.7],
    selected: [1, 0.72, 0.2, 1],
} as const;

export type LayerName = "shapes" | "colliders" | "zones" | "hierarchy";
type Put = (layer: LayerName, shape: Shape, style: Style, matrix: Matrix4, tint: Tint) => void;

const ORIGIN: Vec3 = [0, 0, 0];
const [position, scale, rotation, local, placed] = [
    new Vector3(),
    new Vector3(),
    new Quaternion(),
    new Matrix4(),
    new Matrix4(),
];

function nest(target: Matrix4, parent: Matrix4 | undefined, transform: Transform | undefined): Matrix4 {
    if (transform) {
        target.compose(
            position.fromArray(transform.position),
            rotation.fromArray([...transform.rotation]),
            scale.fromArray(transform.scale),
        );
    } else {
        target.identity();
    }
    return parent ? target.premultiply(parent) : target;
}

function fit(world: Matrix4, [width, height, depth]: Vec3, [x, y, z]: Vec3 = ORIGIN): Matrix4 {
    return placed.multiplyMatrices(world, local.makeScale(width, height, depth).setPosition(x, y, z));
}

/** Physics keeps spheres and capsules round under an uneven scale. */
function keepRound(matrix: Matrix4, shape: unknown): Matrix4 {
    if (shape !== "sphere" && shape !== "capsule") {
        return matrix;
    }
    const { x, y, z } = scale.setFromMatrixScale(matrix);
    const radius = Math.max(x, z, shape === "sphere" ? y : 0);
    return matrix.scale(scale.set(radius / x, shape === "sphere" ? radius / y : 1, radius / z));
}

export class Scenery {
    readonly layers: Record<LayerName, Layer> = {
        shapes: new Layer(),
        colliders: new Layer(),
        zones: new Layer(),
        hierarchy: new Layer(),
    };
    readonly selection = new Layer();

    constructor(
        private readonly session: Session,
        private readonly models: ModelBoxes,
    ) {}

    rebuild(): void {
        const { hierarchy, mirror } = this.session;
        const { layers } = this;
        const lineage: Matrix4[] = [];
        let id = 0;
        const put: Put = (name, shape, style, matrix, tint) =>
            layers[name].group.visible && layers[name].add(id, shape, style, matrix, tint);
        Object.values(layers).forEach((layer) => layer.begin(mirror.entities.size > CROWD));
        hierarchy.walk(hierarchy.childrenOf(null), (entity, depth) => {
            if (entity.components.visibility?.visible === false) {
                return false;
            }
            const parent = depth > 0 ? lineage[depth - 1] : undefined;
            const world = nest((lineage[depth] ??= new Matrix4()), parent, entity.components.transform);
            id = entity.id;
            this.#describe(entity, world, put);
            if (parent) {
                const { x, y, z } = scale.setFromMatrixPosition(world).sub(position.setFromMatrixPosition(parent));
                put(
                    "hierarchy",
                    LINK,
                    "overlay",
                    placed.set(x, 0, 0, 0, y, 0, 0, 0, z, 0, 0, 0, 0, 0, 0, 1).setPosition(position),
                    TINTS.link,
                );
            }
            return true;
        });
        Object.values(layers).forEach((layer) => layer.end());
    }

    outlineSelected(): void {
        const { selected, mirror } = this.session;
        this.selection.begin(false);
        if (selected) {
            const world = [...mirror.lineage(selected)].reduceRight(
                (parent, { components }) => nest(new Matrix4(), parent, components.transform),
                new Matrix4(),
            );
            this.#describe(selected, world, (_, shape, __, matrix) =>
                this.selection.add(selected.id, shape, "overlay", matrix, TINTS.selected),
            );
        }
        this.selection.end();
    }

    #describe(entity: Entity, world: Matrix4, put: Put): void {
        const { physics, character, zone } = entity.components;
        const box = this.models.of(entity);
        const outline = (layer: LayerName, fields: Fields | undefined, tint: Tint) => {
            const sized = fields && (shapeOf(fields) ?? (box && { shape: BOX, ...box }));
            if (sized) {
                const center = ("center" in sized ? sized.center : fields.center) as Vec3 | undefined;
                put(layer, sized.shape, "lines", keepRound(fit(world, sized.size, center), fields.shape), tint);
            }
            return sized !== undefined;
        };
        const shown = [
            this.#describeMesh(entity, world, put),
            outline("colliders", physics?.collider, physics?.rigidbody ? TINTS.body : TINTS.fixed),
            outline("colliders", character && { ...character, shape: "capsule" }, TINTS.body),
            outline("zones", zone as Fields | undefined, TINTS.zone),
        ];
        if (box) {
            put("shapes", BOX, "glass", fit(world, box.size, box.center), [0.72, 0.75, 0.82, 0.45]);
        } else if (!shown.includes(true)) {
            put("hierarchy", MARKER, "lines", placed.identity().copyPosition(world), TINTS.marker);
        }
    }

    #describeMesh({ components }: Entity, world: Matrix4, put: Put): boolean {
        const { meshGeometry, material, instancedMesh } = components;
        const sized = meshGeometry && shapeOf(meshGeometry);
        if (!sized) {
            return false;
        }
        const [r, g, b, alpha] = material?.color ?? TINTS.plain;
        const tint: Tint = [r, g, b, Math.max(0.1, alpha * (material?.opacity ?? 1))];
        const style = material?.wireframe ? "lines" : tint[3] < 1 ? "glass" : "solid";
        const copies = (instancedMesh as { instances?: Partial<Transform>[] | null } | undefined)?.instances;
        for (const copy of copies ?? [undefined]) {
            const pose = copy
                ? nest(new Matrix4(), world, { position: ORIGIN, rotation: [0, 0, 0, 1], scale: [1, 1, 1], ...copy })
                : world;
            put("shapes", sized.shape, style, fit(pose, sized.size), tint);
        }
        return true;
    }
}
