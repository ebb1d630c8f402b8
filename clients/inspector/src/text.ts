// How values read, and how typed words select among them.

import type { Entity, Fields } from "worldd-client";

export function isFields(value: unknown): value is Fields {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function labelOf({ id, key, name }: Entity): string {
    return name ?? key ?? `#${id}`;
}

export function messageOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

export function count(number: number): string {
    return number.toLocaleString("en");
}

/** The fewest digits that give the same number back. Most fields are floats, which would otherwise show 17. */
export function exact(number: number): string {
    for (let digits = 1; digits <= 9 && !Number.isInteger(number) && Math.fround(number) === number; digits++) {
        const rounded = Number(number.toPrecision(digits));
        if (Math.fround(rounded) === number) {
            return String(rounded);
        }
    }
    return String(number);
}

/** Short enough for a narrow box. */
export function brief(number: number): string {
    // A tiny value is often the very thing that is being looked for, so it must not read as 0.
    return String(Number.isInteger(number) ? number : Number(number.toFixed(3)) || Number(number.toPrecision(1)));
}

/** Its numbers may be doubles, and an edit sends them all back, so none is shortened as a float would be. */
export function json(value: unknown, indent?: number): string {
    return JSON.stringify(value ?? null, undefined, indent);
}

/** A test of lower-case text: it holds every word of the query, and none of those that begin with a minus. */
export function wordFilter(query: string): (text: string) => boolean {
    const words = query.toLowerCase().match(/\S+/g) ?? [];
    return (text) =>
        words.every((word) =>
            word.startsWith("-") ? word === "-" || !text.includes(word.slice(1)) : text.includes(word),
        );
}
