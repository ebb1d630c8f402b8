// The calls that have no answer yet, and which of them may be sent again on a new connection.

import { fromWire, type WireError, WorlddError } from "./errors.js";
import type { Identity } from "./types.js";

/** A `write` is numbered, so that its session applies it once. A `repeatable` call does no harm twice. */
export type Kind = "write" | "repeatable" | "once";

const WRITES = new Set(
    `create delete disposeUnused setParent set remove emit join leave setConnected configure finish loadLevel reload
    loadAsset attach setBehaviour detach input releaseInput applyForce applyImpulse teleport startTimer
    cancelTimer`.split(/\s+/),
);

const REPEATABLE = new Set(
    `get find bounds raycast shapeCast overlap occupants assets resources schemas behaviours scripts players commands
    status ping profile worlds subscribe unsubscribe pause resume seek speed inputs events sample`.split(/\s+/),
);

/** These take as long as they take, and pings wait behind them. */
const LONG = new Set("step run loadLevel createWorld deleteWorld shutdown seek inputs events sample".split(" "));

const SHUTTING_DOWN = "the daemon is shutting down";

export function kindOf(method: string): Kind {
    return WRITES.has(method) ? "write" : REPEATABLE.has(method) ? "repeatable" : "once";
}

/** The daemon could not read the request, not even its id, and the client would have to give up the connection. */
function refuseBrokenText(name: string, value: unknown): unknown {
    if ([name, value].some((text) => typeof text === "string" && (text.includes("\0") || /\p{Cs}/u.test(text)))) {
        throw new WorlddError("invalid", `${name}: text cannot hold a NUL, or half of a surrogate pair`);
    }
    return value;
}

export interface Call {
    method: string;
    params: object;
    kind: Kind;
    resolve(result: unknown): void;
    reject(error: WorlddError): void;
}

interface Pending extends Call {
    /** As it was first sent. */
    text?: string;
}

export class Outbox {
    readonly #pending = new Map<number, Pending>();
    #nextId = 1;
    #nextSeq = 1;
    #send: ((text: string) => void) | undefined;

    get awaitsLongCall(): boolean {
        return [...this.#pending.values()].some(({ method }) => LONG.has(method));
    }

    /** Throws if the params are no JSON. They are copied, since the call may have to wait. */
    add(call: Call): void {
        const id = this.#nextId++;
        const pending = { ...call, params: JSON.parse(JSON.stringify(call.params, refuseBrokenText)) as object };
        this.#pending.set(id, pending);
        this.#transmit(id, pending);
    }

    settle(id: number, result: unknown, error: WireError | undefined): void {
        const call = this.#pending.get(id);
        // It did not run, and the connection is about to end, so it is left for the next.
        if (error?.data?.reason === "unavailable" && error.message === SHUTTING_DOWN && call?.kind !== "once") {
            return;
        }
        this.#pending.delete(id);
        if (error) {
            call?.reject(fromWire(error));
        } else {
            call?.resolve(result);
        }
    }

    /** Sends what waits, in its order, on a connection that has been greeted. */
    open(send: (text: string) => void, { resumed, seq }: Pick<Identity, "resumed" | "seq">): void {
        this.#send = send;
        this.#nextSeq = Math.max(this.#nextSeq, seq);
        if (!resumed) {
            this.#abandon("write", "the session ended");
        }
        this.#pending.forEach((call, id) => this.#transmit(id, call));
    }

    interrupt(): void {
        this.#send = undefined;
        this.#abandon("once", "the connection was lost");
    }

    close(error: WorlddError): void {
        this.#send = undefined;
        this.#pending.forEach((call) => call.reject(error));
        this.#pending.clear();
    }

    #transmit(id: number, call: Pending): void {
        if (this.#send) {
            call.text ??= JSON.stringify({
                id,
                method: call.method,
                params: call.kind === "write" ? { ...call.params, seq: this.#nextSeq++ } : call.params,
            });
            this.#send(call.text);
        }
    }

    #abandon(kind: Kind, cause: string): void {
        for (const [id, call] of this.#pending) {
            if (call.kind === kind && call.text !== undefined) {
                this.#pending.delete(id);
                call.reject(new WorlddError("disconnected", `${call.method} may or may not have run: ${cause}`));
            }
        }
    }
}
