// Reading, pushing and placing bodies from outside the step.

#include "physics/requests.h"
#include "scene/scene.h"

// NULL unless it has a rigidbody.
static node *find_body(world *w, world_entity entity)
{
    mirror *view = &physics_of(w)->mirror;
    mirror_refresh(view);
    node *found = mirror_find(view, entity);
    return found != NULL && found->has_body ? found : NULL;
}

static node *body_to_change(world *w, world_entity entity)
{
    if (!runtime_may_change(w, entity)) {
        return NULL;
    }
    node *body = find_body(w, entity);
    if (body == NULL) {
        world_fail(w, WORLD_NOT_FOUND, "%s has no rigidbody", entity_label_of(&w->store, entity).text);
    }
    return body;
}

static vec3 get_vector(world *w, world_entity entity, size_t field)
{
    const world_schema *bodies = physics_of(w)->mirror.bodies;
    return schema_has_id(bodies, entity) ? COLUMN_GET(&bodies->columns[field], vec3, id_slot(entity)) : (vec3){0};
}

static void put_vector(world *w, const node *body, size_t field, vec3 v)
{
    v = plus(finite_vector(v), (vec3){0});
    column_write(&physics_of(w)->mirror.bodies->columns[field], body->slot, &v);
}

static bool set_velocity(world *w, world_entity entity, size_t field, vec3 velocity)
{
    node *body = body_to_change(w, entity);
    if (body == NULL || !check_lanes(w, "velocity", velocity, WORLD_MAX_PUSH)) {
        return false;
    }
    put_vector(w, body, field, velocity);
    if (!is_zero(velocity)) {
        sleep_wake(physics_of(w), body);
    }
    return true;
}

world_vec3 world_get_linear_velocity(world *w, world_entity body)
{
    return get_vector(w, body, BODY_VELOCITY);
}

world_vec3 world_get_angular_velocity(world *w, world_entity body)
{
    return get_vector(w, body, BODY_SPIN);
}

bool world_set_linear_velocity(world *w, world_entity body, world_vec3 velocity)
{
    return set_velocity(w, body, BODY_VELOCITY, velocity);
}

bool world_set_angular_velocity(world *w, world_entity body, world_vec3 velocity)
{
    return set_velocity(w, body, BODY_SPIN, velocity);
}

float world_get_mass(world *w, world_entity body)
{
    const node *found = find_body(w, body);
    mass_properties mass = {0};
    if (found != NULL) {
        mass_of(&physics_of(w)->mirror, found, &mass);
    }
    return mass.mass;
}

bool world_is_sleeping(world *w, world_entity body)
{
    const node *found = find_body(w, body);
    return found != NULL && found->body_type == BODY_DYNAMIC && !found->is_awake;
}

bool world_wake(world *w, world_entity body)
{
    node *found = body_to_change(w, body);
    sleep_wake(physics_of(w), found);
    return found != NULL;
}

// Pushes

typedef struct push {
    const char *name;
    bool is_impulse;
    vec3 linear, angular;
    const vec3 *point;
} push;

static void add_vector(world *w, const node *body, size_t field, vec3 change)
{
    put_vector(w, body, field, plus(get_vector(w, body->id, field), change));
}

static bool apply(world *w, world_entity entity, push given)
{
    physics *self = physics_of(w);
    node *body = body_to_change(w, entity);
    if (body == NULL || !check_lanes(w, given.name, plus(given.linear, given.angular), WORLD_MAX_PUSH) ||
        (given.point != NULL && !check_lanes(w, "point", *given.point, WORLD_MAX_COORDINATE))) {
        return false;
    }
    if (body->body_type != BODY_DYNAMIC || (is_zero(given.linear) && is_zero(given.angular))) {
        return true;
    }
    mass_properties mass;
    mass_of(&self->mirror, body, &mass);
    if (given.point != NULL) {
        given.angular = cross(minus(minus(*given.point, body->pose.position), mass.centre), given.linear);
    }
    if (given.is_impulse) {
        add_vector(w, body, BODY_VELOCITY, stretched(given.linear, mass.inverse_mass));
        add_vector(w, body, BODY_SPIN, basis_apply(&mass.inverse_inertia, given.angular));
    } else {
        add_vector(w, body, BODY_FORCE, given.linear);
        add_vector(w, body, BODY_TORQUE, given.angular);
    }
    sleep_wake(self, body);
    return true;
}

