// Does each thing that has a limit at one size and at ten times that, and compares the daemon's processor time.
// Takes a pattern for the names of the cases to run.

import assert from "node:assert/strict";
import { Daemon, type Fields, type Peer, report } from "./harness.js";

// Caches and sorting make it somewhat over 10. Work that grows with the square makes it 100.
const MOST_RATIO = 20;
const ATTEMPTS = 2;

interface Case {
    name: string;
    size: number;
    options?: string[];
    /** Whatever is not to be counted. */
    prepare?: (admin: Peer, size: number, daemon: Daemon) => Promise<unknown>;
    work: (admin: Peer, size: number, daemon: Daemon) => Promise<unknown>;
}

const times = <Item>(count: number, make: (i: number) => Item) => Array.from({ length: count }, (_, i) => make(i));
const all = (count: number, start: (i: number) => Promise<unknown>) => Promise.all(times(count, start));
const members = (count: number, value: unknown) => Object.fromEntries(times(count, (i) => [`m${count - i}`, value]));
const load = (admin: Peer, document: Fields) => admin.call("loadLevel", { document });
const keyed = (i: number) => ({ key: `e${i}`, name: "same", tags: ["same"] });
const chained = (i: number) => ({ key: `e${i}`, parent: i > 0 ? `e${i - 1}` : null });
const sibling = (i: number) => ({ key: `e${i}`, parent: i > 0 ? "e0" : null });
const loadMany = (make: (i: number) => Fields) => (admin: Peer, size: number) =>
    load(admin, { entities: times(size, make) });
const nest = (depth: number) => times(depth, (i) => i).reduce<unknown>((inner) => ({ a: 1, inner }), 0);

async function inTurn(count: number, act: (i: number) => Promise<unknown>): Promise<void> {
    for (let i = 0; i < count; i++) {
        await act(i);
    }
}

async function storeAndFetch(admin: Peer, value: unknown): Promise<void> {
    await load(admin, { schemas: { note: { body: { type: "value" } } }, entities: [{ key: "a" }] });
    await inTurn(3, async () => {
        await admin.call("set", { entity: "a", component: "note", value: { body: value } });
        await admin.call("step");
        await admin.call("get", { entity: "a" });
    });
}

async function crowd(size: number, enter: () => Promise<Peer>, method: string, params: object): Promise<void> {
    const peers: Peer[] = [];
    await inTurn(size / 50, () => all(50, async () => peers.push(await enter())));
    await Promise.all(peers.map((peer) => peer.call(method, params)));
    await peers[0]?.call("step", { ticks: 3 });
    peers.forEach((peer) => peer.close(true));
}

