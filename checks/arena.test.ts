// Two headless Chromium pages play the arena, through the proxy of scripts/play. For scripts/check-browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { connect, type Entity, type Vec3 } from "worldd-client";
import { tcp } from "worldd-client/tcp";
import { asFloats, assertNear, PATIENT, PROGRAM, scratchFolder, stateOf, until } from "../clients/js/test/daemon.js";
import { startProxy } from "../examples/arena/proxy.js";
import { launchBrowser, openPage, PICTURES } from "./browser.js";

const MARKUP = "<b>Bob</b> &amp;";
/** Drawing in software is slow, so pages are small except for their screenshots. */
const SMALL = { width: 160, height: 120 };

/** A page that is held up keeps its key down. These unseen walls stand a little past the end of each walk. */
const FENCES = [
    { position: [-2.5, 1, 0], size: [0.2, 2, 1.5] },
    { position: [-4, 1, -3.55], size: [1.5, 2, 0.2] },
    { position: [2, 1, 2], size: [0.2, 2, 1.5] },
];

async function startGame(t: TestContext) {
    const data = scratchFolder();
    const options = ["--lag", "100", "--program", PROGRAM, "--listen", "127.0.0.1:0", "--data", data, ...PATIENT];
    const play = spawn("scripts/play", options, { stdio: ["ignore", "pipe", "inherit"] });
    const exit = once(play, "exit");
    t.after(() => play.kill());
    const ports = [];
    for await (const line of createInterface(play.stdout)) {
        if (ports.push(Number(/127\.0\.0\.1:(\d+)/.exec(line)?.[1])) === 2) {
            break;
        }
    }
    const [direct = 0, lagging = assert.fail("scripts/play printed no address")] = ports;
    const admin = await connect(tcp(direct));
    t.after(() => admin.close());
    await admin.request("setBehaviour", { name: "game", params: { round_seconds: 3600, target: 1000 } });
    for (const { position, size } of FENCES) {
        await admin.request("create", { transform: { position }, components: { physics: { collider: { size } } } });
    }
    return { admin, lagging, exit, recording: `${data}/main/latest` };
}

/** Runs in a page. At full rate, two pages can queue more drawing than a busy machine gets through. */
function drawSeldom(): void {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => window.setTimeout(() => request(draw), 200);
}

async function screenshot(page: Page, name: string): Promise<void> {
    await page.setViewportSize({ width: 1100, height: 680 });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    await page.screenshot({ path: `${PICTURES}/${name}.png` });
    await page.setViewportSize(SMALL);
}

const avatarOf = (page: Page) => page.evaluate(() => arena?.prediction.avatar?.id ?? 0);
const scoresOn = (page: Page) => page.locator("#scores li").allTextContents();

