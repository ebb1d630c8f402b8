// Dynamic bodies, from the state into the solver and back.

#include "physics/physics.h"
#include "scene/scene.h"

#define LEAST_TURN 1e-4F // in radians in a tick: a body that turns less does not precess

static vec3 on_free_axes(vec3 v, vec3 inverses)
{
    return (vec3){inverses.x > 0 ? v.x : 0, inverses.y > 0 ? v.y : 0, inverses.z > 0 ? v.z : 0};
}

static basis crossing(vec3 v)
{
    return (basis){{0, v.z, -v.y}, {-v.z, 0, v.x}, {v.y, -v.x, 0}};
}

// Euler's equations for a free body, by one Newton step of the implicit midpoint rule. That keeps the energy nearly
// as it is, and what it might add is taken back.
static vec3 precessed(const basis *inertia, vec3 spin, float dt)
{
    if (dot(spin, spin) * dt * dt < LEAST_TURN * LEAST_TURN) {
        return spin;
    }
    vec3 momentum = basis_apply(inertia, spin);
    vec3 torque = cross(spin, momentum);
    if (!(dot(torque, torque) > 1e-10F * dot(spin, spin) * dot(momentum, momentum))) {
        return spin;
    }
    basis turning = crossing(spin);
    basis change = basis_plus(basis_multiply(&turning, inertia), crossing(negated(momentum)));
    basis solution = basis_inverse(basis_plus(*inertia, basis_times(change, dt / 2)));
    vec3 next = along(spin, basis_apply(&solution, torque), -dt);
    float gain = dot(next, basis_apply(inertia, next)) / dot(spin, momentum);
    return gain > 1 ? times(next, 1 / sqrtf(gain)) : next;
}

static float kept_by(const column *damping, size_t slot, float seconds)
{
    return 1 / (1 + seconds * greater(COLUMN_GET(damping, float, slot), 0));
}

static void fill_solver_body(const physics *self, size_t slot, const mass_properties *mass, vec3 gravity,
                             solver_body *out)
{
    const column *fields = self->mirror.bodies->columns;
    const basis *inverse = &mass->inverse_inertia;
    vec3 diagonal = {inverse->x.x, inverse->y.y, inverse->z.z};
    vec3 falling = times(gravity, COLUMN_GET(&fields[BODY_GRAVITY_SCALE], float, slot));
    vec3 pushed = stretched(COLUMN_GET(&fields[BODY_FORCE], vec3, slot), mass->inverse_mass);
    vec3 velocity = limited(COLUMN_GET(&fields[BODY_VELOCITY], vec3, slot), self->solver.most_speed);
    vec3 spin = on_free_axes(limited(COLUMN_GET(&fields[BODY_SPIN], vec3, slot), self->solver.most_spin), diagonal);
    bool precesses = !mass->is_even && COLUMN_GET(&fields[BODY_LOCK_ROTATION], uint32_t, slot) == 0;

    // Field by field, since a literal of this size is built elsewhere and then copied.
    out->velocity = on_free_axes(velocity, mass->inverse_mass);
    out->spin = precesses ? precessed(&mass->unit_inertia, spin, self->dt) : spin;
    out->linear_keep = kept_by(&fields[BODY_LINEAR_DAMPING], slot, self->solver.seconds);
    out->angular_keep = kept_by(&fields[BODY_ANGULAR_DAMPING], slot, self->solver.seconds);
    out->acceleration = plus(on_free_axes(falling, mass->inverse_mass), pushed);
    out->angular_acceleration = basis_apply(inverse, COLUMN_GET(&fields[BODY_TORQUE], vec3, slot));
    out->inverse_mass = mass->inverse_mass;
    out->is_dynamic = 1;
    out->inverse_inertia_diagonal = diagonal;
    out->inverse_inertia_cross = (vec3){inverse->y.x, inverse->z.x, inverse->z.y};
}

// A body that a contact has just woken is still, so its reach stays as it was and the pairs so far remain right.
static void enter(physics *self, node *body, vec3 gravity)
{
    mass_properties mass;
    mass_of(&self->mirror, body, &mass);
    array_extend(&self->solver.bodies, self->solver.bodies.count + 1);
    solver_body *moving = &self->solver.bodies.items[self->solver.bodies.count - 1];
    fill_solver_body(self, body->slot, &mass, gravity, moving);
    float turning = length(moving->spin) * mass.radius;
    float safe_way = SHAPE_LARGEST;
    EACH_NODE(&self->mirror, &body->parts, part) {
        if (part->weight > 0) {
            safe_way = lesser(safe_way, part->solids[SOLID_COLLIDER].shape.inner_radius / 2);
        }
    }
    float overhang = greater(mass.radius - 2 * safe_way, 0);
    float travel =
        lesser((length(moving->velocity) + turning) * self->dt, safe_way + lesser(turning * self->dt, overhang));
    EACH_NODE(&self->mirror, &body->parts, part) {
        solids_reach(&self->mirror, part, travel, times(moving->velocity, self->dt));
    }
    body->motion = (uint32_t)self->motions.count;
    array_push(&self->motions, (motion_record){body, body->pose.position, mass.centre, mass.radius, travel, safe_way,
                                               mass.mass, .root = body->motion, .velocity = moving->velocity,
                                               .turning = turning, .overhang = overhang});
}

