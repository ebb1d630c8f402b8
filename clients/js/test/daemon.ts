// Runs the real daemon for a test. WORLDD is the path of the program, and the working folder is the project's root.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Client, connect, type Entity, type Mirror, type Options, type Transport } from "worldd-client";
import { tcp } from "worldd-client/tcp";

export const PROGRAM = process.env.WORLDD ?? "build/worldd";
export const ARENA = "examples/arena/level.json";

/** How long any wait lasts before it fails the test. */
export const PATIENCE_MS = 180_000;

const folders: string[] = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function scratchFolder(): string {
    const folder = mkdtempSync(join(tmpdir(), "worldd-"));
    folders.push(folder);
    return folder;
}

/**
 * A loopback port that refuses connections, and that no other process is given while this one lives. A server that is
 * told to listen there can, as often as it is started. What holds it is a connection that outlives its listener.
 */
export async function reservePort(): Promise<number> {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    createConnection(port, "127.0.0.1").unref();
    const [held] = (await once(server, "connection")) as [Socket];
    held.unref();
    server.close();
    return port;
}

export interface Daemon {
    port: number;
    url: string;
    /** Over TCP, unless another way is given. */
    connect(options?: Options, way?: string | Transport): Promise<Client>;
    kill(): Promise<void>;
}

/** On a busy machine, a page can be silent for longer than a daemon usually waits. */
export const PATIENT = ["--hello-timeout", "600", "--peer-timeout", "600", "--grace", "600"];

export function serve(t: TestContext, options: string[], data = scratchFolder(), port?: number): Promise<Daemon> {
    return launch(t, ["serve", "--guests", "--data", data, ...PATIENT, ...options], port);
}

/** Runs any command that listens. */
export async function launch(t: TestContext, command: string[], earlierPort?: number): Promise<Daemon> {
    const port = earlierPort ?? (await reservePort());
    const child = spawn(PROGRAM, [...command, "--listen", `127.0.0.1:${port}`]);
    const exit = once(child, "exit");
    const kill = async () => {
        child.kill("SIGKILL");
        await exit;
    };
    t.after(kill);
    let log = "";
    child.stderr.on("data", (text) => (log += String(text)));
    const [line] = (await Promise.race([once(createInterface(child.stdout), "line"), exit])) as unknown[];
    assert.equal(line, `listening on 127.0.0.1:${port}`, log);
    return {
        port,
        url: `ws://127.0.0.1:${port}/worlds/main`,
        kill,
        async connect(given, way = tcp(port)) {
            const client = await connect(way, given);
            t.after(() => client.close());
            return client;
        },
    };
}

export async function until(what: string, holds: () => unknown): Promise<void> {
    for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await setTimeout(2)) {
        assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    }
}

export function reach(mirror: Mirror, tick: number): Promise<void> {
    return new Promise((resolve) => {
        const check = () => mirror.tick === tick && mirror.whole && (stop(), resolve());
        const stop = mirror.on("frame", check);
        check();
    });
}

/** Every entity, as `get` shows it to this client, less what a mirror leaves out. */
export async function stateOf(client: Client): Promise<Entity[]> {
    const { entities } = await client.call("find");
    const all = await Promise.all(entities.sort((a, b) => a - b).map((entity) => client.call("get", { entity })));
    return all.map((entity) => {
        ["world", "visible"].forEach((name) => Reflect.deleteProperty(entity, name));
        return entity;
    });
}

/** JSON gives a 32-bit float in its fewest digits, and binary gives it exactly, so they agree as such floats. */
export function asFloats(entities: Iterable<{ id: number }>): unknown {
    const sorted = [...entities].sort((a, b) => a.id - b.id);
    return JSON.parse(
        JSON.stringify(sorted, (_, value: unknown) => (typeof value === "number" ? Math.fround(value) : value)),
    );
}

export function assertNear(actual: readonly number[] | undefined, expected: readonly number[], within = 1e-6): void {
    const isNear = expected.every((lane, i) => Math.abs(lane - (actual?.[i] ?? NaN)) <= within);
    assert.ok(isNear, `[${String(actual)}] is not within ${within} of [${String(expected)}]`);
}
