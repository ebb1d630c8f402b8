// The client against the real daemon.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
    Client,
    connect,
    Prediction,
    type Receiver,
    type StateOptions,
    type Transport,
    type WorlddError,
    webSocket,
} from "worldd-client";
import { tcp } from "worldd-client/tcp";
import WebSocket from "ws";
import { ARENA, asFloats, assertNear, PROGRAM, reach, scratchFolder, serve, stateOf, until } from "./daemon.js";

const run = promisify(execFile);

/** A network whose present connection can lose all that the daemon says, and can break. */
function unreliable(target: number | URL) {
    const inner = typeof target === "number" ? tcp(target) : webSocket(String(target), WebSocket);
    let current: { isDeaf: boolean; receiver: Receiver } | undefined;
    const transport: Transport = (receiver) => {
        const own = (current = { isDeaf: false as boolean, receiver });
        return inner({ ...receiver, message: (data) => own.isDeaf || receiver.message(data) });
    };
    return { transport, deafen: () => current && (current.isDeaf = true), cut: () => current?.receiver.close("cut") };
}

test("calls give results, and refusals give reasons", async (t) => {
    const daemon = await serve(t, []);
    const client = await daemon.connect({ WebSocket }, daemon.url);
    const { entity } = await client.call("create", { key: "é\n😀", transform: { position: [1, 2, 3] } });
    assert.deepEqual((await client.call("get", { entity: "é\n😀" })).world.position, [1, 2, 3]);
    await assert.rejects(client.call("setParent", { entity, parent: entity }), { reason: "cycle", code: -32000 });
    await assert.rejects(client.request("creat"), { reason: "invalid", code: -32601 });
    client.close();
    await assert.rejects(client.call("status"), { reason: "disconnected" });
});

test("a first connection that fails says why, and is not tried again", async (t) => {
    const daemon = await serve(t, []);
    await assert.rejects(daemon.connect({ world: "elsewhere" }), { reason: "not_found" });
    await daemon.kill();
    await assert.rejects(connect(tcp(daemon.port)), { reason: "disconnected", message: /ECONNREFUSED/ });
    await assert.rejects(connect(new URL(daemon.url), { WebSocket }), { message: /no daemon is there/ });
});

test("a token makes a player of that name, and a forged one is refused", async (t) => {
    const key = join(scratchFolder(), "key");
    writeFileSync(key, "0123456789abcdef".repeat(4));
    const daemon = await serve(t, [ARENA, "--jwt-key-file", key]);
    const token = async () => (await run(PROGRAM, ["token", "--jwt-key-file", key, "ann"])).stdout.trim();
    const { identity } = await daemon.connect({ token });
    assert.deepEqual([identity.role, identity.player], ["player", "ann"]);
    await assert.rejects(daemon.connect({ token: `${(await token()).slice(0, -8)}AAAAAAAA` }), { reason: "forbidden" });
});

test("each listener hears its own pattern, until it stops", async (t) => {
    const client = await (await serve(t, [])).connect();
    const heard: string[] = [];
    const stop = await client.listen("a.*", ({ name }) => heard.push(`first ${name}`));
    await client.listen("a.*", ({ name }) => heard.push(`second ${name}`));
    await client.listen("abc", ({ data }) => heard.push(String(data)));
    await client.call("emit", { name: "a.b" });
    await until("both have heard", () => heard.length === 2);
    stop();
    await Promise.all([client.call("emit", { name: "a.c" }), client.call("emit", { name: "abc", data: 7 })]);
    await until("the last is heard", () => heard.includes("7"));
    assert.deepEqual(heard, ["first a.b", "second a.b", "second a.c", "7"]);
});

test("a write whose answer was lost is applied once, and subscriptions go on", async (t) => {
    const daemon = await serve(t, []);
    const network = unreliable(daemon.port);
    const [client, other] = await Promise.all([daemon.connect({}, network.transport), daemon.connect()]);
    const mirror = await client.watch({ format: "binary" });
    const names: (string | null)[] = [];
    await client.listen("entity:created", ({ data }) => names.push(data.name));

    network.deafen();
    const lost = client.call("create", { name: "lost" });
    const unsure = assert.rejects(client.call("step"), { reason: "disconnected", message: /may or may not have run/ });
    await until("it is applied", async () => (await other.call("find")).entities.length === 1);
    network.cut();
    const later = client.call("create", { name: "later" });
    const ids = [(await lost).entity, (await later).entity];
    await unsure;
    assert.deepEqual((await other.call("find")).entities, ids);
    await until("both are seen", () => mirror.entities.size === 2 && names.includes("later"));
});

