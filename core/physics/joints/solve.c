// All the rows of a joint are solved together, so a small body on a long arm is held as well as any, and a motor or a
// limit feels the inertia about the hinge. A row that adds nothing to those before it, as on a locked axis, gets no
// mass.

#include "physics/joints/joints.h"

#define MOST_CORRECTION 20.0F // metres or radians per second
#define LEAST_PIVOT 1e-6F     // of what it was before elimination; any less is rounding
#define FULL_TURN (2 * (float)WORLD_PI)

static const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const softness rigid = {.mass_share = 1};

// Rows

static joint_end moved(const joint_end *end, const solver *work)
{
    const solver_body *body = &work->bodies.items[end->motion];
    world_quat turn = rotation_by(body->turn);
    return (joint_end){end->motion, plus(end->centre, body->shift), world_quat_rotate(turn, end->arm),
                       world_quat_multiply(turn, end->rotation)};
}

static void add_linear(constraint *self, const joint_end *ends, vec3 direction, float position)
{
    self->rows[self->row_count++] =
        (joint_row){direction, {cross(ends[0].arm, direction), cross(direction, ends[1].arm)}, .position = position};
}

static void add_angular(constraint *self, vec3 direction, float position)
{
    self->rows[self->row_count++] = (joint_row){.angular = {direction, negated(direction)}, .position = position};
}

// With limits, whole turns count: the angle is the one nearest to the last tick's.
float constraint_angle(const constraint *self, const solver *work)
{
    world_quat turn = world_quat_multiply(world_quat_conjugate(moved(&self->ends[1], work).rotation),
                                          moved(&self->ends[0], work).rotation);
    float sine = dot((vec3){turn.x, turn.y, turn.z}, self->axis);
    float angle = 2 * (float)world_atan2(turn.w < 0 ? -sine : sine, fabsf(turn.w));
    return self->is_limited ? angle + FULL_TURN * floorf((self->angle - angle) / FULL_TURN + 0.5F) : angle;
}

static void add_weld(constraint *self, const joint_end *ends)
{
    world_quat turn = world_quat_multiply(ends[0].rotation, world_quat_conjugate(ends[1].rotation));
    vec3 error = times((vec3){turn.x, turn.y, turn.z}, turn.w < 0 ? -2 : 2);
    for (size_t i = 0; i < 3; i++) {
        add_angular(self, axes[i], dot(error, axes[i]));
    }
}

static void add_hinge(constraint *self, const joint_end *ends, const solver *work)
{
    vec3 side = world_vec3_normalize(cross(self->axis, axes[fabsf(self->axis.x) < 0.6F ? 0 : 1]));
    vec3 axis = world_quat_rotate(ends[1].rotation, self->axis);
    vec3 error = cross(axis, world_quat_rotate(ends[0].rotation, self->axis));
    side = world_quat_rotate(ends[1].rotation, side);
    add_angular(self, side, dot(error, side));
    add_angular(self, cross(axis, side), dot(error, cross(axis, side)));
    if (self->is_limited || self->motor_impulse > 0) {
        add_angular(self, axis, self->is_limited ? constraint_angle(self, work) : 0);
    }
}

static vec3 turned_by(const solver_body *body, vec3 impulse)
{
    vec3 d = body->inverse_inertia_diagonal;
    vec3 c = body->inverse_inertia_cross;
    return basis_apply(&(basis){{d.x, c.x, c.y}, {c.x, d.y, c.z}, {c.y, c.z, d.z}}, impulse);
}

// The speed along one row that a unit impulse along another gives.
static float coupling(const joint_row *a, const joint_row *b)
{
    return dot(a->linear, minus(b->pushes[0], b->pushes[1])) + dot(a->angular[0], b->turns[0]) +
           dot(a->angular[1], b->turns[1]);
}

