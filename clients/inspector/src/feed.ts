// A filtered list of what happened, tick by tick: events, the log, or a recording's inputs.

import type { WorldEvent } from "worldd-client";
import { element, iconButton, searchBox, setText } from "./dom.js";
import { coalesced } from "./pacing.js";
import type { LogLine, RecordedInput } from "./protocol.js";
import type { Session } from "./session.js";
import { count, isFields, json, wordFilter } from "./text.js";
import { VirtualList } from "./virtual-list.js";

export interface Line {
    tick: number;
    name: string;
    text: string;
    level?: string;
    /** The entity that a click selects. */
    entity?: unknown;
}

/** It comes in every tick, and would bury the rest. */
export const STEP_EVENT = "world:step";

export const MOST_LINES = 20_000;
const LONGEST_TEXT = 4096;

function lineOf(tick: number, name: string, data: unknown): Line {
    const entity = isFields(data) ? (data.entity ?? data.a) : undefined;
    return { tick, name, entity, text: data === null || data === undefined ? "" : json(data).slice(0, LONGEST_TEXT) };
}

export function eventLine({ tick, name, data }: WorldEvent): Line {
    return { ...lineOf(tick, name, data), ...(/:(error|failed)$/.test(name) && { level: "error" }) };
}

export function inputLine({ tick, method, params, player }: RecordedInput): Line {
    const line = lineOf(tick, method, params);
    return player ? { ...line, text: `${player}: ${line.text}` } : line;
}

export function logLine({ tick, level, scope, message }: LogLine): Line {
    return { tick, level, name: `${level} ${scope}`, text: message };
}

export class Feed {
    readonly element: HTMLElement;
    readonly #list: VirtualList<Line>;
    readonly #summary = element("span", { class: "hint" });
    readonly #detail = element("pre", { class: "detail", hidden: true });
    readonly #refresh = coalesced(() => this.#update(), { isDrawnLater: true });
    #lines: Line[] = [];
    #query = "";
    #chosen: Line | undefined;
    #note = "";
    #followedTick: number | undefined;

    /** One that is `recorded` holds a recording's whole list, and follows the playhead rather than its own end. */
    constructor(
        private readonly session: Session,
        private readonly noun: string,
        private readonly isRecorded = false,
    ) {
        this.#list = this.#createList();
        const filter = (query: string) => {
            this.#query = query.trim();
            this.#update();
        };
        const tools = [
            searchBox(`Filter ${noun}`, filter, "Filter: word -word"),
            isRecorded ? "" : iconButton("trash", `Clear ${noun}`, () => this.clear()),
        ];
        const body = element("div", { class: "body" }, this.#list.element, this.#detail);
        this.element = element("div", { class: "feed" }, element("header", {}, this.#summary, ...tools), body);
        if (isRecorded) {
            session.mirror.on(
                "frame",
                coalesced(() => this.#followPlayhead()),
            );
        }
        new IntersectionObserver(() => this.#update(true)).observe(this.element);
    }

    get size(): number {
        return this.#lines.length;
    }

    add(line: Line): void {
        // Dropping many at a time keeps this cheap in a flood.
        if (this.#lines.push(line) > MOST_LINES) {
            this.#lines.splice(0, MOST_LINES / 2);
            this.#note = "; older ones are dropped";
        }
        this.#refresh();
    }

    annotate(note: string): void {
        this.#note = note;
        this.#refresh();
    }

    clear(): void {
        this.#lines = [];
        this.#choose(undefined);
        this.annotate("");
    }

    #createList(): VirtualList<Line> {
        const list = new VirtualList<Line>({
            create: () => element("div", { role: "option" }, element("span"), element("b"), element("span")),
            fill: (row, line) => {
                [String(line.tick), line.name, line.text].forEach((text, place) => setText(row.children[place], text));
                row.dataset.level = line.level ?? "";
                row.ariaSelected = String(line === this.#chosen);
                row.classList.toggle("faint", this.isRecorded && line.tick > this.session.mirror.tick);
            },
        });
        list.element.role = "listbox";
        list.element.ariaLabel = this.noun;
        list.element.addEventListener("click", ({ target }) =>
            this.#choose(list.itemOf(target) === this.#chosen ? undefined : list.itemOf(target)),
        );
        list.element.addEventListener("keydown", (event) => {
            const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
            const index = this.#chosen ? list.items.indexOf(this.#chosen) + step : step > 0 ? 0 : list.items.length - 1;
            if (step !== 0 && list.items[index]) {
                event.preventDefault();
                this.#choose(list.items[index]);
                list.reveal(index);
            }
        });
        return list;
    }

    #choose(line: Line | undefined): void {
        this.#chosen = line;
        this.#detail.hidden = !line?.text;
        setText(this.#detail, line?.text ?? "");
        if (line && this.session.isReplay) {
            this.#followedTick = line.tick;
            this.session.seek(line.tick);
        }
        if (typeof line?.entity === "number") {
            this.session.select(line.entity);
        }
        this.#list.paint();
    }

    #update(isFresh = false): void {
        if (this.element.hidden) {
            return;
        }
        const follows = !this.isRecorded && (isFresh || this.#list.isAtEnd);
        const passes = wordFilter(this.#query);
        const shown = this.#lines.filter(({ name, text }) => !this.#query || passes(`${name} ${text}`.toLowerCase()));
        this.#list.show(shown);
        if (follows) {
            this.#list.reveal(Math.max(0, shown.length - 1));
        }
        setText(
            this.#summary,
            `${shown.length < this.size ? `${count(shown.length)} of ` : ""}${count(this.size)}${this.#note}`,
        );
    }

    #followPlayhead(): void {
        const { tick } = this.session.mirror;
        const { items } = this.#list;
        if (tick !== this.#followedTick && items.length > 0) {
            const next = items.findIndex((line) => line.tick > tick);
            this.#list.reveal(next < 0 ? items.length - 1 : next);
        }
        this.#followedTick = tick;
        this.#list.paint();
    }
}