bool world_apply_force(world *w, world_entity body, world_vec3 force, const world_vec3 *point)
{
    return apply(w, body, (push){"force", .linear = force, .point = point});
}

bool world_apply_torque(world *w, world_entity body, world_vec3 torque)
{
    return apply(w, body, (push){"torque", .angular = torque});
}

bool world_apply_impulse(world *w, world_entity body, world_vec3 impulse, const world_vec3 *point)
{
    return apply(w, body, (push){"impulse", .is_impulse = true, .linear = impulse, .point = point});
}

bool world_apply_angular_impulse(world *w, world_entity body, world_vec3 impulse)
{
    return apply(w, body, (push){"impulse", .is_impulse = true, .angular = impulse});
}

// Teleports

static bool place(world *w, world_entity entity, vec3 position, const world_quat *rotation)
{
    scene *objects = scene_of(w);
    world_transform pose = world_get_pose(w, entity);
    pose.position = position;
    pose.rotation = rotation != NULL ? world_quat_normalize(*rotation) : pose.rotation;
    world_transform local = pose;
    world_entity parent = world_get_parent(w, entity);
    if (parent != 0) {
        world_matrix matrix = world_matrix_from_transform(&pose);
        world_matrix above = *matrices_get(objects, id_slot(parent));
        orientation turned = *matrices_orientation(objects, id_slot(parent));
        if (!pose_under(&matrix, &(orientation){pose.rotation}, &above, &turned, &local)) {
            return world_fail(w, WORLD_SINGULAR, "its parent, %s, has a scale of zero",
                              entity_label_of(&w->store, parent).text);
        }
    }
    world_transform own = world_get_transform(w, entity);
    own.position = local.position;
    own.rotation = rotation != NULL ? local.rotation : own.rotation;
    return world_set_transform(w, entity, &own);
}

// A kinematic body that seems to have been here in the last tick too gets no velocity from the jump.
static void arrive(world *w, node *body, bool keep_velocity)
{
    world_schema *last = physics_of(w)->mirror.last_poses;
    if (schema_has(last, body->slot)) {
        vec3 position = finite_vector(body->pose.position);
        world_quat rotation = finite_rotation(body->pose.rotation);
        column_write(&last->columns[LAST_POSITION], body->slot, &position);
        column_write(&last->columns[LAST_ROTATION], body->slot, &rotation);
    }
    if (!keep_velocity) {
        put_vector(w, body, BODY_VELOCITY, (vec3){0});
        put_vector(w, body, BODY_SPIN, (vec3){0});
        column_write(&physics_of(w)->characters.schema->columns[CHARACTER_VELOCITY], body->slot, &(vec3){0});
    }
    sleep_wake(physics_of(w), body);
}

// Without its footing, a character does not know where its ground was, and is not carried along. One below `top` would
// be carried back, since its parent sees the ground move.
static void leave_riders(world *w, world_entity top)
{
    character_set *characters = &physics_of(w)->characters;
    const links *family = &scene_of(w)->links;
    EACH_ROW(characters->footings, slot) {
        world_entity ground = COLUMN_GET(&characters->schema->columns[CHARACTER_GROUND], world_entity, slot);
        bool is_below = slot != id_slot(top) && links_is_within(family, slot, id_slot(top));
        if (world_exists(w, ground) && (is_below || links_is_within(family, id_slot(ground), id_slot(top)))) {
            schema_remove(characters->footings, slot / PAGE_SLOTS, bit_of(slot));
        }
    }
}

bool world_teleport(world *w, world_entity entity, world_vec3 position, const world_quat *rotation, bool keep_velocity)
{
    if (!runtime_may_change(w, entity) || !check_lanes(w, "position", position, WORLD_MAX_COORDINATE) ||
        (rotation != NULL && !check_turn(w, *rotation)) || !place(w, entity, position, rotation)) {
        return false;
    }
    mirror *view = &physics_of(w)->mirror;
    mirror_refresh(view);
    node_list below = {0};
    array_push(&below, mirror_find(view, entity));
    for (node *each; below.count > 0 && (each = array_pop(&below)) != NULL;) {
        if (each->has_body) {
            arrive(w, each, keep_velocity);
        }
        EACH_CHILD(&scene_of(w)->links, each->slot, child) {
            if (bitset_has(&view->followed, child)) {
                array_push(&below, view->nodes.items[child]);
            }
        }
    }
    array_free(&below);
    leave_riders(w, entity);
    return true;
}
