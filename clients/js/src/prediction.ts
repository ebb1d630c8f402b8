// Draws the player's avatar in the future: at the tick that an input sent now will just reach. Each input asks for
// its tick, so the world does what was predicted, whatever the jitter. New frames restart the prediction from the
// truth, and any difference fades rather than jumps.

import { CharacterPredictor } from "./character.js";
import type { Client } from "./client.js";
import { Playhead } from "./clock.js";
import { Emitter, type Stop } from "./emitter.js";
import type { WorlddError } from "./errors.js";
import { Interpolation, type InterpolationOptions, type Pose, type Poses } from "./interpolation.js";
import { add, clamp, distance, length, mix, slerp, subtract, times, ZERO } from "./math.js";
import type { Mirror } from "./mirror.js";
import { type TickInput, Timeline } from "./timeline.js";
import type { Actions, Entity, Quat, Vec3 } from "./types.js";

export type { TickInput };

export interface Placement {
    position: Vec3;
    rotation: Quat;
}

/** A game's rules of movement. States are kept, so none may be changed once it is returned. */
export interface Predictor<State> {
    /** The state in the mirror, or nothing if it cannot be predicted now. `latest` is the last that was predicted. */
    read(avatar: Entity, mirror: Mirror, latest?: State): State | undefined;
    step(state: State, input: TickInput, dt: number): State;
    /** By id, in their parents' space: the avatar, and whatever else the state moves. */
    place(state: State): ReadonlyMap<number, Placement>;
}

export interface PredictionOptions extends InterpolationOptions {
    predictor?: Predictor<unknown>;
    /** How many ticks early an input aims to arrive. 1 by default. */
    marginTicks?: number;
    /** The time in which a correction fades to a third. 100 by default. */
    smoothingMs?: number;
    /** A correction of more metres than this is made at once. 3 by default. */
    snapDistance?: number;
}

export interface PredictionSignals {
    /** How far the latest frames moved the predicted avatar. */
    correction: [metres: number];
    /** An input missed its tick. */
    late: [ticks: number];
    refused: [error: WorlddError];
}

/** What prediction needs of a client. */
export type Player = Pick<Client, "mirror" | "clock" | "status" | "identity" | "on" | "call">;

/** How an entity is drawn while it is predicted, and until it has faded back into the interpolated world. */
interface Drawn extends Placement {
    error: Vec3;
    isPredicted: boolean;
}

/** With no news for longer than this, the avatar waits. */
const HORIZON_MS = 1000;
const RETRY_MS = 100;
const FADED = 1e-3;

/** The daemon would refuse the whole input, and any release in it. Undefined releases, as null does. */
function copyAction(name: string, value: unknown): Actions[string] {
    const isStick = Array.isArray(value) && (value.length === 2 || value.length === 3);
    if (isStick && value.every(Number.isFinite)) {
        return [...(value as number[])];
    }
    if (value === undefined || value === null || typeof value === "boolean" || Number.isFinite(value)) {
        return (value ?? null) as boolean | number | null;
    }
    throw new TypeError(`the action "${name}" must be a boolean, a finite number, or an array of 2 or 3 such numbers`);
}

export class Prediction extends Emitter<PredictionSignals> implements Poses {
    readonly mirror: Mirror;
    /** Places everything that is not predicted. */
    readonly interpolation: Interpolation;
    readonly #client: Player;
    readonly #options: PredictionOptions;
    readonly #predictor: Predictor<unknown>;
    readonly #playhead: Playhead;
    readonly #timeline = new Timeline();
    readonly #drawn = new Map<number, Drawn>();
    readonly #stops: Stop[];
    /** One for each tick from `#firstTick` on. */
    #states: unknown[] = [];
    #firstTick = 0;
    #hasNews = false;
    #avatar: Entity | undefined;
    #wanted: Actions = {};
    #sent: Actions = {};
    #timer: ReturnType<typeof setTimeout> | undefined;
    #drawnMs: number;

    constructor(client: Player, options: PredictionOptions = {}) {
        super(["correction", "late", "refused"]);
        this.mirror = client.mirror;
        this.interpolation = new Interpolation(client, options);
        this.#client = client;
        this.#options = options;
        this.#predictor = options.predictor ?? new CharacterPredictor();
        this.#playhead = new Playhead(client.clock);
        this.#drawnMs = client.clock.now();
        this.#stops = [this.mirror.on("frame", () => this.#noteFrame()), client.on("status", () => this.#startOver())];
        if (this.mirror.entities.size > 0) {
            this.#noteFrame();
        }
    }

    /** The character that the player drives, or else `identity.entity`. */
    get avatar(): Entity | undefined {
        return this.#avatar;
    }

    /** Holds actions until they are changed. It may be called for every picture: only changes are sent. */
    input(actions: Actions): void {
        const copies = Object.entries(actions).map(([name, value]) => [name, copyAction(name, value)] as const);
        this.#wanted = { ...this.#wanted, ...Object.fromEntries(copies) };
        this.#send();
    }

