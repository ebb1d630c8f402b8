// One session with a world, over as many connections as it takes.

import { Clock } from "./clock.js";
import { Decoder } from "./decoder.js";
import { Emitter, type Stop } from "./emitter.js";
import { type Farewell, fromFarewell, fromWire, isOverRate, mayPass, type WireError, WorlddError } from "./errors.js";
import type { Frame } from "./frame.js";
import { hasInterest, matcher, withInterest, withoutInterest } from "./interests.js";
import { Mirror } from "./mirror.js";
import { type Kind, kindOf, Outbox } from "./outbox.js";
import { type Link, type Transport, webSocket, type WebSocketClass } from "./transport.js";
import type * as wire from "./types.js";

export interface Options {
    /** A function is asked before each connection, so that it can fetch a token that has not expired. */
    token?: string | (() => string | Promise<string>) | undefined;
    world?: string | undefined;
    role?: wire.Role | undefined;
    /** An earlier client's, to take its place after a page is reloaded. */
    session?: string | null | undefined;
    WebSocket?: WebSocketClass;
    /** How long to try after losing the connection. For ever by default; 0 never reconnects. */
    reconnectForMs?: number;
    /** How long the daemon may leave a connection or a ping without any answer. 10,000 by default. */
    timeoutMs?: number;
}

export type Status = "connecting" | "open" | "reconnecting" | "closed";

export interface ClientSignals {
    /** With the cause, unless it is `open` or the client closed itself. */
    status: [status: Status, cause: WorlddError | undefined];
    event: [event: wire.WorldEvent];
    /** All but events and frames: `hash`, `log`, and a replay's `seek` and `halt`. */
    notification: [method: string, params: wire.Fields];
}

type Params<Name extends keyof wire.Methods> = wire.Methods[Name]["params"];
type Arguments<Given> = Record<string, never> extends Given ? [params?: Given] : [params: Given];

interface Message {
    id?: number | string | null;
    method?: string;
    params?: unknown;
    result?: unknown;
    error?: WireError;
}

const PING_INTERVAL_MS = 250;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 3000;
/** The time in which a player earns the points for one `subscribe`. */
const SUBSCRIBE_INTERVAL_MS = 250;
const OPTIONS = ["token", "world", "role", "session", "WebSocket", "reconnectForMs", "timeoutMs"];

function transportOf(target: string | URL | Transport, options: Options): Transport {
    if (typeof target === "string" || target instanceof URL) {
        return webSocket(String(target), options.WebSocket);
    }
    if (typeof target !== "function") {
        throw new TypeError('expected an address such as "ws://localhost:7777/worlds/main", or tcp(port)');
    }
    return target;
}

export class Client extends Emitter<ClientSignals> {
    readonly clock = new Clock();
    /** Empty until `watch`. */
    readonly mirror = new Mirror();
    readonly #decoder = new Decoder();
    readonly #outbox = new Outbox();
    readonly #options: Options;
    readonly #transport: Transport;
    readonly #listened = new Map<string, number>();
    #interests: wire.Subscription = {};
    #identity: wire.Identity | undefined;
    #status: Status = "connecting";
    #ending: WorlddError | undefined;
    #link: Link | undefined;
    #timer: ReturnType<typeof setTimeout> | undefined;
    #pingSentMs: number | undefined;
    #silentBeats = 0;
    #retries = 0;
    #lostMs = 0;
    #turnToSubscribe = Promise.resolve();
    /** The daemon may have started afresh, and given the mirror's ids to other entities. */
    #isMirrorSuspect = false;

