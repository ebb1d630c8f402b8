// A recording from end to end: where its inputs and events are, where it diverges, and the playhead to drag.

import type { WorldEvent } from "worldd-client";
import { Chart, INK, type Pen, roundNumbers, swatch } from "../chart.js";
import { button, element, setText } from "../dom.js";
import { eventLine, Feed, inputLine, type Line, MOST_LINES, STEP_EVENT } from "../feed.js";
import type { RecordedInput, ReplayStatus } from "../protocol.js";
import type { Session } from "../session.js";
import { count } from "../text.js";
import { readPages } from "./listing.js";
import type { Span } from "./span.js";

const RULER_PX = 18;
const LANE_PX = 14;

interface Lane {
    name: "inputs" | "events";
    color: string;
    /** Each tick that has any, once and in order. */
    ticks: number[];
    feed: Feed;
}

function verdictOf({ divergence, failure, verifying, verifiedTick }: ReplayStatus): string {
    if (divergence) {
        return `${verifying ? "Diverges" : "First diverges"} at tick ${count(divergence.tick)}`;
    }
    return (
        failure ??
        (verifying ? `Checking hashes: tick ${count(verifiedTick)}` : `Hashes agree up to tick ${count(verifiedTick)}`)
    );
}

export class Timeline {
    readonly element: HTMLElement;
    readonly inputs: Lane;
    readonly events: Lane;
    readonly #chart = new Chart((pen, width, height) => this.#draw(pen, width, height));
    readonly #verdict = button("", () => this.#goToDivergence(), { class: "verdict" });
    readonly #explanation = element("pre", { class: "problem" });

    constructor(
        private readonly session: Session,
        private readonly span: Span,
    ) {
        this.inputs = { name: "inputs", color: "#ffc857", ticks: [], feed: new Feed(session, "inputs", true) };
        this.events = { name: "events", color: "#6cb0ff", ticks: [], feed: new Feed(session, "events", true) };
        const legend = [this.inputs, this.events].map(({ name, color }) =>
            element("span", { class: "hint" }, swatch(color), name),
        );
        const header = element("header", {}, this.#verdict, element("span", { class: "spacer" }), ...legend);
        this.element = element("section", { class: "timeline panel" }, header, this.#explanation, this.#createSlider());
        span.on("change", this.#chart.invalidate);
        session.mirror.on("frame", () => this.#update());
        session.on("status", () => this.#update());
        session.attempt(this.#read(this.inputs, (item) => inputLine(item as RecordedInput)));
        session.attempt(this.#read(this.events, (item) => eventLine(item as WorldEvent)));
    }

    #createSlider(): HTMLElement {
        const { firstTick = 0, lastTick = 0 } = this.session.status.replay ?? {};
        const slider = this.#chart.element;
        Object.assign(slider, {
            role: "slider",
            ariaLabel: "Timeline",
            tabIndex: 0,
            ariaValueMin: firstTick,
            ariaValueMax: lastTick,
        });
        this.span.attach(slider);
        slider.addEventListener("keydown", (event) => {
            const { seek, tick, status } = this.session;
            const stride = event.shiftKey ? Math.round(status.rate) : 1;
            const actions: Record<string, () => void> = {
                ArrowLeft: () => seek(tick - stride),
                ArrowRight: () => seek(tick + stride),
                Home: () => seek(firstTick),
                End: () => seek(lastTick),
                "+": () => this.span.zoom(0.5, tick),
                "-": () => this.span.zoom(2, tick),
            };
            if (event.key in actions && !event.ctrlKey && !event.metaKey) {
                event.preventDefault();
                actions[event.key]?.();
            }
        });
        return slider;
    }

    #read({ name, ticks, feed }: Lane, lineOf: (item: unknown) => Line): Promise<void> {
        return readPages(this.session, name, {}, ({ items, diverged }) => {
            for (const line of items.map(lineOf).filter((each) => each.name !== STEP_EVENT)) {
                if (ticks.at(-1) !== line.tick) {
                    ticks.push(line.tick);
                }
                if (feed.size < MOST_LINES) {
                    feed.add(line);
                } else {
                    feed.annotate("; later ones are only marked");
                }
            }
            if (diverged !== undefined) {
                feed.annotate(", up to the divergence");
            }
            this.#chart.invalidate();
            return true;
        });
    }

    #goToDivergence(): void {
        const divergence = this.session.status.replay?.divergence;
        if (divergence) {
            this.session.seek(divergence.tick);
        }
    }

    #update(): void {
        const { mirror, status } = this.session;
        const verdict = status.replay ? verdictOf(status.replay) : "";
        const slider = this.#chart.element;
        if (verdict !== this.#verdict.textContent || slider.ariaValueNow !== String(mirror.tick)) {
            slider.ariaValueNow = String(mirror.tick);
            setText(this.#verdict, verdict);
            setText(this.#explanation, status.replay?.divergence?.message ?? "");
            this.#verdict.disabled = !status.replay?.divergence;
            this.#verdict.classList.toggle("bad", Boolean(status.replay?.divergence ?? status.replay?.failure));
            this.#chart.invalidate();
        }
    }

    #draw(pen: Pen, width: number, height: number): void {
        const { span } = this;
        for (const tick of roundNumbers(span.from, span.to, width / 70, 1)) {
            const x = Math.round(span.xOf(tick, width));
            pen.fillStyle = INK.line;
            pen.fillRect(x, 0, 1, height);
            pen.fillStyle = INK.text;
            const labelPx = pen.measureText(count(tick)).width + 4;
            pen.fillText(count(tick), x + labelPx < width ? x + 4 : x - labelPx, 12);
        }
        [this.inputs, this.events].forEach(({ color, ticks }, lane) => {
            let lastX = -1;
            pen.fillStyle = color;
            for (const tick of ticks) {
                const x = Math.round(span.xOf(tick, width));
                if (x > lastX && x <= width) {
                    pen.fillRect(x - 1, RULER_PX + lane * LANE_PX, 2, LANE_PX - 4);
                    lastX = x;
                }
            }
        });
        span.drawCursors(pen, width, height);
    }
}
