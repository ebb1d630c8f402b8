// Installs the packed library as a user would, type-checks the manual's examples against it, and runs those for Node.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { serve } from "./daemon.js";

// Below the root, so that the renderers are found.
const folder = resolve("build-web/consumer");

async function run(program: string, ...args: string[]): Promise<string> {
    const { stdout } = await promisify(execFile)(program, args, { cwd: folder }).catch((error: unknown) => {
        assert.fail(`${String(error)}\n${(error as { stdout: string }).stdout}`);
    });
    return stdout.trim();
}

test("the manual's examples work with the packed library", async (t) => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/package.json`, '{"type":"module"}');
    const archive = await run("npm", "pack", "--silent", resolve("clients/js"));
    await run("npm", "install", "--prefix", ".", "--offline", "--no-audit", "--no-fund", `./${archive}`);

    const { port } = await serve(t, []);
    const examples = [...readFileSync("docs/client.md", "utf8").matchAll(/^```ts (\S+)\n(.*?)^```/gms)];
    const files = examples.map(([, name = "", source = ""]) => {
        writeFileSync(`${folder}/${name}`, source.replaceAll("7777", String(port)));
        return name;
    });
    const compilerOptions = { strict: true, skipLibCheck: true, module: "nodenext", target: "es2022", types: ["node"] };
    writeFileSync(`${folder}/tsconfig.json`, JSON.stringify({ compilerOptions, files }));
    await run(resolve("node_modules/.bin/tsc"));
    assert.equal(await run("node", "first.js"), "created crate\nThe crate is at 0,2,0");
});