test("a silent connection is replaced, and the player keeps the avatar", async (t) => {
    const daemon = await serve(t, [ARENA]);
    const network = unreliable(daemon.port);
    t.mock.timers.enable({ apis: ["setInterval"] });
    const client = await daemon.connect({ role: "player", timeoutMs: 1500 }, network.transport);
    const { entity, player } = client.identity;
    network.deafen();
    const renamed = client.write("rename", { name: "Ann" });
    t.mock.timers.tick(1500);
    assert.equal(client.status, "open");
    t.mock.timers.tick(250);
    assert.equal(client.status, "reconnecting");
    await renamed;
    assert.deepEqual([client.identity.resumed, client.identity.entity, client.identity.player], [true, entity, player]);
});

test("a player's session outlives a daemon that is killed and resumed", async (t) => {
    const data = scratchFolder();
    const daemon = await serve(t, [ARENA], data);
    const client = await daemon.connect({ role: "player" });
    const { entity } = client.identity;
    const mirror = await client.watch();
    await client.write("rename", { name: "before" });
    await daemon.kill();
    const renamed = client.write("rename", { name: "after" });
    await serve(t, ["--resume"], data, daemon.port);
    await renamed;
    await until(
        "the name is seen",
        () => JSON.stringify(mirror.get(entity)?.components.nickname) === '{"text":"after"}',
    );
});

test("a write is not sent again to a session that has ended", async (t) => {
    const daemon = await serve(t, [ARENA]);
    const network = unreliable(daemon.port);
    const client = await daemon.connect({ role: "player" }, network.transport);
    network.deafen();
    const refused = assert.rejects(client.write("rename", { name: "Ann" }), { message: /the session ended/ });
    await daemon.kill();
    await serve(t, [ARENA], scratchFolder(), daemon.port);
    await refused;
    assert.equal(client.identity.resumed, false);
});

test("a player who is kicked or replaced stays away", async (t) => {
    const daemon = await serve(t, [ARENA]);
    const causes: (WorlddError | undefined)[] = [];
    const first = await daemon.connect({ role: "player" });
    first.on("status", (_, cause) => causes.push(cause));
    const second = await daemon.connect({ role: "player", session: first.identity.session ?? "" });
    second.on("status", (_, cause) => causes.push(cause));
    await until("the first is closed", () => first.status === "closed");
    await (await daemon.connect()).call("kick", { player: second.identity.player ?? "", reason: "enough" });
    await until("the second is closed", () => second.status === "closed");
    assert.deepEqual(
        causes.map((cause) => cause?.reason),
        ["replaced", "kicked"],
    );
});

test("an input that the rate limit refuses is sent again", async (t) => {
    const daemon = await serve(t, [ARENA]);
    // The real limit refills by the clock, so no flood can be sure that it refuses one given request.
    let hasRefused = false;
    const client = await daemon.connect({ role: "player" }, (receiver) => {
        const link = tcp(daemon.port)(receiver);
        const send = (text: string) => {
            const { id, method } = JSON.parse(text) as { id: number; method: string };
            if (method !== "input" || hasRefused) {
                return link.send(text);
            }
            hasRefused = true;
            const error = { code: -32000, message: "too many requests", data: { reason: "limit" } };
            queueMicrotask(() => receiver.message(JSON.stringify({ jsonrpc: "2.0", id, error })));
        };
        return { send, close: () => link.close() };
    });
    await client.watch();
    const prediction = new Prediction(client);
    const reasons: string[] = [];
    prediction.on("refused", ({ reason }) => reasons.push(reason));
    prediction.input({ move: [0, 1] });
    await until("it walks", () => prediction.avatar?.components.character?.velocity[2]);
    assert.deepEqual(reasons, ["limit"]);
});

