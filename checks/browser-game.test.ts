// Two headless Chromium pages play the game that docs/browser-game.md builds. For scripts/check-browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { PROGRAM, scratchFolder, serve } from "../clients/js/test/daemon.js";
import { launchBrowser, openPage, PICTURES } from "./browser.js";

function writeGame(): string {
    const folder = scratchFolder();
    mkdirSync(`${folder}/public`);
    const guide = readFileSync("docs/browser-game.md", "utf8");
    for (const [, name = "", text = ""] of guide.matchAll(/^```\w+ (\S+)\n(.*?)^```/gms)) {
        writeFileSync(`${folder}/${name}`, text);
    }
    // What packing does, but not in the library's own folder, where its tests may be packing it.
    const installed = `${folder}/public/node_modules/worldd-client/dist`;
    execFileSync("node_modules/.bin/tsc", [
        "--project",
        "clients/js/tsconfig.build.json",
        "--noCheck",
        "--outDir",
        installed,
    ]);
    return folder;
}

test("the guide's game is played to its end, and replays", { timeout: 600_000 }, async (t) => {
    const [game, data] = [writeGame(), scratchFolder()];
    const { port } = await serve(t, [`${game}/level.json`, "--static", `${game}/public`], data);
    const browser = await launchBrowser();
    t.after(() => browser.close());
    const faults: string[] = [];
    const open = () => openPage(browser, `http://127.0.0.1:${port}/game/`, { width: 620, height: 400 }, faults);

    const west = await open();
    await west.getByText("Waiting for a second player").waitFor();
    await west.reload();
    await west.getByText("Waiting for a second player").waitFor();
    const east = await open();
    await west.getByText("Go!").waitFor();
    await east.getByText("Go!").waitFor();
    await west.screenshot({ path: `${PICTURES}/browser-game.png` });
    await west.keyboard.down("d");
    await Promise.all([west, east].map((page) => page.getByText("West wins").waitFor()));
    await east.reload();
    await east.getByText('the world "main" has finished').waitFor();
    // The guide's page leaves that last failure of `watch` uncaught.
    assert.deepEqual(
        faults.filter((fault) => !fault.includes("has finished")),
        [],
    );
    assert.match(execFileSync(PROGRAM, ["replay", `${data}/main/latest`], { encoding: "utf8" }), /"entities":8}/);
});
