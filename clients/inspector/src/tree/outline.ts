// Which entities the tree lists: those whose ancestors are open or, in a search, the matches with their ancestors.

import type { Entity, Mirror } from "worldd-client";
import { wordFilter } from "../text.js";
import type { Hierarchy } from "./hierarchy.js";

export interface Row {
    entity: Entity;
    depth: number;
    /** Undefined if it has no children. */
    isOpen: boolean | undefined;
    /** False for one that is listed only as the way to a match. */
    isMatch: boolean;
}

function searchText({ id, key, name, tags, components }: Entity): string {
    return `#${id} ${name ?? ""} ${key ?? ""} ${tags.join(" ")} ${Object.keys(components).join(" ")}`.toLowerCase();
}

export class Outline {
    readonly open = new Set<number>();
    query = "";
    matchCount = 0;

    constructor(
        private readonly mirror: Mirror,
        private readonly hierarchy: Hierarchy,
    ) {}

    get isSearching(): boolean {
        return this.query.trim() !== "";
    }

    rows(): Row[] {
        const { hierarchy } = this;
        const found = this.isSearching ? this.#search() : undefined;
        const open = found?.ancestors ?? this.open;
        const rows: Row[] = [];
        hierarchy.walk(hierarchy.childrenOf(null), (entity, depth) => {
            const isOpen = open.has(entity.id);
            const isMatch = found?.matches.has(entity.id) ?? true;
            if (isMatch || isOpen) {
                rows.push({
                    entity,
                    depth,
                    isMatch,
                    isOpen: hierarchy.childrenOf(entity.id).length > 0 ? isOpen : undefined,
                });
            }
            return isOpen;
        });
        return rows;
    }

    /** Opens its ancestors, and says whether any was shut. */
    expose(entity: Entity): boolean {
        const before = this.open.size;
        this.#addAncestors(entity, this.open, false);
        return this.open.size > before;
    }

    #search(): { matches: Set<number>; ancestors: Set<number> } {
        const passes = wordFilter(this.query);
        const matches = new Set<number>();
        const ancestors = new Set<number>();
        for (const entity of this.mirror.entities.values()) {
            if (passes(searchText(entity))) {
                matches.add(entity.id);
                this.#addAncestors(entity, ancestors, true);
            }
        }
        this.matchCount = matches.size;
        return { matches, ancestors };
    }

    #addAncestors(entity: Entity, ids: Set<number>, stopsAtKnown: boolean): void {
        for (
            let id = entity.parent;
            id !== null && !(stopsAtKnown && ids.has(id));
            id = this.mirror.get(id)?.parent ?? null
        ) {
            ids.add(id);
        }
    }
}
