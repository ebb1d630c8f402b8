// Uses the inspector in headless Chromium as a person would, and asks the daemon what came of it. For
// scripts/check-browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test, type TestContext } from "node:test";
import type { Locator, Page } from "playwright-core";
import { assertNear, type Daemon, launch, PROGRAM, scratchFolder, serve, until } from "../clients/js/test/daemon.js";
import { launchBrowser, openPage, PICTURES } from "./browser.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const LEVEL = {
    version: 1,
    schemas: { ledger: { sum: { type: "f64" }, notes: { type: "value" }, drift: { type: "f32" } } },
    entities: [
        { key: "table", kind: "cube", params: { size: [4, 4, 4] } },
        {
            key: "ball",
            kind: "sphere",
            transform: { position: [0, 2.5, 0] },
            components: { physics: { collider: {} } },
        },
        { key: "trap", name: MARKUP, tags: [MARKUP] },
        { key: "cart", components: { velocity: { linear: [6, 0, 0] } } },
    ],
};

const browser = await launchBrowser();
after(() => browser.close());

function scratchFile(name: string, text: string): string {
    const path = join(scratchFolder(), name);
    writeFileSync(path, text);
    return path;
}

const level = scratchFile("level.json", JSON.stringify(LEVEL));

async function inspect(t: TestContext, { port }: Daemon): Promise<Page> {
    const faults: string[] = [];
    const page = await openPage(browser, `http://127.0.0.1:${port}/`, { width: 900, height: 520 }, faults);
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    return page;
}

const row = (page: Page, text: string) => page.getByRole("treeitem").filter({ hasText: text });
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const shows = (place: Locator, text: string) =>
    until(`it reads ${text}`, async () => (await place.textContent()) === text);
const holds = (box: Locator, text: string) => until(`it holds ${text}`, async () => (await box.inputValue()) === text);

async function press(page: Page, ...keys: string[]): Promise<void> {
    for (const key of keys) {
        await page.keyboard.press(key);
    }
}

async function enter(box: Locator, text: string): Promise<void> {
    await box.fill(text);
    await box.press("Enter");
}

/** The point that is this share of the way across, and halfway down. */
async function pointOn(place: Locator, share = 0.5): Promise<[number, number]> {
    const { x, y, width, height } = (await place.boundingBox()) ?? assert.fail("it is not shown");
    return [x + width * share, y + height / 2];
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 3 });
    await page.mouse.up();
}

