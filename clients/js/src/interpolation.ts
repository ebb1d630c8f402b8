// Shows the world a little in the past, where there is a frame on either side to blend.

import { type Clock, Playhead } from "./clock.js";
import type { Stop } from "./emitter.js";
import type { Frame } from "./frame.js";
import { clamp, distance, IDENTITY, mix, slerp, withUnitRotation } from "./math.js";
import type { Mirror } from "./mirror.js";
import type { Entity, Transform } from "./types.js";

/** A transform, with the parent in whose space it is. */
export interface Pose extends Transform {
    parent: number | null;
}

/** Says where to draw each entity. */
export interface Poses {
    readonly mirror: Mirror;
    /** Call once before each picture. */
    update(): void;
    pose(entity: Entity): Pose;
}

export interface InterpolationOptions {
    /** How far to stay behind the latest frame. By default, as little as the frames' spacing and jitter allow. */
    delayMs?: number;
    /** A move of more metres than this from one frame to the next is a jump. 4 by default. */
    teleportDistance?: number;
}

interface Sample extends Pose {
    tick: number;
}

const ARRIVALS = 40;
const LONGEST_DELAY_MS = 1000;

function poseOf({ components, parent }: Readonly<Entity>): Pose {
    return { ...withUnitRotation(components.transform ?? IDENTITY), parent };
}

function checkEntity(given: unknown): void {
    if (typeof given !== "object" || given === null) {
        throw new TypeError(`pose() takes an entity, as mirror.get() gives, not ${String(given)}`);
    }
}

export class Interpolation implements Poses {
    readonly mirror: Mirror;
    readonly #clock: Clock;
    readonly #options: InterpolationOptions;
    readonly #playhead: Playhead;
    /** Only of entities that have moved of late. */
    readonly #tracks = new Map<number, Sample[]>();
    readonly #stops: Stop[];
    /** For each recent frame, the frame before it would have had to be shown by then: its tick less the time. */
    #deadlines: number[] = [];
    #frameTick: number;
    /** The world's time that is shown. */
    tick: number;

    constructor({ mirror, clock }: { mirror: Mirror; clock: Clock }, options: InterpolationOptions = {}) {
        this.mirror = mirror;
        this.#clock = clock;
        this.#options = options;
        this.#playhead = new Playhead(clock);
        this.tick = this.#frameTick = mirror.tick;
        this.#stops = [
            mirror.on("change", (entity, { before }) => this.#track(entity, before)),
            mirror.on("remove", ({ id }) => this.#tracks.delete(id)),
            mirror.on("frame", (frame) => this.#pace(frame)),
        ];
    }

    update(): void {
        const offset = Math.min(...this.#deadlines);
        const target = this.#clock.ticksIn(this.#clock.now()) + offset;
        const tick = Number.isFinite(target) ? this.#playhead.follow(target) : this.#frameTick;
        this.tick = clamp(tick, this.#oldestTick(), this.#frameTick);
    }

    pose(entity: Entity): Pose {
        checkEntity(entity);
        const track = this.#tracks.get(entity.id) ?? [];
        const index = track.findIndex(({ tick }) => tick > this.tick);
        const to = track[index];
        const from = track[index - 1] ?? to;
        if (!from || !to || (from.parent !== null && !this.mirror.get(from.parent))) {
            return poseOf(entity);
        }
        const { teleportDistance = 4 } = this.#options;
        if (from === to || from.parent !== to.parent || distance(from.position, to.position) > teleportDistance) {
            return from;
        }
        const share = (this.tick - from.tick) / (to.tick - from.tick);
        return {
            position: mix(from.position, to.position, share),
            rotation: slerp(from.rotation, to.rotation, share),
            scale: mix(from.scale, to.scale, share),
            parent: to.parent,
        };
    }

    dispose(): void {
        this.#stops.forEach((stop) => stop());
    }

    #oldestTick(): number {
        return this.#frameTick - this.#clock.ticksIn(Math.max(LONGEST_DELAY_MS, this.#options.delayMs ?? 0));
    }

    #track(entity: Entity, before: Readonly<Entity>): void {
        if (entity.components.transform === before.components.transform && entity.parent === before.parent) {
            return;
        }
        const track = this.#tracks.get(entity.id) ?? [];
        // It stood still until the last frame, however long ago it last moved.
        if (track.at(-1)?.tick !== this.#frameTick) {
            track.push({ ...poseOf(before), tick: this.#frameTick });
        }
        track.push({ ...poseOf(entity), tick: this.mirror.tick });
        this.#tracks.set(entity.id, track);
    }

    #pace({ tick, reset }: Frame): void {
        const { delayMs } = this.#options;
        const now = this.#clock.ticksIn(this.#clock.now());
        if (reset || tick < this.#frameTick) {
            this.#tracks.clear();
            this.#deadlines = [];
        } else {
            const shown = delayMs === undefined ? this.#frameTick : tick - this.#clock.ticksIn(delayMs);
            this.#deadlines = [...this.#deadlines.slice(1 - ARRIVALS), shown - now];
        }
        this.#frameTick = tick;
        const oldest = Math.max(
            this.#oldestTick(),
            Math.min(this.tick, tick) - this.#clock.ticksIn(LONGEST_DELAY_MS / 4),
        );
        for (const [id, track] of this.#tracks) {
            while ((track[1]?.tick ?? Infinity) < oldest) {
                track.shift();
            }
            if (track.length === 1) {
                this.#tracks.delete(id);
            }
        }
    }
}
