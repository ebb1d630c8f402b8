// Finds and runs any command that the daemon lists, the game's own too.

import type { Fields } from "worldd-client";
import { element, searchBox } from "./dom.js";
import { commandForm } from "./forms/command-form.js";
import type { Described } from "./protocol.js";
import type { Session } from "./session.js";
import { wordFilter } from "./text.js";

/** They concern only the connection that calls them, and each command here has one that ends with it. */
const POINTLESS = ["hello", "subscribe", "unsubscribe"];

export class Palette {
    readonly element = element("dialog", { class: "palette", "aria-label": "Commands" });

    constructor(private readonly session: Session) {
        this.element.addEventListener("pointerdown", ({ target }) => target === this.element && this.element.close());
    }

    browse(): void {
        const list = element("div", {
            id: "commands",
            role: "listbox",
            class: "scroll",
            "aria-label": "Matching commands",
        });
        let found: Described[] = [];
        let chosen = 0;
        const choose = (index: number) => {
            chosen = (index + found.length) % Math.max(found.length, 1);
            [...list.children].forEach((row, place) => (row.ariaSelected = String(place === chosen)));
            list.children[chosen]?.scrollIntoView({ block: "nearest" });
            search.setAttribute("aria-activedescendant", `command-${chosen}`);
        };
        const find = (query: string) => {
            found = this.#matching(query);
            list.replaceChildren(...found.map((command, place) => this.#row(command, place)));
            choose(0);
        };
        const search = searchBox("Search commands", find);
        search.role = "combobox";
        search.ariaExpanded = "true";
        search.setAttribute("aria-controls", list.id);
        search.addEventListener("keydown", (event) => {
            const actions: Record<string, () => void> = {
                ArrowDown: () => choose(chosen + 1),
                ArrowUp: () => choose(chosen - 1),
                Enter: () => (list.children[chosen] as HTMLElement | undefined)?.click(),
                Escape: () => this.element.close(),
            };
            if (event.key in actions) {
                event.preventDefault();
                actions[event.key]?.();
            }
        });
        this.#show(element("div", {}, search, list));
        find("");
    }

    /** Opens a command's form. With `done`, success closes it. */
    ask(name: string, given: Fields, done?: (result: Fields) => void, problem?: string): void {
        const command = this.session.commands.find((other) => other.name === name);
        const run = async (params: Fields) => {
            const result = await this.session.aside((client) => client.request(name, params));
            if (done) {
                this.element.close();
                done(result as Fields);
            }
            return result;
        };
        if (command) {
            this.#show(commandForm(command, given, run, problem));
        }
    }

    #matching(query: string): Described[] {
        const passes = wordFilter(query);
        const typed = query.trim().toLowerCase();
        const rank = ({ name }: Described) =>
            [
                name.toLowerCase() === typed,
                name.toLowerCase().startsWith(typed),
                passes(name.toLowerCase()),
                true,
            ].indexOf(true);
        return this.session.commands
            .filter(({ name, writes }) => !POINTLESS.includes(name) && !(writes && this.session.isReplay))
            .filter(({ name, description = "" }) => passes(`${name} ${description}`.toLowerCase()))
            .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
    }

    #row({ name, description = "", params }: Described, place: number): HTMLElement {
        const { selected } = this.session;
        const row = element(
            "div",
            { id: `command-${place}`, role: "option" },
            element("b", {}, name),
            element("span", {}, description),
        );
        row.addEventListener("click", () =>
            this.ask(name, selected && params.properties?.entity ? { entity: selected.id } : {}),
        );
        return row;
    }

    #show(content: HTMLElement): void {
        this.element.replaceChildren(content);
        if (!this.element.open) {
            this.element.showModal();
        }
        content.querySelector<HTMLElement>("input, textarea, select, button")?.focus();
    }
}