test("a live world can be seen and changed", async (t) => {
    const daemon = await serve(t, [level, "--paused"]);
    const admin = await daemon.connect();
    const get = (entity: string) => admin.call("get", { entity });
    const status = () => admin.call("status");
    const page = await inspect(t, daemon);
    const title = page.getByRole("region", { name: "Properties" }).getByRole("heading");

    await t.test("names and payloads that look like markup are shown as text", async () => {
        await row(page, MARKUP).click();
        await shows(title, MARKUP);
        await holds(field(page, "tags"), JSON.stringify([MARKUP]));
        await admin.call("emit", { name: MARKUP, data: { note: MARKUP } });
        await page
            .getByRole("option")
            .filter({ hasText: `${MARKUP}{"note":"${MARKUP}"}` })
            .waitFor();
        assert.equal(await page.locator('img[src="x"]').count(), 0);
        await assert.rejects(
            page.evaluate(() => (document.body.innerHTML = "<b></b>")),
            /TrustedHTML/,
        );
    });

    await t.test("a click in the picture selects what is there", async () => {
        const picture = page.getByRole("img", { name: "The world in 3D" });
        await until("the world is drawn", async () => (await picture.getAttribute("aria-busy")) === "false");
        await picture.click();
        await shows(title, "table");
    });

    await t.test("dragging reparents, and refuses a cycle", async () => {
        const { id } = await get("table");
        await drag(page, await pointOn(row(page, "ball")), await pointOn(row(page, "table")));
        await page.getByRole("treeitem", { level: 2, name: "ball" }).waitFor();
        assert.equal((await get("ball")).parent, id);
        await drag(page, await pointOn(row(page, "table")), await pointOn(row(page, "ball")));
        await drag(page, await pointOn(row(page, "ball")), await pointOn(page.getByRole("tree")));
        await page.getByRole("treeitem", { level: 1, name: "ball" }).waitFor();
        assert.deepEqual([(await get("ball")).parent, (await get("table")).parent], [null, null]);
    });

    await t.test("an edit is set, and a refused one is explained and taken back", async () => {
        await row(page, "table").click();
        await enter(field(page, "meshGeometry.size.y"), "5");
        await row(page, "ball").click();
        await enter(field(page, "transform.position.x"), "1.25");
        await enter(field(page, "transform.rotation.y"), "90");
        await enter(field(page, "physics.collider.size.x"), "2");
        await enter(field(page, "physics.collider.size.z"), "3");
        await enter(field(page, "physics.collider.friction"), "0.75");
        await until("it is set", async () => (await get("ball")).components.physics?.collider?.friction === 0.75);
        assert.deepEqual((await get("ball")).world.position, [1.25, 2.5, 0]);
        assert.deepEqual((await get("ball")).components.physics?.collider?.size, [2, 1, 3]);
        assert.deepEqual((await get("table")).components.meshGeometry?.size, [4, 5, 4]);
        assertNear((await get("ball")).world.rotation, [0, Math.SQRT1_2, 0, Math.SQRT1_2]);
        await enter(field(page, "physics.collider.friction"), "-1");
        await page.getByRole("alert").filter({ hasText: "friction" }).waitFor();
        await holds(field(page, "physics.collider.friction"), "0.75");
    });

    await t.test("no number is shown as another", async () => {
        // A float can hold this double, and as a float it would be written 100000.13.
        const sum = 100000.125;
        await admin.call("set", { entity: "ball", component: "ledger", value: { sum, notes: [sum], drift: 2e-5 } });
        await holds(field(page, "ledger.notes"), "[100000.125]");
        await holds(field(page, "ledger.drift"), "0.00002");
        await field(page, "ledger.sum").focus();
        await holds(field(page, "ledger.sum"), "100000.125");
    });

    await t.test("a component is added and removed", async () => {
        await field(page, "Component to add").selectOption("physics.rigidbody");
        await field(page, "Add the component").click();
        // The panel is built anew when the component arrives, which would lose a click that was half made.
        await field(page, "Remove physics.rigidbody").waitFor();
        await field(page, "Remove physics.collider").click();
        await until(
            "only the body is left",
            async () => Object.keys((await get("ball")).components.physics ?? {}).join() === "rigidbody",
        );
    });

    await t.test("the keyboard alone creates, searches, reparents, deletes and steps", async () => {
        await page.getByRole("tree").focus();
        await press(page, "n", "Tab", ..."lamp".split(""), "Enter");
        await shows(title, "lamp");
        await press(page, "x", "/", ..."cart".split(""), "Enter", "v");
        await until("it has moved", async () => (await get("lamp")).parent === (await get("cart")).id);
        await page.getByText("1 of 5 entities").waitFor();
        await press(page, "Delete", "Enter");
        await page.getByText("0 of 3 entities").waitFor();
        await page.getByRole("dialog").waitFor({ state: "hidden" });
        await press(page, ".", ".");
        await shows(field(page, "tick"), "2");
        await shows(field(page, "hash"), (await status()).hash ?? "");
        await press(page, "Space");
        await until("it runs", async () => !(await status()).paused);
        await press(page, "Space");
        await until("it is paused", async () => (await status()).paused);
    });

    await t.test("the palette runs a command from a form, and tick time lists the systems", async () => {
        await press(
            page,
            "Control+k",
            ..."telep".split(""),
            "Enter",
            ..."table".split(""),
            "Tab",
            "7",
            "Tab",
            "8",
            "Enter",
        );
        await field(page, "Result").filter({ hasText: "tick" }).waitFor();
        assert.deepEqual((await get("table")).world.position, [7, 8, 0]);
        await press(page, "Escape");
        await page.getByRole("tab", { name: "Tick time" }).click();
        await page.getByRole("rowheader", { name: "physics" }).waitFor();
    });

    await t.test("only the rows in sight are elements", async () => {
        await field(page, "Search entities").fill("");
        await Promise.all(Array.from({ length: 2000 }, (_, i) => admin.call("create", { name: `grain ${i}` })));
        await page.getByText("2,003 entities").waitFor();
        await page.getByRole("tree").press("End");
        await row(page, "grain 1999").waitFor();
        assert.ok((await page.getByRole("treeitem").count()) < 30);
    });
});

test("a status that was on its way does not undo a press of Space", async (t) => {
    const daemon = await serve(t, ["--paused"]);
    const admin = await daemon.connect();
    const page = await inspect(t, daemon);
    const held: { isStatus: boolean; deliver: () => void }[] = [];
    let isHolding = false;
    await page.routeWebSocket(/worlds/, (socket) => {
        socket.connectToServer().onMessage((message) => {
            const isStatus = message.includes('"paused":') && message.includes('"recording":');
            if (held.length > 0 || (isHolding && isStatus)) {
                held.push({ isStatus, deliver: () => socket.send(message) });
            } else {
                socket.send(message);
            }
        });
    });
    const statusIsHeld = () => until("a status is on its way", () => held.some(({ isStatus }) => isStatus));
    await page.reload();
    await page.getByText("0 entities").waitFor();
    isHolding = true;
    await statusIsHeld();
    await press(page, "Space");
    await until("it runs", async () => !(await admin.call("status")).paused);
    held.shift()?.deliver();
    // The page asks again only once it has taken that answer in.
    await statusIsHeld();
    await press(page, "Space");
    await until("it is paused", async () => (await admin.call("status")).paused);
});

