// A way to exchange whole messages with the daemon.

export interface Receiver {
    open(): void;
    message(data: string | Uint8Array): void;
    /** Also called for a connection that could not be made. */
    close(cause: string): void;
}

export interface Link {
    send(text: string): void;
    close(): void;
}

/** Begins one connection. It must not call the receiver before it returns. */
export type Transport = (receiver: Receiver) => Link;

/** What browsers' WebSocket and that of the `ws` package have in common. */
export interface WebSocketLike extends Link {
    binaryType: string;
    addEventListener(type: "open" | "error", listener: () => void): void;
    addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
    addEventListener(type: "close", listener: (event: { code: number }) => void): void;
}

export type WebSocketClass = new (url: string) => WebSocketLike;

export function webSocket(url: string, given?: WebSocketClass): Transport {
    const Socket = given ?? (globalThis as { WebSocket?: WebSocketClass }).WebSocket;
    if (!Socket) {
        throw new TypeError(
            'there is no global WebSocket: pass one as "WebSocket", or use tcp() from worldd-client/tcp',
        );
    }
    return (receiver) => {
        const socket = new Socket(url);
        socket.binaryType = "arraybuffer";
        // A browser tells a page no more than that.
        let failure: string | undefined = `cannot open ${url}: no daemon is there, or it refuses this page`;
        socket.addEventListener("open", () => {
            failure = undefined;
            receiver.open();
        });
        socket.addEventListener("message", ({ data }) => {
            receiver.message(typeof data === "string" ? data : new Uint8Array(data as ArrayBuffer));
        });
        let isOver = false;
        const end = (cause: string) => {
            if (!isOver) {
                isOver = true;
                receiver.close(cause);
            }
        };
        // Node's own WebSocket has no close after a handshake that fails.
        socket.addEventListener("error", () => failure !== undefined && end(failure));
        socket.addEventListener("close", ({ code }) => end(failure ?? `${url} closed with code ${code}`));
        return socket;
    };
}
