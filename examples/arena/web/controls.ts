import type { Actions } from "worldd-client";

/** By place on the keyboard, whatever its layout. */
const KEYS = {
    left: ["KeyA", "ArrowLeft"],
    right: ["KeyD", "ArrowRight"],
    up: ["KeyW", "ArrowUp"],
    down: ["KeyS", "ArrowDown"],
    jump: ["Space"],
    action: ["KeyE"],
};

export function watchKeys(report: (actions: Actions) => void): void {
    const down = new Set<string>();
    const holds = (name: keyof typeof KEYS) => KEYS[name].some((code) => down.has(code));
    const tell = () => {
        const move = [Number(holds("right")) - Number(holds("left")), Number(holds("down")) - Number(holds("up"))];
        report({ move, jump: holds("jump"), action: holds("action") });
    };
    addEventListener("keydown", (event) => {
        const isForPage = event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey;
        if (!isForPage && Object.values(KEYS).flat().includes(event.code)) {
            event.preventDefault();
            down.add(event.code);
            tell();
        }
    });
    addEventListener("keyup", ({ code }) => {
        down.delete(code);
        tell();
    });
    // A key that is released in another window is never heard of.
    addEventListener("blur", () => {
        down.clear();
        tell();
    });
}
