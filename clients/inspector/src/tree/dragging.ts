// Dragging a row onto another, or out of them all to the scene root. It follows the pointer itself, because the
// browser's own dragging holds on to an element, and rows are reused as the list scrolls.

import type { Entity, Mirror } from "worldd-client";
import { element, setText } from "../dom.js";
import { labelOf } from "../text.js";
import type { VirtualList } from "../virtual-list.js";
import type { Row } from "./outline.js";

const THRESHOLD_PX = 5;
const EDGE_PX = 24;

export class Dragging {
    readonly rootZone = element("div", { class: "root-zone", hidden: true }, "Drop here for the scene root");
    /** Where a release would put it: null is the scene root, and undefined is nowhere. */
    target: Entity | null | undefined;
    readonly #ghost = element("div", { class: "ghost" });

    constructor(
        private readonly list: VirtualList<Row>,
        private readonly mirror: Mirror,
        private readonly drop: (entity: Entity, parent: Entity | null) => void,
    ) {
        list.element.addEventListener("pointerdown", (event) => {
            const row = list.itemOf(event.target);
            if (row && event.button === 0 && event.pointerType !== "touch") {
                this.#follow(row.entity, event);
            }
        });
    }

    #follow(entity: Entity, start: PointerEvent): void {
        const listening = new AbortController();
        const { signal } = listening;
        let latest = start;
        const advance = () => {
            if (this.#ghost.isConnected) {
                this.#aim(entity, latest);
            }
        };
        const scrolling = setInterval(advance, 50);
        const end = (isDropped: boolean) => {
            if (isDropped && this.target !== undefined) {
                this.drop(entity, this.target);
            }
            listening.abort();
            clearInterval(scrolling);
            this.#ghost.remove();
            this.rootZone.hidden = true;
            this.target = undefined;
            this.list.paint();
        };
        const move = (event: PointerEvent) => {
            latest = event;
            if (!this.#ghost.isConnected && Math.hypot(event.x - start.x, event.y - start.y) > THRESHOLD_PX) {
                document.body.append(this.#ghost);
                this.rootZone.hidden = false;
            }
            advance();
        };
        addEventListener("pointermove", move, { signal });
        addEventListener("pointerup", () => end(true), { signal });
        addEventListener("pointercancel", () => end(false), { signal });
        addEventListener("keydown", ({ key }) => key === "Escape" && end(false), { signal });
    }

    #aim(entity: Entity, { x, y }: PointerEvent): void {
        const under = document.elementFromPoint(x, y);
        const isInList = this.list.element.contains(under);
        const parent = this.list.itemOf(under)?.entity ?? (isInList || under === this.rootZone ? null : undefined);
        const isCycle = parent && [...this.mirror.lineage(parent)].includes(entity);
        this.target = isCycle ? undefined : parent;
        const destination = this.target === undefined ? "" : ` → ${this.target ? labelOf(this.target) : "scene root"}`;
        setText(this.#ghost, labelOf(entity) + destination);
        this.#ghost.style.translate = `${x + 14}px ${y + 8}px`;
        if (isInList) {
            const { top, bottom } = this.list.element.getBoundingClientRect();
            this.list.element.scrollTop += Math.min(0, y - top - EDGE_PX) + Math.max(0, y - bottom + EDGE_PX);
        }
        this.list.paint();
    }
}
