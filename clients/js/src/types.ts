// The protocol's shapes. A game adds its own to Components, Events and Methods by declaration merging.

export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];
export type Color = readonly [r: number, g: number, b: number, a: number];
export type Role = "admin" | "player" | "spectator";
export type Fields = Record<string, unknown>;

/** An id, a key, or the name of exactly one entity. */
export type EntityRef = number | string;

/** Buttons, axes and sticks by name. */
export type Actions = Readonly<Record<string, boolean | number | readonly number[] | null>>;

export interface Transform {
    position: Vec3;
    rotation: Quat;
    scale: Vec3;
}

export interface Character {
    radius: number;
    height: number;
    speed: number;
    acceleration: number;
    airAcceleration: number;
    jumpSpeed: number;
    stepHeight: number;
    slopeLimit: number;
    gravityScale: number;
    pushForce: number;
    facesMove: boolean;
    player: string | null;
    moveAction: string;
    jumpAction: string;
    velocity: Vec3;
    grounded: boolean;
    ground: number | null;
}

export interface Collider extends Fields {
    shape: string;
    size: Vec3;
    radius: number;
    height: number;
    center: Vec3;
    friction: number;
    layer: number;
    mask: number;
}

export interface Rigidbody extends Fields {
    type: "dynamic" | "kinematic" | "static";
    mass?: number;
    linearVelocity: Vec3;
}

export interface Components extends Fields {
    transform?: Transform;
    character?: Character;
    physics?: { rigidbody?: Rigidbody; collider?: Collider };
    owner?: { player: string };
    visibility?: { visible: boolean };
    mesh?: { castShadow: boolean; receiveShadow: boolean };
    meshGeometry?: Fields & { shape: string; size: Vec3; radius: number; height: number; segments: number };
    material?: Fields & { color: Color; emissive: Color; opacity: number; metalness: number; roughness: number };
}

export interface Entity {
    readonly id: number;
    key: string | null;
    name: string | null;
    tags: readonly string[];
    parent: number | null;
    persistent?: true;
    components: Components;
}

interface OfEntity {
    entity: number;
    key: string | null;
    name: string | null;
}

interface OfPlayer {
    player: string;
    entity: number | null;
}

export interface Events extends Fields {
    "entity:created": OfEntity & { kind: string; parent: number | null };
    "entity:deleted": OfEntity;
    "entity:reparented": OfEntity & { parent: number | null; previous: number | null };
    "player:joined": OfPlayer & { data: unknown };
    "player:spawned": OfPlayer;
    "player:left": OfPlayer & { reason: string };
    "player:connected": OfPlayer;
    "player:disconnected": OfPlayer;
    "trigger:enter": { zone: number; entity: number };
    "trigger:exit": { zone: number; entity: number };
    "physics:contact": { phase: "begin" | "end"; a: number; b: number; point: Vec3; normal: Vec3; impulse: number };
    "input:pressed": { action: string; player: string };
    "input:released": { action: string; player: string };
    "level:loaded": { path: string | null };
    "character:jump": { entity: number; ground: number | null; speed: number };
    "character:land": { entity: number; ground: number | null; speed: number };
    "world:finished": { result: unknown };
    "world:step": { tick: number };
}

export interface WorldEvent<Data = unknown> {
    tick: number;
    name: string;
    data: Data;
}

export interface StateOptions {
    rate?: number;
    format?: "json" | "binary";
    precision?: number;
    components?: readonly string[];
    radius?: number;
    around?: EntityRef;
}

export interface Subscription {
    events?: readonly string[];
    hashes?: number;
    log?: true | string | { level?: string; scopes?: readonly string[] };
    state?: boolean | StateOptions;
}

export interface Unsubscription {
    events?: readonly string[];
    hashes?: true;
    log?: true;
    state?: true;
}

