// The joints of awake bodies, from the state into the solver and back.

#include "physics/physics.h"

// Stiffer than a quarter of the rate of the sub-steps, a chain would shake.
#define HERTZ_PER_SUBSTEP 0.25F
#define DAMPING_RATIO 2.0F

enum { IMPULSE_COLUMNS = sizeof(joint_impulses) / sizeof(vec3) };

// Positions are taken from `origin`, so that they keep their digits far from the world's.
static joint_end end_of(const physics *self, const node *body, vec3 anchor, vec3 origin)
{
    if (body == NULL) {
        return (joint_end){SOLVER_GROUND, minus(anchor, origin), .rotation = {0, 0, 0, 1}};
    }
    vec3 centre = self->motions.items[body->motion].centre;
    vec3 offset = world_quat_rotate(body->pose.rotation, stretched(anchor, body->pose.scale));
    return (joint_end){body->motion, plus(minus(body->pose.position, origin), centre), minus(offset, centre),
                       body->pose.rotation};
}

static void read_settings(constraint *self, const column *fields, float seconds)
{
    size_t slot = self->slot;
    vec3 axis = COLUMN_GET(&fields[JOINT_AXIS], vec3, slot);
    float hertz = COLUMN_GET(&fields[JOINT_FREQUENCY], float, slot);
    self->type = COLUMN_GET(&fields[JOINT_TYPE], uint32_t, slot);
    self->axis = is_zero(axis) ? (vec3){0, 1, 0} : world_vec3_normalize(axis);
    self->length = COLUMN_GET(&fields[JOINT_LENGTH], float, slot);
    self->angle = COLUMN_GET(&fields[JOINT_ANGLE], float, slot);
    self->min = COLUMN_GET(&fields[JOINT_MIN], float, slot);
    self->max = greater(COLUMN_GET(&fields[JOINT_MAX], float, slot), self->min);
    self->is_limited = self->min > -JOINT_FARTHEST || self->max < JOINT_FARTHEST;
    self->is_sprung = self->type == JOINT_DISTANCE && hertz > 0;
    if (self->is_sprung) {
        self->spring = softness_of(hertz, COLUMN_GET(&fields[JOINT_DAMPING_RATIO], float, slot), seconds);
    }
    if (self->type == JOINT_HINGE) {
        self->motor_speed = COLUMN_GET(&fields[JOINT_MOTOR_SPEED], float, slot);
        self->motor_impulse = COLUMN_GET(&fields[JOINT_MOTOR_TORQUE], float, slot) * seconds;
    }
}

static void read_impulses(constraint *self, const column *links)
{
    vec3 stored[IMPULSE_COLUMNS];
    for (size_t i = 0; i < IMPULSE_COLUMNS; i++) {
        stored[i] = COLUMN_GET(&links[LINK_IMPULSES + i], vec3, self->link);
    }
    memcpy(&self->impulses, stored, sizeof stored);
    if (!self->is_sprung && self->motor_impulse == 0) {
        self->impulses.drive = 0;
    }
    if (!self->is_limited) {
        self->impulses.lower = self->impulses.upper = 0;
    }
}

static void enter(physics *self, size_t link)
{
    joint_set *set = &self->joints;
    const column *links = set->links->columns;
    const column *fields = set->components->columns;
    node *body = mirror_find(&self->mirror, COLUMN_GET(&links[LINK_BODY], world_entity, link));
    node *other = mirror_find(&self->mirror, COLUMN_GET(&links[LINK_OTHER], world_entity, link));
    if (body == NULL) {
        return;
    }
    size_t slot = id_slot(COLUMN_GET(&links[LINK_JOINT], world_entity, link));
    array_extend(&set->constraints, set->constraints.count + 1);
    constraint *each = &set->constraints.items[set->constraints.count - 1];
    each->link = link;
    each->slot = slot;
    vec3 far;
    world_quat rest;
    joints_other_anchor(set, slot, &far);
    each->ends[0] = end_of(self, body, COLUMN_GET(&fields[JOINT_ANCHOR], vec3, slot), body->pose.position);
    each->ends[1] = end_of(self, other, far, body->pose.position);
    if (joints_rest_rotation(set, slot, &rest)) {
        each->ends[1].rotation = world_quat_multiply(each->ends[1].rotation, rest);
    }
    read_settings(each, fields, self->solver.seconds);
    read_impulses(each, links);
    constraint_measure(each, &self->solver);
    if (each->motor_impulse > 0 && each->motor_speed != 0) {
        // However slow it is, a running motor lets nothing rest.
        sleep_wake(self, body->is_awake ? body : other);
    }
}

void joints_prepare(physics *self)
{
    joint_set *set = &self->joints;
    set->constraints.count = set->chosen_links.count = 0;
    if (set->links->count == 0) {
        return;
    }
    set->stiffness = softness_of(HERTZ_PER_SUBSTEP / self->solver.seconds, DAMPING_RATIO, self->solver.seconds);
    EACH_NODE(&self->mirror, &self->mirror.awake, body) {
        joints_choose_links(set, body->id);
    }
    ARRAY_EACH(&set->chosen_links, word) {
        EACH_BIT(word->mask, i) {
            enter(self, word->page * PAGE_SLOTS + i);
        }
    }
}

void joints_store(physics *self)
{
    joint_set *set = &self->joints;
    ARRAY_EACH(&set->constraints, each) {
        vec3 stored[IMPULSE_COLUMNS];
        memcpy(stored, &each->impulses, sizeof stored);
        for (size_t i = 0; i < IMPULSE_COLUMNS; i++) {
            vec3 sound = isfinite(dot(stored[i], stored[i])) ? plus(stored[i], (vec3){0}) : (vec3){0};
            column_write_plain(&set->links->columns[LINK_IMPULSES + i], each->link, &sound, sizeof sound);
        }
        float angle = each->type == JOINT_HINGE ? constraint_angle(each, &self->solver) + 0.0F : 0;
        if (fabsf(angle) <= JOINT_FARTHEST) {
            column_write_plain(&set->components->columns[JOINT_ANGLE], each->slot, &angle, sizeof angle);
        }
    }
}

void joints_link_islands(physics *self)
{
    ARRAY_EACH(&self->joints.constraints, each) {
        sleep_link(self, each->ends[0].motion, each->ends[1].motion);
    }
}
