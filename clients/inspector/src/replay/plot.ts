// One property of one entity, over the stretch of the recording that the timeline shows.

import type { Entity } from "worldd-client";
import { Chart, drawLevels, type Pen, roundNumbers, seriesColor, swatch } from "../chart.js";
import { element, setText } from "../dom.js";
import { latestOnly } from "../pacing.js";
import type { Session } from "../session.js";
import { brief, labelOf, messageOf } from "../text.js";
import { readPages } from "./listing.js";
import type { Span } from "./span.js";

const MOST_SAMPLES = 2000;
const HINT = "Select an entity, then press a property's plot button or type its address.";

interface Sample {
    tick: number;
    value: unknown;
}

export class Plot {
    readonly #chart = new Chart((pen, width, height) => this.#draw(pen, width, height));
    readonly #address = element("input", {
        "aria-label": "Property to plot",
        placeholder: "transform.position.y",
        spellcheck: "false",
    });
    readonly #caption = element("span", { class: "hint" }, HINT);
    readonly #legend = element("output", { "aria-label": "Plotted value", "aria-live": "off" });
    readonly element = element(
        "div",
        { class: "plot" },
        element("header", {}, this.#address),
        this.#chart.element,
        element("p", { class: "legend" }, this.#caption, this.#legend),
    );
    readonly #read = latestOnly(() => this.#sample());
    #subject: { entity: Entity; property: string } | undefined;
    #samples: Sample[] = [];
    /** Text is plotted by the order in which each value first appears. */
    #words: unknown[] = [];

    constructor(
        private readonly session: Session,
        private readonly span: Span,
    ) {
        span.attach(this.#chart.element);
        span.on("change", () => {
            this.#chart.invalidate();
            this.#read();
        });
        session.mirror.on("frame", this.#chart.invalidate);
        this.#address.addEventListener("keydown", ({ key }) => {
            const entity = session.selected ?? this.#subject?.entity;
            if (key === "Enter" && entity) {
                this.show(entity, this.#address.value.trim());
            }
        });
    }

    show(entity: Entity, property: string): void {
        this.#subject = { entity, property };
        this.#address.value = property;
        this.#samples = [];
        this.#words = [];
        setText(this.#caption, "Sampling…");
        this.#chart.invalidate();
        this.#read();
    }

    async #sample(): Promise<void> {
        const subject = this.#subject;
        if (!subject) {
            return;
        }
        const { from, to } = this.span;
        const every = Math.max(1, Math.ceil((to - from) / MOST_SAMPLES));
        const samples: Sample[] = [];
        try {
            await readPages<Sample>(
                this.session,
                "sample",
                { entity: subject.entity.id, property: subject.property, from, to, every },
                ({ items }) => {
                    if (subject === this.#subject) {
                        samples.push(...items);
                        this.#samples = samples;
                        setText(
                            this.#caption,
                            `${labelOf(subject.entity)}${every > 1 ? `, every ${every} ticks` : ""}`,
                        );
                        this.#chart.invalidate();
                    }
                    return subject === this.#subject;
                },
            );
        } catch (error) {
            setText(this.#caption, messageOf(error));
        }
    }

    #lanesOf(value: unknown): number[] {
        if (typeof value === "string" && !this.#words.includes(value)) {
            this.#words.push(value);
        }
        const lanes: unknown[] = Array.isArray(value)
            ? value.slice(0, 4)
            : [typeof value === "string" ? this.#words.indexOf(value) : value];
        return lanes.filter((lane) => typeof lane === "number" || typeof lane === "boolean").map(Number);
    }

    #describe(): void {
        const { value = null } = this.#samples.filter(({ tick }) => tick <= this.session.mirror.tick).at(-1) ?? {};
        const lanes: unknown[] = value === null ? [] : Array.isArray(value) ? value.slice(0, 4) : [value];
        this.#legend.replaceChildren(
            ...lanes.flatMap((lane, index) => [
                swatch(seriesColor(index)),
                typeof lane === "number" ? brief(lane) : JSON.stringify(lane),
                " ",
            ]),
        );
    }

    #draw(pen: Pen, width: number, height: number): void {
        const points = this.#samples.map(({ tick, value }) => ({
            x: this.span.xOf(tick, width),
            lanes: this.#lanesOf(value),
        }));
        const values = points.flatMap(({ lanes }) => lanes);
        this.#describe();
        if (values.length > 0) {
            const [least, most] = [Math.min(...values), Math.max(...values)];
            const margin = (most - least) * 0.15 || Math.max(1, Math.abs(most) * 0.01);
            const yOf = (value: number) => (height * (most + margin - value)) / (most - least + 2 * margin);
            drawLevels(pen, width, roundNumbers(least - margin, most + margin, height / 26), yOf);
            pen.lineWidth = 1.5;
            for (let lane = 0; lane < 4; lane++) {
                pen.beginPath();
                points.forEach(({ x, lanes }, index) => {
                    const value = lanes[lane];
                    if (value !== undefined) {
                        pen[points[index - 1]?.lanes[lane] === undefined ? "moveTo" : "lineTo"](x, yOf(value));
                    }
                });
                pen.strokeStyle = seriesColor(lane);
                pen.stroke();
            }
        }
        this.span.drawCursors(pen, width, height);
    }
}
