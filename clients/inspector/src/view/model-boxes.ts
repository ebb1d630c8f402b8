// The box around each mesh of a model, which is all that the daemon tells of it.

import type { Entity, Vec3 } from "worldd-client";
import type { Session } from "../session.js";

export interface Box {
    size: Vec3;
    center: Vec3;
}

export class ModelBoxes {
    /** Undefined while it is being asked for, and if there is none. */
    readonly #boxes = new Map<string, Box | undefined>();

    constructor(
        private readonly session: Session,
        private readonly arrived: () => void,
    ) {
        session.client.on(
            "event",
            ({ name }) => ["level:loaded", "asset:loaded"].includes(name) && this.#boxes.clear(),
        );
    }

    of(entity: Entity): Box | undefined {
        const node = entity.components.modelNode as { asset: string; mesh: number } | undefined;
        if (!node || node.mesh < 0) {
            return undefined;
        }
        const key = `${node.mesh} ${node.asset}`;
        if (!this.#boxes.has(key)) {
            this.#boxes.set(key, undefined);
            this.#ask(key, entity).catch(() => this.#boxes.delete(key));
        }
        return this.#boxes.get(key);
    }

    async #ask(key: string, { id }: Entity): Promise<void> {
        const { min, max } = (await this.session.client.request("bounds", { entity: id })) as {
            min?: Vec3;
            max?: Vec3;
        };
        if (min && max) {
            const lanes = (make: (low: number, high: number) => number): Vec3 => [
                make(min[0], max[0]),
                make(min[1], max[1]),
                make(min[2], max[2]),
            ];
            this.#boxes.set(key, {
                size: lanes((low, high) => Math.max(high - low, 1e-4)),
                center: lanes((low, high) => (low + high) / 2),
            });
            this.arrived();
        }
    }
}
