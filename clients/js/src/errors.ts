/** Why the daemon refused a call, or ended a connection. `invalid` stands for JSON-RPC's standard codes. */
export type Reason =
    | "not_found"
    | "ambiguous"
    | "exists"
    | "cycle"
    | "singular"
    | "forbidden"
    | "limit"
    | "unavailable"
    | "kicked"
    | "left"
    | "replaced"
    | "flood"
    | "refused"
    | "finished"
    | "deleted"
    | "expired"
    | "failed"
    | "invalid"
    | "disconnected";

export class WorlddError extends Error {
    override readonly name = "WorlddError";

    /** `code` is JSON-RPC's, and absent unless it answers a request. `result` is that of a world that has finished. */
    constructor(
        readonly reason: Reason,
        message: string,
        readonly code?: number,
        readonly result?: unknown,
    ) {
        super(message);
    }
}

export interface WireError {
    code: number;
    message: string;
    data?: { reason?: Reason };
}

export function fromWire({ code, message, data }: WireError): WorlddError {
    return new WorlddError(data?.reason ?? "invalid", message, code);
}

/** The params of `closed`: a message if the player has to go, and the world's name if that has ended. */
export interface Farewell {
    reason: Reason;
    message?: string;
    world?: string;
    result?: unknown;
}

export function fromFarewell({ reason, message, world = "", result }: Farewell): WorlddError {
    const text = message ?? `the world "${world}" has ${reason === "deleted" ? "been " : ""}${reason}`;
    return new WorlddError(reason, text, undefined, result);
}

// A reason alone does not say whether waiting will help, so these two go by the daemon's words.

export function mayPass({ reason, message }: WorlddError): boolean {
    return reason === "disconnected" || (reason === "unavailable" && !/^the world (".*" )?has /.test(message));
}

export function isOverRate(error: unknown): boolean {
    return error instanceof WorlddError && error.reason === "limit" && error.message.startsWith("too many requests");
}
