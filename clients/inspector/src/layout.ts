// Tabs, and the handles that resize the panels.

import { button, element } from "./dom.js";

export class Tabs {
    readonly element: HTMLElement;
    readonly #tabs: { name: string; tab: HTMLElement; panel: HTMLElement }[];

    constructor(panels: Record<string, HTMLElement>) {
        this.#tabs = Object.entries(panels).map(([name, panel]) => {
            panel.role = "tabpanel";
            panel.ariaLabel = name;
            return { name, panel, tab: button(name, () => this.show(name), { role: "tab" }) };
        });
        const bar = element("div", { role: "tablist" }, ...this.#tabs.map(({ tab }) => tab));
        bar.addEventListener("keydown", ({ key, target }) => {
            const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
            const next = this.#tabs.at((this.#tabs.findIndex(({ tab }) => tab === target) + step) % this.#tabs.length);
            if (next && step !== 0) {
                this.show(next.name);
                next.tab.focus();
            }
        });
        this.element = element("section", { class: "dock panel" }, bar, ...Object.values(panels));
        this.show(this.#tabs[0]?.name);
    }

    show(chosen: string | undefined): void {
        for (const { name, tab, panel } of this.#tabs) {
            tab.ariaSelected = String(name === chosen);
            tab.tabIndex = name === chosen ? 0 : -1;
            panel.hidden = name !== chosen;
        }
    }
}

const SMALLEST_PANEL_PX = 120;

/** Dragging it sets the style sheet's variable of that name, which is the size of the panel on that side. */
export function splitter(side: "left" | "right" | "bottom"): HTMLElement {
    const handle = element("div", { class: `splitter ${side}` });
    handle.addEventListener("pointerdown", (event) => {
        event.preventDefault();
        handle.setPointerCapture(event.pointerId);
    });
    handle.addEventListener("pointermove", ({ pointerId, x, y }) => {
        if (handle.hasPointerCapture(pointerId)) {
            const size = { left: x, right: innerWidth - x, bottom: innerHeight - y }[side];
            const most = side === "bottom" ? innerHeight * 0.7 : innerWidth * 0.4;
            document.body.style.setProperty(`--${side}`, `${Math.max(SMALLEST_PANEL_PX, Math.min(size, most))}px`);
        }
    });
    return handle;
}