test("two pages play the arena together", { timeout: 900_000 }, async (t) => {
    const { admin, lagging, exit, recording } = await startGame(t);
    const browser = await launchBrowser();
    t.after(() => browser.close());
    const faults: string[] = [];
    async function open(port: number, name: string): Promise<Page> {
        const address = `http://127.0.0.1:${port}/game/?name=${encodeURIComponent(name)}`;
        const page = await openPage(browser, address, SMALL, faults);
        await Promise.all([page.evaluate(drawSeldom), page.addInitScript(drawSeldom)]);
        await page.waitForFunction(() => globalThis.arena?.prediction.avatar);
        return page;
    }
    const get = (entity: number | string) => admin.call("get", { entity });
    const truth = await admin.watch({ rate: 60 });
    let stops = 0;
    await admin.listen("input:released", ({ data }) => (stops += Number(data.action === "move")));

    const cable = await startProxy("127.0.0.1", lagging, { lagMs: 0, jitterMs: 0 });
    t.after(() => cable.close());
    const ann = await open(lagging, "Ann");
    const bob = await open(cable.port, MARKUP);
    const [annId, bobId] = [await avatarOf(ann), await avatarOf(bob)];

    /** The world may be far behind the page that presses and releases a key, so this waits for it to have seen both. */
    async function moveOnce<Result>(id: number, move: () => Promise<Result>): Promise<Result> {
        const earlierStops = stops;
        const result = await move();
        await until("the key is released", () => stops > earlierStops);
        await until("the avatar stands", async () => (await get(id)).components.character?.velocity.every((v) => !v));
        return result;
    }

    /** Looks at every frame, since a jump may be over between two questions. */
    async function jump(page: Page, id: number): Promise<void> {
        let height = 0;
        const stop = truth.on("frame", () => {
            height = Math.max(height, truth.get(id)?.components.transform?.position[1] ?? 0);
        });
        await page.keyboard.down("Space");
        await until("the avatar has been in the air", () => height > 1.2);
        await page.keyboard.up("Space");
        stop();
    }

    /** If the network is held up, the press and the release arrive together, and the avatar gets nowhere. */
    async function walk(page: Page, start: Vec3, code: string, lane: 0 | 2, goal: number): Promise<void> {
        const id = await avatarOf(page);
        await admin.call("teleport", { entity: id, position: start });
        await until("the page shows the start", async () => {
            const shown = await page.evaluate((own) => arena?.nodes.node(own)?.position, id);
            return shown && Math.hypot(shown.x - start[0], shown.z - start[2]) < 0.1;
        });
        await moveOnce(id, () => holdKey(page, code, lane, goal));
    }

    /** Lets go within the page, as a player would on seeing the avatar arrive. */
    async function holdKey(page: Page, code: string, lane: 0 | 2, goal: number): Promise<void> {
        await page.evaluate(
            async (given) => {
                const left = () => {
                    arena?.nodes.update();
                    return (
                        given.goal -
                        (arena?.nodes.node(arena.prediction.avatar?.id)?.position.getComponent(given.lane) ?? 0)
                    );
                };
                const way = Math.sign(left());
                dispatchEvent(new KeyboardEvent("keydown", given));
                while (left() * way > 0.3) {
                    await new Promise((resolve) => setTimeout(resolve, 5));
                }
                dispatchEvent(new KeyboardEvent("keyup", given));
            },
            { code, lane, goal },
        );
    }

    await t.test("each sees both names, as text", async () => {
        for (const page of [ann, bob]) {
            await until("the names are shown", async () => String(await scoresOn(page)) === `Ann0,${MARKUP}0`);
            assert.deepEqual(await page.locator("#labels span").allTextContents(), ["Ann", MARKUP]);
        }
    });

    await t.test("the avatar moves within two frames of a key, before the daemon can have answered", async () => {
        const tap = async (id: number) => {
            // A page that is still loading can be further behind the stream than prediction reaches.
            while (arena && arena.client.clock.arrivalTick() - arena.client.mirror.tick > 30) {
                await new Promise((resolve) => setTimeout(resolve, 10));
            }
            const x = () => (arena?.nodes.update(), arena?.nodes.node(id)?.position.x ?? NaN);
            const [before, startMs] = [x(), performance.now()];
            dispatchEvent(new KeyboardEvent("keydown", { code: "KeyD" }));
            while (performance.now() - startMs < 2000 / 60) {
                // Nothing can arrive while this runs.
            }
            const moved = x() - before;
            dispatchEvent(new KeyboardEvent("keyup", { code: "KeyD" }));
            return moved;
        };
        const metres = await moveOnce(annId, () => ann.evaluate(tap, annId));
        assert.ok(metres > 0.01, `it moved ${metres} m`);
    });

    await t.test("Ann takes a coin, jumps and carries a gem, with small corrections", async () => {
        const corrections = await ann.evaluateHandle(() => {
            const all: number[] = [];
            const speed = () => Math.hypot(...(arena?.prediction.avatar?.components.character?.velocity ?? []));
            arena?.prediction.on("correction", (metres) => speed() > 0 && all.push(metres));
            return all;
        });
        await until("she has scored", async () => {
            await walk(ann, [-6, 0.9, 0], "KeyD", 0, -4);
            return (await get(annId)).components.score?.points;
        });
        // Or she would go on scoring by standing there.
        await admin.call("delete", { entity: (await admin.call("find", { tag: "coin" })).entities[0] ?? 0 });
        await jump(ann, annId);
        await until("she has landed", async () => (await get(annId)).components.character?.grounded);
        // A page that is starved of time sends its inputs late, so she walks until it has had enough.
        await until("a walk needs only small corrections", async () => {
            await walk(ann, [-4, 0.9, 2], "KeyW", 2, -2.5);
            const sorted = (await corrections.evaluate((all) => all.splice(0))).sort((a, b) => a - b);
            const share = (part: number) => sorted[Math.ceil(sorted.length * part) - 1] ?? NaN;
            t.diagnostic(
                `${sorted.length} corrections in motion: median ${share(0.5)}, 90% ${share(0.9)}, most ${share(1)} m`,
            );
            return share(0.5) < 0.01;
        });

        await admin.call("teleport", { entity: annId, position: [-4, 0.9, -3] });
        await admin.call("teleport", { entity: "west gem", position: [-4, 0.25, -4] });
        await ann.keyboard.press("KeyE");
        await bob.waitForFunction((id) => {
            return arena?.nodes.node(arena.client.mirror.get("west gem")?.id)?.parent === arena?.nodes.node(id);
        }, annId);
        assert.equal((await get("west gem")).parent, annId);
    });

    await t.test("Bob pushes a crate, and Ann sees it move", async () => {
        await admin.call("teleport", { entity: "east crate", position: [4.5, 0.5, 2] });
        await until("it has been pushed", async () => {
            await walk(bob, [6, 0.9, 2], "KeyA", 0, 4);
            return (await get("east crate")).world.position[0] < 3.7;
        });
        await ann.waitForFunction(
            () => (arena?.nodes.node(arena.client.mirror.get("east crate")?.id)?.position.x ?? 9) < 3.8,
        );
        // Walking there on a busy machine, she could overshoot the edge and lose the gem.
        await admin.call("teleport", { entity: annId, position: [-4, 0.9, -0.5] });
        await screenshot(ann, "ann");
    });

    await t.test("Ann puts the gem down in the goal, and both see the score", async () => {
        const { points } = (await get(annId)).components.score ?? assert.fail();
        await admin.call("teleport", { entity: annId, position: [0, 0.9, 0] });
        await ann.keyboard.press("KeyE");
        for (const page of [ann, bob]) {
            await until("the score is shown", async () => (await scoresOn(page)).includes(`Ann${points + 3}`));
        }
    });

    await t.test("Bob keeps his avatar when the connection breaks, and when he reloads", async () => {
        const shown = await bob.evaluateHandle(() => {
            const all: unknown[] = [];
            arena?.client.on("status", () => all.push(document.getElementById("status")?.dataset.status));
            return all;
        });
        cable.cut();
        await until("he is back", async () => String(await shown.jsonValue()) === "reconnecting,open");
        assert.deepEqual(await bob.evaluate(() => [arena?.client.identity.resumed, arena?.client.identity.entity]), [
            true,
            bobId,
        ]);
        await bob.reload();
        await until("he has an avatar", () => bob.evaluate(() => globalThis.arena?.prediction.avatar?.id));
        assert.equal(await avatarOf(bob), bobId);
        await jump(bob, bobId);
        await screenshot(bob, "bob");
        await Promise.all([ann.close(), bob.close()]);
    });

    await t.test("a late joiner's mirror equals the daemon's state", async () => {
        const late = await open(lagging, "Cy");
        await until("Cy has a name", async () => (await scoresOn(late)).includes("Cy0"));
        await admin.call("pause");
        const { tick } = await admin.call("step");
        await late.waitForFunction((last) => arena?.client.mirror.tick === last, tick);
        const mirrored = await late.evaluate(() => [...(arena?.client.mirror.entities.values() ?? [])]);
        const state = await stateOf(admin);
        for (const { id, components } of state) {
            const [real, seen] = [
                components.transform ?? assert.fail(),
                mirrored.find((each) => each.id === id)?.components.transform,
            ];
            const sign = Math.sign(real.rotation.reduce((sum, lane, i) => sum + lane * (seen?.rotation[i] ?? NaN), 0));
            assertNear(seen?.position, real.position, 0.00051);
            assertNear(
                seen?.rotation.map((lane) => lane * sign),
                real.rotation,
                0.001,
            );
            assertNear(seen?.scale, real.scale);
        }
        assert.ok(mirrored.every(({ components }) => !("script" in components)));
        const rest = (entity: Entity) => ({
            ...entity,
            components: { ...entity.components, transform: undefined, script: undefined },
        });
        assert.deepEqual(asFloats(mirrored.map(rest)), asFloats(state.map(rest)));
        await late.close();
    });

    await t.test("the match replays hash for hash", async () => {
        const { tick, hash } = await admin.call("step");
        await admin.call("shutdown");
        assert.deepEqual(await exit, [0, null]);
        const replayed = JSON.parse(execFileSync(PROGRAM, ["replay", recording], { encoding: "utf8" })) as Record<
            string,
            unknown
        >;
        assert.deepEqual([replayed.tick, replayed.hash], [tick, hash]);
    });

    assert.deepEqual(faults, []);
});
