// The parts of the protocol that only a tool needs.

import type { Fields } from "worldd-client";

/** The JSON Schema of one field. */
export interface FieldSchema {
    "x-type"?: string;
    description?: string;
    default?: unknown;
    enum?: string[];
    minItems?: number;
    readOnly?: boolean;
}

/** A component or a command. One with no `properties` holds any data. */
export interface Described {
    name: string;
    description?: string;
    writes?: boolean;
    params: { properties?: Record<string, FieldSchema>; required?: string[] };
}

export interface ReplayStatus {
    firstTick: number;
    lastTick: number;
    speed: number;
    halt: string | null;
    verifying: boolean;
    verifiedTick: number;
    divergence: { tick: number; message: string } | null;
    failure: string | null;
}

export interface WorldStatus {
    tick: number;
    hash: string;
    entities: number;
    rate: number;
    paused: boolean;
    replay?: ReplayStatus;
}

export interface Timing {
    mean: number;
    max: number;
    series: number[];
}

export interface Profile {
    tick: number;
    ticks: number;
    total: Timing;
    parts: (Timing & { kind: string; name: string })[];
}

export interface LogLine {
    tick: number;
    level: string;
    scope: string;
    message: string;
}

export interface RecordedInput extends Fields {
    tick: number;
    method: string;
    params?: unknown;
    player?: string;
}

export interface WorldEntry {
    world: string;
    status: string;
    players: number;
}
