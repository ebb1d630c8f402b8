// Drives worldd with `ws` and `json-rpc-2.0`, which know nothing of it.
//
//     node checks/clients.js WORLDD HELD_CLOCK_LIBRARY SCRATCH_FOLDER

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers";
import { createJSONRPCRequest, JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from "json-rpc-2.0";
import WebSocket from "ws";

const [program, heldClock, scratch] = process.argv.slice(2);

// See tests/plugins/held_clock.c.
const advanceClock = (ms) => appendFileSync(`${scratch}/clock`, " ".repeat(ms));
advanceClock(0);

const daemon = spawn(program, ["serve", "--listen", "127.0.0.1:0", "--data", scratch, "--peer-timeout", "10"], {
    env: { ...process.env, LD_PRELOAD: heldClock, HELD_CLOCK: `${scratch}/clock` },
    stdio: ["ignore", "pipe", "inherit"],
});
const exit = once(daemon, "exit");
process.on("exit", () => daemon.kill());
setTimeout(() => assert.fail("the checks took over five minutes"), 300_000).unref();
const [greeting] = await once(createInterface(daemon.stdout), "line");
const address = greeting.replace("listening on ", "");

async function open(options) {
    const socket = new WebSocket(`ws://${address}/worlds/main`, options);
    await once(socket, "open");
    return socket;
}

function callOver(socket) {
    const client = new JSONRPCClient((request) => socket.send(JSON.stringify(request)));
    const both = new JSONRPCServerAndClient(new JSONRPCServer(), client);
    socket.on("message", (text) => both.receiveAndSend(JSON.parse(text)));
    return both;
}

const poster = new JSONRPCClient(async (request) => {
    const response = await globalThis.fetch(`http://${address}/rpc`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(request),
    });
    assert.ok(response.ok);
    if (response.status === 200) {
        poster.receive(await response.json());
    }
});

async function checkCalls(client, key) {
    const name = "Kiste für 📦";
    const { entity } = await client.request("create", { key, name });
    assert.equal((await client.request("get", { entity })).name, name);
    await assert.rejects(client.request("nonsense"), { code: -32601 });
    const batch = await client.requestAdvanced([
        createJSONRPCRequest("a", "delete", { entity: key }),
        createJSONRPCRequest("b", "get", { entity: key }),
    ]);
    assert.equal(batch[0].result.deleted, 1);
    assert.equal(batch[1].error.data.reason, "not_found");
}

// These sizes cross both of the points at which a frame's length takes more bytes.
async function checkEvents(client) {
    await client.request("subscribe", { events: ["shout"] });
    for (const size of [0, 200, 70_000]) {
        const data = { text: "x".repeat(size) };
        const heard = new Promise((resolve) => client.addMethod("event", resolve));
        poster.notify("emit", { name: "shout", data });
        assert.deepEqual((await heard).data, data);
    }
}

async function checkFrames() {
    const socket = await open();
    socket.send('{"id":7,"method":', { fin: false });
    socket.ping("between");
    assert.equal(String((await once(socket, "pong"))[0]), "between");
    socket.send('"status"}');
    assert.equal(JSON.parse((await once(socket, "message"))[0]).id, 7);
    socket.close(4321);
    assert.equal((await once(socket, "close"))[0], 4321);
}

const socket = await open();
const client = callOver(socket);
await checkCalls(client, "a");
await checkCalls(poster, "b");
await checkEvents(client);
await checkFrames();
await assert.rejects(open({ origin: "https://elsewhere.example" }), /403/);

// One that answers pings outlives one that does not.
const mute = await open({ autoPong: false });
advanceClock(5000);
await Promise.all([once(socket, "ping"), once(mute, "ping")]);
// Any bytes would do for an answer, so another connection must show that the daemon has had time to read the pong.
await poster.request("step");
advanceClock(5000);
assert.equal((await once(mute, "close"))[0], 1006);
const { recording } = await client.request("status");

const closed = once(socket, "close");
const { hash } = await poster.request("shutdown");
assert.equal((await closed)[0], 1001);
assert.equal((await exit)[0], 0);
assert.equal(JSON.parse(execFileSync(program, ["replay", recording])).hash, hash);
console.log("ws and json-rpc-2.0 work over a WebSocket and over POST");
