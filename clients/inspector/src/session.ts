// What the panels share: one world, its status, and the selection. They know each other only through this.

import { type Client, Emitter, type Entity, type Mirror } from "worldd-client";
import type { Daemon } from "./daemon.js";
import { latestOnly } from "./pacing.js";
import type { Described, WorldStatus } from "./protocol.js";
import { messageOf } from "./text.js";
import { Hierarchy } from "./tree/hierarchy.js";

interface SessionSignals {
    status: [];
    select: [];
    /** The schemas or the commands have changed. */
    catalogue: [];
    problem: [message: string];
}

const STATUS_INTERVAL_MS = 250;
const MOST_FRAMES_PER_SECOND = 30;
/** A browser takes whatever it is sent, so the stream is asked for no more than a page can apply if all of it moves. */
const ENTITY_CHANGES_PER_SECOND = 50_000;

export class Session extends Emitter<SessionSignals> {
    readonly mirror: Mirror;
    readonly hierarchy: Hierarchy;
    schemas = new Map<string, Described>();
    commands: Described[] = [];
    #selectedId: number | undefined;
    #soughtTick: number | undefined;
    #framesPerSecond = 0;
    /** What the clock has been told since the status was last asked for, which that answer cannot know. */
    #toldPaused: boolean | undefined;

    constructor(
        readonly daemon: Daemon,
        readonly client: Client,
        public status: WorldStatus,
    ) {
        super();
        this.mirror = client.mirror;
        this.hierarchy = new Hierarchy(this.mirror);
    }

    /** Call it once the panels listen. */
    start(): void {
        const { client, mirror } = this;
        mirror.on("add", ({ id }) => id === this.#selectedId && this.emit("select"));
        mirror.on("remove", ({ id }) => id === this.#selectedId && this.emit("select"));
        client.on("status", (status) => status === "open" && this.#readCatalogue());
        client.on("event", ({ name }) => ["level:loaded", "script:reloaded"].includes(name) && this.#readCatalogue());
        client.on("notification", (method) => method === "seek" && this.#readCatalogue());
        this.#readCatalogue();
        this.attempt(client.call("subscribe", { events: ["*", "!world:step"], log: "debug" }));
        this.#refresh();
        setInterval(() => !document.hidden && client.status === "open" && this.#refresh(), STATUS_INTERVAL_MS);
    }

    get world(): string {
        return this.client.identity.world;
    }

    get isReplay(): boolean {
        return this.status.replay !== undefined;
    }

    /** The choice outlasts the entity, which a seek may bring back. */
    get selected(): Entity | undefined {
        return this.mirror.get(this.#selectedId);
    }

    select(id: number | undefined): void {
        this.#selectedId = id;
        this.emit("select");
    }

    /** Tells the user if it fails. */
    attempt(work: Promise<unknown>): void {
        work.catch((error: unknown) => this.complain(error));
    }

    complain(error: unknown): void {
        // A lost connection has its own banner.
        if (this.client.status === "open") {
            this.emit("problem", messageOf(error));
        }
    }

    /** Runs slow work on a connection of its own, since a connection's requests wait for one another. */
    async aside<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
        const client = await this.daemon.connect(this.world);
        try {
            return await work(client);
        } finally {
            client.close();
        }
    }

    /** Calls a method of the clock. */
    async steer(method: string, params: object = {}): Promise<void> {
        if (method === "pause" || method === "resume") {
            this.status.paused = this.#toldPaused = method === "pause";
        }
        await this.client.request(method, params).catch((error: unknown) => this.complain(error));
        this.#refresh();
    }

    togglePause(): void {
        const { paused, replay } = this.status;
        if (paused && replay?.halt === "end") {
            void this.steer("seek", { tick: replay.firstTick });
        }
        void this.steer(paused ? "resume" : "pause");
    }

    step(): void {
        void this.steer("pause");
        void this.steer("step");
    }

    /** The tick that is shown or, during a seek, the one that will be: quick steps add up. */
    get tick(): number {
        return this.#soughtTick ?? this.mirror.tick;
    }

    readonly seek = (tick: number): void => {
        const { firstTick = 0, lastTick = 0 } = this.status.replay ?? {};
        this.#soughtTick = Math.min(Math.max(tick, firstTick), lastTick);
        this.#jump(this.#soughtTick);
    };

    readonly #jump = latestOnly(async (tick: number) => {
        void this.steer("pause");
        await this.steer("seek", { tick });
        // The frame of the new tick may follow the reply, but not the reply to a later request.
        await this.client.call("ping").catch(() => undefined);
        if (tick === this.#soughtTick) {
            this.#soughtTick = undefined;
        }
    });

    async #readStatus(): Promise<WorldStatus> {
        this.#toldPaused = undefined;
        return this.client.request("status").then((answer) => {
            const status = answer as WorldStatus;
            return { ...status, paused: this.#toldPaused ?? status.paused };
        });
    }

    readonly #refresh = latestOnly(async () => {
        try {
            this.status = await this.#readStatus();
            this.emit("status");
            this.#paceStream();
        } catch (error) {
            this.complain(error);
        }
    });

    readonly #readCatalogue = latestOnly(async () => {
        try {
            const [{ schemas }, { commands }] = (await Promise.all([
                this.client.request("schemas"),
                this.client.request("commands"),
            ])) as [{ schemas: Described[] }, { commands: Described[] }];
            if (JSON.stringify([schemas, commands]) !== JSON.stringify([[...this.schemas.values()], this.commands])) {
                this.schemas = new Map(schemas.map((schema) => [schema.name, schema]));
                this.commands = commands;
                this.emit("catalogue");
            }
        } catch (error) {
            this.complain(error);
        }
    });

    /** Subscribing again sends the whole world again, so only a large change is followed. */
    #paceStream(): void {
        const { entities, replay } = this.status;
        const rate = Math.min(MOST_FRAMES_PER_SECOND, ENTITY_CHANGES_PER_SECOND / entities) / (replay?.speed ?? 1);
        if (rate > 3 * this.#framesPerSecond || rate < this.#framesPerSecond / 3) {
            this.#framesPerSecond = rate;
            this.attempt(this.client.call("subscribe", { state: { format: "binary", rate: Math.max(rate, 0.001) } }));
        }
    }
}
