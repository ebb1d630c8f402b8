// The player's inputs, by the tick in which the world applies them.

import type { Actions } from "./types.js";

export interface TickInput {
    held: Actions;
    /** The buttons that went down for this tick, even if they were released again. */
    pressed: ReadonlySet<string>;
}

export interface Entry {
    tick: number;
    readonly changes: Actions;
}

export class Timeline {
    /** What was held before the first entry. */
    #settled: Actions = {};
    #entries: Entry[] = [];

    get lastTick(): number {
        return Math.max(...this.#entries.map(({ tick }) => tick));
    }

    /** Never before an earlier entry, which would then undo it. */
    add(tick: number, changes: Actions): Entry {
        const entry = { tick: Math.max(tick, this.lastTick), changes };
        this.#entries.push(entry);
        return entry;
    }

    at(tick: number): TickInput {
        let held = this.#settled;
        const pressed = new Set<string>();
        for (const entry of this.#entries.filter((each) => each.tick <= tick)) {
            if (entry.tick === tick) {
                Object.keys(entry.changes).forEach((name) => entry.changes[name] && !held[name] && pressed.add(name));
            }
            held = { ...held, ...entry.changes };
        }
        return { held, pressed };
    }

    /** Folds away the entries up to a tick that will not be predicted again. */
    settle(tick: number): void {
        this.#settled = this.at(tick).held;
        this.#entries = this.#entries.filter((entry) => entry.tick > tick);
    }

    clear(): void {
        this.#settled = {};
        this.#entries = [];
    }
}
