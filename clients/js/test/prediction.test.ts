// Prediction against the real engine. The daemon is stepped tick by tick and the network's delays are simulated, so
// the figures do not depend on how busy the machine is.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { type Actions, type Client, Clock, Mirror, Prediction, type PredictionOptions, type Vec3 } from "worldd-client";
import { ARENA, assertNear, reach, serve } from "./daemon.js";

const TICK_MS = 1000 / 60;
const apart = (a: Vec3, b: Vec3) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** One way of a connection: 50 to 70 ms, in order. */
class Way {
    #queue: { dueMs: number; deliver: () => unknown }[] = [];
    #count = 0;

    send(nowMs: number, deliver: () => unknown): void {
        this.#queue.push({ dueMs: nowMs + 50 + ((this.#count++ * 13) % 21), deliver });
    }

    async flush(nowMs: number): Promise<void> {
        while (this.#queue[0] && this.#queue[0].dueMs <= nowMs) {
            await this.#queue.shift()?.deliver();
        }
    }
}

async function join(t: TestContext, start: Vec3, options: PredictionOptions = {}) {
    const admin = await (await serve(t, [ARENA, "--paused", "--no-record"])).connect();
    const { entity } = (await admin.request("join", { player: "ann" })) as { entity: number };
    await admin.call("step");
    await admin.call("teleport", { entity, position: start });
    let { tick } = await admin.call("step", { ticks: 30 });
    const truth = await admin.watch({ rate: 60 });
    const now = () => tick * TICK_MS;
    const [up, down, mirror, clock] = [new Way(), new Way(), new Mirror(), new Clock(now)];
    const snapshot = () => ({ tick, entities: [...truth.entities.values()].map((each) => ({ ...each, fresh: true })) });
    mirror.apply(snapshot());
    const call = (method: string, params: object) =>
        new Promise((resolve) => {
            up.send(now(), async () => {
                const result = await admin.request(method, { ...params, player: "ann" });
                down.send(now(), () => resolve(result));
            });
        });
    const identity = { ...admin.identity, player: "ann", entity };
    const prediction = new Prediction(
        { mirror, clock, identity, status: "open", on: admin.on.bind(admin), call: call as Client["call"] },
        options,
    );
    t.after(() => prediction.dispose());
    const drawn = (id: number | string = entity) => prediction.pose(mirror.get(id) ?? assert.fail()).position;
    const corrections: number[] = [];
    const path: Vec3[] = [];

    /** Holds the actions for some ticks, with a picture after each. */
    async function hold(actions: Actions, ticks: number): Promise<void> {
        prediction.input(actions);
        for (let i = 0; i < ticks; i++) {
            ({ tick } = await admin.call("step"));
            await reach(truth, tick);
            const [frame, sentMs] = [snapshot(), now()];
            if (tick % 3 === 0) {
                down.send(now(), () => mirror.apply(frame));
                up.send(now(), () => {
                    const pong = { tick, fraction: 0 };
                    down.send(now(), () => clock.observe(sentMs, pong));
                });
            }
            await up.flush(now());
            await down.flush(now());
            prediction.update();
            path.push(drawn());
        }
    }

    await hold({}, 90);
    prediction.on("correction", (metres) => corrections.push(metres));
    prediction.on("late", () => assert.fail("an input missed its tick"));
    const real = () => truth.get(entity)?.components.transform?.position ?? assert.fail();
    const longestStride = () => Math.max(...path.map((point, i) => apart(point, path[i - 1] ?? point)));
    const worst = () => {
        t.diagnostic(`largest correction ${Math.max(...corrections).toFixed(4)} m of ${corrections.length}`);
        return Math.max(...corrections);
    };
    return { admin, entity, hold, drawn, real, worst, longestStride };
}

test("the avatar answers in the next picture, and running and jumping need no correction", async (t) => {
    const { hold, drawn, real, worst } = await join(t, [0, 0.9, 3]);
    await hold({ move: [1, 0] }, 1);
    assert.ok(drawn()[0] > 0.005 && real()[0] === 0);
    await hold({ move: [-1, -1] }, 25);
    await hold({ jump: true }, 1);
    assert.ok(drawn()[1] > 0.95);
    await hold({ jump: false, move: [0.5, 0] }, 80);
    await hold({ move: [0, 0] }, 40);
    assert.ok(worst() < 0.01);
    assertNear(drawn(), real(), 0.002);
});

