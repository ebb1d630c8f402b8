/** The daemon's reasons, then the client's own: `invalid` for JSON-RPC's standard codes, and `disconnected`. */
export type Reason =
    | "not_found"
    | "ambiguous"
    | "exists"
    | "cycle"
    | "singular"
    | "forbidden"
    | "limit"
    | "unavailable"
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
