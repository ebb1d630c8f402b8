// Where the time of the last ticks went: a bar for each tick, divided by system.

import { Chart, drawLevels, type Pen, roundNumbers, SERIES_COLORS, seriesColor, swatch } from "./chart.js";
import { element } from "./dom.js";
import { latestOnly } from "./pacing.js";
import type { Profile, Timing } from "./protocol.js";
import type { Session } from "./session.js";
import { messageOf } from "./text.js";

const TICKS = 240;
const INTERVAL_MS = 500;

function row(label: (Node | string)[], { mean, max }: Timing): HTMLElement {
    const cells = [mean, max].map((ms) => element("td", {}, ms.toFixed(3)));
    return element("tr", {}, element("th", { scope: "row" }, ...label), ...cells);
}

export class TickTime {
    readonly #chart = new Chart((pen, width, height) => this.#draw(pen, width, height));
    readonly #table = element("table");
    readonly #summary = element("span", { class: "hint" });
    readonly element = element(
        "div",
        { class: "tick-time" },
        element("header", {}, this.#summary),
        element("div", { class: "body" }, this.#chart.element, element("div", { class: "scroll" }, this.#table)),
    );
    /** A system keeps its colour while the order changes. */
    readonly #colored: string[] = [];
    #profile: Profile | undefined;

    constructor(private readonly session: Session) {
        const read = latestOnly(() => this.#read());
        const readIfSeen = () => {
            const isSeen = !this.element.hidden && !document.hidden;
            if (isSeen && session.client.status === "open" && session.status.tick !== this.#profile?.tick) {
                read();
            }
        };
        setInterval(readIfSeen, INTERVAL_MS);
        new IntersectionObserver(readIfSeen).observe(this.element);
    }

    async #read(): Promise<void> {
        try {
            const profile = (await this.session.client.request("profile", { ticks: TICKS, series: true })) as Profile;
            profile.parts.sort((a, b) => b.mean - a.mean);
            this.#profile = profile;
            this.#list(profile);
            this.#chart.invalidate();
        } catch (error) {
            this.#summary.textContent = messageOf(error);
        }
    }

    #list({ ticks, total, parts }: Profile): void {
        for (const { name } of parts) {
            if (this.#colored.length < SERIES_COLORS.length && !this.#colored.includes(name)) {
                this.#colored.push(name);
            }
        }
        const budgetMs = 1000 / this.session.status.rate;
        const share = ((100 * total.mean) / budgetMs).toFixed(1);
        this.#summary.textContent = `The last ${ticks} ticks used ${share}% of their ${budgetMs.toFixed(1)} ms`;
        this.#table.replaceChildren(
            element("tr", {}, ...["ms", "mean", "max"].map((name) => element("th", { scope: "col" }, name))),
            row(["whole tick"], total),
            ...parts.map((part) => row([swatch(this.#colorOf(part.name)), part.name], part)),
        );
    }

    #colorOf(name: string): string {
        return seriesColor(this.#colored.indexOf(name));
    }

    #draw(pen: Pen, width: number, height: number): void {
        if (!this.#profile?.ticks) {
            return;
        }
        const { total, parts } = this.#profile;
        // A rare slow tick goes off the top, rather than flatten the rest.
        const usualMs = [...total.series].sort((a, b) => a - b)[Math.floor(total.series.length * 0.97)] ?? 0;
        const topMs = Math.max(usualMs * 1.3, 0.001);
        const yOf = (ms: number) => height * (1 - ms / topMs);
        const xOf = (index: number) => Math.round((width * (TICKS - total.series.length + index)) / TICKS);
        const bar = (index: number, fromMs: number, ms: number, color: string) => {
            pen.fillStyle = color;
            pen.fillRect(xOf(index), yOf(fromMs + ms), xOf(index + 1) - xOf(index), (height * ms) / topMs);
        };
        pen.globalAlpha = 0.8;
        total.series.forEach((totalMs, index) => {
            let stackedMs = 0;
            for (const { name, series } of parts) {
                bar(index, stackedMs, series[index] ?? 0, this.#colorOf(name));
                stackedMs += series[index] ?? 0;
            }
            bar(index, stackedMs, Math.max(0, totalMs - stackedMs), seriesColor(-1));
        });
        pen.globalAlpha = 1;
        drawLevels(pen, width, roundNumbers(0, topMs, height / 40).slice(1), yOf, " ms");
    }
}