test("walls, ledges and the floor's edge are foreseen", async (t) => {
    const { hold, drawn, real, worst } = await join(t, [5.5, 0.9, -6]);
    await hold({ move: [0, -1] }, 40);
    assertNear(drawn(), [5.5, 0.9, -7.1], 0.005);
    await hold({ jump: true }, 5);
    await hold({ jump: false }, 35);
    await hold({ move: [0, 0] }, 50);
    assertNear([drawn()[1], real()[1]], [1.7, 1.7], 0.005);
    await hold({ move: [0, -1] }, 60);
    assert.ok(real()[1] < 1);
    assert.ok(worst() < 0.05);
});

test("a step is walked up and down", async (t) => {
    const { admin, hold, real, worst } = await join(t, [0, 0.9, 3]);
    await admin.call("create", { kind: "block", transform: { position: [3, 0.125, 3], scale: [2, 0.25, 2] } });
    await hold({}, 20);
    await hold({ move: [1, 0] }, 48);
    assertNear([real()[1]], [1.15], 0.005);
    await hold({}, 50);
    assertNear([real()[1]], [0.9], 0.005);
    assert.ok(worst() < 0.05);
});

const SLAB = [-3, 3].flatMap((x) => [-1, 0].flatMap((y) => [-3, 3].map((z) => [x, y, z])));

for (const collider of [{ shape: "plane" }, { shape: "hull", points: SLAB }]) {
    test(`a jump on a ${collider.shape} lands on it`, async (t) => {
        const { admin, entity, hold, drawn } = await join(t, [0, 0.9, 3]);
        await admin.call("create", { transform: { position: [0, 10, 0] }, components: { physics: { collider } } });
        await admin.call("teleport", { entity, position: [0, 10.9, 0] });
        await hold({}, 30);
        await hold({ jump: true }, 1);
        const heights = [];
        for (let i = 0; i < 90; i++) {
            await hold({ jump: false }, 1);
            heights.push(drawn()[1]);
        }
        assertNear([Math.min(...heights), Math.max(...heights)], [10.9, 10.9 + 5 ** 2 / (2 * 9.81)], 0.01);
    });
}

test("a crate that is pushed stays ahead of the avatar", async (t) => {
    const { admin, hold, drawn, real, worst } = await join(t, [-3, 0.9, 2]);
    await admin.call("teleport", { entity: "east crate", position: [-1, 0.5, 2] });
    await hold({}, 30);
    for (let i = 0; i < 70; i++) {
        await hold({ move: [1, 0] }, 1);
        assert.ok(drawn("east crate")[0] - drawn()[0] > 0.8);
    }
    await hold({ move: [0, 0] }, 100);
    assert.ok(real()[0] > 1);
    assert.ok(worst() < 0.05);
    assertNear(drawn("east crate"), (await admin.call("get", { entity: "east crate" })).world.position, 0.01);
});

test("a small surprise fades, and a teleport is shown at once", async (t) => {
    const { admin, entity, hold, drawn, longestStride } = await join(t, [0, 0.9, 3]);
    await admin.call("teleport", { entity, position: [1, 0.9, 3] });
    await hold({}, 60);
    assertNear(drawn(), [1, 0.9, 3], 0.005);
    assert.ok(longestStride() < 0.2);
    await admin.call("teleport", { entity, position: [1, 0.9, -3] });
    await hold({}, 10);
    assertNear([longestStride()], [6], 0.005);
});

test("a game can bring its own predictor", async (t) => {
    const { hold, drawn, real } = await join(t, [0, 0.9, 3], {
        predictor: {
            read: ({ id }) => id,
            step: (id) => id,
            place: (id) => new Map([[id as number, { position: [9, 9, 9], rotation: [0, 0, 0, 1] }]]),
        },
    });
    await hold({ move: [1, 0] }, 20);
    assert.ok(real()[0] > 0.5);
    assertNear(drawn(), [9, 9, 9]);
});