static void factorise(constraint *self, const solver *work)
{
    for (size_t i = 0; i < self->row_count; i++) {
        joint_row *row = &self->rows[i];
        for (size_t end = 0; end < JOINT_ENDS; end++) {
            const solver_body *body = &work->bodies.items[self->ends[end].motion];
            row->pushes[end] = stretched(end == 0 ? row->linear : negated(row->linear), body->inverse_mass);
            row->turns[end] = turned_by(body, row->angular[end]);
        }
        float whole = coupling(row, row);
        float pivot = whole;
        float reduced[JOINT_MOST_ROWS];
        for (size_t j = 0; j < i; j++) {
            reduced[j] = coupling(row, &self->rows[j]);
            for (size_t k = 0; k < j; k++) {
                reduced[j] -= reduced[k] * self->factors[j][k];
            }
            self->factors[i][j] = reduced[j] * self->masses[j];
            pivot -= reduced[j] * self->factors[i][j];
        }
        self->masses[i] = pivot > LEAST_PIVOT * whole && pivot > 1e-30F ? 1 / pivot : 0;
    }
}

void constraint_measure(constraint *self, const solver *work)
{
    joint_end ends[] = {moved(&self->ends[0], work), moved(&self->ends[1], work)};
    vec3 gap = plus(minus(ends[0].centre, ends[1].centre), minus(ends[0].arm, ends[1].arm));
    self->row_count = 0;
    if (self->type == JOINT_DISTANCE) {
        float distance = length(gap);
        self->held_count = self->is_limited || self->is_sprung ? 0 : 1;
        add_linear(self, ends, distance > 1e-9F ? times(gap, 1 / distance) : axes[1],
                   self->held_count > 0 ? distance - self->length : distance);
    } else {
        for (size_t i = 0; i < 3; i++) {
            add_linear(self, ends, axes[i], dot(gap, axes[i]));
        }
        if (self->type == JOINT_FIXED) {
            add_weld(self, ends);
        } else if (self->type == JOINT_HINGE) {
            add_hinge(self, ends, work);
        }
        self->held_count = self->type == JOINT_HINGE ? JOINT_MOST_ROWS - 1 : self->row_count;
    }
    factorise(self, work);
}

// Impulses

static float speed_along(const constraint *self, const joint_row *row, const solver *work)
{
    const solver_body *a = &work->bodies.items[self->ends[0].motion];
    const solver_body *b = &work->bodies.items[self->ends[1].motion];
    return dot(row->linear, minus(a->velocity, b->velocity)) + dot(row->angular[0], a->spin) +
           dot(row->angular[1], b->spin);
}

// If anything has overflowed, the joint does nothing and starts afresh.
static void apply(constraint *self, solver *work, const float *impulses)
{
    vec3 pushes[JOINT_ENDS] = {0};
    vec3 turns[JOINT_ENDS] = {0};
    float size = 0;
    for (size_t end = 0; end < JOINT_ENDS; end++) {
        for (size_t i = 0; i < self->row_count; i++) {
            pushes[end] = along(pushes[end], self->rows[i].pushes[end], impulses[i]);
            turns[end] = along(turns[end], self->rows[i].turns[end], impulses[i]);
        }
        size += dot(pushes[end], pushes[end]) + dot(turns[end], turns[end]);
    }
    if (!isfinite(size)) {
        self->impulses = (joint_impulses){0};
        return;
    }
    for (size_t end = 0; end < JOINT_ENDS; end++) {
        if (work->bodies.items[self->ends[end].motion].is_dynamic != 0) {
            solver_nudge(work, self->ends[end].motion, pushes[end], turns[end]);
        }
    }
}

static void substitute_back(const constraint *self, float *impulses, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        for (size_t j = 0; j < i; j++) {
            impulses[j] -= self->factors[i][j] * impulses[i];
        }
    }
}

static float correction(softness soft, float error)
{
    return clamped(soft.rate * error, -MOST_CORRECTION, MOST_CORRECTION);
}

static float free_impulse(const joint_impulses *impulses)
{
    return impulses->drive + impulses->lower - impulses->upper;
}