const cases: Case[] = [
    { name: "bytes in a string", size: 1_500_000, work: (admin, size) => storeAndFetch(admin, "x".repeat(size)) },
    { name: "items in an array", size: 100_000, work: (admin, size) => storeAndFetch(admin, times(size, Number)) },
    { name: "members of an object", size: 20_000, work: (admin, size) => storeAndFetch(admin, members(size, 1)) },
    { name: "nesting", size: 24, work: (admin, size) => storeAndFetch(admin, Array(500).fill(nest(size))) },
    {
        name: "bytes in a POST",
        size: 1_500_000,
        work: (_, size, daemon) => daemon.http("/rpc", { id: "x".repeat(size), method: "status" }),
    },
    {
        name: "bytes in a WebSocket message",
        size: 1_500_000,
        work: async (_, size, daemon) => (await daemon.webSocket()).call("emit", { name: "a", data: "x".repeat(size) }),
    },
    {
        name: "requests in a batch",
        size: 6000,
        work: (_, size, daemon) =>
            daemon.http(
                "/rpc",
                times(size, (id) => ({ id, method: "create" })),
            ),
    },
    {
        name: "writes waiting for a tick",
        size: 6000,
        options: ["--rate", "2"],
        prepare: (admin) => admin.call("resume"),
        work: (admin, size) => all(size, (i) => admin.call("create", { ...keyed(i), seq: i + 1 })),
    },
    { name: "entities in a level", size: 20_000, work: loadMany(keyed) },
    { name: "entities in a chain", size: 20_000, work: loadMany(chained) },
    {
        name: "entities added to a chain",
        size: 3000,
        work: (admin, size) => all(size, (i) => admin.call("create", chained(i))),
    },
    {
        name: "descendants of a deleted entity",
        size: 20_000,
        prepare: loadMany(chained),
        work: (admin) => admin.call("delete", { entity: "e0" }),
    },
    {
        name: "siblings deleted one by one",
        size: 4000,
        prepare: loadMany((i) => ({ ...keyed(i), ...sibling(i) })),
        work: (admin, size) => all(size - 1, (i) => admin.call("delete", { entity: `e${i + 1}` })),
    },
    {
        name: "entities in a subscriber's state",
        size: 10_000,
        prepare: loadMany(sibling),
        work: async (admin, size) => {
            await admin.call("subscribe", { state: true });
            await inTurn(size / 500, () => admin.call("step"));
        },
    },
    {
        name: "materials",
        size: 3000,
        work: loadMany((i) => ({ kind: "cube", params: { color: `#${i.toString(16).padStart(6, "0")}` } })),
    },
    {
        name: "bodies",
        size: 1000,
        prepare: loadMany((i) => ({
            transform: { position: [(i % 100) * 2, 0, Math.floor(i / 100) * 2] },
            components: { physics: { rigidbody: {}, collider: {} } },
        })),
        work: (admin) => admin.call("step", { ticks: 10 }),
    },
    {
        name: "kinds of component",
        size: 390,
        work: (admin, size) => load(admin, { schemas: members(size, members(8, { type: "f32" })) }),
    },
    {
        name: "prefabs",
        size: 2000,
        work: (admin, size) => load(admin, { prefabs: members(size, { kind: "cube" }) }),
    },
    {
        name: "assets",
        size: 6000,
        work: (admin, size) => load(admin, { assets: members(size, { data: 1 }) }),
    },
    {
        name: "scripts",
        size: 100,
        work: (admin, size) => load(admin, { scripts: members(size, { source: "return {update = function() end}" }) }),
    },
    {
        name: "timers",
        size: 4000,
        work: async (admin, size) => {
            await all(size, (i) => admin.call("startTimer", { ticks: 1 + (i % 7), event: `due:${i}` }));
            await admin.call("step", { ticks: 8 });
        },
    },
    {
        name: "players",
        size: 3000,
        work: async (admin, size) => {
            await all(size, (i) => admin.call("join", { player: `p${i}` }));
            await all(size, (i) => admin.call("input", { player: `p${i}`, actions: { jump: true } }));
            await admin.call("step");
            await all(size, (i) => admin.call("leave", { player: `p${i}` }));
        },
    },
    {
        name: "subscribed connections",
        size: 500,
        work: (_, size, daemon) => crowd(size, () => daemon.tcp(), "subscribe", { hashes: 1 }),
    },
    {
        name: "players' WebSockets",
        size: 300,
        options: ["--guests", "--max-guests", "10000"],
        work: async (_, size, daemon) => {
            const peers: Peer[] = [];
            await inTurn(size / 50, () => all(50, async () => peers.push(await daemon.webSocket())));
            await Promise.all(peers.map((peer) => peer.call("hello", { role: "player" })));
            peers.forEach((peer) => peer.close(true));
        },
    },
    {
        name: "worlds",
        size: 400,
        options: ["--no-record"],
        work: async (_, size, daemon) => {
            const backends = await Promise.all(times(4, () => daemon.tcp()));
            const backend = (i: number) => backends[i % backends.length] ?? assert.fail();
            await all(size, (i) => backend(i).call("createWorld", { world: `w${i}`, paused: true }));
            await all(size, (i) => backend(i).call("deleteWorld", { world: `w${i}` }));
        },
    },
];

async function measureMs({ options = [], prepare, work }: Case, size: number): Promise<number> {
    const daemon = await Daemon.start(["--paused", ...options]);
    const admin = await daemon.tcp();
    await prepare?.(admin, size, daemon);
    await admin.call("step");
    const before = await daemon.metrics();
    await work(admin, size, daemon);
    await admin.call("step");
    const after = await daemon.metrics();
    admin.close();
    await daemon.stop();
    return (after("process_cpu_seconds_total") - before("process_cpu_seconds_total")) * 1000;
}

for (const each of cases.filter(({ name }) => new RegExp(process.argv[2] ?? "").test(name))) {
    let [small, large] = [Infinity, Infinity];
    for (let attempt = 0; attempt < ATTEMPTS && !(large < small * MOST_RATIO); attempt++) {
        small = Math.min(small, await measureMs(each, each.size));
        large = Math.min(large, await measureMs(each, each.size * 10));
    }
    report(
        large < small * MOST_RATIO,
        `${each.name}: ${each.size} took ${small.toFixed(1)} ms, and ten times that ${(large / small).toFixed(1)} ` +
            `times as long`,
    );
}
