// The peer of bench/stream.cpp, on the same paths. Prints the bytes and the milliseconds of a median frame.
//
// Millimetres in 16 bits are its smallest form at that precision. Its setters, which do the tracking, are not timed.

import console from "node:console";
import { performance } from "node:perf_hooks";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

const ENTITIES = 1000;
const FRAMES = 1000;

const Entity = schema({ x: t.int16(), y: t.int16(), z: t.int16() }, "Entity");
const State = schema({ entities: t.array(Entity) }, "State");

const millimetres = (entity, lane, frame) =>
    Math.round(30000 * Math.sin(entity + lane * 2 + (frame / 20) * ((1 + ((entity + lane) % 5)) / 30)));

Encoder.BUFFER_SIZE = 1 << 20;
const state = new State();
for (let i = 0; i < ENTITIES; i++) {
    state.entities.push(new Entity());
}
const encoder = new Encoder(state);
const decoder = new Decoder(new State());

const sizes = [];
const times = [];
for (let frame = 0; frame < FRAMES; frame++) {
    state.entities.forEach((entity, i) => {
        entity.x = millimetres(i, 0, frame);
        entity.y = millimetres(i, 1, frame);
        entity.z = millimetres(i, 2, frame);
    });
    const start = performance.now();
    const bytes = encoder.encode();
    encoder.discardChanges();
    times.push(performance.now() - start);
    sizes.push(bytes.length);
    decoder.decode(bytes);
}
if (decoder.state.entities[7].z !== millimetres(7, 2, FRAMES - 1)) {
    throw new Error("the frames did not decode");
}

// The first half warms the compiler up.
const median = (numbers) => numbers.slice(FRAMES / 2).sort((a, b) => a - b)[FRAMES / 4];
console.log(median(sizes), median(times));
