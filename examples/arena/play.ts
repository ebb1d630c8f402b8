// Runs the daemon, with a proxy before it if there is to be lag, and prints the game's address. For scripts/play.
//
//     node play.js LAG_MS JITTER_MS WORLDD ARGUMENT...

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { startProxy } from "./proxy.js";

const [lag, jitter, program = "worldd", ...serve] = process.argv.slice(2);
const [lagMs, jitterMs] = [Number(lag), Number(jitter)];

const daemon = spawn(program, serve, { stdio: ["ignore", "pipe", "inherit"] });
daemon.on("exit", (status) => process.exit(status ?? 1));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => daemon.kill());
}

const [greeting] = (await once(createInterface(daemon.stdout), "line")) as [string];
console.log(greeting);
const address = new URL(`http://${greeting.replace("listening on ", "")}/game/`);
if (lagMs + jitterMs > 0) {
    const proxy = await startProxy(address.hostname.replace(/[[\]]/g, ""), Number(address.port), { lagMs, jitterMs });
    address.port = String(proxy.port);
}
console.log(`Play at ${address.href} (each tab is a player; Ctrl-C stops the server)`);
