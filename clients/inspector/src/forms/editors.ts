// An editor for each type of field. The daemon judges ranges, so that its rules and its messages exist once.

import { Euler, MathUtils, Quaternion } from "three";
import type { Fields } from "worldd-client";
import { element, option } from "../dom.js";
import type { FieldSchema } from "../protocol.js";
import { brief, exact, json } from "../text.js";

export interface Editor {
    element: HTMLElement;
    /** Leaves alone what the user is typing. */
    show(value: unknown): void;
}

export interface Editing {
    /** Names the control, for screen readers and in errors. */
    label: string;
    isReadOnly: boolean;
    /** `read` gives the new value, or throws if the text is none. */
    commit(read: () => unknown): void;
    /** Whether an empty box gives undefined. */
    mayBeEmpty?: boolean;
    /** Whether a vector gives only the lane that was edited, such as `{y: 2}`. */
    givesOneLane?: boolean;
}

interface Notation {
    parse(text: string): unknown;
    format(value: unknown, isFocused: boolean): string;
}

const NUMBER: Notation = {
    format: (value, isFocused) => (isFocused ? exact : brief)(value as number),
    parse(text) {
        if (text.trim() === "" || !Number.isFinite(Number(text))) {
            throw new Error(`"${text}" is not a number`);
        }
        return Number(text);
    },
};

const DOUBLE: Notation = { ...NUMBER, format: (value, isFocused) => (isFocused ? String : brief)(value as number) };

const TEXT: Notation = { format: (value) => (typeof value === "string" ? value : ""), parse: (text) => text };

const ENTITY: Notation = {
    format: (value) => (typeof value === "number" ? `#${value}` : TEXT.format(value, false)),
    parse: (text) => (/^#?\d+$/.test(text.trim()) ? Number(text.replace("#", "")) : text || null),
};

const ANY: Notation = {
    format: (value) => json(value),
    // Bare words, such as a key, need no quotes.
    parse: (text) =>
        /^(?!(true|false|null)$)[a-z_][\w:/. -]*$/i.test(text.trim()) ? text.trim() : (JSON.parse(text) as unknown),
};

function textEditor(editing: Editing, notation: Notation, tag: "input" | "textarea" = "input"): Editor {
    const box = element(tag, {
        "aria-label": editing.label,
        readonly: editing.isReadOnly,
        spellcheck: "false",
        rows: tag === "textarea" && "1",
    });
    let value: unknown;
    let isDirty = false;
    const display = () => {
        const text = value === undefined ? "" : notation.format(value, document.activeElement === box);
        if (!isDirty && box.value !== text) {
            box.value = text;
        }
    };
    const commit = () => {
        const text = box.value;
        if (isDirty) {
            isDirty = false;
            editing.commit(() => (value = text === "" && editing.mayBeEmpty ? undefined : notation.parse(text)));
        }
    };
    box.addEventListener("input", () => (isDirty = true));
    box.addEventListener("focus", () => {
        display();
        box.select();
    });
    box.addEventListener("blur", () => (isDirty ? commit() : display()));
    (box as HTMLElement).addEventListener("keydown", (event) => {
        if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
            event.preventDefault();
            commit();
            box.form?.requestSubmit();
        } else if (event.key === "Escape" && isDirty) {
            event.preventDefault();
            isDirty = false;
            display();
        }
    });
    return {
        element: box,
        show(shown) {
            value = shown;
            // Replacing the text would undo the selection that typing is about to overwrite.
            const wasSelected =
                document.activeElement === box && box.selectionEnd === box.value.length && box.selectionStart === 0;
            display();
            if (wasSelected && !isDirty) {
                box.select();
            }
        },
    };
}

/** A box for each number, from which `combine` makes the value. */
function lanesEditor(editing: Editing, names: string[], combine: (lanes: number[], edited: Fields) => unknown): Editor {
    let lanes: number[] = names.map(() => 0);
    const editors = names.map((name, lane) => {
        const commit = (read: () => unknown) =>
            editing.commit(() => {
                lanes[lane] = read() as number;
                return combine([...lanes], { [name]: lanes[lane] });
            });
        return textEditor({ ...editing, label: `${editing.label}.${name}`, mayBeEmpty: false, commit }, NUMBER);
    });
    return {
        element: element("div", { class: "lanes" }, ...editors.map((editor) => editor.element)),
        show(value) {
            lanes = Array.isArray(value) ? [...(value as number[])] : lanes;
            editors.forEach((editor, lane) => editor.show(lanes[lane]));
        },
    };
}

