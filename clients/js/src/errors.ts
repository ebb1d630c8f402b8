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
    | "invalid"
    | "disconnected";

export class WorlddError extends Error {
    override readonly name = "WorlddError";

    /** `code` is JSON-RPC's, and absent if the error arose in the client. */
    constructor(
        readonly reason: Reason,
        message: string,
        readonly code?: number,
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
