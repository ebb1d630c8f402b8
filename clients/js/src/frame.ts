// A frame of the state stream, as JSON has it. Binary frames are decoded to the same.

import type { Entity, Fields } from "./types.js";

export interface EntityRecord extends Partial<Entity> {
    id: number;
    fresh?: boolean;
    changes?: Fields;
    removed?: string[];
}

export interface Frame {
    tick: number;
    seq?: number;
    seqTick?: number;
    reset?: boolean;
    whole?: boolean;
    deleted?: number[];
    left?: number[];
    entities?: EntityRecord[];
}

export function isFields(value: unknown): value is Fields {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}

// Members are named by users, and one may be called `__proto__` or `constructor`.

export function member(fields: Fields, name: string): unknown {
    return Object.hasOwn(fields, name) ? fields[name] : undefined;
}

export function setMember<Value>(fields: Fields, name: string, value: Value): Value {
    if (name === "__proto__") {
        Object.defineProperty(fields, name, { value, enumerable: true, writable: true, configurable: true });
    } else {
        fields[name] = value;
    }
    return value;
}
