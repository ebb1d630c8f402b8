// Puts the page together.

import { element } from "./dom.js";
import { enter } from "./entrance.js";
import { eventLine, Feed, logLine } from "./feed.js";
import { type Plotter, Properties } from "./forms/properties.js";
import { listenForKeys, type Shortcut, showKeys } from "./keys.js";
import { splitter, Tabs } from "./layout.js";
import { connectionBanner, problemToast } from "./notices.js";
import { Palette } from "./palette.js";
import type { LogLine, WorldStatus } from "./protocol.js";
import { Plot } from "./replay/plot.js";
import { Span } from "./replay/span.js";
import { Timeline } from "./replay/timeline.js";
import { Session } from "./session.js";
import { TickTime } from "./tick-time.js";
import { toolbar } from "./toolbar.js";
import { Tree } from "./tree/tree.js";
import { Viewport } from "./view/viewport.js";

interface Dock {
    elements: HTMLElement[];
    plot?: Plotter;
}

function commonTabs(session: Session): Record<string, HTMLElement> {
    const log = new Feed(session, "log");
    session.client.on(
        "notification",
        (method, params) => method === "log" && log.add(logLine(params as unknown as LogLine)),
    );
    return { Log: log.element, "Tick time": new TickTime(session).element };
}

function liveDock(session: Session): Dock {
    const events = new Feed(session, "events");
    session.client.on("event", (event) => events.add(eventLine(event)));
    return { elements: [new Tabs({ Events: events.element, ...commonTabs(session) }).element] };
}

function replayDock(session: Session): Dock {
    const span = new Span(session);
    const timeline = new Timeline(session, span);
    const plot = new Plot(session, span);
    const tabs = new Tabs({
        Events: timeline.events.feed.element,
        Inputs: timeline.inputs.feed.element,
        Plot: plot.element,
        ...commonTabs(session),
    });
    return {
        elements: [timeline.element, tabs.element],
        plot(entity, property) {
            tabs.show("Plot");
            plot.show(entity, property);
        },
    };
}

function build(session: Session): void {
    const palette = new Palette(session);
    const tree = new Tree(session, palette);
    const viewport = new Viewport(session);
    const dock = session.isReplay ? replayDock(session) : liveDock(session);
    const ownShortcuts: Shortcut[] = session.isReplay
        ? [{ key: ",", does: "Step back", act: () => session.seek(session.tick - 1) }]
        : [
              { key: "N", does: "Create an entity", act: () => tree.create() },
              { key: "Delete", does: "Delete the selection", act: () => tree.delete() },
          ];
    const shortcuts: Shortcut[] = [
        { key: "Ctrl+K", does: "Find and run a command", act: () => palette.browse() },
        { key: "/", does: "Search the entities", act: () => tree.search.focus() },
        { key: "Space", does: "Pause or resume", act: () => session.togglePause() },
        { key: ".", does: "Step one tick", act: () => session.step() },
        ...ownShortcuts,
        { key: "F", does: "Frame the selection, or everything", act: () => viewport.frame() },
        { key: "Escape", does: "Select nothing", act: () => session.select(undefined) },
        { key: "?", does: "Show these keys", act: () => showKeys(shortcuts) },
    ];
    listenForKeys(shortcuts);
    document.title = `${session.isReplay ? "recording" : session.world} · worldd`;
    document.body.replaceChildren(
        toolbar(
            session,
            () => palette.browse(),
            () => showKeys(shortcuts),
        ),
        connectionBanner(session),
        element(
            "main",
            {},
            tree.element,
            splitter("left"),
            element(
                "div",
                { class: "middle" },
                viewport.element,
                splitter("bottom"),
                element("div", { class: "lower" }, ...dock.elements),
            ),
            splitter("right"),
            new Properties(session, palette, dock.plot).element,
        ),
        palette.element,
        problemToast(session),
    );
    document.body.classList.toggle("replay", session.isReplay);
}

const { daemon, client } = await enter(new URLSearchParams(location.search).get("world") ?? "main");
const session = new Session(daemon, client, (await client.request("status")) as WorldStatus);
build(session);
session.start();
