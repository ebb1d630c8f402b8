// Plays every clip of some glTF files in worldd and in three.js, and compares each node's pose at several times.
//
//     node animation.js WORLDD SCRATCH_FOLDER [FILE...]

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import console from "node:console";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { AnimationMixer, LoopOnce, Matrix4, Quaternion, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [worldd, scratch, ...given] = process.argv.slice(2);
const RATE = 60;
const TOLERANCE = 2e-5;
const PLAYS = [
    { ticks: 1, speed: 1, loop: true },
    { ticks: 23, speed: 1, loop: true },
    { ticks: 67, speed: 1, loop: true },
    { ticks: 211, speed: 1.75, loop: true },
    { ticks: 41, speed: -0.5, loop: true },
    { ticks: 400, speed: 1, loop: false },
];

// The loader reports progress with a class that only browsers have.
globalThis.ProgressEvent ??= class {};

const embed = (bytes) => `data:application/octet-stream;base64,${bytes.toString("base64")}`;

// A chain of three nodes, with a clip for each path of the middle one. Keys are uneven, and the first is late.
function generate(interpolation) {
    const times = [0.125, 0.5, 0.625, 1.5, 2];
    const numbers = [];
    const accessors = [];
    const add = (type, rows, bounds) => {
        accessors.push({ bufferView: 0, byteOffset: 4 * numbers.length, componentType: 5126, count: rows.length, type, ...bounds });
        numbers.push(...rows.flat());
        return accessors.length - 1;
    };
    const wobble = (lanes, seed) => Array.from({ length: lanes }, (_, i) => Math.sin(seed * seed * 1.7 + i * (seed + 2.3)));
    const unit = (lanes) => lanes.map((lane) => lane / Math.hypot(...lanes));
    const input = add("SCALAR", times, { min: [times[0]], max: [times.at(-1)] });
    const animations = ["translation", "rotation", "scale"].map((path) => {
        const lanes = path === "rotation" ? 4 : 3;
        const keys = times.flatMap((_, key) => {
            const value = lanes === 4 ? unit(wobble(4, key)) : wobble(3, key).map((lane) => lane + 1.5);
            return interpolation === "CUBICSPLINE" ? [wobble(lanes, key + 10), value, wobble(lanes, key + 20)] : [value];
        });
        const samplers = [{ input, output: add(`VEC${lanes}`, keys), interpolation }];
        return { name: path, samplers, channels: [{ sampler: 0, target: { node: 2, path } }] };
    });
    const bytes = Buffer.from(new Float32Array(numbers).buffer);
    const file = join(scratch, `${interpolation}.gltf`);
    const document = {
        asset: { version: "2.0" },
        scene: 0,
        scenes: [{ nodes: [1] }],
        nodes: [
            { translation: [1, 2, 3] },
            { translation: [0, 1, 0], rotation: unit([1, 2, 3, 4]), children: [2] },
            { translation: [2, 0, 0], children: [0] },
        ],
        buffers: [{ byteLength: bytes.length, uri: embed(bytes) }],
        bufferViews: [{ buffer: 0, byteLength: bytes.length }],
        accessors,
        animations,
    };
    writeFileSync(file, JSON.stringify(document));
    return file;
}

// Without a browser there are no images or file addresses, so meshes are dropped and buffers embedded.
function load(file) {
    const bytes = readFileSync(file);
    const binary = bytes.toString("latin1", 0, 4) === "glTF";
    const end = binary ? 20 + bytes.readUInt32LE(12) : bytes.length;
    const document = JSON.parse(bytes.toString("utf8", binary ? 20 : 0, end));
    for (const buffer of document.animations ? document.buffers : []) {
        if (buffer.uri === undefined) {
            buffer.uri = embed(bytes.subarray(end + 8));
        } else if (!buffer.uri.startsWith("data:")) {
            buffer.uri = embed(readFileSync(join(dirname(file), decodeURIComponent(buffer.uri))));
        }
    }
    for (const node of document.nodes) {
        delete node.mesh;
        delete node.skin;
    }
    return new GLTFLoader().parseAsync(JSON.stringify(document), "");
}

// Runs the file as the level or as a model, and returns a function from a node's index to its entity.
function simulate(file, asModel, clip, { ticks, speed, loop }) {
    const inputs = join(scratch, "inputs.jsonl");
    const animation = { clip, speed, loop };
    const params = asModel
        ? { key: "m", components: { model: { asset: "scene" }, animation } }
        : { components: { animation: { asset: "scene", ...animation } } };
    writeFileSync(inputs, `${JSON.stringify({ tick: 1, method: "create", params })}\n`);
    const options = ["--ticks", `${ticks}`, "--inputs", inputs, "--state", "-"];
    const output = execFileSync(worldd, ["run", file, ...options], { stdio: "pipe", maxBuffer: 1 << 28 });
    const state = JSON.parse(output.toString().split("\n")[0]);
    return (index) => state.entities.find((entity) => entity.key === `${asModel ? "m/" : ""}node${index}`);
}

function localMatrix(entity) {
    const { position, rotation, scale } = entity.components.transform;
    return new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation).normalize(), new Vector3(...scale));
}

async function compare(file, clip, play, asModel) {
    const gltf = await load(file);
    const mixer = new AnimationMixer(gltf.scene);
    const action = mixer.clipAction(gltf.animations[clip]);
    action.timeScale = play.speed;
    action.clampWhenFinished = true;
    if (!play.loop) {
        action.setLoop(LoopOnce);
    }
    action.play();
    mixer.update(play.ticks / RATE);

    // Files round their quaternions. three.js lets that scale the node, and for worldd only the direction counts.
    gltf.scene.traverse((node) => node.quaternion.normalize());
    gltf.scene.updateMatrixWorld(true);

    const entityOf = simulate(file, asModel, clip, play);
    let poses = 0;
    for (const [index, node] of (await gltf.parser.getDependencies("node")).entries()) {
        if (node.parent !== null) {
            const entity = entityOf(index);
            const where = `${basename(file)}, clip ${clip}, node ${index}, ${JSON.stringify(play)}`;
            const ours = [...localMatrix(entity).elements, ...entity.world.position];
            const theirs = [...node.matrix.elements, ...node.getWorldPosition(new Vector3())];
            const close = theirs.every((number, i) => Math.abs(ours[i] - number) <= TOLERANCE * (1 + Math.abs(number)));
            assert(close, `${where}:\n  worldd   ${ours}\n  three.js ${theirs}`);
            poses++;
        }
    }
    return poses;
}

let poses = 0;
for (const file of [...["STEP", "LINEAR", "CUBICSPLINE"].map(generate), ...given]) {
    for (const clip of (await load(file)).animations.keys()) {
        for (const play of PLAYS) {
            poses += (await compare(file, clip, play, false)) + (await compare(file, clip, play, true));
        }
    }
}
assert(poses > 0);
console.log(`${poses} poses agree with three.js`);
