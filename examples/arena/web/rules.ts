// What level.json adds to the engine's components.

import type { Entity } from "worldd-client";

declare module "worldd-client" {
    interface Components {
        score?: { points: number };
        nickname?: { text: string };
        round?: { number: number; target: number; playing: boolean; winner: string };
    }
}

export function nameOf({ components }: Entity): string {
    return components.nickname?.text.trim() || (components.owner?.player ?? "");
}
