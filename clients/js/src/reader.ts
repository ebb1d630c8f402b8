// The numbers, texts and values of a binary frame.

import { setMember } from "./frame.js";
import type { Fields } from "./types.js";

/** The members that lead from a component to one of its leaves. */
export type Path = readonly string[];

const TAG = { null: 0, false: 1, true: 2, integer: 3, double: 4, float: 5, text: 6, list: 7, fields: 8 };

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export class Reader {
    readonly #bytes: Uint8Array;
    readonly #view: DataView;
    #offset = 0;

    constructor(bytes: Uint8Array) {
        this.#bytes = bytes;
        this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    }

    get done(): boolean {
        return this.#offset === this.#bytes.length;
    }

    fail(cause: string): never {
        throw new RangeError(`a state frame is damaged at byte ${this.#offset}: ${cause}`);
    }

    byte(): number {
        return this.#view.getUint8(this.#take(1));
    }

    float(): number {
        return this.#view.getFloat32(this.#take(4), true);
    }

    double(): number {
        return this.#view.getFloat64(this.#take(8), true);
    }

    /** Of up to 6 bytes. Here and below, JavaScript's shifts would keep only 32 bits. */
    unsigned(size: number): number {
        let value = 0;
        for (let i = 0, weight = 1; i < size; i++, weight *= 256) {
            value += this.byte() * weight;
        }
        return value;
    }

    varint(): number {
        let value = 0;
        for (let weight = 1; weight < 2 ** 56; weight *= 128) {
            const byte = this.byte();
            value += (byte & 127) * weight;
            if (byte < 128) {
                return value;
            }
        }
        return this.fail("a varint is too long");
    }

    text(): string {
        const size = this.varint();
        const start = this.#take(size + 1);
        return utf8.decode(this.#bytes.subarray(start, start + size));
    }

    list<Item>(read: () => Item): Item[] {
        const items = [];
        for (let count = this.varint(); count > 0; count--) {
            items.push(read());
        }
        return items;
    }

    /** Notes the leaves as they come, because an object that has members named by numbers forgets their order. */
    value(leaves?: Path[], path: Path = []): unknown {
        const tag = this.byte();
        if (tag !== TAG.fields) {
            leaves?.push(path);
            return this.#leaf(tag);
        }
        const fields: Fields = {};
        for (const end = this.#end(); this.#offset < end;) {
            const name = this.text();
            setMember(fields, name, this.value(leaves, leaves && [...path, name]));
        }
        return fields;
    }

    #leaf(tag: number): unknown {
        switch (tag) {
            case TAG.null:
                return null;
            case TAG.false:
                return false;
            case TAG.true:
                return true;
            case TAG.integer:
                return this.#integer();
            case TAG.double:
                return this.double();
            case TAG.float:
                return this.float();
            case TAG.text:
                return this.text();
            case TAG.list:
                return this.#array();
            default:
                return this.fail(`no value has the tag ${tag}`);
        }
    }

    #array(): unknown[] {
        const items = [];
        for (const end = this.#end(); this.#offset < end;) {
            items.push(this.value());
        }
        return items;
    }

    /** With its sign bit, it can be a bit longer than a double holds, so that is taken off first. */
    #integer(): number {
        const first = this.byte();
        const half = ((first & 127) >> 1) + (first < 128 ? 0 : this.varint() * 64);
        return first & 1 ? -half - 1 : half;
    }

    #end(): number {
        const size = this.unsigned(4);
        return this.#offset + size;
    }

    #take(size: number): number {
        if (size > this.#bytes.length - this.#offset) {
            this.fail("it ends too soon");
        }
        this.#offset += size;
        return this.#offset - size;
    }
}
