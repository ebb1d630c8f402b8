// Things of one sort, such as colliders, that are shown or hidden together.

import { Box3, Group, type Matrix4, type Raycaster } from "three";
import { Batch, type Style, type Tint } from "./batch.js";
import type { Shape } from "./shapes.js";

export interface Hit {
    id: number;
    distance: number;
}

export class Layer {
    readonly group = new Group();
    readonly #batches = new Map<Style, Map<string, Batch>>();
    #isCoarse = false;

    begin(isCoarse: boolean): void {
        this.#all().forEach((batch) => batch.clear());
        if (isCoarse !== this.#isCoarse) {
            this.#isCoarse = isCoarse;
            this.end();
        }
    }

    add(id: number, shape: Shape, style: Style, matrix: Matrix4, tint: Tint): void {
        const batches = this.#batches.get(style) ?? new Map<string, Batch>();
        let batch = batches.get(shape.key);
        if (!batch) {
            batch = new Batch(shape, style, this.#isCoarse);
            this.#batches.set(style, batches.set(shape.key, batch));
            this.group.add(batch.object);
        }
        batch.add(id, matrix, tint);
    }

    end(): void {
        for (const batches of this.#batches.values()) {
            for (const [key, batch] of batches) {
                if (batch.isEmpty) {
                    batches.delete(key);
                    batch.object.removeFromParent();
                    batch.dispose();
                } else {
                    batch.upload();
                }
            }
        }
    }

    hits(ray: Raycaster): Hit[] {
        const hits: Hit[] = [];
        for (const batch of this.#all()) {
            batch.each((id, probe) => {
                const [nearest] = ray.intersectObject(probe, false);
                if (nearest) {
                    hits.push({ id, distance: nearest.distance });
                }
            });
        }
        return hits;
    }

    bounds(): Box3 {
        const [all, one] = [new Box3(), new Box3()];
        for (const batch of this.#all()) {
            batch.each((_, { geometry, matrixWorld }) => {
                if (!geometry.boundingBox) {
                    geometry.computeBoundingBox();
                }
                all.union(one.copy(geometry.boundingBox ?? one).applyMatrix4(matrixWorld));
            });
        }
        return all;
    }

    #all(): Batch[] {
        return [...this.#batches.values()].flatMap((batches) => [...batches.values()]);
    }
}
