// The panel that shows and edits the selected entity.

import type { Entity } from "worldd-client";
import { element, iconButton, option, setText } from "../dom.js";
import { coalesced } from "../pacing.js";
import type { Palette } from "../palette.js";
import type { Session } from "../session.js";
import { labelOf, messageOf } from "../text.js";
import { createEditor, fieldRow, isNumeric } from "./editors.js";
import { componentPaths, type Field, IDENTITY_COMPONENTS, type Section, sectionsOf } from "./sections.js";

export type Plotter = (entity: Entity, property: string) => void;

export class Properties {
    readonly #title = element("h2");
    readonly #body = element("div", { class: "scroll" });
    readonly element = element(
        "section",
        { class: "properties panel", "aria-label": "Properties" },
        element("header", {}, this.#title),
        this.#body,
    );
    readonly #shut = new Set<string>();
    readonly #refresh = coalesced(() => this.#update());
    #updates: (() => void)[] = [];
    #shown: Entity | undefined;
    #layout: string | undefined;

    constructor(
        private readonly session: Session,
        private readonly palette: Palette,
        private readonly plot: Plotter | undefined,
    ) {
        session.on("select", () => this.#update());
        session.mirror.on("change", (entity) => entity === this.#shown && this.#refresh());
        session.on("catalogue", () => {
            this.#layout = undefined;
            this.#update();
        });
        this.#update();
    }

    #update(): void {
        const { selected, schemas } = this.session;
        const layout = selected ? JSON.stringify(componentPaths(selected, schemas)) : "";
        if (selected !== this.#shown || layout !== this.#layout) {
            this.#shown = selected;
            this.#layout = layout;
            this.#updates = [];
            this.#body.replaceChildren(
                ...(selected
                    ? this.#build(selected)
                    : [element("p", { class: "hint" }, "Select an entity in the tree or the view.")]),
            );
        }
        setText(this.#title, selected ? labelOf(selected) : "Properties");
        this.#title.dataset.note = selected && labelOf(selected) !== `#${selected.id}` ? `#${selected.id}` : "";
        this.#updates.forEach((update) => update());
    }

    #build(entity: Entity): HTMLElement[] {
        const sections = sectionsOf(entity, this.session.schemas);
        const built = sections.map((section) => this.#buildSection(entity, section));
        return this.session.isReplay ? built : [...built, this.#buildAdder(entity, sections)];
    }

    #buildSection(entity: Entity, { name, description, fields, removal }: Section): HTMLElement {
        const summary = element("summary", { title: description }, element("span", {}, name));
        if (removal && !this.session.isReplay) {
            summary.append(
                iconButton("close", `Remove ${name}`, () =>
                    this.session.attempt(this.session.client.request(...removal)),
                ),
            );
        }
        const section = element(
            "details",
            { open: !this.#shut.has(name) },
            summary,
            ...fields.map((field) => this.#buildField(entity, field)),
        );
        section.addEventListener("toggle", () => this.#shut[section.open ? "delete" : "add"](name));
        return section;
    }

    #buildField(entity: Entity, field: Field): HTMLElement {
        const { session, plot } = this;
        const problem = element("p", { class: "problem", role: "alert" });
        const send = async (read: () => unknown) => {
            try {
                if (session.client.status !== "open") {
                    throw new Error("Not changed: there is no connection.");
                }
                await session.client.request(...field.write(read()));
                setText(problem, "");
            } catch (error) {
                setText(problem, messageOf(error));
                this.#refresh();
            }
        };
        const isReadOnly = session.isReplay || field.schema.readOnly === true;
        const editor = createEditor(field.schema, {
            label: field.address,
            isReadOnly,
            // These move while one types, so the other lanes, as last heard, would set them back.
            givesOneLane: /^(transform|physics)\./.test(field.address),
            commit: (read) => void send(read),
        });
        this.#updates.push(() => editor.show(field.read()));
        const row = fieldRow(field.name, field.schema, editor);
        const canBePlotted =
            isNumeric(field.schema) || /^(vec.|quat|color|bool|enum)$/.test(field.schema["x-type"] ?? "");
        if (plot && canBePlotted) {
            row.append(iconButton("plot", `Plot ${field.address}`, () => plot(entity, field.address)));
        }
        row.append(problem);
        return row;
    }

    #buildAdder(entity: Entity, sections: Section[]): HTMLElement {
        const { schemas } = this.session;
        const present = [
            ...IDENTITY_COMPONENTS,
            ...sections.map(({ name }) => name),
            ...Object.keys(entity.components),
        ];
        const absent = [...schemas.keys()].filter((name) => !present.includes(name)).sort();
        const menu = element(
            "select",
            { "aria-label": "Component to add" },
            option("", "Add a component…"),
            ...absent.map((name) => option(name)),
        );
        const add = () => {
            const params = { entity: entity.id, component: menu.value, value: {} };
            // Some need a value to begin with, which the form of `set` asks for.
            if (menu.value !== "") {
                this.session.client
                    .call("set", params)
                    .catch((error: unknown) => this.palette.ask("set", params, () => undefined, messageOf(error)));
            }
        };
        return element("div", { class: "adder" }, menu, iconButton("add", "Add the component", add));
    }
}
