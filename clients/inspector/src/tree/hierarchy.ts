// Each entity's children, which the mirror does not keep.

import type { Entity, Mirror } from "worldd-client";

export class Hierarchy {
    /** Rises whenever an entity comes, goes, moves in the tree, or changes its names or its set of components. */
    version = 0;
    #children = new Map<number | null, Entity[]>();
    #indexedVersion = 0;

    constructor(private readonly mirror: Mirror) {
        mirror.on("add", () => this.version++);
        mirror.on("remove", () => this.version++);
        mirror.on("change", (entity, { identity, components, before }) => {
            if (identity || components.some((name) => name in entity.components !== name in before.components)) {
                this.version++;
            }
        });
    }

    /** In order of id. Null stands for the scene root. */
    childrenOf(parent: number | null): readonly Entity[] {
        if (this.#indexedVersion !== this.version) {
            this.#index();
        }
        return this.#children.get(parent) ?? NONE;
    }

    /** Visits depth first, and goes below those for which `visit` returns true. */
    walk(top: readonly Entity[], visit: (entity: Entity, depth: number) => boolean): void {
        const levels = [{ siblings: top, next: 0 }];
        for (let level = levels.at(-1); level; level = levels.at(-1)) {
            const entity = level.siblings[level.next++];
            if (!entity) {
                levels.pop();
            } else if (visit(entity, levels.length - 1) && this.childrenOf(entity.id).length > 0) {
                levels.push({ siblings: this.childrenOf(entity.id), next: 0 });
            }
        }
    }

    #index(): void {
        this.#indexedVersion = this.version;
        this.#children = new Map();
        for (const entity of [...this.mirror.entities.values()].sort((a, b) => a.id - b.id)) {
            const siblings = this.#children.get(entity.parent);
            if (siblings) {
                siblings.push(entity);
            } else {
                this.#children.set(entity.parent, [entity]);
            }
        }
    }
}

const NONE: readonly Entity[] = [];
