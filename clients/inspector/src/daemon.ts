// The daemon that served this page. Addresses are relative, so that a proxy may put it under any path, and the token
// travels only in messages and headers.

import { type Client, connect, WorlddError } from "worldd-client";
import type { WorldEntry } from "./protocol.js";

export class Daemon {
    constructor(readonly token: string | undefined) {}

    connect(world: string): Promise<Client> {
        const address = new URL(`worlds/${encodeURIComponent(world)}`, location.href);
        return connect(address.href.replace(/^http/, "ws"), { token: this.token, role: "admin" });
    }

    /** Those that are running. It goes over HTTP, which needs no world to be in. */
    async worlds(): Promise<WorldEntry[]> {
        const response = await fetch("rpc", {
            method: "POST",
            headers: {
                "Content-Type": "application/json",
                ...(this.token && { Authorization: `Bearer ${this.token}` }),
            },
            body: JSON.stringify({ id: 1, method: "worlds", params: { status: "running", limit: 1000 } }),
        });
        const { result, error } = (await response.json()) as { result?: { worlds: WorldEntry[] }; error?: Error };
        if (!response.ok) {
            throw new WorlddError("unavailable", error?.message ?? response.statusText);
        }
        return result?.worlds ?? [];
    }
}

export function addressOf(world: string): string {
    return `?world=${encodeURIComponent(world)}`;
}