void bodies_enter(physics *self)
{
    vec3 gravity = world_gravity(self->world);
    EACH_NODE(&self->mirror, &self->mirror.awake, body) {
        if (body->motion == SOLVER_GROUND) {
            mirror_prefetch_after(&self->mirror, body->slot, NODE_COLLIDER_BYTES);
            enter(self, body, gravity);
        }
    }
}

void bodies_write_pose(physics *self, const node *body, vec3 position, world_quat rotation)
{
    scene *objects = scene_of(self->world);
    world_transform pose = {position, rotation, body->pose.scale};
    world_transform local = pose;
    if (body->parent != 0) {
        world_matrix matrix = world_matrix_from_transform(&pose);
        world_matrix above = *matrices_get(objects, id_slot(body->parent));
        orientation parent = *matrices_orientation(objects, id_slot(body->parent));
        if (!pose_under(&matrix, &(orientation){rotation}, &above, &parent, &local)) {
            return;
        }
    }
    column *fields = objects->transform->columns;
    world_quat q = {local.rotation.x + 0.0F, local.rotation.y + 0.0F, local.rotation.z + 0.0F, local.rotation.w + 0.0F};
    position = plus(local.position, (vec3){0});
    column_write_plain(&fields[TRANSFORM_POSITION], body->slot, &position, sizeof position);
    column_write_plain(&fields[TRANSFORM_ROTATION], body->slot, &q, sizeof q);
}

// A body whose step has overflowed stops where it was.
static void store_body(physics *self, size_t index)
{
    const motion_record *motion = &self->motions.items[index];
    const solver_body *moved = &self->solver.bodies.items[index];
    const node *body = motion->body;
    world_quat turn = rotation_by(moved->turn);
    vec3 swing = minus(motion->centre, world_quat_rotate(turn, motion->centre));
    vec3 position = plus(body->pose.position, plus(moved->shift, swing));
    vec3 velocity = plus(limited(moved->velocity, self->solver.most_speed), (vec3){0});
    vec3 spin = plus(limited(moved->spin, self->solver.most_spin), (vec3){0});
    vec3 probe = plus(times(position, 0), plus(velocity, spin));
    if (isfinite(probe.x + probe.y + probe.z + turn.w)) {
        bodies_write_pose(self, body, position, world_quat_normalize(world_quat_multiply(turn, body->pose.rotation)));
    } else {
        velocity = spin = (vec3){0};
    }
    column *fields = self->mirror.bodies->columns;
    column_write_plain(&fields[BODY_VELOCITY], body->slot, &velocity, sizeof velocity);
    column_write_plain(&fields[BODY_SPIN], body->slot, &spin, sizeof spin);
    column_write_plain(&fields[BODY_FORCE], body->slot, &(vec3){0}, sizeof(vec3));
    column_write_plain(&fields[BODY_TORQUE], body->slot, &(vec3){0}, sizeof(vec3));
}

static int compare_depths(const void *first, const void *second)
{
    const node *a = *(node *const *)first;
    const node *b = *(node *const *)second;
    return a->depth != b->depth ? (a->depth > b->depth) - (a->depth < b->depth)
                                : (a->slot > b->slot) - (a->slot < b->slot);
}

void bodies_sort_by_depth(node_list *bodies)
{
    array_sort(bodies, compare_depths);
}

// Lists in `scratch` the sleeping bodies that this one would drag along. Those further down stay where these do.
static void list_sleepers_below(physics *self, node *body, node_list *walk)
{
    const mirror *view = &self->mirror;
    for (node *above = body; above != NULL; above = walk->count > 0 ? array_pop(walk) : NULL) {
        EACH_CHILD(&scene_of(self->world)->links, above->slot, slot) {
            node *child = bitset_has(&view->followed, slot) ? view->nodes.items[slot] : NULL;
            if (child != NULL && !child->is_awake) {
                node_list *list = child->body_type == BODY_DYNAMIC ? &self->scratch : walk;
                array_push(list, child);
            }
        }
    }
}

// A body below another is placed against where that one has gone, even if it sleeps.
void bodies_store(physics *self)
{
    const links *family = &scene_of(self->world)->links;
    node_list walk = {0};
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        node *body = self->motions.items[i].body;
        mirror_prefetch_after(&self->mirror, body->slot, offsetof(node, solids));
        if (body->is_awake && links_first_child(family, body->slot) != NO_SLOT) {
            list_sleepers_below(self, body, &walk);
        }
        if (body->is_awake && body->parent != 0) {
            array_push(&self->scratch, body);
        } else if (body->is_awake) {
            store_body(self, i);
        }
    }
    bodies_sort_by_depth(&self->scratch);
    ARRAY_EACH(&self->scratch, body) {
        if ((*body)->is_awake) {
            store_body(self, (*body)->motion);
        } else {
            bodies_write_pose(self, *body, (*body)->pose.position, (*body)->pose.rotation);
        }
    }
    self->scratch.count = 0;
    array_free(&walk);
}
