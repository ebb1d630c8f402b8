// How the inspector bears a large world, in headless Chromium. For bench/inspector.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchBrowser } from "../checks/browser.js";
import { scratchFolder, serve } from "../clients/js/test/daemon.js";

const ENTITIES = 100_000;
const SIDE = Math.ceil(Math.sqrt(ENTITIES));

test(`the inspector with ${ENTITIES} moving cubes`, async (t) => {
    const level = join(scratchFolder(), "field.json");
    const entities = Array.from({ length: ENTITIES }, (_, i) => ({
        kind: "cube",
        name: `cube ${i}`,
        transform: { position: [2 * (i % SIDE), 0, 2 * Math.floor(i / SIDE)] },
        components: { velocity: { linear: [0, 1, 0] } },
    }));
    writeFileSync(level, JSON.stringify({ version: 1, entities }));
    const daemon = await serve(t, [level, "--paused"]);
    // Rasterising is a graphics card's work, and in software it would drown the rest.
    const browser = await launchBrowser("--disable-gl-drawing-for-tests");
    t.after(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 900, height: 520 } });
    page.setDefaultTimeout(300_000);
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable", { timeDomain: "threadTicks" });
    const metric = async (wanted: string) => {
        const { metrics } = await tools.send("Performance.getMetrics");
        return metrics.find(({ name }) => name === wanted)?.value ?? NaN;
    };
    const picture = () =>
        page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    const measure = async (work: string, run: () => Promise<unknown>) => {
        const before = await metric("TaskDuration");
        await run();
        // The page may put work off for three seconds.
        await picture();
        await page.waitForTimeout(3500);
        await picture();
        console.log(`${work}: ${(1000 * ((await metric("TaskDuration")) - before)).toFixed(0)} ms`);
    };
    const press = (key: string) => () => page.keyboard.press(key);

    await measure("load and draw", async () => {
        await page.goto(`http://127.0.0.1:${daemon.port}/`);
        await page.waitForFunction(
            () => document.querySelector(".tree footer")?.textContent === "100,000 entities",
            null,
            { polling: 500, timeout: 300_000 },
        );
    });
    await measure("nothing", () => Promise.resolve());
    await page.focus("[role=tree]");
    await measure("select the last row", press("End"));
    await measure("a step in which all move", async () => {
        await page.keyboard.press(".");
        await page.waitForFunction(
            () => document.querySelector<HTMLInputElement>('[aria-label="transform.position.y"]')?.value === "0.017",
            null,
            { polling: 500 },
        );
    });
    await page.focus(".viewport canvas");
    await measure("orbit", press("ArrowLeft"));
    await measure("click in the view", () => page.mouse.click(420, 220));
    await page.focus(".tree input");
    await measure("search", () => page.keyboard.insertText("cube 777"));
    console.log(`heap: ${((await metric("JSHeapUsedSize")) / 1e6).toFixed(0)} MB`);
});
