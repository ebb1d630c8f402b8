// A canvas that is sharp at any size, and drawn only when it is asked to be.

import { element, onResize } from "./dom.js";
import { coalesced } from "./pacing.js";

export const SERIES_COLORS = ["#ff7a7a", "#6fdc8c", "#6cb0ff", "#ffc857", "#c792ea", "#4fd6d6", "#ff9fd0", "#b0b86a"];
export const INK = { text: "#98a2b8", line: "#2b3242", bright: "#eef2fa", danger: "#ff6b6b" };

export function seriesColor(index: number): string {
    return SERIES_COLORS[index] ?? "#6b7488";
}

export function swatch(color: string): HTMLElement {
    const made = element("i", { class: "swatch" });
    made.style.background = color;
    return made;
}

export type Pen = CanvasRenderingContext2D;

export class Chart {
    readonly #canvas = element("canvas");
    readonly element = element("div", { class: "chart" }, this.#canvas);
    readonly invalidate = coalesced(() => this.#paint());

    constructor(private readonly draw: (pen: Pen, width: number, height: number) => void) {
        onResize(this.element, this.invalidate);
    }

    #paint(): void {
        const { clientWidth: width, clientHeight: height } = this.element;
        const pen = this.#canvas.getContext("2d");
        if (pen && width > 0 && height > 0) {
            this.#canvas.width = width * devicePixelRatio;
            this.#canvas.height = height * devicePixelRatio;
            pen.scale(devicePixelRatio, devicePixelRatio);
            pen.font = "11px system-ui, sans-serif";
            this.draw(pen, width, height);
        }
    }
}

/** Multiples of 1, 2 or 5 times a power of ten: at most about `most` of them, from `low` to `high`. */
export function roundNumbers(low: number, high: number, most: number, leastStep = 0): number[] {
    const rough = Math.max((high - low) / Math.max(most, 1), leastStep, Number.MIN_VALUE);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const first = Math.ceil(low / step);
    const length = Math.min(Math.floor(high / step) - first + 1, 100);
    return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** Rules a line across for each round value, with its label. */
export function drawLevels(pen: Pen, width: number, levels: number[], yOf: (value: number) => number, unit = ""): void {
    for (const level of levels) {
        const y = Math.round(yOf(level));
        pen.fillStyle = INK.line;
        pen.fillRect(0, y, width, 1);
        pen.fillStyle = INK.bright;
        pen.fillText(`${level}${unit}`, 4, y < 14 ? y + 12 : y - 3);
    }
}
