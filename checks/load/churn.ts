// Makes and ends everything that the daemon holds memory for, round after round, and watches its memory and its clock.
// Takes the minutes to run for, and the rounds to begin in each second.

import { setTimeout } from "node:timers/promises";
import { ARENA, Daemon, type Peer, report } from "./harness.js";

const [minutes = 30, roundsPerSecond = 2] = process.argv.slice(2).map(Number);
const RATE = 60;
const MOST_GROWTH = 0.02;
const STAY_MS = 1500 / roundsPerSecond;

const daemon = await Daemon.start([ARENA, "--guests", "--grace", "0.5", "--threads", "2"]);
const admin = await daemon.tcp();

const connect = (round: number) => (round % 2 === 0 ? daemon.tcp() : daemon.webSocket());

// Every name is new, so that whatever is remembered by name shows as growth.
async function churnEntities(round: number): Promise<void> {
    const kinds = ["crate", "gem", "coin", "sphere"];
    const made = await Promise.all(
        kinds.map((kind, i) =>
            admin.call("create", {
                kind,
                key: `key ${round} ${i}`,
                name: `name ${round}`,
                tags: [`tag ${round}`],
                transform: { position: [(round % 7) - 3, 0.6 + i, 2] },
            }),
        ),
    );
    const owner = made[3]?.entity;
    await admin.call("set", { entity: owner, component: "material", value: { roughness: (round % 9973) / 9973 } });
    await admin.call("startTimer", { ticks: 5, repeat: true, event: `timer:${round}`, owner });
    await admin.call("emit", { name: `event:${round}`, data: { round } });
    await setTimeout(STAY_MS);
    await Promise.all(made.map(({ entity }) => admin.call("delete", { entity, dispose: true })));
    await admin.call("disposeUnused");
}

async function play(round: number, world: string): Promise<Peer> {
    let player = await connect(round);
    const { session } = await player.call("hello", { world, role: "player" });
    if (round % 3 === 0) {
        player.close(true);
        player = await connect(round + 1);
        await player.call("hello", { world, role: "player", session });
    }
    await player.call("subscribe", { events: ["*"], state: { format: round % 2 === 0 ? "json" : "binary" } });
    await player.call("rename", { name: `player ${round}`, seq: 1 });
    await player.call("input", { actions: { jump: true, [`button${round}`]: true }, seq: 2 });
    await setTimeout(STAY_MS);
    return player;
}

async function churnPlayers(round: number): Promise<void> {
    (await play(round, "main")).close(round % 5 === 0);
}

async function churnSubscribers(round: number): Promise<void> {
    const watcher = await connect(round + 1);
    await watcher.call("subscribe", { events: [`event:${round}`, "entity:*"], hashes: 10, log: true, state: true });
    await daemon.http("/rpc", { id: 1, method: "find", params: { tag: `tag ${round}` } });
    await daemon.http("/rpc", { id: 1, method: `unknown${round}` });
    await setTimeout(STAY_MS / 2);
    if (round % 3 === 0) {
        await watcher.call("unsubscribe");
    }
    watcher.close(round % 4 < 2);
}

async function churnWorlds(round: number): Promise<void> {
    const world = `match-${round}`;
    const backend = await daemon.tcp();
    await backend.call("createWorld", { world, params: { round } });
    const player = await play(round / 4, world);
    if (round % 8 === 0) {
        await daemon.http(`/rpc?world=${world}`, { id: 1, method: "finish", params: { result: { round } } });
    }
    await backend.call("deleteWorld", { world });
    player.close();
    backend.close();
}

async function churn(round: number): Promise<void> {
    const parts = [churnEntities, churnPlayers, churnSubscribers, ...(round % 4 === 0 ? [churnWorlds] : [])];
    await Promise.all(parts.map((part) => part(round)));
}

// The clock's reading in ticks, with those that a stall made it give up. Its time lies between `from` and `to`.
async function readClock(): Promise<{ ticks: number; skipped: number; from: number; to: number }> {
    let best = { ticks: 0, skipped: 0, from: 0, to: Infinity };
    for (let attempt = 0; attempt < 20; attempt++) {
        const from = performance.now();
        const { tick, skippedTicks } = await admin.call("status");
        const to = performance.now();
        if (to - from < best.to - best.from) {
            best = { ticks: Number(tick) + Number(skippedTicks), skipped: Number(skippedTicks), from, to };
        }
    }
    return best;
}

const first = await readClock();
const rounds = Math.round(minutes * 60 * roundsPerSecond);
const underWay: Promise<void>[] = [];
const resident: number[] = [];
for (let round = 0; round < rounds; round++) {
    underWay.push(churn(round));
    if (underWay.length > 3) {
        await underWay.shift();
    }
    if (round % Math.ceil(rounds / 180) === 0) {
        resident.push((await daemon.metrics())("process_resident_memory_bytes") / 2 ** 20);
        if (resident.length % 6 === 0) {
            console.error(`round ${round} of ${rounds}: ${resident.at(-1)?.toFixed(2) ?? ""} MiB`);
        }
    }
    await setTimeout(Math.max(0, first.to + ((round + 1) * 1000) / roundsPerSecond - performance.now()));
}
await Promise.all(underWay);
const last = await readClock();
const busy = ((await daemon.metrics())("process_cpu_seconds_total") * 1000) / (last.to - first.from);
await daemon.stop();

// Worlds come and go between samples, so each figure is the greatest of a thirtieth of the run.
const warm = Math.round(resident.length / 6);
const before = Math.max(...resident.slice(Math.max(0, warm - 6), warm));
const after = Math.max(...resident.slice(-6));
report(
    after < before * (1 + MOST_GROWTH),
    `memory went from ${before.toFixed(2)} MiB after ${+(minutes / 6).toFixed(1)} minutes to ${after.toFixed(2)} ` +
        `after ${minutes} (${((after / before - 1) * 100).toFixed(2)}%), ` +
        `in ${rounds} rounds at ${(busy * 100).toFixed(1)}% of a core`,
);
const drift = last.ticks - first.ticks - ((last.to + last.from - first.to - first.from) / 2000) * RATE;
const doubt = 2 + ((last.to - last.from + first.to - first.from) / 2000) * RATE;
report(
    Math.abs(drift) <= doubt,
    `${last.ticks - first.ticks} ticks were ${drift.toFixed(2)} from the clock, ` +
        `counting ${last.skipped - first.skipped} that were skipped in stalls`,
);
