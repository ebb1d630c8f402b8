// The form for one command, made from its schema. Only what is required or filled in is sent.

import type { Fields } from "worldd-client";
import { element, setText } from "../dom.js";
import type { Described } from "../protocol.js";
import { json, messageOf } from "../text.js";
import { createEditor, fieldRow } from "./editors.js";

const LONGEST_RESULT = 100_000;

function describeResult(result: unknown): string {
    const text = json(result, 2);
    return text.length > LONGEST_RESULT ? `${text.slice(0, LONGEST_RESULT)}\n… the rest is left out` : text;
}

export function commandForm(
    command: Described,
    given: Fields,
    run: (params: Fields) => Promise<unknown>,
    firstProblem = "",
): HTMLFormElement {
    const { properties = {}, required = [] } = command.params;
    const params = new Map(Object.entries(given));
    const faults = new Map<string, string>();
    const rows = Object.entries(properties).map(([name, schema]) => {
        const commit = (read: () => unknown) => {
            try {
                params.set(name, read());
                faults.delete(name);
            } catch (error) {
                faults.set(name, `${name}: ${messageOf(error)}`);
            }
        };
        const editor = createEditor(schema, { label: name, isReadOnly: false, mayBeEmpty: true, commit });
        const lanes = schema["x-type"]?.startsWith("vec") ? new Array<number>(schema.minItems ?? 0).fill(0) : undefined;
        const initial = given[name] ?? schema.default ?? lanes;
        editor.show(initial);
        if (required.includes(name)) {
            params.set(name, initial);
        }
        const row = fieldRow(required.includes(name) ? `${name} *` : name, schema, editor);
        row.append(element("small", {}, schema.description ?? ""));
        return row;
    });
    const problem = element("p", { class: "problem", role: "alert" }, firstProblem);
    const output = element("pre", { role: "status", "aria-label": "Result" });
    const submit = element("button", { class: "primary" }, "Run");
    const form = element(
        "form",
        { "aria-label": command.name },
        element("h2", {}, command.name),
        element("p", { class: "hint" }, command.description ?? ""),
        element("div", { class: "scroll" }, ...rows),
        element("footer", {}, problem, submit),
        output,
    );
    const send = async () => {
        try {
            form.ariaBusy = "true";
            setText(problem, [...faults.values()].join("; "));
            setText(output, "");
            if (faults.size === 0) {
                setText(output, describeResult(await run(Object.fromEntries(params))));
            }
        } catch (error) {
            setText(problem, messageOf(error));
        } finally {
            form.ariaBusy = "false";
        }
    };
    form.addEventListener("submit", (event) => {
        event.preventDefault();
        if (form.ariaBusy !== "true") {
            void send();
        }
    });
    return form;
}
