// The clock, interpolation and the bindings, in simulated time, with the real three.js and Babylon.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Scene } from "@babylonjs/core/scene.js";
import { Group, Vector3 } from "three";
import { bindBabylon, bindThree, Clock, type EntityRecord, Interpolation, Mirror, type Quat } from "worldd-client";
import { assertNear } from "./daemon.js";

const QUARTER_TURN: Quat = [0, Math.SQRT1_2, 0, Math.SQRT1_2];

function placed(id: number, x: number, parent: number | null = null, rotation: Quat = [0, 0, 0, 1]): EntityRecord {
    return { id, tags: [], parent, components: { transform: { position: [x, 0, 0], rotation, scale: [1, 1, 1] } } };
}

function setUp(...entities: EntityRecord[]) {
    const time = { ms: 0 };
    const [mirror, clock] = [new Mirror(), new Clock(() => time.ms)];
    const poses = new Interpolation({ mirror, clock });
    mirror.apply({ tick: 0, reset: true, entities });
    return { time, mirror, clock, poses };
}

test("the clock trusts the quickest ping, allows for slow ones in arrivals, and notices a leap", () => {
    const { time, clock } = setUp();
    const ping = (upMs: number, downMs: number, start: number) => {
        const sentMs = time.ms;
        time.ms += upMs + downMs;
        clock.observe(sentMs, { tick: start, fraction: (sentMs + upMs) * 0.06 });
    };
    [90, 50, 70].forEach((upMs) => ping(upMs, 50, 1000));
    assertNear([clock.tick(), clock.arrivalTick()], [1000 + time.ms * 0.06, 1000 + (time.ms + 90) * 0.06]);
    assert.equal(clock.roundTripMs, 120);
    ping(80, 80, 0);
    assertNear([clock.tick()], [time.ms * 0.06]);
});

test("steady motion is drawn steadily from frames that come unevenly", () => {
    const { time, mirror, poses } = setUp(placed(1, 0));
    let [frame, last] = [1, 0];
    for (time.ms = 0; time.ms < 6000; time.ms += 10) {
        for (; frame * 50 + 50 + ((frame * 17) % 40) <= time.ms; frame++) {
            mirror.apply({ tick: frame * 3, entities: [placed(1, frame * 0.05)] });
        }
        poses.update();
        const [x] = poses.pose(mirror.get(1) ?? assert.fail()).position;
        if (time.ms > 2000) {
            assertNear([x - last], [0.01], 0.001);
            assertNear([time.ms / 1000 - x], [0.14], 0.02);
        }
        last = x;
    }
});

test("a start after rest takes one frame, and neither a teleport nor a new parent is blended", () => {
    const { mirror, poses } = setUp(placed(1, 0), placed(2, 0), placed(3, 1));
    mirror.apply({ tick: 3 });
    mirror.apply({ tick: 6, entities: [placed(1, 3, null, QUARTER_TURN), placed(2, 50), placed(3, 0, 1)] });
    poses.tick = 4;
    const [walker, jumper, carried] = [...mirror.entities.values()].map((entity) => poses.pose(entity));
    assertNear(walker?.position, [1, 0, 0]);
    assertNear(walker?.rotation, [0, Math.sin(Math.PI / 12), 0, Math.cos(Math.PI / 12)]);
    assertNear(jumper?.position, [0, 0, 0]);
    assert.deepEqual([carried?.parent, carried?.position], [null, [1, 0, 0]]);
});

const FAMILY = [placed(2, 1, 1), placed(1, 5, null, QUARTER_TURN)];

test("three.js's tree follows the mirror, even when a parent and its child swap", () => {
    const { mirror, poses } = setUp(...FAMILY);
    const root = new Group();
    const destroyed: number[] = [];
    const nodes = bindThree(poses, root, { create: () => new Group(), destroy: (_, { id }) => destroyed.push(id) });
    nodes.update();
    assertNear(nodes.node(2)?.getWorldPosition(new Vector3()).toArray(), [5, 0, -1]);
    assertNear(mirror.worldTransform(mirror.get(2) ?? assert.fail()).position, [5, 0, -1]);

    mirror.apply({ tick: 0, entities: [placed(1, 2, 2), placed(2, 1)] });
    nodes.update();
    assertNear(nodes.node(1)?.getWorldPosition(new Vector3()).toArray(), [3, 0, 0]);
    mirror.apply({ tick: 1, deleted: [1, 2] });
    assert.deepEqual([root.children, destroyed], [[], [1, 2]]);
});

test("Babylon.js's tree follows the mirror, and a child outlives its parent", () => {
    const { mirror, poses } = setUp(...FAMILY);
    const scene = new Scene(new NullEngine());
    scene.useRightHandedSystem = true;
    const nodes = bindBabylon(poses, { create: ({ id }) => new TransformNode(String(id), scene) });
    const whereIsChild = () => (nodes.update(), nodes.node(2)?.computeWorldMatrix(true).getTranslation().asArray());
    assertNear(whereIsChild(), [5, 0, -1]);

    mirror.apply({ tick: 1, deleted: [1], entities: [placed(2, 7)] });
    assertNear(whereIsChild(), [7, 0, 0]);
    assert.deepEqual(
        scene.transformNodes.map(({ name }) => name),
        ["2"],
    );
});
