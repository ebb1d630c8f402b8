// Maps local time, in milliseconds, to the world's, in ticks with a fraction.

import { clamp } from "./math.js";
import type { Pong } from "./types.js";

const SAMPLES = 24;
/** A clock that differs from the estimate by this much more than the delay explains was paused, stepped or moved. */
const LEAP_MS = 100;

interface Sample {
    sentMs: number;
    roundTripMs: number;
    /** The world's time when the ping reached it. */
    tick: number;
}

export class Clock {
    #samples: Sample[] = [];
    /** Ticks a second. */
    rate = 60;
    paused = false;

    constructor(readonly now: () => number = () => performance.now()) {}

    /** The median of the latest pings. */
    get roundTripMs(): number {
        const times = this.#samples.map(({ roundTripMs }) => roundTripMs).sort((a, b) => a - b);
        return times[times.length >> 1] ?? 0;
    }

    ticksIn(durationMs: number): number {
        return (durationMs * this.rate) / 1000;
    }

    /** The world's time now. It trusts the quickest ping, whose two ways can differ least. */
    tick(): number {
        const [best] = [...this.#samples].sort((a, b) => a.roundTripMs - b.roundTripMs);
        return best ? this.#carried(best, this.now()) - (this.paused ? 0 : this.ticksIn(best.roundTripMs / 2)) : 0;
    }

    /** The world's time by which nine in ten messages that are sent now will have reached it. */
    arrivalTick(): number {
        const now = this.now();
        const ticks = this.#samples.map((sample) => this.#carried(sample, now)).sort((a, b) => a - b);
        return ticks[Math.floor(ticks.length * 0.9)] ?? 0;
    }

    /** Takes the answer, just come, to a ping that was sent at `sentMs`. */
    observe(sentMs: number, { tick, fraction, paused = false }: Pong): void {
        const sample = { sentMs, roundTripMs: this.now() - sentMs, tick: tick + fraction };
        const ahead = this.tick() - sample.tick;
        const slack = this.ticksIn(LEAP_MS + this.roundTripMs / 2);
        if (paused || this.paused || ahead < -slack || ahead > this.ticksIn(sample.roundTripMs) + slack) {
            this.reset();
        }
        this.paused = paused;
        this.#samples = [...this.#samples.slice(1 - SAMPLES), sample];
    }

    reset(): void {
        this.#samples = [];
    }

    #carried(sample: Sample, nowMs: number): number {
        return sample.tick + (this.paused ? 0 : this.ticksIn(nowMs - sample.sentMs));
    }
}

/** How much faster or slower than the world a playhead may run. */
const SLEW = 0.08;
const JUMP_MS = 250;

/** Follows an unsteady estimate of a tick at an almost steady speed, and jumps only when it is far off. */
export class Playhead {
    #tick = -Infinity;
    #atMs = 0;

    constructor(private readonly clock: Clock) {}

    follow(target: number): number {
        const now = this.clock.now();
        const passed = this.clock.ticksIn(now - this.#atMs);
        const error = target - (this.#tick + passed);
        const isFar = Math.abs(error) > this.clock.ticksIn(JUMP_MS);
        this.#tick = isFar ? target : this.#tick + passed + clamp(error, -passed * SLEW, passed * SLEW);
        this.#atMs = now;
        return this.#tick;
    }
}
