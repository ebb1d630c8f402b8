// The decoder and the mirror, on frames that are written out from docs/state-stream.md.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Decoder, type EntityRecord, type Frame, Mirror } from "worldd-client";
import { assertNear } from "./daemon.js";

const text = (value: string) => [Buffer.byteLength(value), ...Buffer.from(value), 0];
const double = (value: number) => [...new Uint8Array(Float64Array.of(value).buffer)];
const fields = (...bytes: number[]) => [8, bytes.length, 0, 0, 0, ...bytes];
const fresh = (id: number, parent: number | null, components = {}): EntityRecord => {
    return { id, fresh: true, key: null, name: null, tags: [], parent, components };
};

// Entity 3 enters with a component whose members are "b", "1" and "__proto__", in that order.
const FIRST = Uint8Array.from([
    ...[1, 1 + 2 + 4, 0xac, 0x02, 5, 9, ...double(0.5)],
    ...[1, 1, ...text("bag"), 0, 0],
    ...[1, 3, 1, 8 + 3, ...fields(...text("b"), 3, 5, ...text("1"), 2, ...text("__proto__"), 6, ...text("é")), 0],
    ...[2 * 32 + 3, 128 + 4, 128 - 2, 128],
]);

function mirrorOf(...frames: Uint8Array[]): Mirror {
    const [decoder, mirror] = [new Decoder(), new Mirror()];
    frames.forEach((bytes) => mirror.apply(decoder.decode(bytes)));
    return mirror;
}

test("a binary frame gives its tick, its seq, values and quantised positions", () => {
    const mirror = mirrorOf(FIRST);
    assert.deepEqual([mirror.tick, mirror.seq, mirror.seqTick, mirror.whole], [300, 5, 9, true]);
    assert.deepEqual(mirror.get(3)?.components.bag, JSON.parse('{"b":-3,"1":true,"__proto__":"é"}'));
    assert.deepEqual(mirror.get(3)?.components.transform?.position, [2, -1, 0]);
});

test("leaves count in the order in which they were sent, and integers have 54 bits", () => {
    const least = [0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x1f];
    const mirror = mirrorOf(FIRST, Uint8Array.from([1, 2, 1, 0, 0, 0, 1, 3, 8 + 4, 2, 0, 3, ...least, 2, 0, 0]));
    assert.deepEqual(mirror.get(3)?.components.bag, JSON.parse('{"b":-9007199254740991,"1":true,"__proto__":null}'));
});

test("a packed rotation regains the lane that was left out", () => {
    const packed = Buffer.alloc(5);
    packed.writeUIntLE(3 + 2047 * 4 + 4094 * 2 ** 14 + 2047 * 2 ** 26, 0, 5);
    const mirror = mirrorOf(FIRST, Uint8Array.from([1, 2, 1, 0, 0, 0, 0, 2 * 32 + 8, ...packed]));
    assertNear(mirror.get(3)?.components.transform?.rotation, [0, Math.SQRT1_2, 0, Math.SQRT1_2]);
});

test("a frame that is cut short, or of another version, is refused with its place", () => {
    const startOfMoves = FIRST.length - 4;
    for (let size = 0; size < FIRST.length; size += size + 1 === startOfMoves ? 2 : 1) {
        assert.throws(() => new Decoder().decode(FIRST.subarray(0, size)), /damaged at byte \d+/);
    }
    assert.throws(() => new Decoder().decode(Uint8Array.of(2, 0)), /its version is 2/);
});

function heard(mirror: Mirror, frame: Frame): string[] {
    const log: string[] = [];
    mirror.on("add", ({ id }) => log.push(`add ${id}`));
    mirror.on("change", ({ id }, { components }) => log.push(`change ${id} ${components.join()}`));
    mirror.on("remove", ({ id }, why) => log.push(`${why} ${id}`));
    mirror.apply(frame);
    return [...log];
}

test("parents are added before their children, and removals say why", () => {
    const mirror = new Mirror();
    const entities = [fresh(1, 2), fresh(2, 3), fresh(3, null), fresh(4, null)];
    assert.deepEqual(heard(mirror, { tick: 0, entities }), ["add 3", "add 2", "add 1", "add 4"]);
    assert.deepEqual(heard(mirror, { tick: 1, deleted: [1], left: [2] }), ["deleted 1", "left 2"]);
    const kept = mirror.get(3);
    assert.deepEqual(heard(mirror, { tick: 2, reset: true, entities: [fresh(3, null, { a: 1 })] }), [
        "reset 4",
        "change 3 a",
    ]);
    assert.equal(mirror.get(3), kept);
});

test("changes merge at every depth, and leave the old component as it was", () => {
    const mirror = new Mirror();
    mirror.apply({ tick: 0, entities: [fresh(1, null, { a: { b: { c: 1, d: [1, 2] }, e: 1 }, glow: {} })] });
    const old = mirror.get(1)?.components.a;
    mirror.apply({ tick: 1, entities: [{ id: 1, changes: { a: { b: { d: [3] }, e: null } }, removed: ["glow"] }] });
    assert.deepEqual(mirror.get(1)?.components, { a: { b: { c: 1, d: [3] }, e: null } });
    assert.deepEqual(old, { b: { c: 1, d: [1, 2] }, e: 1 });
});
