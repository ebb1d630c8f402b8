#include "physics/solver.h"

#include <string.h>

#include "base/bits.h"
#include "base/memory.h"

enum { SUBSTEP_HERTZ = 240, MOST_SUBSTEPS = 16, SHARED_COLOURS = 64, CONTACTS_AHEAD = 16 };

// Contacts are far stiffer than is stable without the heavy damping. Those with something fixed can be stiffer still.
#define CONTACT_HERTZ 45.0F
#define CONTACT_DAMPING_RATIO 10.0F
#define MOST_SPEED 2000.0F

struct colouring {
    uint64_t taken;
    uint64_t keeps;  // all bits for a dynamic body, and none for one that any number of lanes may share
    uint32_t beyond; // colours after the shared ones, up to its last
};

softness softness_of(float hertz, float damping_ratio, float seconds)
{
    float omega = 2 * (float)WORLD_PI * hertz;
    float resistance = 2 * damping_ratio + seconds * omega;
    float stiffness = seconds * omega * resistance;
    return (softness){omega / resistance, stiffness / (1 + stiffness), 1 / (1 + stiffness)};
}

void solver_begin(solver *self, uint32_t rate)
{
    uint32_t substeps = (SUBSTEP_HERTZ + rate - 1) / rate;
    self->substeps = substeps < MOST_SUBSTEPS ? substeps : MOST_SUBSTEPS;
    self->seconds = 1.0F / (float)(rate * self->substeps);
    float hertz = CONTACT_HERTZ * lesser(1, (float)(rate * self->substeps) / SUBSTEP_HERTZ);
    self->between_bodies = softness_of(hertz, CONTACT_DAMPING_RATIO, self->seconds);
    self->against_fixed = softness_of(2 * hertz, CONTACT_DAMPING_RATIO, self->seconds);
    self->most_speed = MOST_SPEED;
    self->most_spin = 3 * (float)rate;
    self->bodies.count = 0;
    array_extend(&self->bodies, SOLVER_FIRST_BODY);
}

// A body with more contacts than there are shared colours goes on into further ones.
static uint32_t take_colour(solver *self, const contact *each)
{
    struct colouring *a = &self->colourings.items[each->body_a];
    struct colouring *b = &self->colourings.items[each->body_b];
    uint64_t available = ~(a->taken | b->taken);
    if (available == 0) {
        uint32_t beyond = 1 + (a->beyond > b->beyond ? a->beyond : b->beyond);
        a->beyond = beyond & (uint32_t)a->keeps;
        b->beyond = beyond & (uint32_t)b->keeps;
        return SHARED_COLOURS - 1 + beyond;
    }
    size_t colour = bit_lowest(available);
    a->taken |= bit_of(colour) & a->keeps;
    b->taken |= bit_of(colour) & b->keeps;
    return (uint32_t)colour;
}

// Within a colour, contacts with as many points go side by side, so that lanes seldom idle.
void solver_colour(solver *self, contact *const *contacts, size_t count)
{
    self->colourings.count = self->colour_ends.count = 0;
    array_extend(&self->colourings, self->bodies.count);
    for (size_t i = SOLVER_FIRST_BODY; i < self->bodies.count; i++) {
        self->colourings.items[i].keeps = self->bodies.items[i].is_dynamic != 0 ? UINT64_MAX : 0;
    }
    array_reserve(&self->keys, count);
    array_reserve(&self->order, count);
    self->order.count = count;
    for (size_t i = 0; i < count; i++) {
        memory_prefetch(contacts[i + CONTACTS_AHEAD < count ? i + CONTACTS_AHEAD : i], 1);
        size_t colour = take_colour(self, contacts[i]);
        if ((colour + 1) * MANIFOLD_POINTS > self->colour_ends.count) {
            array_extend(&self->colour_ends, (colour + 1) * MANIFOLD_POINTS);
        }
        self->keys.items[i] = (uint32_t)colour * MANIFOLD_POINTS + contacts[i]->manifold.count - 1;
        self->colour_ends.items[self->keys.items[i]]++;
    }
    uint32_t *places = self->colour_ends.items;
    uint32_t start = 0;
    for (size_t key = 0; key < self->colour_ends.count; key++) {
        uint32_t size = places[key];
        places[key] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        self->order.items[places[self->keys.items[i]]++] = contacts[i];
    }
    self->colour_ends.count /= MANIFOLD_POINTS;
    for (size_t colour = 0; colour < self->colour_ends.count; colour++) {
        places[colour] = places[(colour + 1) * MANIFOLD_POINTS - 1];
    }
}

void solver_accelerate(solver *self, bool is_first)
{
    array_reserve(&self->unaided, self->bodies.count);
    float seconds = self->seconds;
    for (size_t i = SOLVER_FIRST_BODY; i < self->bodies.count; i++) {
        solver_body *body = &self->bodies.items[i];
        unaided_motion *unaided = &self->unaided.items[i];
        vec3 pushed = is_first ? (vec3){0} : minus(body->velocity, unaided->velocity);
        vec3 turned = is_first ? (vec3){0} : minus(body->spin, unaided->spin);
        vec3 velocity = along(times(body->velocity, body->linear_keep), body->acceleration, seconds);
        vec3 spin = along(times(body->spin, body->angular_keep), body->angular_acceleration, seconds);
        *unaided = (unaided_motion){velocity, spin};
        body->velocity = plus(velocity, pushed);
        body->spin = plus(spin, turned);
    }
}

static void hold_to_limits(solver *self, size_t index)
{
    solver_body *body = &self->bodies.items[index];
    unaided_motion *unaided = &self->unaided.items[index];
    vec3 pushed = minus(body->velocity, unaided->velocity);
    vec3 turned = minus(body->spin, unaided->spin);
    body->velocity = limited(body->velocity, self->most_speed);
    body->spin = limited(body->spin, self->most_spin);
    *unaided = (unaided_motion){minus(body->velocity, pushed), minus(body->spin, turned)};
}

void solver_move(solver *self)
{
    float seconds = self->seconds;
    float speed_square = self->most_speed * self->most_speed;
    float spin_square = self->most_spin * self->most_spin;
    for (size_t i = SOLVER_FIRST_BODY; i < self->bodies.count; i++) {
        solver_body *body = &self->bodies.items[i];
        if (dot(body->velocity, body->velocity) > speed_square || dot(body->spin, body->spin) > spin_square) {
            hold_to_limits(self, i);
        }
        body->shift = along(body->shift, body->velocity, seconds);
        body->turn = along(body->turn, body->spin, seconds);
    }
}

void solver_free(solver *self)
{
    array_free(&self->bodies);
    array_free(&self->unaided);
    array_free(&self->order);
    array_free(&self->colour_ends);
    array_free(&self->colourings);
    array_free(&self->keys);
    free(self->bundles);
}
