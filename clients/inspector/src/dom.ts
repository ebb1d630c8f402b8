// Builds elements. A string always becomes a text node, and nothing here or elsewhere parses markup.

export type Child = Node | string;
type Attributes = Record<string, string | boolean | undefined>;

export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    attributes: Attributes = {},
    ...children: Child[]
): HTMLElementTagNameMap[Tag] {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== undefined && value !== false) {
            made.setAttribute(name, value === true ? "" : value);
        }
    }
    made.append(...children);
    return made;
}

/** Leaves equal text alone, which keeps the user's selection in it. */
export function setText(target: Element | undefined, text: string): void {
    if (target && target.textContent !== text) {
        target.textContent = text;
    }
}

const ICONS = {
    play: "M5 3l8 5-8 5z",
    pause: "M5.5 3v10M10.5 3v10",
    step: "M3.5 3.5l6 4.5-6 4.5zM12.5 3v10",
    back: "M12.5 3.5l-6 4.5 6 4.5zM3.5 3v10",
    add: "M8 3v10M3 8h10",
    close: "M4 4l8 8M12 4l-8 8",
    trash: "M3 4.5h10M6 4V2.5h4V4M4.5 4.5l.5 9h6l.5-9",
    plot: "M2 12l4-6 3 4 5-7",
    frame: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};

export type Icon = keyof typeof ICONS;

export function icon(name: Icon): SVGElement {
    const namespace = "http://www.w3.org/2000/svg";
    const picture = document.createElementNS(namespace, "svg");
    picture.setAttribute("viewBox", "0 0 16 16");
    picture.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
    return picture;
}

export function button(text: string, act: () => void, attributes: Attributes = {}): HTMLButtonElement {
    const made = element("button", { type: "button", ...attributes }, text);
    made.addEventListener("click", act);
    return made;
}

export function iconButton(name: Icon, label: string, act: () => void, key?: string): HTMLButtonElement {
    const made = button("", act, { class: "icon", "aria-label": label, title: key ? `${label} (${key})` : label });
    made.append(icon(name));
    return made;
}

export function option(value: string, text = value): HTMLOptionElement {
    return element("option", { value }, text);
}

export function searchBox(label: string, changed: (text: string) => void, placeholder = label): HTMLInputElement {
    const box = element("input", { type: "search", "aria-label": label, placeholder, spellcheck: "false" });
    box.addEventListener("input", () => changed(box.value));
    return box;
}

export function onResize(target: Element, resized: () => void): void {
    new ResizeObserver(resized).observe(target);
}
