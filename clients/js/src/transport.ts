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
        socket.addEventListener("open", () => receiver.open());
        socket.addEventListener("message", ({ data }) => {
            receiver.message(typeof data === "string" ? data : new Uint8Array(data as ArrayBuffer));
        });
        // A close follows every error, but `ws` throws one that has no listener.
        socket.addEventListener("error", () => undefined);
        socket.addEventListener("close", ({ code }) => receiver.close(`${url} closed with code ${code}`));
        return socket;
    };
}