test("a world's end is the cause of closing, with its result", async (t) => {
    const daemon = await serve(t, [ARENA]);
    const client = await daemon.connect({ role: "player" });
    await (await daemon.connect()).call("finish", { result: { winner: "red" } });
    await until("it is closed", () => client.status === "closed");
    await assert.rejects(client.call("status"), {
        reason: "finished",
        message: 'the world "main" has finished',
        result: { winner: "red" },
    });
});

for (const way of ["TCP", "WebSocket"]) {
    test(`a client that comes back over ${way} to a world that has gone says so, and gives up`, async (t) => {
        const daemon = await serve(t, [ARENA]);
        const admin = await daemon.connect();
        for (const [reason, end] of [
            ["not_found", (world: string) => admin.call("deleteWorld", { world })],
            ["unavailable", async (world: string) => (await daemon.connect({ world })).call("finish")],
        ] as const) {
            const { world, url } = await admin.call("createWorld");
            const network = unreliable(way === "TCP" ? daemon.port : new URL(url, daemon.url));
            const client = await daemon.connect({ world, role: "player", timeoutMs: 600_000 }, network.transport);
            network.deafen();
            await end(world);
            await until("it has ended", async () => {
                return (await admin.call("worlds", { world, status: "running" })).worlds.length === 0;
            });
            network.cut();
            await until("it is closed", () => client.status === "closed");
            await assert.rejects(client.call("status"), { reason, message: new RegExp(world) });
        }
    });
}

test("more listeners than the rate limit allows at once all get their turn", async (t) => {
    const daemon = await serve(t, []);
    const client = await daemon.connect({ role: "player" });
    const names = Array.from({ length: 10 }, (_, i) => `bell:${i}`);
    const heard: string[] = [];
    await Promise.all([...names.map((each) => client.listen(each, ({ name }) => heard.push(name))), client.watch()]);
    const admin = await daemon.connect();
    await Promise.all(names.map((name) => admin.call("emit", { name })));
    await until("all are heard", () => heard.length === names.length);
    assert.deepEqual(heard, names);
});

test("text that JSON-RPC cannot carry fails its call, and not the client", async (t) => {
    const client = await (await serve(t, [])).connect();
    for (const data of ["😀".slice(0, 1), "a\0", { "\udc00": 1 }]) {
        await assert.rejects(client.call("emit", { name: "chat", data }), { reason: "invalid" });
    }
    await client.call("emit", { name: "chat", data: "😀\\u0000" });
});

test("a daemon that has started afresh gives new entities, whatever their ids", async (t) => {
    const daemon = await serve(t, [ARENA]);
    const mirror = await (await daemon.connect()).watch();
    const first = mirror.get(1) ?? assert.fail();
    const removed = new Set<unknown>();
    mirror.on("remove", (entity) => removed.add(entity));
    await daemon.kill();
    await serve(t, ["examples/orbit.json"], scratchFolder(), daemon.port);
    await until("the other level is seen", () => mirror.get("moon"));
    assert.ok(removed.has(first) && mirror.get(1) && mirror.get(1) !== first);
});

test("the avatar is followed into a new level, and may be predicted from before the connection", async (t) => {
    const daemon = await serve(t, [ARENA]);
    const client = new Client(tcp(daemon.port), { role: "player", session: null });
    t.after(() => client.close());
    const prediction = new Prediction(client);
    await client.watch();
    const document = { players: { prefab: "cart" }, prefabs: { cart: { tags: ["cart"] } } };
    await (await daemon.connect()).call("loadLevel", { document });
    await until("the cart is the avatar", () => prediction.avatar?.tags.includes("cart"));
    assert.equal(client.identity.entity, prediction.avatar?.id);
});

test("a rotation of any length is drawn as the world takes it", async (t) => {
    const client = await (await serve(t, [])).connect();
    await client.call("create", { key: "arm", transform: { rotation: [0, 2, 0, 2] } });
    await client.call("create", { key: "hand", parent: "arm", transform: { position: [1, 0, 0] } });
    const mirror = await client.watch();
    assertNear(mirror.worldTransform(mirror.get("hand") ?? assert.fail()).position, [0, 0, -1]);
    const { rotation } = new Prediction(client).pose(mirror.get("arm") ?? assert.fail());
    assertNear(rotation, [0, Math.SQRT1_2, 0, Math.SQRT1_2]);
});

