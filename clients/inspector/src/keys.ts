// The keys that work anywhere on the page, and the list that shows them.

import { element } from "./dom.js";

export interface Shortcut {
    /** As KeyboardEvent names it, after "Ctrl+" if it needs Control or Command. */
    key: string;
    does: string;
    act: () => void;
}

const LOCAL_KEYS = [
    [
        "Arrows",
        "In the tree: move, open and shut. In the view: orbit, or pan with Shift. On the timeline: a tick, or a second with Shift",
    ],
    ["X, then V", "In the tree: move an entity under another, or with Shift+V to the scene root"],
    ["+ and -", "In the view: zoom"],
    ["Enter, Escape", "In a field: apply, or take back"],
] as const;

function isTakenByTarget({ target, key }: KeyboardEvent): boolean {
    const takers = `input:not([type=checkbox], [type=color]), textarea, select, dialog${key === " " ? ", input, button, summary" : ""}`;
    return target instanceof Element && target.closest(takers) !== null;
}

export function listenForKeys(shortcuts: Shortcut[]): void {
    addEventListener("keydown", (event) => {
        const isChord = event.ctrlKey || event.metaKey;
        const name = event.key === " " ? "Space" : event.key;
        const shortcut = shortcuts.find(
            ({ key }) => key.toLowerCase() === `${isChord ? "ctrl+" : ""}${name.toLowerCase()}`,
        );
        if (shortcut && !event.altKey && !event.defaultPrevented && (isChord || !isTakenByTarget(event))) {
            event.preventDefault();
            shortcut.act();
        }
    });
}

export function showKeys(shortcuts: Shortcut[]): void {
    const rows = [...shortcuts.map(({ key, does }) => [key, does] as const), ...LOCAL_KEYS];
    const list = element(
        "dl",
        {},
        ...rows.flatMap(([key, does]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, does)]),
    );
    const dialog = element("dialog", { class: "keys", "aria-label": "Keys" }, element("h2", {}, "Keys"), list);
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.appendChild(dialog).showModal();
}
