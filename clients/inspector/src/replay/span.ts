// The stretch of a recording that the timeline and the plot show.

import { Emitter } from "worldd-client";
import { INK, type Pen } from "../chart.js";
import type { Session } from "../session.js";

const FEWEST_TICKS = 20;
/** Keeps the playhead in sight at either end. */
const MARGIN_PX = 8;

export class Span extends Emitter<{ change: [] }> {
    from = 0;
    to = 0;

    constructor(private readonly session: Session) {
        super();
        this.zoom(Infinity, 0);
        session.mirror.on("frame", ({ tick }) => {
            if (!session.status.paused && (tick < this.from || tick > this.to)) {
                this.#place(tick, this.to - this.from);
            }
        });
    }

    xOf(tick: number, width: number): number {
        return MARGIN_PX + ((tick - this.from) / Math.max(1, this.to - this.from)) * (width - 2 * MARGIN_PX);
    }

    /** Widens it by a factor, keeping that tick where it is. */
    zoom(factor: number, tick: number): void {
        const { firstTick = 0, lastTick = 0 } = this.session.status.replay ?? {};
        const old = Math.max(1, this.to - this.from);
        const ticks = Math.min(lastTick - firstTick, Math.max(FEWEST_TICKS, Math.round(old * factor)));
        this.#place(Math.round(tick - ((tick - this.from) * ticks) / old), ticks);
    }

    /** Makes dragging on an element seek, and the wheel zoom. */
    attach(target: HTMLElement): void {
        const tickAt = ({ x }: MouseEvent) => {
            const { left, width } = target.getBoundingClientRect();
            return Math.round(this.from + ((x - left - MARGIN_PX) / (width - 2 * MARGIN_PX)) * (this.to - this.from));
        };
        target.addEventListener("pointerdown", (event) => {
            if (event.button === 0) {
                target.setPointerCapture(event.pointerId);
                this.session.seek(tickAt(event));
            }
        });
        target.addEventListener(
            "pointermove",
            (event) => target.hasPointerCapture(event.pointerId) && this.session.seek(tickAt(event)),
        );
        target.addEventListener("wheel", (event) => this.zoom(1.25 ** Math.sign(event.deltaY), tickAt(event)), {
            passive: true,
        });
    }

    /** Draws the playhead, and shades all that follows the first divergence. */
    drawCursors(pen: Pen, width: number, height: number): void {
        const divergence = this.session.status.replay?.divergence;
        if (divergence) {
            const x = this.xOf(divergence.tick, width);
            pen.fillStyle = `${INK.danger}26`;
            pen.fillRect(x, 0, Math.max(0, width - x), height);
            pen.fillStyle = INK.danger;
            pen.fillRect(x - 1, 0, 2, height);
        }
        pen.fillStyle = INK.bright;
        pen.fillRect(Math.round(this.xOf(this.session.mirror.tick, width)) - 1, 0, 2, height);
    }

    #place(from: number, ticks: number): void {
        const { firstTick = 0, lastTick = 0 } = this.session.status.replay ?? {};
        this.from = Math.max(firstTick, Math.min(from, lastTick - ticks));
        this.to = this.from + ticks;
        this.emit("change");
    }
}