/** The answer to `hello`. */
export interface Identity {
    world: string;
    role: Role;
    player: string | null;
    /** A secret: whoever has it can take the player's place. */
    session: string | null;
    tick: number;
    rate: number;
    entity: number | null;
    seq: number;
    resumed: boolean;
}

export interface Pong {
    tick: number;
    /** How far the clock is into the next tick, from 0 to 1. */
    fraction: number;
    paused?: boolean;
}

export interface Creation {
    kind?: string;
    key?: string;
    name?: string;
    tags?: readonly string[];
    parent?: EntityRef | null;
    persistent?: boolean;
    transform?: Partial<Transform>;
    components?: Fields;
    params?: Fields;
    overrides?: Fields;
}

export interface Written {
    tick: number;
}

export interface Sealed {
    tick: number;
    hash: string;
}

export interface Method<Params, Result = Written> {
    params: Params;
    result: Result;
}

type None = Record<string, never>;
type Listed<Name extends string> = Record<Name, (Fields & { name: string })[]>;

export interface Methods {
    create: Method<Creation, Written & { entity: number }>;
    delete: Method<
        { entity: EntityRef; dispose?: boolean; children?: "delete" | "detach" },
        Written & { deleted: number }
    >;
    setParent: Method<{ entity: EntityRef; parent: EntityRef | null; preserveWorldTransform?: boolean }>;
    set: Method<{ entity: EntityRef; component: string; value: unknown }>;
    remove: Method<{ entity: EntityRef; component: string }>;
    emit: Method<{ name: string; data?: unknown; to?: string | null }>;
    input: Method<{ actions: Actions; tick?: number; player?: string }>;
    releaseInput: Method<{ player?: string }>;
    teleport: Method<{ entity: EntityRef; position: Vec3; rotation?: Quat; keepVelocity?: boolean }>;
    applyForce: Method<{ entity: EntityRef; force?: Vec3; torque?: Vec3; point?: Vec3 }>;
    applyImpulse: Method<{ entity: EntityRef; impulse?: Vec3; angularImpulse?: Vec3; point?: Vec3 }>;
    loadLevel: Method<{ document: unknown } | { path: string }>;
    finish: Method<{ result?: unknown }>;
    kick: Method<{ player: string; reason?: string }>;

    get: Method<{ entity: EntityRef }, Entity & { world: Transform; visible?: false }>;
    find: Method<
        {
            name?: string;
            tag?: string;
            with?: readonly string[];
            parent?: EntityRef | null;
            limit?: number;
            after?: number;
        },
        { entities: number[] }
    >;
    players: Method<None, { players: (OfPlayer & { connected: boolean; data?: unknown })[] }>;
    status: Method<
        None,
        Fields & {
            tick: number;
            hash?: string;
            entities: number;
            rate: number;
            paused: boolean;
            overloaded: boolean;
            skippedTicks: number;
            recording?: string | null;
        }
    >;
    commands: Method<None, { commands: (Fields & { name: string; role: Role })[] }>;
    schemas: Method<None, Listed<"schemas" | "kinds"> & Partial<Listed<"events">>>;
    ping: Method<None, Pong>;

    subscribe: Method<Subscription>;
    unsubscribe: Method<Unsubscription>;
    pause: Method<None, Sealed>;
    resume: Method<None, Sealed>;
    step: Method<{ ticks?: number }, Sealed>;
    run: Method<{ seconds: number }, Sealed>;
    seek: Method<{ tick: number }, Sealed>;
    speed: Method<{ speed: number }, Sealed & { speed: number }>;

    createWorld: Method<
        {
            world?: string;
            document?: unknown;
            path?: string;
            seed?: number;
            params?: unknown;
            maxPlayers?: number;
            emptySeconds?: number;
            paused?: boolean;
        },
        Fields & { world: string; url: string }
    >;
    deleteWorld: Method<{ world: string }, Fields>;
    worlds: Method<Fields, { worlds: Fields[] }>;
    drain: Method<{ seconds?: number }, { worlds: number }>;
    shutdown: Method<None, Fields>;
}
