// One tick of each character, in slot order: ride the ground, leave overlaps, steer, walk or fly, push.

#include <world/input.h>

#include "physics/physics.h"

#define MOST_CARRYING_SPEED 50.0F // metres per second; ground that moves faster has been teleported

typedef struct intent {
    vec3 move; // level, and no longer than 1
    bool jumps;
} intent;

static float setting(const physics *self, const node *each, size_t field)
{
    return COLUMN_GET(&self->characters.schema->columns[field], float, each->slot);
}

static bool flag(const physics *self, const node *each, size_t field)
{
    return COLUMN_GET(&self->characters.schema->columns[field], uint8_t, each->slot) != 0;
}

// NULL unless it has the body and the collider that it needs.
static node *character_at(const physics *self, size_t slot)
{
    node *each = slot < self->mirror.nodes.count ? self->mirror.nodes.items[slot] : NULL;
    return each != NULL && each->body_type == BODY_KINEMATIC && each->solids[SOLID_COLLIDER].is_placed ? each : NULL;
}

static node *ground_of(const physics *self, const node *each)
{
    const column *grounds = &self->characters.schema->columns[CHARACTER_GROUND];
    node *ground = mirror_find(&self->mirror, COLUMN_GET(grounds, world_entity, each->slot));
    return ground != NULL && ground->has[SOLID_COLLIDER] ? ground : NULL;
}

void characters_mount(physics *self)
{
    character_set *set = &self->characters;
    while (set->riders.count > 0) {
        array_pop(&set->riders)->ridden = NULL;
    }
    EACH_ROW(set->schema, slot) {
        node *each = character_at(self, slot);
        const node *ground = each != NULL ? ground_of(self, each) : NULL;
        if (ground != NULL && node_is_dynamic(ground)) {
            each->ridden = ground->owner;
            array_push(&set->riders, each);
        }
    }
}

static intent intent_of(const physics *self, const node *each)
{
    const column *fields = self->characters.schema->columns;
    world_value driver = column_value(&fields[CHARACTER_PLAYER], each->slot);
    if (world_value_shape(driver) != WORLD_TEXT) {
        const float *stick = column_at(&fields[CHARACTER_MOVE], each->slot);
        return (intent){limited((vec3){stick[0], 0, stick[1]}, 1), flag(self, each, CHARACTER_JUMP)};
    }
    const char *player = world_value_text(driver);
    const char *button = column_text(&fields[CHARACTER_JUMP_ACTION], each->slot);
    vec3 stick = world_input_vector(self->world, player, column_text(&fields[CHARACTER_MOVE_ACTION], each->slot));
    return (intent){limited((vec3){stick.x, 0, stick.y}, 1),
                    world_input_down(self->world, player, button) || world_input_pressed(self->world, player, button)};
}

// Riding

static world_transform frame_of(const physics *self, const node *each)
{
    const node *parent = mirror_find(&self->mirror, each->parent);
    return parent != NULL ? parent->pose : (world_transform){.rotation = {0, 0, 0, 1}};
}

static world_transform seen_from(const world_transform *frame, const node *ground)
{
    world_quat back = world_quat_conjugate(frame->rotation);
    return (world_transform){finite_vector(world_quat_rotate(back, minus(ground->pose.position, frame->position))),
                             finite_rotation(world_quat_multiply(back, ground->pose.rotation))};
}