    update(): void {
        const { smoothingMs = 100, snapDistance = 3 } = this.#options;
        const now = this.#client.clock.now();
        const kept = Math.exp((this.#drawnMs - now) / Math.max(smoothingMs, 1e-6));
        this.#drawnMs = now;
        this.interpolation.update();
        if (this.#hasNews) {
            this.#reconcile();
        }
        const predicted = this.#placements(this.#tick());
        for (const id of new Set([...this.#drawn.keys(), ...predicted.keys()])) {
            const entity = this.mirror.get(id);
            if (!entity) {
                this.#drawn.delete(id);
                continue;
            }
            const past = this.interpolation.pose(entity);
            const target = predicted.get(id) ?? past;
            const isPredicted = predicted.has(id);
            const last = this.#drawn.get(id) ?? { ...past, error: ZERO, isPredicted: false };
            const gap = last.isPredicted === isPredicted ? last.error : subtract(last.position, target.position);
            const error = length(gap) > snapDistance ? ZERO : times(gap, kept);
            if (!isPredicted && (length(error) < FADED || past.parent !== null)) {
                this.#drawn.delete(id);
            } else {
                const rotation = slerp(target.rotation, last.rotation, kept * kept);
                this.#drawn.set(id, { position: add(target.position, error), rotation, error, isPredicted });
            }
        }
    }

    pose(entity: Entity): Pose {
        const past = this.interpolation.pose(entity);
        const drawn = this.#drawn.get(entity.id);
        return drawn ? { ...past, position: drawn.position, rotation: drawn.rotation } : past;
    }

    dispose(): void {
        this.#stops.forEach((stop) => stop());
        this.interpolation.dispose();
        clearTimeout(this.#timer);
    }

    #tick(): number {
        const { clock } = this.#client;
        return clock.paused
            ? this.mirror.tick
            : this.#playhead.follow(clock.arrivalTick() + (this.#options.marginTicks ?? 1));
    }

    /** The daemon releases what a lost connection held. */
    #startOver(): void {
        this.#timeline.clear();
        this.#sent = {};
        this.#send();
    }

    #send(): void {
        const differs = ([name, value]: [string, unknown]) =>
            JSON.stringify(value) !== JSON.stringify(this.#sent[name]);
        const changes = Object.fromEntries(Object.entries(this.#wanted).filter(differs));
        const values = Object.values(changes);
        clearTimeout(this.#timer);
        if (values.length === 0 || this.#client.status !== "open") {
            return;
        }
        const next = Math.floor(this.#tick()) + 1;
        // A stick can change at every picture of a fast display, which would pass the daemon's limit on requests.
        if (next === this.#timeline.lastTick && !values.some((value) => typeof value === "boolean")) {
            this.#timer = setTimeout(() => this.#send(), 500 / this.#client.clock.rate);
            return;
        }
        const entry = this.#timeline.add(next, changes);
        this.#sent = this.#wanted;
        this.#states.splice(Math.max(entry.tick - this.#firstTick, 1));
        this.#client.call("input", { actions: changes, tick: entry.tick }).then(
            ({ tick }) => {
                if (tick > entry.tick) {
                    this.emit("late", tick - entry.tick);
                    entry.tick = tick;
                }
            },
            (error: unknown) => this.#takeBack(changes, error as WorlddError),
        );
    }

    /** Were a release lost to the rate limit, the avatar would run on. */
    #takeBack(changes: Actions, error: WorlddError): void {
        if (error.reason === "limit") {
            this.#sent = Object.fromEntries(Object.entries(this.#sent).filter(([name]) => !(name in changes)));
            clearTimeout(this.#timer);
            this.#timer = setTimeout(() => this.#send(), RETRY_MS);
        }
        if (error.code !== undefined) {
            this.emit("refused", error);
        }
    }

    #findAvatar(): Entity | undefined {
        const { player, entity } = this.#client.identity;
        const isDriven = (each: Entity | undefined) => each?.components.character?.player === (player ?? "");
        const last = this.mirror.get(this.#avatar?.id);
        return isDriven(last) ? last : ([...this.mirror.entities.values()].find(isDriven) ?? this.mirror.get(entity));
    }

    /** The work waits for a picture. Done for each frame, it would put a slow page ever further behind the stream. */
    #noteFrame(): void {
        this.#hasNews = true;
        this.#avatar = this.#findAvatar();
    }

    #reconcile(): void {
        this.#hasNews = false;
        const tick = this.#tick();
        const before = this.#placements(tick);
        const isStarved = tick > this.#firstTick + this.#client.clock.ticksIn(HORIZON_MS);
        const state = this.#avatar && this.#predictor.read(this.#avatar, this.mirror, this.#states.at(-1));
        this.#states = state === undefined ? [] : [state];
        this.#firstTick = this.mirror.tick;
        this.#timeline.settle(this.mirror.tick);
        for (const [id, { position }] of this.#placements(tick)) {
            const old = before.get(id)?.position ?? position;
            const drawn = this.#drawn.get(id);
            if (drawn) {
                drawn.error = add(drawn.error, subtract(old, position));
            }
            if (id === this.#avatar?.id && !isStarved) {
                this.emit("correction", distance(old, position));
            }
        }
    }

    #placements(tick: number): Map<number, Placement> {
        const { clock } = this.#client;
        const placements = new Map<number, Placement>();
        if (this.#states.length === 0) {
            return placements;
        }
        const ahead = clamp(tick - this.#firstTick, 0, clock.ticksIn(HORIZON_MS));
        const index = Math.floor(ahead);
        while (this.#states.length < index + 2) {
            const input = this.#timeline.at(this.#firstTick + this.#states.length);
            this.#states.push(this.#predictor.step(this.#states.at(-1), input, 1 / clock.rate));
        }
        const earlier = this.#predictor.place(this.#states[index]);
        for (const [id, to] of this.#predictor.place(this.#states[index + 1])) {
            const from = earlier.get(id) ?? to;
            placements.set(id, { position: mix(from.position, to.position, ahead - index), rotation: to.rotation });
        }
        return placements;
    }
}
