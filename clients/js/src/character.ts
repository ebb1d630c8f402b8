// Predicts the engine's `character`: exactly on open ground and in the air, and closely among simple colliders.

import { add, dot, length, limit, subtract, times, ZERO } from "./math.js";
import type { Mirror } from "./mirror.js";
import type { Placement, Predictor, TickInput } from "./prediction.js";
import { type Capsule, type Contact, contact, distanceTo, type Solid, solidOf } from "./solids.js";
import type { Character, Entity, Quat, Vec3 } from "./types.js";

/** Nothing further away than this many metres is reached before the next frames have come. */
const NEAR = 5;
/** A body that rises or falls faster than this is not sliding on the ground. */
const SLIDING_SPEED = 0.5;
const TOUCHING = 1e-4;
const POINT: Capsule = { reach: 0, radius: 0 };

interface Obstacle {
    id: number;
    solid: Solid;
    /** Of one that can be pushed. */
    body?: { position: Vec3; velocity: Vec3; mass: number; friction: number; isPushed: boolean };
}

export interface CharacterState extends Placement {
    id: number;
    settings: Character;
    capsule: Capsule;
    velocity: Vec3;
    grounded: boolean;
    obstacles: readonly Obstacle[];
    /** Its height on ground that cannot be predicted, such as a mesh, which is taken to be level; or -Infinity. */
    assumedHeight: number;
}

const level = ([x, , z]: Vec3): Vec3 => [x, 0, z];
const withHeight = ([x, , z]: Vec3, y: number): Vec3 => [x, y, z];

function facing([x, , z]: Vec3): Quat {
    const half = Math.atan2(-x, -z) / 2;
    return [0, Math.sin(half), 0, Math.cos(half)];
}

function obstacleOf(entity: Entity, avatar: Entity, mirror: Mirror, wasPushed: boolean): Obstacle | undefined {
    const { collider, rigidbody } = entity.components.physics ?? {};
    const own = avatar.components.physics?.collider;
    if (!collider || (own && !(own.mask & collider.layer && collider.mask & own.layer))) {
        return undefined;
    }
    const pose = mirror.worldTransform(entity);
    const solid = solidOf(collider, pose);
    if (!solid || [...mirror.lineage(entity)].includes(avatar)) {
        return undefined;
    }
    const { type, mass, linearVelocity: velocity = ZERO } = rigidbody ?? {};
    if (type !== "dynamic" || !mass || entity.parent !== null || Math.abs(velocity[1]) > SLIDING_SPEED) {
        return { id: entity.id, solid };
    }
    const body = { position: pose.position, velocity: level(velocity), mass, friction: collider.friction };
    return { id: entity.id, solid, body: { ...body, isPushed: wasPushed } };
}

function slide(obstacle: Obstacle, gravity: number, dt: number): Obstacle {
    const { body, solid } = obstacle;
    if (!body) {
        return obstacle;
    }
    const velocity = subtract(body.velocity, limit(body.velocity, body.friction * Math.abs(gravity) * dt));
    const way = times(velocity, dt);
    return {
        ...obstacle,
        solid: { ...solid, centre: add(solid.centre, way) },
        body: { ...body, velocity, position: add(body.position, way) },
    };
}

/** How high the character's centre would be if it stood on the solid, or -Infinity if that gives it no footing. */
function heightOn(solid: Solid, { capsule, position, settings, grounded }: CharacterState): number {
    const step = grounded ? settings.stepHeight : 0;
    const leastUp = Math.cos(settings.slopeLimit);
    let height = position[1] + step;
    let touch: Contact | undefined;
    // Newton's method on the gap.
    for (let i = 0; i < 5; i++) {
        touch = contact(solid, capsule, withHeight(position, height));
        if (!touch || touch.normal[1] < (grounded ? 0.1 : leastUp)) {
            return -Infinity;
        }
        height += touch.depth / touch.normal[1];
    }
    if (!touch || Math.abs(height - position[1]) > step + capsule.radius || height < position[1] - step) {
        return -Infinity;
    }
    // The round foot meets an edge at a steep angle, however level the ground on top of it is.
    const rise = touch.point[1] - (Math.min(position[1], height) - capsule.reach - capsule.radius);
    const top = rise <= step ? contact(solid, POINT, add(touch.point, [0, 0.01, 0])) : undefined;
    return Math.max(touch.normal[1], top?.normal[1] ?? 0) >= leastUp ? height : -Infinity;
}

function land(state: CharacterState): void {
    const heights = state.obstacles.map(({ solid }) => heightOn(solid, state));
    const isDown = state.grounded || state.position[1] <= state.assumedHeight;
    const height = Math.max(...heights, isDown ? state.assumedHeight : -Infinity);
    state.grounded = height > -Infinity;
    if (state.grounded) {
        state.position = withHeight(state.position, height);
        state.velocity = level(state.velocity);
    }
}

