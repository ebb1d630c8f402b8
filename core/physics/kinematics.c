// A kinematic body moves as it is told: by its velocity, or by whatever writes its transform or an ancestor's. Either
// way, contacts see the velocity that takes it from its last pose to this one.

#include "physics/physics.h"
#include "scene/scene.h"

// In metres per second. A jump that is faster than the body's own velocity by this much is a teleport.
#define MOST_IMPLIED_SPEED 50.0F

static void list_children(physics *self, const node *parent)
{
    EACH_CHILD(&scene_of(self->world)->links, parent->slot, child) {
        if (bitset_has(&self->mirror.followed, child)) {
            array_push(&self->scratch, self->mirror.nodes.items[child]);
        }
    }
}

// A dynamic body is moved by contacts alone, or it would ride a platform twice over.
void kinematics_leave_behind(physics *self, const slot_set *moved)
{
    node_list left = {0};
    EACH_NODE(&self->mirror, moved, body) {
        list_children(self, body);
        while (self->scratch.count > 0) {
            node *each = array_pop(&self->scratch);
            if (each->body_type == BODY_DYNAMIC) {
                array_push(&left, each);
            } else if (slot_set_next(moved, each->slot) != each->slot) {
                list_children(self, each);
            }
        }
    }
    bodies_sort_by_depth(&left);
    ARRAY_EACH(&left, body) {
        bodies_write_pose(self, *body, (*body)->pose.position, (*body)->pose.rotation);
    }
    array_free(&left);
}

void kinematics_drive(physics *self)
{
    const column *fields = self->mirror.bodies->columns;
    EACH_NODE(&self->mirror, &self->mirror.driven, body) {
        array_push(&self->scratch, body);
    }
    // Children first, so that each is carried by its parent as well.
    bodies_sort_by_depth(&self->scratch);
    while (self->scratch.count > 0) {
        const node *body = array_pop(&self->scratch);
        vec3 velocity = limited(COLUMN_GET(&fields[BODY_VELOCITY], vec3, body->slot), self->solver.most_speed);
        vec3 spin = limited(COLUMN_GET(&fields[BODY_SPIN], vec3, body->slot), self->solver.most_spin);
        world_quat rotation = world_quat_multiply(rotation_by(times(spin, self->dt)), body->pose.rotation);
        bodies_write_pose(self, body, finite_vector(along(body->pose.position, velocity, self->dt)),
                          world_quat_normalize(rotation));
    }
    if (self->mirror.driven.count > 0) {
        kinematics_leave_behind(self, &self->mirror.driven);
        mirror_refresh(&self->mirror);
    }
}

static vec3 turn_between(world_quat from, world_quat to)
{
    world_quat change = world_quat_multiply(to, world_quat_conjugate(from));
    vec3 axis = times((vec3){change.x, change.y, change.z}, change.w < 0 ? -1 : 1);
    float sine = length(axis);
    return sine > 0 ? times(axis, 2 * (float)world_atan2(sine, fabsf(change.w)) / sine) : axis;
}

// Its contacts are found at the new pose, so for the solver it starts a whole tick's way back from there.
static void enter(physics *self, node *body, vec3 way, vec3 turn)
{
    float radius = 0;
    EACH_NODE(&self->mirror, &body->parts, part) {
        const solid *own = &part->solids[SOLID_COLLIDER];
        float size = lesser(own->shape.outer_radius, SHAPE_LARGEST);
        radius =
            own->is_placed ? greater(length(minus(own->place.origin, body->pose.position)) + size, radius) : radius;
    }
    float travel = length(way) + lesser(length(turn) * radius, MOST_IMPLIED_SPEED * self->dt);
    EACH_NODE(&self->mirror, &body->parts, part) {
        solids_reach(&self->mirror, part, travel, way);
    }
    vec3 velocity = times(way, 1 / self->dt);
    vec3 spin = times(turn, 1 / self->dt);
    body->motion = (uint32_t)self->motions.count;
    array_push(&self->motions,
               (motion_record){body, body->pose.position, .radius = radius, .travel = travel, .root = body->motion,
                               .velocity = velocity, .turning = length(spin) * radius, .ahead = length(way)});
    array_push(&self->solver.bodies, (solver_body){.velocity = velocity,
                                                   .spin = spin,
                                                   .linear_keep = 1,
                                                   .angular_keep = 1,
                                                   .shift = negated(way),
                                                   .turn = negated(turn)});
}

void kinematics_track(physics *self, node *body)
{
    column *last = self->mirror.last_poses->columns;
    size_t slot = body->slot;
    if (body->body_type != BODY_KINEMATIC) {
        schema_remove(self->mirror.last_poses, slot / PAGE_SLOTS, bit_of(slot));
        return;
    }
    vec3 position = finite_vector(body->pose.position);
    world_quat q = finite_rotation(body->pose.rotation);
    if (!schema_has(self->mirror.last_poses, slot)) {
        schema_add(self->mirror.last_poses, slot);
    } else {
        vec3 way = minus(position, COLUMN_GET(&last[LAST_POSITION], vec3, slot));
        world_quat old = COLUMN_GET(&last[LAST_ROTATION], world_quat, slot);
        bool has_turned = old.x != q.x || old.y != q.y || old.z != q.z || old.w != q.w;
        float own_speed = length(COLUMN_GET(&self->mirror.bodies->columns[BODY_VELOCITY], vec3, slot));
        float most_speed = lesser(own_speed + MOST_IMPLIED_SPEED, self->solver.most_speed);
        if ((has_turned || !is_zero(way)) && length(way) <= most_speed * self->dt) {
            enter(self, body, way, has_turned ? turn_between(old, q) : (vec3){0});
        }
    }
    column_write(&last[LAST_POSITION], slot, &position);
    column_write(&last[LAST_ROTATION], slot, &q);
}
