// The solver: soft constraints, in several sub-steps to a tick, each with one pass that pushes and one that relaxes.
//
// Contacts are coloured so that no two of a colour share a dynamic body, and each colour is solved in vector lanes.
// The contacts of a colour cannot affect one another, so the number of lanes cannot change a bit of the result.

#ifndef PHYSICS_SOLVER_H
#define PHYSICS_SOLVER_H

#include "base/array.h"
#include "physics/geometry/shape.h"

// Here and in a contact, each row of four floats is loaded as one.
typedef struct solver_body {
    vec3 velocity;
    float linear_keep; // what damping leaves of the velocity in a sub-step
    vec3 spin;
    float angular_keep;
    vec3 shift; // how far the centre has moved in this tick
    float unused_1;
    vec3 turn; // likewise, as a rotation vector
    float unused_2;
    vec3 acceleration;
    float unused_3;
    vec3 angular_acceleration;
    float unused_4;
    vec3 inverse_mass; // along each axis, since some may be locked
    float is_dynamic;  // 1 or 0
    vec3 inverse_inertia_diagonal;
    float unused_5;
    vec3 inverse_inertia_cross; // xy, xz and yz, in the world's axes
    float unused_6;
} solver_body;

// Whatever does not move is the first. Results for bodies that are not dynamic are written to the second.
enum { SOLVER_GROUND, SOLVER_DISCARD, SOLVER_FIRST_BODY };

typedef struct contact {
    uint32_t body_a, body_b;
    uint32_t row, part;
    manifold manifold;
    float impulses[MANIFOLD_POINTS]; // along the normal, in a sub-step
    vec3 friction_impulse;
    float twist_impulse;
    vec3 arm_a; // from A's centre of mass to the origin of the manifold's points
    float friction;
    vec3 arm_b;
    float restitution;

    float total_impulse;   // along the normal, in the whole tick
    bool has_new_features; // which its row lacks
    struct node *a, *b;
} contact;

// A spring and a damper, as the three factors that an implicit step of them comes down to.
typedef struct softness {
    float rate, mass_share, impulse_share;
} softness;

softness softness_of(float hertz, float damping_ratio, float seconds);

// The velocities that a body would have without this sub-step's contacts. Their directions stay the same for the whole
// tick, so what they added in one sub-step is just what starting from their impulses would add in the next.
typedef struct unaided_motion {
    vec3 velocity, spin;
} unaided_motion;

typedef struct solver {
    float seconds; // of a sub-step
    uint32_t substeps;
    softness between_bodies, against_fixed;
    float most_speed, most_spin;

    ARRAY(solver_body) bodies;
    ARRAY(unaided_motion) unaided; // one for each body
    ARRAY(contact *) order;        // the contacts, by colour
    ARRAY(uint32_t) colour_ends;   // in `order`

    const struct solver_kernels *kernels;
    void *bundles, *bundles_end; // the kernels' own form of the contacts
    size_t bundle_capacity;
    bool any_bounce;

    ARRAY(struct colouring) colourings; // one for each body
    ARRAY(uint32_t) keys;
} solver;

// solver_lanes.c is compiled once for any CPU and once more for AVX2.
typedef struct solver_kernels {
    void (*prepare)(solver *self);
    void (*warm_start)(solver *self);
    void (*push)(solver *self);
    void (*relax)(solver *self);
    void (*bounce)(solver *self);
    void (*store)(solver *self);
} solver_kernels;

extern const solver_kernels solver_portable, solver_avx2;

// Sets the sub-steps for a tick rate, and leaves only the two special bodies.
void solver_begin(solver *self, uint32_t rate);

// Takes the contacts in an order that follows from the state.
void solver_colour(solver *self, contact *const *contacts, size_t count);

// Begins a sub-step. Only the first needs the kernels' warm_start.
void solver_accelerate(solver *self, bool is_first);

// For whatever else changes a body's velocities during the sub-steps.
static inline void solver_nudge(solver *self, size_t index, vec3 velocity, vec3 spin)
{
    solver_body *body = &self->bodies.items[index];
    unaided_motion *unaided = &self->unaided.items[index];
    body->velocity = plus(body->velocity, velocity);
    body->spin = plus(body->spin, spin);
    *unaided = (unaided_motion){plus(unaided->velocity, velocity), plus(unaided->spin, spin)};
}

void solver_move(solver *self);
void solver_free(solver *self);

#endif