/** As the engine does: the body is brought up to the speed of approach, and the character keeps the speed it had. */
function push(state: CharacterState, body: NonNullable<Obstacle["body"]>, way: Vec3, approach: Vec3, dt: number): void {
    const wanted = dot(approach, way);
    const has = dot(body.velocity, way);
    state.velocity = add(state.velocity, times(way, Math.max(Math.min(has, wanted) - dot(state.velocity, way), 0)));
    const gain = Math.min(wanted - has, (state.settings.pushForce * dt) / body.mass);
    if (gain > 0) {
        body.velocity = add(body.velocity, times(level(way), gain));
        body.isPushed = true;
    }
}

function leaveWalls(state: CharacterState, dt: number): void {
    const approach = state.velocity;
    for (const { solid, body } of state.obstacles) {
        const touch = contact(solid, state.capsule, state.position);
        if (touch && touch.depth > TOUCHING) {
            const out = state.grounded && length(level(touch.normal)) > 0.1 ? level(touch.normal) : touch.normal;
            const normal = times(out, 1 / length(out));
            state.position = add(state.position, times(normal, touch.depth / length(out)));
            state.velocity = subtract(state.velocity, times(normal, Math.min(dot(state.velocity, normal), 0)));
            if (body) {
                push(state, body, times(normal, -1), approach, dt);
            }
        }
    }
}

export class CharacterPredictor implements Predictor<CharacterState> {
    /** `gravity` is the world's along y, which the stream does not carry. */
    constructor(readonly gravity = -9.81) {}

    read(avatar: Entity, mirror: Mirror, latest?: CharacterState): CharacterState | undefined {
        const { character: settings, transform } = avatar.components;
        if (!settings || !transform || avatar.parent !== null) {
            return undefined;
        }
        const { position, rotation, scale } = transform;
        const pushed = new Set(latest?.obstacles.filter(({ body }) => body?.isPushed).map(({ id }) => id));
        const obstacles = [...mirror.entities.values()]
            .flatMap((entity) => obstacleOf(entity, avatar, mirror, pushed.has(entity.id)) ?? [])
            .filter(({ solid }) => distanceTo(solid, position) < NEAR);
        const isOnUnknown = settings.grounded && !obstacles.some(({ id }) => id === settings.ground);
        // A jump ends at the height where it began, unless the world has shown that there is nothing there.
        const isAboveUnknown = !settings.grounded && latest?.id === avatar.id && position[1] > latest.assumedHeight;
        const radius = settings.radius * Math.max(scale[0], scale[2]);
        return {
            id: avatar.id,
            settings,
            capsule: { radius, reach: Math.max((settings.height * scale[1]) / 2 - radius, 0) },
            position,
            rotation,
            velocity: settings.velocity,
            grounded: settings.grounded,
            obstacles,
            assumedHeight: isOnUnknown ? position[1] : isAboveUnknown ? latest.assumedHeight : -Infinity,
        };
    }

    step(before: CharacterState, { held, pressed }: TickInput, dt: number): CharacterState {
        const { settings } = before;
        const state = { ...before, obstacles: before.obstacles.map((obstacle) => slide(obstacle, this.gravity, dt)) };
        const stick = held[settings.moveAction];
        const [x = 0, z = 0] = typeof stick === "object" ? (stick ?? []) : [Number(stick ?? 0)];
        const move = limit([x, 0, z], 1);
        const most = (state.grounded ? settings.acceleration : settings.airAcceleration) * dt;
        state.velocity = add(state.velocity, limit(subtract(times(move, settings.speed), level(state.velocity)), most));
        if (settings.facesMove && length(move) > 0) {
            state.rotation = facing(move);
        }
        if (
            state.grounded &&
            settings.jumpSpeed > 0 &&
            (held[settings.jumpAction] || pressed.has(settings.jumpAction))
        ) {
            state.velocity = withHeight(state.velocity, settings.jumpSpeed);
        }
        state.grounded &&= state.velocity[1] <= 0;

        const fall = state.grounded ? 0 : this.gravity * settings.gravityScale * dt;
        state.position = add(state.position, times(add(state.velocity, [0, fall / 2, 0]), dt));
        state.velocity = add(state.velocity, [0, fall, 0]);
        if (state.velocity[1] <= 0) {
            land(state);
        }
        leaveWalls(state, dt);
        return state;
    }

    /** A crate that it pushes is drawn in the present too, or the character would seem to walk into it. */
    place(state: CharacterState): Map<number, Placement> {
        const placements = new Map<number, Placement>([[state.id, state]]);
        for (const { id, solid, body } of state.obstacles) {
            if (body?.isPushed) {
                placements.set(id, { position: body.position, rotation: solid.rotation });
            }
        }
        return placements;
    }
}
