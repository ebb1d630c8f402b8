// JSON lines over TCP, for Node alone.

import { createConnection } from "node:net";
import type { Transport } from "./transport.js";

export function tcp(port = 7777, host = "127.0.0.1"): Transport {
    return (receiver) => {
        const socket = createConnection({ port, host, noDelay: true }).setEncoding("utf8");
        let unfinished = "";
        let cause = `${host}:${port} closed the connection`;
        socket.on("connect", () => receiver.open());
        socket.on("data", (text: string) => {
            const lines = text.split("\n");
            lines[0] = unfinished + (lines[0] ?? "");
            unfinished = lines.pop() ?? "";
            lines.forEach((line) => receiver.message(line));
        });
        socket.on("error", (error) => (cause = error.message));
        socket.on("close", () => receiver.close(cause));
        return {
            send: (text) => socket.write(`${text}\n`),
            close: () => (socket.connecting ? socket.destroy() : socket.destroySoon()),
        };
    };
}
