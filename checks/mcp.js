// Drives `worldd mcp` with the official SDK's client, which checks each message against the protocol's schemas.
//
//     node checks/mcp.js WORLDD SCRATCH_FOLDER

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ErrorCode, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [program, scratch] = process.argv.slice(2);

function writeShop(furtherCommands) {
    const source = `return {
      state = { stock = 5 },
      commands = {
        buy = {
          description = "Buys potions.", params = { count = 1 },
          run = function(self, params)
            if params.count > self.state.stock then return nil, "sold out" end
            self.state.stock = self.state.stock - params.count
            world.emit("shop:sold", { count = params.count })
            return { left = self.state.stock }
          end,
        },
        ${furtherCommands}
      },
    }`;
    writeFileSync(`${scratch}/shop.lua`, source);
}

writeShop("");
writeFileSync(`${scratch}/shop.json`, JSON.stringify({ scripts: { shop: "shop.lua" }, behaviours: [{ name: "shop" }] }));
writeFileSync(`${scratch}/token`, "the-admin-token-of-this-check\n");
const daemon = spawn(
    program,
    ["serve", "shop.json", "--listen", "127.0.0.1:0", "--paused", "--no-record", "--token-file", "token"],
    { cwd: scratch, stdio: ["ignore", "pipe", "inherit"] },
);
process.on("exit", () => daemon.kill());
setTimeout(() => assert.fail("the checks took over five minutes"), 300_000).unref();
const [greeting] = await once(createInterface(daemon.stdout), "line");

async function connect(...options) {
    const client = new Client({ name: "check", version: "1" });
    const args = ["mcp", "--connect", greeting.replace("listening on ", ""), ...options];
    await client.connect(new StdioClientTransport({ command: program, args, cwd: scratch }));
    return client;
}

const agent = await connect("--token-file", "token");
agent.onerror = (error) => assert.fail(error);

async function use(name, given) {
    const result = await agent.callTool({ name, arguments: given });
    assert.equal(result.isError, false, result.content[0].text);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    return result.structuredContent;
}

const { tools } = await agent.listTools();
const validator = new AjvJsonSchemaValidator();
for (const tool of tools) {
    assert.match(tool.name, /^[\w-]{1,64}$/);
    assert.ok(tool.description);
    assert.equal(validator.getValidator(tool.inputSchema)({ unheardOf: 1 }).valid, false, tool.name);
}
const buy = tools.find((tool) => tool.name === "buy");
assert.equal(buy.description, "Buys potions.");
assert.equal(buy.inputSchema.properties.count.type, "number");

await use("create", { key: "ball", components: { velocity: { linear: [2, 0, 0] } } });
assert.equal((await use("run", { seconds: 3 })).tick, 180);
assert.ok(Math.abs((await use("get", { entity: "ball" })).world.position[0] - 6) < 1e-3);

assert.equal((await use("buy", { count: 2 })).left, 3);
const refused = await agent.callTool({ name: "buy", arguments: { count: 4 } });
assert.equal(refused.isError, true);
assert.match(refused.content[0].text, /sold out/);
await assert.rejects(agent.callTool({ name: "steal" }), { code: ErrorCode.InvalidParams });
const { events } = await use("recentEvents", { pattern: "shop:*" });
assert.deepEqual(events, [{ tick: 181, name: "shop:sold", data: { count: 2 } }]);

const changed = new Promise((resolve) => agent.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
writeShop("stock = { writes = false, run = function(self) return self.state.stock end },");
await use("reload");
await changed;
assert.ok((await agent.listTools()).tools.find((tool) => tool.name === "stock").annotations.readOnlyHint);
assert.equal((await use("stock")).value, 3);

// The client cancels a call that it has given up on.
const endless = agent.callTool({ name: "run", arguments: { seconds: 1e9 } }, undefined, { timeout: 300 });
await Promise.all([agent.ping(), assert.rejects(endless, { code: ErrorCode.RequestTimeout })]);
await use("step");

const stranger = await connect();
assert.match((await stranger.callTool({ name: "status" })).content[0].text, /token/);
await stranger.close();

await use("shutdown");
await agent.close();
console.log(`the SDK's client listed ${tools.length} tools, and called a game's own`);
