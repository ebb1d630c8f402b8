// The panel that lists entities.

import type { Entity } from "worldd-client";
import { element, iconButton, searchBox, setText } from "../dom.js";
import { coalesced } from "../pacing.js";
import type { Palette } from "../palette.js";
import type { Session } from "../session.js";
import { count, labelOf } from "../text.js";
import { VirtualList } from "../virtual-list.js";
import { Dragging } from "./dragging.js";
import { Outline, type Row } from "./outline.js";

const INDENT_PX = 14;
const DEEPEST_INDENT = 12;
const SELECTED_ROW_ID = "selected-entity";
/** The first of these that an entity has decides its mark. */
const KINDS = ["character", "zone", "light", "camera", "physics", "meshGeometry"];

export class Tree {
    readonly element: HTMLElement;
    readonly search: HTMLInputElement;
    readonly #outline: Outline;
    readonly #list: VirtualList<Row>;
    readonly #dragging: Dragging | undefined;
    readonly #summary = element("footer");
    #listedVersion = -1;
    #cut: Entity | undefined;

    constructor(
        private readonly session: Session,
        private readonly palette: Palette,
    ) {
        const { mirror, hierarchy, isReplay } = session;
        const refresh = coalesced(() => this.#refresh(), { isDrawnLater: true });
        const find = (query: string) => {
            this.#outline.query = query;
            this.#list.element.scrollTop = 0;
            refresh();
        };
        this.#outline = new Outline(mirror, hierarchy);
        this.search = searchBox("Search entities", find);
        this.#list = this.#createList();
        this.#dragging = isReplay
            ? undefined
            : new Dragging(this.#list, mirror, (child, to) => this.#reparent(child, to));
        const tools = isReplay
            ? []
            : [
                  iconButton("add", "Create an entity", () => this.create(), "N"),
                  iconButton("trash", "Delete the entity", () => this.delete(), "Delete"),
              ];
        this.element = element(
            "section",
            { class: "tree panel", "aria-label": "Hierarchy" },
            element("header", {}, this.search, ...tools),
            this.#list.element,
            this.#dragging?.rootZone ?? "",
            this.#summary,
        );
        this.search.addEventListener("keydown", (event) => this.#leaveSearch(event));
        mirror.on("frame", () => (this.#listedVersion === hierarchy.version ? this.#summarise() : refresh()));
        session.on("select", () => this.#revealSelected());
    }

    create(): void {
        this.palette.ask("create", { kind: "cube" }, ({ entity }) => this.session.select(entity as number));
    }

    delete(): void {
        const { selected } = this.session;
        if (selected) {
            this.palette.ask("delete", { entity: selected.id }, () => undefined);
        }
    }

    #createList(): VirtualList<Row> {
        const list = new VirtualList<Row>({
            create: () =>
                element(
                    "div",
                    { role: "treeitem" },
                    ...["twisty", "kind", "label", "note"].map((name) => element("span", { class: name })),
                ),
            fill: (row, item) => this.#fill(row, item),
        });
        list.element.role = "tree";
        list.element.ariaLabel = "Entities";
        list.element.setAttribute("aria-activedescendant", SELECTED_ROW_ID);
        list.element.addEventListener("keydown", (event) => this.#press(event));
        list.element.addEventListener("click", ({ target }) => {
            const row = list.itemOf(target);
            if (row?.isOpen !== undefined && (target as Element).matches(".twisty")) {
                this.#setOpen(row, !row.isOpen);
            } else if (row) {
                this.session.select(row.entity.id);
            }
        });
        return list;
    }

    #fill(row: HTMLElement, { entity, depth, isOpen, isMatch }: Row): void {
        const [, kind, label, note] = row.children;
        const isSelected = entity === this.session.selected;
        const isNamed = entity.name !== null || entity.key !== null;
        row.id = isSelected ? SELECTED_ROW_ID : "";
        row.ariaSelected = String(isSelected);
        row.ariaLevel = String(depth + 1);
        row.ariaExpanded = isOpen === undefined ? null : String(isOpen);
        row.style.paddingLeft = `${Math.min(depth, DEEPEST_INDENT) * INDENT_PX}px`;
        row.classList.toggle("faint", !isMatch || entity === this.#cut);
        row.classList.toggle("target", entity === this.#dragging?.target);
        kind?.setAttribute("data-kind", KINDS.find((name) => name in entity.components) ?? "");
        setText(label, labelOf(entity));
        setText(note, isNamed ? `#${entity.id}` : entity.tags.join(" "));
    }

    #refresh(): void {
        this.#listedVersion = this.session.hierarchy.version;
        this.#list.show(this.#outline.rows());
        this.#summarise();
    }

    #summarise(): void {
        const { entities, whole } = this.session.mirror;
        const matches = this.#outline.isSearching ? `${count(this.#outline.matchCount)} of ` : "";
        const total = `${count(entities.size)} ${entities.size === 1 ? "entity" : "entities"}`;
        setText(this.#summary, `${matches}${total}${whole ? "" : ", and more to come"}`);
    }

    get #selectedIndex(): number {
        const { selected } = this.session;
        return this.#list.items.findIndex(({ entity }) => entity === selected);
    }

    #revealSelected(): void {
        const { selected, hierarchy } = this.session;
        if (selected && (this.#outline.expose(selected) || this.#listedVersion !== hierarchy.version)) {
            this.#refresh();
        }
        const index = this.#selectedIndex;
        if (index >= 0) {
            this.#list.reveal(index);
        } else {
            this.#list.paint();
        }
    }

    #setOpen({ entity }: Row, isOpen: boolean): void {
        this.#outline.open[isOpen ? "add" : "delete"](entity.id);
        this.#refresh();
    }

    #reparent(child: Entity, parent: Entity | null): void {
        if (parent) {
            this.#outline.open.add(parent.id);
        }
        if (child.parent !== (parent?.id ?? null)) {
            this.session.attempt(
                this.session.client.call("setParent", { entity: child.id, parent: parent?.id ?? null }),
            );
        }
    }

    #leaveSearch(event: KeyboardEvent): void {
        if (event.key === "Enter" || event.key === "ArrowDown") {
            event.preventDefault();
            this.#refresh();
            this.session.select(this.#list.items.find(({ isMatch }) => isMatch)?.entity.id);
            this.#list.element.focus();
        }
    }

    #press(event: KeyboardEvent): void {
        const { items, pageRows } = this.#list;
        const index = this.#selectedIndex;
        const row = items[index];
        const go = (to: number) => this.session.select(items[Math.max(0, Math.min(to, items.length - 1))]?.entity.id);
        const paste = (parent: Entity | null) => {
            if (this.#cut) {
                this.#reparent(this.#cut, parent);
            }
            this.#cut = undefined;
        };
        const actions: Record<string, () => unknown> = {
            ArrowDown: () => go(index + 1),
            ArrowUp: () => go(index - 1),
            PageDown: () => go(index + pageRows),
            PageUp: () => go(index - pageRows),
            Home: () => go(0),
            End: () => go(items.length),
            ArrowRight: () => (row?.isOpen === false ? this.#setOpen(row, true) : row?.isOpen && go(index + 1)),
            ArrowLeft: () =>
                row?.isOpen ? this.#setOpen(row, false) : this.session.select(row?.entity.parent ?? row?.entity.id),
            x: () => (this.#cut = this.session.isReplay ? undefined : row?.entity),
            v: () => row && paste(row.entity),
            V: () => paste(null),
        };
        const action = actions[event.key];
        if (action && !event.altKey) {
            event.preventDefault();
            action();
            this.#list.paint();
        }
    }
}
