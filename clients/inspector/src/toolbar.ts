// The bar at the top: which world, its clock, and where it has got to.

import { addressOf } from "./daemon.js";
import { button, element, icon, iconButton, option, setText } from "./dom.js";
import type { Session } from "./session.js";
import { count } from "./text.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 16];

function worldPicker(session: Session): HTMLElement {
    const menu = element("select", { "aria-label": "World" }, option(session.world));
    const list = async () => {
        const running = (await session.daemon.worlds()).map(({ world }) => world);
        const names = [...new Set([session.world, ...running])].sort();
        if (names.join() !== [...menu.options].map(({ value }) => value).join()) {
            menu.replaceChildren(...names.map((name) => option(name)));
            menu.value = session.world;
        }
    };
    const refresh = () => session.attempt(list());
    menu.addEventListener("pointerenter", refresh);
    menu.addEventListener("focus", refresh);
    menu.addEventListener("change", () => location.assign(addressOf(menu.value)));
    refresh();
    return menu;
}

function speedPicker(session: Session): HTMLElement {
    const menu = element("select", { "aria-label": "Speed" });
    let shown: number | undefined;
    menu.addEventListener("change", () => void session.steer("speed", { speed: Number(menu.value) }));
    session.on("status", () => {
        const speed = session.status.replay?.speed ?? 1;
        if (speed !== shown) {
            shown = speed;
            const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
            menu.replaceChildren(...speeds.map((each) => option(String(each), `${each}×`)));
            menu.value = String(speed);
        }
    });
    return menu;
}

function playButton(session: Session): HTMLElement {
    const play = iconButton("pause", "Pause", () => session.togglePause(), "Space");
    session.on("status", () => {
        const label = session.status.paused ? "Resume" : "Pause";
        if (label !== play.ariaLabel) {
            play.ariaLabel = label;
            play.title = `${label} (Space)`;
            play.replaceChildren(icon(session.status.paused ? "play" : "pause"));
        }
    });
    return play;
}

function reading(session: Session, name: string, read: () => string): HTMLElement {
    const value = element("output", { "aria-label": name, "aria-live": "off" });
    session.on("status", () => setText(value, read()));
    return element("span", { class: `reading ${name}` }, name, value);
}

function stateBadge(session: Session): HTMLElement {
    const badge = element("span", { class: "badge" });
    const update = () => {
        const { paused, replay } = session.status;
        const state = session.client.status !== "open" ? "offline" : paused ? "paused" : replay ? "playing" : "live";
        badge.dataset.state = state;
        setText(badge, state);
    };
    session.on("status", update);
    session.client.on("status", update);
    return badge;
}

export function toolbar(session: Session, browseCommands: () => void, showKeys: () => void): HTMLElement {
    const step = iconButton("step", "Step", () => session.step(), ".");
    const clock = session.isReplay
        ? [
              iconButton("back", "Step back", () => session.seek(session.tick - 1), ","),
              playButton(session),
              step,
              speedPicker(session),
          ]
        : [playButton(session), step];
    const commands = button("Commands", browseCommands);
    commands.append(element("kbd", {}, "Ctrl K"));
    return element(
        "header",
        { class: "toolbar" },
        element("h1", {}, element("img", { src: "inspector/icon.svg", alt: "" }), "worldd"),
        session.isReplay ? element("span", { class: "hint" }, "recording") : worldPicker(session),
        element("div", { class: "clock" }, ...clock),
        stateBadge(session),
        reading(session, "tick", () => count(session.status.tick)),
        reading(session, "time", () => `${(session.status.tick / session.status.rate).toFixed(2)} s`),
        reading(session, "hash", () => session.status.hash),
        element("span", { class: "spacer" }),
        commands,
        button("?", showKeys, { "aria-label": "Keys", title: "Keys (?)" }),
    );
}
