// A list of rows of one height, of which only those in sight are elements.

import { element, onResize } from "./dom.js";
import { coalesced } from "./pacing.js";

const ROW_PX = 22;
/** Browsers cut off an element somewhat above this. A longer list scrolls by more than a pixel for each pixel. */
const TALLEST_PX = 8_000_000;

export interface RowMaker<Item> {
    create(): HTMLElement;
    fill(row: HTMLElement, item: Item): void;
}

export class VirtualList<Item> {
    readonly #window = element("div", { class: "rows", role: "presentation" });
    readonly #extent = element("div", { class: "extent", role: "presentation" }, this.#window);
    readonly element = element("div", { class: "list", tabindex: "0" }, this.#extent);
    readonly #rows: HTMLElement[] = [];
    #items: readonly Item[] = [];
    #first = 0;

    constructor(private readonly maker: RowMaker<Item>) {
        const paint = coalesced(() => this.paint());
        this.element.addEventListener("scroll", paint);
        onResize(this.element, paint);
    }

    get items(): readonly Item[] {
        return this.#items;
    }

    get pageRows(): number {
        return Math.max(1, Math.floor(this.element.clientHeight / ROW_PX));
    }

    get isAtEnd(): boolean {
        return this.element.scrollTop >= this.element.scrollHeight - this.element.clientHeight - ROW_PX;
    }

    show(items: readonly Item[]): void {
        this.#items = items;
        this.#extent.style.height = `${Math.min(items.length * ROW_PX, TALLEST_PX)}px`;
        this.paint();
    }

    reveal(index: number): void {
        const top = index * ROW_PX;
        const offset = Math.min(top, Math.max(this.#offset, top + ROW_PX - this.element.clientHeight));
        this.element.scrollTop = offset / this.#stretch;
        this.paint();
    }

    /** The item whose row holds this element. */
    itemOf(target: EventTarget | null): Item | undefined {
        const place = this.#rows.findIndex((row) => target instanceof Node && row.contains(target));
        return place < 0 ? undefined : this.#items[this.#first + place];
    }

    paint(): void {
        const offset = this.#offset;
        this.#first = Math.floor(offset / ROW_PX);
        const shown = this.#items.slice(this.#first, this.#first + this.pageRows + 2);
        this.#rows.splice(shown.length).forEach((row) => row.remove());
        shown.forEach((item, place) => {
            this.maker.fill((this.#rows[place] ??= this.#window.appendChild(this.maker.create())), item);
        });
        this.#window.style.top = `${this.element.scrollTop - (offset % ROW_PX)}px`;
    }

    get #stretch(): number {
        const sight = this.element.clientHeight;
        return Math.max(1, (this.#items.length * ROW_PX - sight) / (TALLEST_PX - sight));
    }

    get #offset(): number {
        return Math.max(0, this.element.scrollTop) * this.#stretch;
    }
}