test("slips that only types would catch are named, and harm nothing", async (t) => {
    const daemon = await serve(t, [ARENA]);
    await assert.rejects(connect(daemon.port as never), /expected an address/);
    await assert.rejects(daemon.connect({ player: "ann" } as never), /unknown option "player"/);
    const client = await daemon.connect({ role: "player" });
    await client.watch();
    const prediction = new Prediction(client);
    assert.throws(() => client.on("arena:scored" as never, () => undefined), /client.listen/);
    assert.throws(() => prediction.pose(client.identity.entity as never), /takes an entity/);
    assert.throws(() => prediction.input({ move: { x: 1 } as never }), /the action "move"/);
    assert.throws(() => prediction.input({ move: [NaN, 0] }), /the action "move"/);
    prediction.update();

    const released: string[] = [];
    await client.listen("input:released", ({ data }) => released.push(data.action));
    prediction.input({ action: true });
    prediction.input({ action: undefined as never });
    await until("undefined has released it", () => released.includes("action"));
});

for (const [format, way] of [
    ["json", "TCP"],
    ["binary", "TCP"],
    ["binary", "WebSocket"],
] as const) {
    test(`a mirror equals the world through every kind of change, in ${format} over ${way}`, async (t) => {
        const daemon = await serve(t, [ARENA, "--paused"]);
        const client = await daemon.connect({ WebSocket }, way === "TCP" ? undefined : daemon.url);
        const mirror = await client.watch({ format });
        const changes: [string, object][] = [
            ["join", { player: "ann" }],
            ["input", { player: "ann", actions: { move: [-1, 0], jump: true } }],
            [
                "set",
                { entity: "goal", component: "extras", value: { b: { 2: 1, 1: [1, { x: null }] }, a: -(2 ** 40) } },
            ],
            ["set", { entity: "goal", component: "extras", value: { b: { 2: "two", 1: [] }, a: 0.1 } }],
            ["setParent", { entity: "west gem", parent: "east crate" }],
            ["remove", { entity: "west gem", component: "physics" }],
            ["delete", { entity: "east crate" }],
            ["create", { kind: "crate", name: "New", persistent: true, transform: { scale: [1, 2, 3] } }],
            ["loadLevel", { document: {} }],
        ];
        for (const [method, params] of changes) {
            await client.request(method, params);
            await reach(mirror, (await client.call("step", { ticks: 7 })).tick);
            assert.deepEqual(asFloats(mirror.entities.values()), asFloats(await stateOf(client)), `after ${method}`);
        }
    });
}

test("quantised poses stay within their precision", async (t) => {
    const client = await (await serve(t, ["--paused"])).connect();
    const options: StateOptions = { format: "binary", precision: 0.001 };
    const mirror = await client.watch(options);
    for (const speed of [0.01, 1, 30, 900, 9000]) {
        await client.call("create", {
            components: { velocity: { linear: [speed, -speed / 3, 0], angular: [1, 2, 3] } },
        });
    }
    for (let i = 0; i < 30; i++) {
        await reach(mirror, (await client.call("step", { ticks: 3 })).tick);
        for (const { id, components } of await stateOf(client)) {
            const [real, seen] = [components.transform ?? assert.fail(), mirror.get(id)?.components.transform];
            assertNear(seen?.position, real.position, 0.0005 + Math.abs(real.position[0]) * 2e-7 + 1e-9);
            const cosine = real.rotation.reduce((sum, lane, index) => sum + lane * (seen?.rotation[index] ?? NaN), 0);
            assertNear([Math.abs(cosine)], [1]);
        }
    }
});

test("the Python example's ball falls as gravity says", async (t) => {
    const { port } = await serve(t, []);
    const { stdout } = await run("python3", ["examples/python/client.py", `127.0.0.1:${port}`]);
    const [, ticks] = /after (\d+) ticks\nthe zone is gone: not_found\n$/.exec(stdout) ?? assert.fail(stdout);
    assertNear([Number(ticks)], [60 * Math.sqrt(2 / 9.81)], 1.5);
});
