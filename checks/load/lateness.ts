// Counts the ticks that begin within 2 ms of their deadline, in a recorded arena with a player. Needs an idle machine.

import { setTimeout } from "node:timers/promises";
import { ARENA, Daemon, report } from "./harness.js";

const [seconds = 30] = process.argv.slice(2).map(Number);

const daemon = await Daemon.start([ARENA, "--guests"]);
const player = await daemon.webSocket();
await player.call("hello", { role: "player" });
await player.call("subscribe", { state: { format: "binary" } });
const before = await daemon.metrics();
await setTimeout(seconds * 1000);
const after = await daemon.metrics();
await daemon.stop();

const gain = (part: string) =>
    after(`worldd_tick_lateness_seconds_${part}`) - before(`worldd_tick_lateness_seconds_${part}`);
const ticks = gain("count");
const share = gain('bucket{le="0.002"}') / ticks;
report(
    share >= 0.99,
    `${(share * 100).toFixed(2)}% of ${ticks} ticks began within 2 ms of their deadline, ` +
        `and the mean was ${((gain("sum") / ticks) * 1000).toFixed(3)} ms`,
);
