// Turns binary frames into those of the JSON form. docs/state-stream.md specifies both.

import { type EntityRecord, type Frame, member, setMember } from "./frame.js";
import { IDENTITY } from "./math.js";
import { type Path, Reader } from "./reader.js";
import type { Fields, Quat, Transform, Vec3 } from "./types.js";

const VERSION = 1;
const FLAG = { reset: 1, whole: 2, seq: 4 };
const STEP = { fresh: 1, identity: 2, replace: 3, change: 4, remove: 5 };
const MOVE = { form: 7, rotation: 8, scale: 16, gap: 32 };
const FORM_FLOATS = 7;

/** What later frames refer back to. */
interface Known {
    id: number;
    transform: Transform;
    leaves: Map<string, Path[]>;
}

const slotOf = (id: number) => (id - 1) % 2 ** 24;
const readVector = (reader: Reader): Vec3 => [reader.float(), reader.float(), reader.float()];

function readPackedRotation(reader: Reader): Quat {
    const packed = reader.unsigned(5);
    const lanes = [2, 14, 26].map((shift) => (((Math.floor(packed / 2 ** shift) % 4096) - 2047) / 2047) * Math.SQRT1_2);
    const squares = lanes.reduce((sum, lane) => sum + lane * lane, 0);
    lanes.splice(packed % 4, 0, Math.sqrt(Math.max(0, 1 - squares)));
    return lanes as unknown as Quat;
}

function setLeaf(changes: Fields, path: Path, value: unknown): void {
    let fields = changes;
    path.forEach((name, depth) => {
        if (depth === path.length - 1) {
            setMember(fields, name, value);
        } else {
            fields = (member(fields, name) ?? setMember(fields, name, {})) as Fields;
        }
    });
}

/** Takes every frame of one subscription, in order. Throws a RangeError for one that is damaged. */
export class Decoder {
    readonly #names = new Map<number, string>();
    readonly #slots = new Map<number, Known>();
    #precision = 0;

    decode(bytes: Uint8Array): Frame {
        const reader = new Reader(bytes);
        const frame = this.#header(reader);
        reader.list(() => this.#names.set(reader.varint(), reader.text()));
        frame.deleted = reader.list(() => this.#forget(reader.varint()));
        frame.left = reader.list(() => this.#forget(reader.varint()));
        const records = new Map(reader.list(() => this.#record(reader)).map((record) => [record.id, record]));
        for (let slot = -1; !reader.done;) {
            const head = reader.varint();
            slot += 1 + Math.floor(head / MOVE.gap);
            const known = this.#slots.get(slot) ?? reader.fail(`no entity is in slot ${slot}`);
            known.transform = this.#move(reader, head % MOVE.gap, known.transform);
            const record = records.get(known.id) ?? { id: known.id };
            (record.components ??= {}).transform = known.transform;
            records.set(known.id, record);
        }
        frame.entities = [...records.values()];
        return frame;
    }

    #header(reader: Reader): Frame {
        const version = reader.byte();
        if (version !== VERSION) {
            reader.fail(`its version is ${version}, and this client reads ${VERSION}`);
        }
        const flags = reader.byte();
        const frame: Frame = { tick: reader.varint(), reset: !!(flags & FLAG.reset), whole: !!(flags & FLAG.whole) };
        if (flags & FLAG.seq) {
            frame.seq = reader.varint();
            frame.seqTick = reader.varint();
        }
        if (frame.reset) {
            this.#precision = reader.double();
            this.#names.clear();
            this.#slots.clear();
        }
        return frame;
    }

    #forget(id: number): number {
        if (this.#slots.get(slotOf(id))?.id === id) {
            this.#slots.delete(slotOf(id));
        }
        return id;
    }

    #record(reader: Reader): EntityRecord {
        const record: EntityRecord = { id: reader.varint() };
        for (let step = reader.varint(); step !== 0; step = reader.varint()) {
            if (step === STEP.fresh) {
                record.fresh = true;
                this.#slots.set(slotOf(record.id), { id: record.id, transform: IDENTITY, leaves: new Map() });
            } else if (step === STEP.identity) {
                Object.assign(record, reader.value());
            } else {
                this.#componentStep(reader, step, record);
            }
        }
        return record;
    }

    #componentStep(reader: Reader, step: number, record: EntityRecord): void {
        const known = this.#slots.get(slotOf(record.id)) ?? reader.fail(`entity ${record.id} has not entered`);
        const name = this.#names.get(Math.floor(step / 8)) ?? reader.fail("a component has no name");
        if (step % 8 === STEP.replace) {
            const leaves: Path[] = [];
            setMember((record.components ??= {}), name, reader.value(leaves, [name]));
            known.leaves.set(name, leaves);
        } else if (step % 8 === STEP.change) {
            reader.list(() => {
                const path = known.leaves.get(name)?.[reader.varint()] ?? reader.fail(`${name} has no such leaf`);
                setLeaf((record.changes ??= {}), path, reader.value());
            });
        } else if (step % 8 === STEP.remove) {
            (record.removed ??= []).push(name);
            known.leaves.delete(name);
            known.transform = name === "transform" ? IDENTITY : known.transform;
        } else {
            reader.fail(`no step has the action ${step % 8}`);
        }
    }

    #move(reader: Reader, parts: number, old: Transform): Transform {
        return {
            position: this.#position(reader, parts & MOVE.form, old.position),
            rotation: parts & MOVE.rotation ? this.#rotation(reader) : old.rotation,
            scale: parts & MOVE.scale ? readVector(reader) : old.scale,
        };
    }

    #position(reader: Reader, form: number, old: Vec3): Vec3 {
        if (form === 0) {
            return old;
        }
        if (form === FORM_FLOATS) {
            return readVector(reader);
        }
        const packed = reader.unsigned(form);
        const span = 2 ** Math.floor((form * 8) / 3);
        const lane = (index: 0 | 1 | 2) => {
            const steps = (Math.floor(packed / span ** index) % span) - span / 2;
            return (Math.floor(old[index] / this.#precision + 0.5) + steps) * this.#precision;
        };
        return [lane(0), lane(1), lane(2)];
    }

    #rotation(reader: Reader): Quat {
        return this.#precision === 0 ? [...readVector(reader), reader.float()] : readPackedRotation(reader);
    }
}
