// Reads one of a recording's lists, page by page.

import type { Session } from "../session.js";

const PAGE_ITEMS = 10_000;

export interface Page<Item> {
    items: Item[];
    /** The tick at which a differing hash ended the list. */
    diverged: number | undefined;
}

/** `take` returns whether it wants more. */
export function readPages<Item>(
    session: Session,
    method: "inputs" | "events" | "sample",
    params: object,
    take: (page: Page<Item>) => boolean,
): Promise<void> {
    return session.aside(async (client) => {
        let range = {};
        for (;;) {
            const result = (await client.request(method, { ...params, ...range, limit: PAGE_ITEMS })) as Record<
                string,
                unknown
            >;
            const items = result[method === "sample" ? "samples" : method] as Item[];
            if (!take({ items, diverged: result.diverged as number | undefined }) || typeof result.next !== "number") {
                return;
            }
            range = { from: result.next };
        }
    });
}
