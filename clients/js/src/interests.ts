// What a client has subscribed to, so that a new connection can ask for the same.

import type { Subscription, Unsubscription } from "./types.js";

export function withInterest(held: Subscription, added: Subscription): Subscription {
    return { ...held, ...added, events: [...new Set([...(held.events ?? []), ...(added.events ?? [])])] };
}

export function withoutInterest(held: Subscription, ended: Unsubscription): Subscription {
    if (Object.keys(ended).length === 0) {
        return {};
    }
    const kept = Object.fromEntries(Object.entries(held).filter(([name]) => !(name in ended)));
    return { ...kept, events: (held.events ?? []).filter((pattern) => !ended.events?.includes(pattern)) };
}

export function hasInterest({ events = [], ...others }: Subscription): boolean {
    return events.length > 0 || Object.values(others).some(Boolean);
}

/** A test of events' names, in which `*` stands for any text. */
export function matcher(pattern: string): RegExp {
    const parts = pattern.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
    return new RegExp(`^${parts.join(".*")}$`, "s");
}
