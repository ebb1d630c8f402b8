// Keeps a renderer's tree of nodes in step with a mirror. The renderers' types are stated by shape, so that none
// has to be installed.

import type { Stop } from "./emitter.js";
import type { Pose, Poses } from "./interpolation.js";
import type { Change } from "./mirror.js";
import type { Entity } from "./types.js";

/** What a game says about its nodes. Every entity needs one, if only an empty group for its children. */
export interface Looks<Node> {
    create(entity: Entity): Node;
    change?(node: Node, entity: Entity, change: Change): void;
    destroy?(node: Node, entity: Entity): void;
}

/** How to handle one renderer's nodes. */
export interface Renderer<Node> {
    /** With no parent, to the root. */
    attach(node: Node, parent: Node | undefined): void;
    place(node: Node, pose: Pose, visible: boolean): void;
    remove(node: Node): void;
}

interface Bound<Node> {
    entity: Entity;
    node: Node;
    parent?: Node | null;
}

export class SceneBinding<Node> {
    readonly #bound = new Map<number, Bound<Node>>();
    readonly #stops: Stop[];

    constructor(
        private readonly poses: Poses,
        private readonly renderer: Renderer<Node>,
        private readonly looks: Looks<Node>,
    ) {
        const { mirror } = poses;
        const add = (entity: Entity) => {
            const node = looks.create(entity);
            if (node === undefined || node === null) {
                throw new TypeError(
                    `create() gave no node for entity ${entity.id}; give an empty group to draw nothing`,
                );
            }
            this.#bound.set(entity.id, { entity, node });
        };
        mirror.entities.forEach(add);
        this.#stops = [
            mirror.on("add", add),
            mirror.on("remove", ({ id }) => this.#remove(id)),
            mirror.on("change", (entity, change) => {
                const node = this.node(entity.id);
                if (node) {
                    looks.change?.(node, entity, change);
                }
            }),
        ];
    }

    node(id: number | null | undefined): Node | undefined {
        return typeof id === "number" ? this.#bound.get(id)?.node : undefined;
    }

    /** Call once before each picture. */
    update(): void {
        this.poses.update();
        const moved = [];
        for (const bound of this.#bound.values()) {
            const pose = this.poses.pose(bound.entity);
            const parent = this.node(pose.parent) ?? null;
            this.renderer.place(bound.node, pose, bound.entity.components.visibility?.visible !== false);
            if (parent !== bound.parent) {
                // By way of the root, or a parent and a child that swap would be a cycle for a moment.
                this.renderer.attach(bound.node, undefined);
                bound.parent = parent;
                moved.push(bound);
            }
        }
        moved.forEach(({ node, parent }) => parent && this.renderer.attach(node, parent));
    }

    dispose(): void {
        this.#stops.forEach((stop) => stop());
        this.#bound.forEach((_, id) => this.#remove(id));
    }

    #remove(id: number): void {
        const gone = this.#bound.get(id);
        if (gone) {
            this.#bound.delete(id);
            this.renderer.remove(gone.node);
            this.looks.destroy?.(gone.node, gone.entity);
        }
    }
}

interface Vector {
    set(x: number, y: number, z: number): unknown;
}

interface Quaternion {
    set(x: number, y: number, z: number, w: number): unknown;
}

/** three.js's Object3D. */
export interface ThreeNode {
    position: Vector;
    quaternion: Quaternion;
    scale: Vector;
    visible: boolean;
    add(child: ThreeNode): unknown;
    removeFromParent(): unknown;
}

export function bindThree<Node extends ThreeNode>(
    poses: Poses,
    root: ThreeNode,
    looks: Looks<Node>,
): SceneBinding<Node> {
    const renderer: Renderer<Node> = {
        attach: (node, parent) => (parent ?? root).add(node),
        remove: (node) => node.removeFromParent(),
        place(node, { position, rotation, scale }, visible) {
            node.position.set(...position);
            node.quaternion.set(...rotation);
            node.scale.set(...scale);
            node.visible = visible;
        },
    };
    return new SceneBinding(poses, renderer, looks);
}

/** Babylon.js's TransformNode. Its scene needs `useRightHandedSystem`. */
export interface BabylonNode {
    position: Vector;
    rotation: { toQuaternion(): Quaternion };
    rotationQuaternion: Quaternion | null;
    scaling: Vector;
    parent: unknown;
    setEnabled(enabled: boolean): void;
    dispose(keepChildren: boolean): void;
}

export function bindBabylon<Node extends BabylonNode>(poses: Poses, looks: Looks<Node>): SceneBinding<Node> {
    const renderer: Renderer<Node> = {
        attach: (node, parent) => (node.parent = parent ?? null),
        remove: (node) => node.dispose(true),
        place(node, { position, rotation, scale }, visible) {
            node.position.set(...position);
            (node.rotationQuaternion ??= node.rotation.toQuaternion()).set(...rotation);
            node.scaling.set(...scale);
            node.setEnabled(visible);
        },
    };
    return new SceneBinding(poses, renderer, looks);
}