test("it asks for the token, offers the other worlds, and says when the connection is lost", async (t) => {
    const token = "0123456789abcdef".repeat(4);
    const data = scratchFolder();
    const options = [level, "--paused", "--token-file", scratchFile("admin.token", token)];
    const daemon = await serve(t, options, data);
    const admin = await daemon.connect({ token });
    await admin.request("createWorld", {
        world: "annex",
        paused: true,
        document: { version: 1, entities: [{ key: "stool" }] },
    });
    admin.close();
    const page = await inspect(t, daemon);
    const addresses: string[] = [];
    page.on("request", (request) => addresses.push(request.url()));
    page.on("websocket", (socket) => addresses.push(socket.url()));

    await enter(field(page, "Admin token"), "a guess");
    await page.getByText("That is not the admin token.").waitFor();
    await enter(field(page, "Admin token"), token);
    await row(page, "table").waitFor();
    await field(page, "World").selectOption("annex");
    await row(page, "stool").waitFor();

    await daemon.kill();
    const banner = page.getByRole("alert").filter({ hasText: "Connection lost" });
    await banner.waitFor();
    const revived = await (
        await serve(t, [...options, "--resume"], data, daemon.port)
    ).connect({ token, world: "annex" });
    await revived.call("create", { key: "bench" });
    await row(page, "bench").waitFor();
    assert.ok(await banner.isHidden());
    assert.ok(addresses.length > 0 && !addresses.some((address) => address.includes(token)));
});

test("a recording can be scrubbed, and a property plotted", async (t) => {
    const recording = join(scratchFolder(), "cart.replay");
    const ringing = { tick: 450, method: "emit", params: { name: "bell" }, player: "ada", role: "admin" };
    const inputs = scratchFile("inputs.jsonl", JSON.stringify(ringing));
    execFileSync(PROGRAM, ["run", level, "--ticks", "600", "--inputs", inputs, "--record", recording]);
    const daemon = await launch(t, ["replay", recording, "--serve", "--paused"]);
    const admin = await daemon.connect();
    const page = await inspect(t, daemon);
    const timeline = page.getByRole("slider");
    // At 6 m/s and 60 ticks a second.
    const cartIsAt = (tick: number) =>
        until(
            `tick ${tick} is shown`,
            async () => Math.abs(Number(await field(page, "transform.position.x").inputValue()) - tick / 10) < 0.01,
        );

    await row(page, "cart").click();
    await page.getByText("Hashes agree up to tick 600").waitFor();
    await drag(page, await pointOn(timeline, 0.9), await pointOn(timeline, 0.5));
    await cartIsAt(300);
    assert.equal((await admin.call("status")).tick, 300);
    await press(page, "Shift+ArrowLeft", "ArrowLeft", "ArrowLeft");
    await cartIsAt(238);
    assert.ok(!(await field(page, "transform.position.x").isEditable()));

    await page.getByRole("option", { name: "bell" }).click();
    await cartIsAt(450);
    await page.getByRole("tab", { name: "Inputs" }).click();
    await page.getByRole("option", { name: "emit" }).filter({ hasText: "ada: " }).waitFor();
    await field(page, "Plot transform.position").click();
    await until(
        "it is plotted",
        async () => Math.abs(parseFloat((await field(page, "Plotted value").innerText()) || "0") - 45) < 0.01,
    );
    await page.screenshot({ path: `${PICTURES}/inspector.png` });
});

test("the first divergence is shown, and leads to its tick", async (t) => {
    const plugin = (stride: number) => {
        const path = join(scratchFolder(), "probe.so");
        const includes = ["core", "protocol", "replays"].map((layer) => `-I${layer}/include`);
        execFileSync("cc", [
            "-shared",
            "-fPIC",
            ...includes,
            `-DSTRIDE=${stride}`,
            "tests/plugins/probe.c",
            "-o",
            path,
        ]);
        return ["--plugin", path];
    };
    const recording = join(scratchFolder(), "probe.replay");
    execFileSync(PROGRAM, ["run", level, "--ticks", "50", ...plugin(1), "--record", recording]);
    const page = await inspect(t, await launch(t, ["replay", recording, "--serve", "--paused", ...plugin(2)]));
    await page.getByRole("button", { name: "First diverges at tick 1" }).click();
    await shows(field(page, "tick"), "1");
    await page.screenshot({ path: `${PICTURES}/divergence.png` });
});