/** With y first, a heading reads as one angle all the way round. */
const TURN_ORDER = "YXZ";

function rotationEditor(editing: Editing): Editor {
    const degrees = lanesEditor(editing, ["x", "y", "z"], (lanes) => {
        const [x, y, z] = lanes.map(MathUtils.degToRad);
        return new Quaternion().setFromEuler(new Euler(x, y, z, TURN_ORDER)).toArray();
    });
    return {
        element: degrees.element,
        show(value = [0, 0, 0, 1]) {
            const { x, y, z } = new Euler().setFromQuaternion(
                new Quaternion().fromArray(value as number[]),
                TURN_ORDER,
            );
            degrees.show([x, y, z].map((angle) => Number(MathUtils.radToDeg(angle).toFixed(3))));
            const lanes = (value as number[]).map(exact).join();
            degrees.element.title = `Degrees: about its own y, then x, then z. The quaternion is [${lanes}].`;
        },
    };
}

function colorEditor(editing: Editing): Editor {
    const hex = (lanes: number[]) =>
        `#${lanes
            .map((lane) =>
                Math.round(MathUtils.clamp(lane, 0, 1) * 255)
                    .toString(16)
                    .padStart(2, "0"),
            )
            .join("")}`;
    const format = (value: unknown) =>
        Array.isArray(value) ? hex(value as number[]).replace(/ff$/, "") : String(value);
    const text = textEditor(editing, { format, parse: (typed) => typed.trim() });
    const swatch = element("input", {
        type: "color",
        "aria-label": `${editing.label} picker`,
        disabled: editing.isReadOnly,
    });
    let alpha = "";
    swatch.addEventListener("change", () => editing.commit(() => swatch.value + alpha));
    return {
        element: element("div", { class: "color" }, swatch, text.element),
        show(value) {
            text.show(value);
            if (value !== undefined && document.activeElement !== swatch) {
                swatch.value = format(value).slice(0, 7);
                alpha = format(value).slice(7);
            }
        },
    };
}

function flagEditor(editing: Editing): Editor {
    const box = element("input", { type: "checkbox", "aria-label": editing.label, disabled: editing.isReadOnly });
    box.addEventListener("change", () => editing.commit(() => box.checked));
    return { element: box, show: (value) => (box.checked = value === true) };
}

function choiceEditor(editing: Editing, choices: string[]): Editor {
    const menu = element(
        "select",
        { "aria-label": editing.label, disabled: editing.isReadOnly },
        ...choices.map((choice) => option(choice)),
    );
    menu.addEventListener("change", () => editing.commit(() => menu.value));
    return { element: menu, show: (value) => menu.value !== value && (menu.value = String(value)) };
}

export function isNumeric({ "x-type": type = "" }: FieldSchema): boolean {
    return /^[iuf](8|16|32|64)$/.test(type);
}

export function createEditor(schema: FieldSchema, editing: Editing): Editor {
    switch (schema["x-type"]) {
        case "bool":
            return flagEditor(editing);
        case "enum":
            return choiceEditor(editing, schema.enum ?? []);
        case "string":
            return textEditor(editing, TEXT);
        case "f64":
            return textEditor(editing, DOUBLE);
        case "entity":
            return textEditor(editing, ENTITY);
        case "color":
            return colorEditor(editing);
        case "quat":
            return rotationEditor(editing);
        case "vec2":
        case "vec3":
        case "vec4":
            return lanesEditor(editing, ["x", "y", "z", "w"].slice(0, schema.minItems), (lanes, edited) =>
                editing.givesOneLane ? edited : lanes,
            );
        default:
            return isNumeric(schema) ? textEditor(editing, NUMBER) : textEditor(editing, ANY, "textarea");
    }
}

export function fieldRow(name: string, { description }: FieldSchema, editor: Editor): HTMLElement {
    return element(
        "div",
        { class: "field" },
        element("span", { title: description ? `${name}: ${description}` : name }, name),
        editor.element,
    );
}