    /** Begins to connect. Calls wait until that is done; `connect` waits for it too. */
    constructor(target: string | URL | Transport, options: Options = {}) {
        super(["status", "event", "notification"]);
        const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
        if (unknown !== undefined) {
            throw new TypeError(`unknown option "${unknown}"; the options are ${OPTIONS.join(", ")}`);
        }
        this.#options = options;
        this.#transport = transportOf(target, options);
        this.mirror.on("remove", ({ id }) => id === this.#identity?.entity && this.#followAvatar());
        this.#dial();
    }

    get status(): Status {
        return this.#status;
    }

    /** The latest answer to `hello`. While it watches, `entity` follows the player into a new level. */
    get identity(): wire.Identity {
        if (!this.#identity) {
            throw new WorlddError("disconnected", "the client has no identity before it has connected");
        }
        return this.#identity;
    }

    call<Name extends keyof wire.Methods>(
        method: Name,
        ...[params]: Arguments<Params<Name>>
    ): Promise<wire.Methods[Name]["result"]> {
        return this.request(method, params) as Promise<wire.Methods[Name]["result"]>;
    }

    /** `call` without types. */
    request(method: string, params: object = {}): Promise<unknown> {
        return this.#submit(method, params, kindOf(method));
    }

    /** For a game's own command that writes: numbers it, so that it can be sent again. */
    write(method: string, params: object = {}): Promise<wire.Written & wire.Fields> {
        return this.#submit(method, params, "write") as Promise<wire.Written & wire.Fields>;
    }

    /** Subscribes to the events that match, and hears them. */
    async listen<Pattern extends string>(
        pattern: Pattern,
        listener: (event: wire.WorldEvent<wire.Events[Pattern]>) => void,
    ): Promise<Stop> {
        const names = matcher(pattern);
        const deafen = this.on("event", (event) => {
            if (names.test(event.name)) {
                listener(event);
            }
        });
        let isListening = true;
        const stop = () => {
            deafen();
            if (isListening && this.#count(pattern, -1) === 0) {
                this.call("unsubscribe", { events: [pattern] }).catch(() => undefined);
            }
            isListening = false;
        };
        this.#count(pattern, 1);
        await this.#subscribe({ events: [pattern] }).catch((error: unknown) => {
            stop();
            throw error;
        });
        return stop;
    }

    /** Subscribes to the state, and gives the mirror once it is whole. */
    watch(options: wire.StateOptions = {}): Promise<Mirror> {
        return new Promise((resolve, reject) => {
            let hasReset = false;
            const stops = [
                this.mirror.on("frame", ({ reset, whole }) => {
                    hasReset ||= reset === true;
                    if (hasReset && whole) {
                        stops.forEach((stop) => stop());
                        resolve(this.mirror);
                    }
                }),
                this.on("status", () => this.#ending && fail(this.#ending)),
            ];
            const fail = (error: Error) => {
                stops.forEach((stop) => stop());
                reject(error);
            };
            this.#subscribe({ state: options }).catch(fail);
        });
    }

    /** Fails every call that waits. The daemon keeps the session for its grace time. */
    close(): void {
        this.#end(undefined);
    }

    /** A page that starts up can pass the rate limit with a few, so those that do wait in line. */
    async #subscribe(params: wire.Subscription): Promise<void> {
        for (;;) {
            try {
                await this.call("subscribe", params);
                return;
            } catch (error) {
                if (!isOverRate(error)) {
                    throw error;
                }
            }
            const pause = () => new Promise<void>((resolve) => setTimeout(resolve, SUBSCRIBE_INTERVAL_MS));
            await (this.#turnToSubscribe = this.#turnToSubscribe.then(() => (this.#ending ? undefined : pause())));
        }
    }

    #followAvatar(): void {
        this.call("players").then(
            ({ players }) => {
                const own = players.find(({ player }) => player === this.identity.player);
                this.#identity = { ...this.identity, entity: own?.entity ?? null };
            },
            (error: unknown) => isOverRate(error) && setTimeout(() => this.#followAvatar(), SUBSCRIBE_INTERVAL_MS),
        );
    }

    #count(pattern: string, change: number): number {
        const count = (this.#listened.get(pattern) ?? 0) + change;
        this.#listened.set(pattern, count);
        return count;
    }

    #submit(method: string, params: object, kind: Kind): Promise<unknown> {
        return new Promise((resolve, reject) => {
            if (this.#ending) {
                throw this.#ending;
            }
            const succeed = (result: unknown) => {
                if (method === "subscribe") {
                    this.#interests = withInterest(this.#interests, params);
                } else if (method === "unsubscribe") {
                    this.#interests = withoutInterest(this.#interests, params);
                }
                resolve(result);
            };
            this.#outbox.add({ method, params, kind, resolve: succeed, reject });
        });
    }

    #dial(): void {
        // A connection that has been given up may still speak.
        const link: Link = this.#transport({
            open: () => void this.#greet(link),
            message: (data) => this.#link === link && this.#hear(data),
            close: (cause) => this.#link === link && this.#lose(new WorlddError("disconnected", cause)),
        });
        this.#link = link;
        this.#pingSentMs = undefined;
        this.#silentBeats = 0;
        this.#timer = setInterval(() => this.#beat(), PING_INTERVAL_MS);
    }

    async #greet(link: Link): Promise<void> {
        const { token, world, role } = this.#options;
        const session = this.#identity?.session ?? this.#options.session ?? undefined;
        try {
            const params = { token: typeof token === "function" ? await token() : token, world, role, session };
            if (this.#link === link) {
                link.send(JSON.stringify({ id: "hello", method: "hello", params }));
            }
        } catch (error) {
            if (this.#link === link) {
                this.#lose(new WorlddError("disconnected", `there is no token: ${String(error)}`));
            }
        }
    }

    #welcome(identity: wire.Identity): void {
        const send = (text: string) => this.#link?.send(text);
        this.#identity = identity;
        this.#isMirrorSuspect ||= !identity.resumed && this.mirror.entities.size > 0;
        this.#retries = 0;
        this.clock.rate = identity.rate;
        this.#ping();
        if (hasInterest(this.#interests)) {
            send(JSON.stringify({ id: "interests", method: "subscribe", params: this.#interests }));
        }
        this.#outbox.open(send, identity);
        this.#become("open", undefined);
    }

    /** Counts beats and not time, so that a page that has slept does not blame the daemon. */
    #beat(): void {
        const { timeoutMs = 10_000 } = this.#options;
        this.#silentBeats = this.#status === "open" && this.#outbox.awaitsLongCall ? 0 : this.#silentBeats + 1;
        if (this.#silentBeats * PING_INTERVAL_MS > Math.max(timeoutMs, 2 * PING_INTERVAL_MS)) {
            this.#lose(new WorlddError("disconnected", `the daemon was silent for ${timeoutMs} ms`));
        } else if (this.#status === "open" && this.#pingSentMs === undefined) {
            this.#ping();
        }
    }

    #ping(): void {
        this.#pingSentMs = this.clock.now();
        this.#link?.send('{"id":"ping","method":"ping"}');
    }

    #hear(data: string | Uint8Array): void {
        this.#silentBeats = 0;
        try {
            if (typeof data === "string") {
                this.#dispatch(JSON.parse(data) as Message);
            } else {
                this.#apply(this.#decoder.decode(data));
            }
        } catch (error) {
            this.#end(new WorlddError("invalid", `cannot read what the daemon sent: ${String(error)}`));
        }
    }

    #apply(frame: Frame): void {
        if (this.#isMirrorSuspect) {
            this.#isMirrorSuspect = false;
            this.mirror.apply({ tick: frame.tick, reset: true });
        }
        this.mirror.apply(frame);
    }

    #dispatch({ id, method, params, result, error }: Message): void {
        if (method !== undefined) {
            this.#notice(method, params);
        } else if (typeof id === "number") {
            this.#outbox.settle(id, result, error);
        } else if (id === "ping") {
            if (!error && this.#pingSentMs !== undefined) {
                this.clock.observe(this.#pingSentMs, result as wire.Pong);
            }
            this.#pingSentMs = undefined;
        } else if (error) {
            // With no id, it is a last word or answers an unreadable request, which would fail again if resent.
            const cause = fromWire(error);
            this.#lose(cause, id !== null && cause.reason === "limit");
        } else if (id === "hello") {
            this.#welcome(result as wire.Identity);
        }
    }

    #notice(method: string, params: unknown): void {
        if (method === "event") {
            this.emit("event", params as wire.WorldEvent);
        } else if (method === "state") {
            const { binary } = params as { binary?: string };
            const bytes = binary === undefined ? undefined : Uint8Array.from(atob(binary), (c) => c.charCodeAt(0));
            this.#apply(bytes ? this.#decoder.decode(bytes) : (params as Frame));
        } else if (method === "closed") {
            this.#lose(fromFarewell(params as Farewell));
        } else {
            this.emit("notification", method, params as wire.Fields);
        }
    }

    #lose(cause: WorlddError, isBusy = false): void {
        const { reconnectForMs = Infinity } = this.#options;
        if (this.#status === "open") {
            this.#lostMs = this.clock.now();
        }
        const isFinal = !isBusy && !mayPass(cause);
        if (isFinal || this.#status === "connecting" || this.clock.now() - this.#lostMs >= reconnectForMs) {
            this.#end(cause);
            return;
        }
        this.#hangUp();
        this.#outbox.interrupt();
        // The spread keeps a restarted daemon's players from all coming back at once.
        const waitMs = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
        this.#timer = setTimeout(() => this.#dial(), waitMs);
        this.#become("reconnecting", cause);
    }

    #end(cause: WorlddError | undefined): void {
        if (!this.#ending) {
            this.#ending = cause ?? new WorlddError("disconnected", "the client is closed");
            this.#hangUp();
            this.#outbox.close(this.#ending);
            this.#become("closed", cause);
        }
    }

    #hangUp(): void {
        const link = this.#link;
        this.#link = undefined;
        clearTimeout(this.#timer);
        link?.close();
    }

    #become(status: Status, cause: WorlddError | undefined): void {
        if (status !== this.#status) {
            this.#status = status;
            this.emit("status", status, cause);
        }
    }
}

/** Connects to a WebSocket's address, such as `ws://localhost:7777/worlds/main`, or over another transport. */
export function connect(target: string | URL | Transport, options: Options = {}): Promise<Client> {
    return new Promise((resolve, reject) => {
        const client = new Client(target, options);
        const stop = client.on("status", (_, cause) => {
            stop();
            if (cause) {
                reject(cause);
            } else {
                resolve(client);
            }
        });
    });
}
