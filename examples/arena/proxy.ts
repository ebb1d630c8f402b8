// A TCP proxy that makes a network slow and uneven.

import { once } from "node:events";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";

export interface Lag {
    /** Added to each round trip, half on each way. */
    lagMs: number;
    /** Each way takes up to this much longer again, at random. */
    jitterMs: number;
}

export interface Proxy {
    port: number;
    /** Breaks every connection, losing what is on its way. */
    cut(): void;
    close(): void;
}

/** As in TCP, nothing overtakes what was delayed more. */
function relay(from: Socket, to: Socket, { lagMs, jitterMs }: Lag): void {
    let queue = Promise.resolve();
    const later = (deliver: () => unknown) => {
        const due = new Promise((resolve) => setTimeout(resolve, lagMs / 2 + Math.random() * jitterMs));
        queue = Promise.all([queue, due]).then(() => void deliver());
    };
    from.on("data", (bytes) => later(() => to.write(bytes) || from.pause()));
    to.on("drain", () => from.resume());
    from.on("end", () => later(() => to.end()));
    from.on("error", () => later(() => to.destroy()));
}

/** Listens on any free port of the target's address. */
export async function startProxy(host: string, port: number, lag: Lag): Promise<Proxy> {
    const sockets = new Set<Socket>();
    const options = { noDelay: true, allowHalfOpen: true };
    const server = createServer(options, (near) => {
        const far = createConnection({ host, port, ...options });
        for (const socket of [near, far]) {
            sockets.add(socket.on("close", () => sockets.delete(socket)));
        }
        relay(near, far, lag);
        relay(far, near, lag);
    });
    await once(server.listen(0, host), "listening");
    const cut = () => sockets.forEach((socket) => socket.destroy());
    return {
        port: (server.address() as AddressInfo).port,
        cut,
        close() {
            server.close();
            cut();
        },
    };
}
