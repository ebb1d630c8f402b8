// A copy of the world, kept by applying frames. An entity stays one object for as long as it is there. Its
// components are replaced and never written to, so an old one can be kept and compared.

import { Emitter } from "./emitter.js";
import { type EntityRecord, type Frame, isFields, member, setMember } from "./frame.js";
import { IDENTITY, nest } from "./math.js";
import type { Components, Entity, Fields, Transform } from "./types.js";

export interface Change {
    /** The names of those that were added, changed or removed. */
    components: string[];
    /** Whether its key, name, tags or parent may have changed. */
    identity: boolean;
    before: Readonly<Entity>;
}

export type Removal = "deleted" | "left" | "reset";

/** Called once a whole frame is applied, in this order. Parents are added before their children. */
export interface MirrorSignals {
    remove: [entity: Entity, why: Removal];
    add: [entity: Entity];
    change: [entity: Entity, change: Change];
    frame: [frame: Frame];
}

const THE_WORLD = 0;

function merge(old: unknown, changes: unknown): unknown {
    if (!isFields(old) || !isFields(changes)) {
        return changes;
    }
    const merged = { ...old };
    for (const [name, value] of Object.entries(changes)) {
        setMember(merged, name, merge(member(old, name), value));
    }
    return merged;
}

function componentsAfter(old: Components, { fresh, components, changes, removed }: EntityRecord): Components {
    const merged = merge({ ...(fresh ? {} : old), ...components }, changes ?? {}) as Fields;
    removed?.forEach((name) => Reflect.deleteProperty(merged, name));
    return merged;
}

function update(entity: Entity, record: EntityRecord): Change {
    const before = { ...entity };
    entity.components = componentsAfter(entity.components, record);
    if (record.tags) {
        entity.key = record.key ?? null;
        entity.name = record.name ?? null;
        entity.tags = record.tags;
        entity.parent = record.parent ?? null;
        if (record.persistent) {
            entity.persistent = true;
        } else {
            delete entity.persistent;
        }
    }
    const touched = Object.keys({ ...(record.fresh && before.components), ...record.components, ...record.changes });
    return { components: [...touched, ...(record.removed ?? [])], identity: !!record.tags, before };
}

export class Mirror extends Emitter<MirrorSignals> {
    readonly #entities = new Map<number, Entity>();
    tick = 0;
    /** The last numbered write of this session that the state includes, and its tick. */
    seq: number | undefined;
    seqTick: number | undefined;
    /** Whether nothing is waiting to enter. */
    whole = false;
    /** The world's own components: its scripts and behaviours. */
    world: Components = {};

    constructor() {
        super(["remove", "add", "change", "frame"]);
    }

    get entities(): ReadonlyMap<number, Entity> {
        return this.#entities;
    }

    /** By id, or by key, which searches. */
    get(entity: number | string | null | undefined): Entity | undefined {
        if (typeof entity === "string") {
            return [...this.#entities.values()].find(({ key }) => key === entity);
        }
        return this.#entities.get(entity ?? THE_WORLD);
    }

    /** The entity, then its parent, and so on. */
    *lineage(entity: Entity): Generator<Entity> {
        for (let next: Entity | undefined = entity; next; next = this.get(next.parent)) {
            yield next;
        }
    }

    worldTransform(entity: Entity): Transform {
        const lineage = [...this.lineage(entity)];
        return lineage.reduceRight((pose, { components }) => nest(pose, components.transform ?? IDENTITY), IDENTITY);
    }

    isVisible(entity: Entity): boolean {
        return [...this.lineage(entity)].every(({ components }) => components.visibility?.visible !== false);
    }

    apply(frame: Frame): void {
        const removed = this.#drop(frame);
        const added = new Set<Entity>();
        const changed: [Entity, Change][] = [];
        for (const record of frame.entities ?? []) {
            const entity = this.#entities.get(record.id);
            if (record.id === THE_WORLD) {
                this.world = componentsAfter(this.world, record);
            } else if (entity) {
                changed.push([entity, update(entity, record)]);
            } else {
                added.add(this.#enter(record));
            }
        }
        this.tick = frame.tick;
        this.seq = frame.seq;
        this.seqTick = frame.seqTick;
        this.whole = frame.whole ?? false;

        removed.forEach(([entity, why]) => this.emit("remove", entity, why));
        this.#announce(added);
        changed.forEach(([entity, change]) => this.emit("change", entity, change));
        this.emit("frame", frame);
    }

    /** What a reset sends again at once is changed rather than removed, so that a reconnection does not flicker. */
    #drop({ reset, deleted = [], left = [], entities = [] }: Frame): [Entity, Removal][] {
        const again = new Set(reset ? entities.map(({ id }) => id) : []);
        const stale = reset ? [...this.#entities.keys()].filter((id) => !again.has(id)) : [];
        if (reset || deleted.includes(THE_WORLD)) {
            this.world = {};
        }
        const removed: [Entity, Removal][] = [];
        for (const [ids, why] of [
            [deleted, "deleted"],
            [left, "left"],
            [stale, "reset"],
        ] as const) {
            for (const id of ids) {
                const entity = this.#entities.get(id);
                if (entity) {
                    this.#entities.delete(id);
                    removed.push([entity, why]);
                }
            }
        }
        return removed;
    }

    #enter(record: EntityRecord): Entity {
        const entity: Entity = { id: record.id, key: null, name: null, tags: [], parent: null, components: {} };
        update(entity, record);
        this.#entities.set(entity.id, entity);
        return entity;
    }

    #announce(added: Set<Entity>): void {
        for (const entity of added) {
            const waiting = [];
            for (let next: Entity | undefined = entity; next && added.delete(next); next = this.get(next.parent)) {
                waiting.push(next);
            }
            waiting.reverse().forEach((next) => this.emit("add", next));
        }
    }
}
