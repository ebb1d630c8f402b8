// Gets into a world: asks for the token if the daemon wants one, and offers the others if this one is not there.

import { type Client, WorlddError } from "worldd-client";
import { addressOf, Daemon } from "./daemon.js";
import { button, type Child, element } from "./dom.js";
import { messageOf } from "./text.js";

// It lasts as long as the tab, so that reloading or changing worlds does not ask again.
const TOKEN_KEY = "worldd-inspector-token";

function showCard(...content: Child[]): HTMLFormElement {
    const logo = element("img", { src: "inspector/icon.svg", alt: "" });
    const card = element("form", { class: "entrance" }, element("h1", {}, logo, "worldd"), ...content);
    document.body.replaceChildren(card);
    return card;
}

function askForToken(problem: string): Promise<string> {
    const box = element("input", { type: "password", required: true, autocomplete: "current-password" });
    const card = showCard(
        element(
            "p",
            {},
            "This daemon asks for its admin token: the text in its ",
            element("code", {}, "--token-file"),
            ".",
        ),
        element("label", {}, "Admin token", box),
        element("p", { role: "alert", class: "problem" }, problem),
        element("button", { class: "primary" }, "Connect"),
    );
    box.focus();
    return new Promise((resolve) => {
        card.addEventListener("submit", (event) => {
            event.preventDefault();
            resolve(box.value.trim());
        });
    });
}

async function offerWorlds(daemon: Daemon, problem: string): Promise<void> {
    const worlds = await daemon.worlds().catch(() => []);
    const links = worlds.map(({ world }) => element("a", { href: addressOf(world) }, world));
    await new Promise<void>((resolve) => {
        showCard(
            element("p", { role: "alert", class: "problem" }, problem),
            element("nav", { "aria-label": "Running worlds" }, ...links),
            button("Try again", resolve, { class: "primary" }),
        );
    });
}

export async function enter(world: string): Promise<{ daemon: Daemon; client: Client }> {
    let token = sessionStorage.getItem(TOKEN_KEY) ?? undefined;
    for (;;) {
        const daemon = new Daemon(token);
        try {
            const client = await daemon.connect(world);
            if (token !== undefined) {
                sessionStorage.setItem(TOKEN_KEY, token);
            }
            return { daemon, client };
        } catch (error) {
            const reason = error instanceof WorlddError ? error.reason : undefined;
            if (reason === "forbidden") {
                sessionStorage.removeItem(TOKEN_KEY);
                token = await askForToken(token === undefined ? "" : "That is not the admin token.");
            } else {
                await offerWorlds(daemon, `Cannot open the world "${world}": ${messageOf(error)}`);
            }
        }
    }
}