static void hold(const constraint *self, const solver *work, softness soft, float *impulses)
{
    float speeds[JOINT_MOST_ROWS];
    for (size_t i = 0; i < self->held_count; i++) {
        speeds[i] = speed_along(self, &self->rows[i], work) + correction(soft, self->rows[i].position);
        for (size_t j = 0; j < i; j++) {
            speeds[i] -= self->factors[i][j] * speeds[j];
        }
        impulses[i] = -soft.mass_share * self->masses[i] * speeds[i];
    }
    substitute_back(self, impulses, self->held_count);
    // What only answers the free row must not give, or a loaded limit would pull the anchors apart.
    float answers[JOINT_MOST_ROWS] = {0};
    if (self->row_count > self->held_count) {
        answers[self->held_count] = free_impulse(&self->impulses);
        substitute_back(self, answers, self->row_count);
    }
    for (size_t i = 0; i < self->held_count; i++) {
        impulses[i] -= soft.impulse_share * (self->impulses.held[i] - answers[i]);
    }
}

// These two take the speed along their row as a momentum, and return what they add to it.

static float drive(constraint *self, float mass, float momentum, float position)
{
    float old = self->impulses.drive;
    if (self->is_sprung) {
        softness soft = self->spring;
        self->impulses.drive -=
            soft.mass_share * (momentum + mass * soft.rate * (position - self->length)) + soft.impulse_share * old;
    } else {
        self->impulses.drive =
            clamped(old + mass * self->motor_speed - momentum, -self->motor_impulse, self->motor_impulse);
    }
    return self->impulses.drive - old;
}

// Short of the limit, it may close all the room that is left in this sub-step.
static float stop(float *total, float mass, float momentum, float room, softness soft, float seconds)
{
    float old = *total;
    float change = room > 0 ? -(momentum + mass * room / seconds)
                            : -soft.mass_share * (momentum + mass * correction(soft, room)) - soft.impulse_share * old;
    *total = greater(old + change, 0);
    return *total - old;
}

// Adds the impulse of the free row, and what the held ones must add to stay as they are.
static void govern(constraint *self, const solver *work, softness soft, float *impulses)
{
    size_t last = self->held_count;
    const joint_row *row = &self->rows[last];
    float mass = self->masses[last];
    float speed = speed_along(self, row, work);
    for (size_t i = 0; i < last; i++) {
        speed += coupling(row, &self->rows[i]) * impulses[i];
    }
    float added = drive(self, mass, mass * speed, row->position);
    if (self->is_limited) {
        added +=
            stop(&self->impulses.lower, mass, mass * speed + added, row->position - self->min, soft, work->seconds);
        added -=
            stop(&self->impulses.upper, mass, -(mass * speed + added), self->max - row->position, soft, work->seconds);
    }
    float extra[JOINT_MOST_ROWS] = {0};
    extra[last] = added;
    substitute_back(self, extra, self->row_count);
    for (size_t i = 0; i < self->row_count; i++) {
        impulses[i] += extra[i];
    }
}

static void solve(constraint *self, solver *work, softness soft)
{
    float impulses[JOINT_MOST_ROWS] = {0};
    hold(self, work, soft, impulses);
    if (self->row_count > self->held_count) {
        govern(self, work, soft, impulses);
    }
    for (size_t i = 0; i < self->held_count; i++) {
        self->impulses.held[i] += impulses[i];
    }
    apply(self, work, impulses);
}

void joints_warm_start(joint_set *self, solver *work)
{
    ARRAY_EACH(&self->constraints, each) {
        joint_impulses *old = &each->impulses;
        if (each->row_count > each->held_count) {
            old->held[each->held_count] = free_impulse(old);
        }
        apply(each, work, old->held);
    }
}

void joints_push(joint_set *self, solver *work)
{
    ARRAY_EACH(&self->constraints, each) {
        solve(each, work, self->stiffness);
    }
}

void joints_relax(joint_set *self, solver *work)
{
    ARRAY_EACH(&self->constraints, each) {
        constraint_measure(each, work);
        solve(each, work, rigid);
    }
}