static bool is_same_turn(world_quat a, world_quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

// Returns how far the ground has taken the point where the character is, and turns `rotation` with it, about y only.
static vec3 carried_way(const physics *self, const node *each, const node *ground, world_quat *rotation)
{
    const column *last = self->characters.footings->columns;
    if (!schema_has(self->characters.footings, each->slot) ||
        !is_zero(minus(COLUMN_GET(&last[FOOTING_OWN_POSITION], vec3, each->slot), each->local.position))) {
        return (vec3){0};
    }
    world_transform frame = frame_of(self, each);
    world_transform now = seen_from(&frame, ground);
    world_quat old = COLUMN_GET(&last[FOOTING_GROUND_ROTATION], world_quat, each->slot);
    vec3 travel = minus(now.position, COLUMN_GET(&last[FOOTING_GROUND_POSITION], vec3, each->slot));
    vec3 way = world_quat_rotate(frame.rotation, travel);
    if (!is_same_turn(old, now.rotation)) {
        world_quat before = world_quat_multiply(frame.rotation, old);
        world_quat turn = world_quat_multiply(ground->pose.rotation, world_quat_conjugate(before));
        vec3 arm = minus(each->pose.position, minus(ground->pose.position, way));
        arm.y -= each->solids[SOLID_COLLIDER].shape.half.y; // the centre of its foot is what keeps its distance
        way = plus(way, minus(world_quat_rotate(turn, arm), arm));
        *rotation = world_quat_normalize(world_quat_multiply((world_quat){0, turn.y, 0, turn.w}, *rotation));
    }
    return length(way) <= MOST_CARRYING_SPEED * self->dt ? way : (vec3){0};
}

// Moving

static const world_field footing_data[] = {
    {"entity", WORLD_ENTITY, "The character.", .required = true},
    {"ground", WORLD_ENTITY, "The collider under it.", .required = true},
    {"speed", WORLD_F32, "Upwards in a jump, downwards in a landing.", .required = true},
};

const event_def character_jump_event = {"character:jump", "A character has jumped.", WORLD_FIELDS(footing_data)};
const event_def character_land_event = {"character:land", "A character has come down on ground.",
                                        WORLD_FIELDS(footing_data)};

static void report(physics *self, const event_def *event, const node *each, const node *ground, float speed)
{
    array_push(&self->characters.reports, (character_report){event, each->id, ground->id, speed});
}

static vec3 steered(const physics *self, const node *each, vec3 velocity, vec3 move, bool is_grounded)
{
    float most = setting(self, each, is_grounded ? CHARACTER_ACCELERATION : CHARACTER_AIR_ACCELERATION) * self->dt;
    vec3 wanted = times(move, setting(self, each, CHARACTER_SPEED));
    wanted.y = velocity.y;
    vec3 change = minus(wanted, velocity);
    return length(change) <= most ? wanted : plus(velocity, limited(change, most));
}

// Moving at the tick's mean speed puts it exactly on the parabola, at any rate.
static void fly(physics *self, mover *moving, float gravity)
{
    float rising = moving->velocity.y;
    vec3 way = times(moving->velocity, self->dt);
    way.y += gravity * self->dt * self->dt / 2;
    moving->velocity.y += gravity * self->dt;
    float left = mover_fly(moving, way);
    if (moving->ground.collider != NULL) {
        float speed = greater(-(rising + gravity * self->dt * (1 - left)), 0);
        report(self, &character_land_event, moving->character, moving->ground.collider, speed);
        mover_walk(moving, times(moving->velocity, self->dt * left));
    }
}

// Brings the body up to the speed at which the character came, as far as its force allows. The character keeps as much
// of that speed as the body already had.
static void push(physics *self, mover *moving, vec3 approach)
{
    node *body = moving->pushed.collider->owner;
    vec3 direction = negated(moving->pushed.normal);
    column *velocities = &self->mirror.bodies->columns[BODY_VELOCITY];
    vec3 velocity = COLUMN_GET(velocities, vec3, body->slot);
    float wanted = dot(approach, direction);
    float has = dot(velocity, direction);
    float kept = lesser(has, wanted) - dot(moving->velocity, direction);
    moving->velocity = along(moving->velocity, direction, greater(kept, 0));

    mass_properties mass;
    mass_of(&self->mirror, body, &mass);
    float impulse =
        lesser((wanted - has) * mass.mass, setting(self, moving->character, CHARACTER_PUSH_FORCE) * self->dt);
    if (impulse > 0) {
        velocity = finite_vector(along(velocity, stretched(direction, mass.inverse_mass), impulse));
        column_write(velocities, body->slot, &velocity);
        sleep_wake(self, body);
    }
}

// The last tick's ground may be far away by now, after a teleport of either.
static bool has_footing(mover trial)
{
    mover_walk(&trial, (vec3){0});
    return trial.ground.collider != NULL;
}

static void travel(physics *self, mover *moving, intent wish, const node *ground, vec3 carried)
{
    const node *each = moving->character;
    float gravity = finite_float(world_gravity(self->world).y * setting(self, each, CHARACTER_GRAVITY_SCALE));
    gravity = clamped(gravity, -self->solver.most_speed / self->dt, self->solver.most_speed / self->dt);
    float jump_speed = setting(self, each, CHARACTER_JUMP_SPEED);
    moving->velocity = steered(self, each, moving->velocity, wish.move, ground != NULL);
    if (ground != NULL && wish.jumps && jump_speed > 0 && has_footing(*moving)) {
        moving->velocity.y = greater(moving->velocity.y, jump_speed);
        report(self, &character_jump_event, each, ground, moving->velocity.y);
    }
    vec3 approach = moving->velocity;
    if (ground != NULL && moving->velocity.y <= 0 && gravity <= 0) {
        moving->velocity.y = 0;
        mover_walk(moving, times(moving->velocity, self->dt));
    } else {
        fly(self, moving, gravity);
    }
    if (moving->pushed.collider != NULL) {
        push(self, moving, approach);
    }
    if (moving->ground.collider == NULL) {
        moving->velocity = along(moving->velocity, carried, 1 / self->dt);
    }
}

// The turn about y that takes -z to a level direction.
static world_quat facing(vec3 move)
{
    vec3 to = world_vec3_normalize(move);
    return world_quat_normalize(to.z > 0 ? (world_quat){0, 1 + to.z, 0, -to.x} : (world_quat){0, -to.x, 0, 1 - to.z});
}

static void store_outcome(physics *self, const mover *moving, world_quat rotation)
{
    character_set *set = &self->characters;
    const node *each = moving->character;
    column *fields = set->schema->columns;
    vec3 velocity = finite_vector(moving->velocity);
    world_entity ground = moving->ground.collider != NULL ? moving->ground.collider->id : 0;
    column_write_plain(&fields[CHARACTER_VELOCITY], each->slot, &velocity, sizeof velocity);
    column_write_plain(&fields[CHARACTER_JUMP], each->slot, &(bool){false}, sizeof(bool));
    column_write_plain(&fields[CHARACTER_GROUNDED], each->slot, &(bool){ground != 0}, sizeof(bool));
    column_write(&fields[CHARACTER_GROUND], each->slot, &ground);
    if (!schema_has(set->footings, each->slot)) {
        schema_add(set->footings, each->slot);
    }
    column_write_plain(&set->footings->columns[FOOTING_RISE], each->slot, &(float){finite_float(moving->rise)},
                       sizeof(float));
    if (!is_zero(moving->shift) || !is_same_turn(rotation, each->pose.rotation)) {
        slot_set_add(&set->displaced, each->slot);
        array_extend(&set->rotations, (size_t)each->slot + 1);
        set->rotations.items[each->slot] = rotation;
    }
    array_extend(&set->near.shifts, (size_t)each->slot + 1);
    set->near.shifts.items[each->slot] = moving->shift;
    set->near.longest_shift = greater(length(moving->shift), set->near.longest_shift);
}

static void move(physics *self, const node *each)
{
    character_set *set = &self->characters;
    mover moving = {
        .near = &set->near,
        .character = each,
        .step_height = setting(self, each, CHARACTER_STEP_HEIGHT),
        .least_up = (float)world_cos(clamped(setting(self, each, CHARACTER_SLOPE_LIMIT), 0, 1.5F)) - 1e-5F,
        .velocity =
            limited(COLUMN_GET(&set->schema->columns[CHARACTER_VELOCITY], vec3, each->slot), self->solver.most_speed),
        .rise = COLUMN_GET(&set->footings->columns[FOOTING_RISE], float, each->slot),
    };
    const node *ground = ground_of(self, each);
    world_quat rotation = each->pose.rotation;
    vec3 carried = ground != NULL ? carried_way(self, each, ground, &rotation) : (vec3){0};
    moving.ignored = ground;
    mover_drift(&moving, carried);
    moving.ignored = NULL;
    mover_leave_overlaps(&moving);

    intent wish = intent_of(self, each);
    travel(self, &moving, wish, ground, carried);
    if (flag(self, each, CHARACTER_FACES_MOVE) && !is_zero(wish.move)) {
        rotation = facing(wish.move);
    }
    store_outcome(self, &moving, rotation);
}

static void write_pose(physics *self, const node *each)
{
    const character_set *set = &self->characters;
    bodies_write_pose(self, each, finite_vector(plus(each->pose.position, set->near.shifts.items[each->slot])),
                      set->rotations.items[each->slot]);
}

// Children first, so that each is carried by a character above it as well, whatever their slots.
static void write_poses(physics *self)
{
    const slot_set *displaced = &self->characters.displaced;
    EACH_NODE(&self->mirror, displaced, each) {
        if (each->carrier != NULL) {
            array_push(&self->scratch, each);
        }
    }
    bodies_sort_by_depth(&self->scratch);
    while (self->scratch.count > 0) {
        write_pose(self, array_pop(&self->scratch));
    }
    EACH_NODE(&self->mirror, displaced, each) {
        if (each->carrier == NULL) {
            write_pose(self, each);
        }
    }
    kinematics_leave_behind(self, displaced);
}

// The solver is told that the character has always been here. As a moving kinematic body, it would push with a force
// that has no limit.
static void remember_place(physics *self, const node *each)
{
    vec3 position = finite_vector(each->pose.position);
    world_quat rotation = finite_rotation(each->pose.rotation);
    if (schema_has(self->mirror.last_poses, each->slot)) {
        column *last = self->mirror.last_poses->columns;
        column_write_plain(&last[LAST_POSITION], each->slot, &position, sizeof position);
        column_write_plain(&last[LAST_ROTATION], each->slot, &rotation, sizeof rotation);
    }
    const node *ground = ground_of(self, each);
    if (ground != NULL) {
        column *footing = self->characters.footings->columns;
        world_transform frame = frame_of(self, each);
        world_transform seen = seen_from(&frame, ground);
        column_write_plain(&footing[FOOTING_OWN_POSITION], each->slot, &each->local.position, sizeof(vec3));
        column_write_plain(&footing[FOOTING_GROUND_POSITION], each->slot, &seen.position, sizeof(vec3));
        column_write_plain(&footing[FOOTING_GROUND_ROTATION], each->slot, &seen.rotation, sizeof(world_quat));
    }
}

void characters_emit(physics *self)
{
    ARRAY_EACH(&self->characters.reports, each) {
        world_writer data = {0};
        if (events_begin(self->world, each->event, &data)) {
            world_write_id(&data, "entity", each->entity);
            world_write_id(&data, "ground", each->ground);
            world_write_float(&data, "speed", each->speed);
            events_finish(self->world, each->event, &data);
        }
    }
    self->characters.reports.count = 0;
}

void characters_step(physics *self)
{
    character_set *set = &self->characters;
    if (set->schema->count == 0) {
        return;
    }
    EACH_ROW(set->schema, slot) {
        character_fit(self, slot);
    }
    mirror_refresh(&self->mirror);
    set->near.mirror = &self->mirror;
    set->near.centre = NULL;
    set->near.longest_shift = 0;
    set->near.shifts.count = set->moved.count = set->displaced.count = 0;
    EACH_ROW(set->schema, slot) {
        node *each = character_at(self, slot);
        if (each != NULL) {
            move(self, each);
            array_push(&set->moved, each);
        }
    }
    write_poses(self);
    mirror_refresh(&self->mirror);
    ARRAY_EACH(&set->moved, each) {
        remember_place(self, *each);
    }
}
