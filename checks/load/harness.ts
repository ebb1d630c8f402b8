// What the campaigns share: a daemon of their own, plain connections to it, and its metrics.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createConnection } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";

export const ARENA = "examples/arena/level.json";

export type Fields = Record<string, unknown>;

interface Reply {
    id?: number | null;
    result?: Fields;
    error?: { message: string };
}

/** A connection that matches replies to requests, and drops whatever else comes. */
export class Peer {
    readonly #waiting = new Map<number, (reply: Reply) => void>();
    #lastId = 0;

    constructor(
        readonly send: (text: string) => void,
        readonly close: (abruptly?: boolean) => void,
    ) {}

    async call(method: string, params: object = {}): Promise<Fields> {
        const id = ++this.#lastId;
        const reply = await new Promise<Reply>((resolve) => {
            this.#waiting.set(id, resolve);
            this.send(JSON.stringify({ id, method, params }));
        });
        return reply.result ?? assert.fail(`${method}: ${String(reply.error?.message)}`);
    }

    receive(text: string): void {
        if (text.startsWith('{"jsonrpc":"2.0","id":')) {
            const reply = JSON.parse(text) as Reply;
            const id = reply.id ?? this.#lastId;
            this.#waiting.get(id)?.(reply);
            this.#waiting.delete(id);
        }
    }

    noteClosed(): void {
        this.#waiting.forEach((resolve) => resolve({ error: { message: "the connection closed" } }));
    }
}

export class Daemon {
    private constructor(
        readonly port: number,
        readonly pid: number,
        readonly folder: string,
        readonly stop: () => Promise<void>,
    ) {}

    /** Runs the program that WORLDD names. It ends with this process, at the latest. */
    static async start(options: string[]): Promise<Daemon> {
        const folder = mkdtempSync(join(tmpdir(), "worldd-soak-"));
        const common = ["serve", "--listen", "127.0.0.1:0", "--data", folder, "--log-level", "error"];
        const child = spawn(process.env.WORLDD ?? "build/worldd", [...common, ...options], {
            stdio: ["ignore", "pipe", "inherit"],
        });
        const exit = once(child, "exit");
        const clearAway = () => {
            child.kill("SIGKILL");
            rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
        };
        process.once("exit", clearAway);
        const [line] = (await Promise.race([once(createInterface(child.stdout), "line"), exit])) as unknown[];
        const port = /^listening on .*:(\d+)$/.exec(String(line))?.[1] ?? assert.fail("the daemon did not start");
        return new Daemon(Number(port), child.pid ?? 0, folder, async () => {
            child.kill("SIGTERM");
            assert.deepEqual(await exit, [0, null], "the daemon did not stop cleanly");
            process.off("exit", clearAway);
            clearAway();
        });
    }

    async tcp(): Promise<Peer> {
        const socket = createConnection({ port: this.port, host: "127.0.0.1", noDelay: true });
        const peer = new Peer(
            (text) => socket.write(`${text}\n`),
            (abruptly) => (abruptly ? socket.resetAndDestroy() : socket.destroy()),
        );
        await once(socket, "connect");
        createInterface(socket)
            .on("line", (line) => peer.receive(line))
            .on("error", () => undefined);
        socket.on("close", () => peer.noteClosed());
        return peer;
    }

    async webSocket(): Promise<Peer> {
        const socket = new WebSocket(`ws://127.0.0.1:${this.port}/`);
        const peer = new Peer(
            (text) => socket.send(text),
            (abruptly) => (abruptly ? socket.terminate() : socket.close()),
        );
        socket.on("message", (data: Buffer, isBinary) => isBinary || peer.receive(data.toString()));
        socket.on("close", () => peer.noteClosed());
        await once(socket, "open");
        return peer;
    }

    async http(path: string, body?: object): Promise<string> {
        const headers = { "content-type": "application/json" };
        const post = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
        const response = await fetch(`http://127.0.0.1:${this.port}${path}`, post);
        assert.equal(response.status, 200, path);
        return response.text();
    }

    /** Scrapes once, and gives a way to read each series, named with its labels. */
    async metrics(): Promise<(series: string) => number> {
        const lines = (await this.http("/metrics")).split("\n");
        return (series) =>
            Number(lines.find((line) => line.startsWith(`${series} `))?.split(" ")[1] ?? assert.fail(series));
    }
}

for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => process.exit(1));
}

/** Prints a campaign's finding, and makes the exit status say whether it holds. */
export function report(holds: boolean, finding: string): void {
    console.log(`${holds ? "ok" : "FAILED"}: ${finding}`);
    if (!holds) {
        process.exitCode = 1;
    }
}
