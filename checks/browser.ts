// Headless Chromium, for the tests of pages. CHROMIUM is its path.

import assert from "node:assert/strict";
import { type Browser, chromium, type Page, type ViewportSize } from "playwright-core";
import { PATIENCE_MS } from "../clients/js/test/daemon.js";

export const PICTURES = "build-web/screenshots";

export function launchBrowser(...options: string[]): Promise<Browser> {
    return chromium.launch({
        executablePath: process.env.CHROMIUM ?? assert.fail("CHROMIUM must be the browser's path"),
        args: ["--enable-unsafe-swiftshader", "--disable-quic", ...options],
    });
}

/** Adds to `faults` each uncaught error, breach of the page's policy, and request to another host. */
export async function openPage(
    browser: Browser,
    address: string,
    viewport: ViewportSize,
    faults: string[],
): Promise<Page> {
    const page = await browser.newPage({ viewport });
    const checkHost = (url: string) => new URL(url).host === new URL(address).host || faults.push(url);
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
    page.on("request", (request) => checkHost(request.url()));
    page.on("websocket", (socket) => checkHost(socket.url()));
    await page.goto(address);
    return page;
}
