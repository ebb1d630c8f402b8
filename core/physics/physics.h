// Rigid bodies. All that lasts is in the world's pages; step.c tells the order of a tick.

#ifndef PHYSICS_PHYSICS_H
#define PHYSICS_PHYSICS_H

#include "physics/character/character.h"
#include "physics/contacts.h"
#include "physics/joints/joints.h"
#include "physics/mirror.h"
#include "physics/solver.h"
#include "physics/zones.h"
#include "runtime/runtime.h"

// What a step knows of a body that moves, beside the solver's record with the same index.
typedef struct motion_record {
    node *body;
    vec3 origin;    // of the body
    vec3 centre;    // of mass, from there, in the world's axes
    float radius;   // from there to its farthest point
    float travel;   // the most that any of its points may move in the tick, as far as contacts look ahead
    float safe_way; // how far it can go without a cast
    float mass;     // 0 unless it is dynamic
    uint32_t root;  // of its island
    bool is_restless;
    bool is_sunk; // so far into a mesh that even a short way could take its middle across

    // For the narrow phase, which would otherwise wait for the solver's larger records.
    vec3 velocity;
    float turning;  // the speed that its spin gives its farthest point
    float ahead;    // how far it has moved already
    float overhang; // by how much its radius exceeds that of its thinnest part
} motion_record;

typedef struct physics {
    world *world;
    mirror mirror;
    world_schema *marker; // "physics"
    uint64_t records_seen;
    contact_set contacts;
    joint_set joints;
    character_set characters;
    solver solver;
    zone_set zones;
    ARRAY(motion_record) motions; // for the step in progress
    ARRAY(struct burden) burdens; // likewise, if any is needed
    float dt;
    uint64_t step_count; // of this process; not state
    node_list scratch;
} physics;

extern const runtime_module physics_module;

static inline physics *physics_of(const world *w)
{
    return runtime_state_of(w, &physics_module);
}

static inline void write_vector(world_writer *writer, const char *key, vec3 v)
{
    world_write_floats(writer, key, (const float[]){v.x, v.y, v.z}, 3);
}

// components.c
void components_install(world *w, physics *self);

// step.c
void physics_step(world *w, const world_self *service);

// mass.c

typedef struct mass_properties {
    float mass;
    vec3 centre;                         // as in a motion_record
    float radius;                        // likewise
    vec3 inverse_mass;                   // 0 along a locked axis
    basis unit_inertia, inverse_inertia; // in the world's axes; the first is for a mass of 1, and ignores locks
    bool is_even;                        // its inertia is the same about every axis, as a ball's or a cube's
} mass_properties;

void mass_of(const mirror *self, const node *body, mass_properties *out);

// bodies.c

// Gives each awake body that lacks one a place in the solver.
void bodies_enter(physics *self);

// Writes velocities and poses to the state.
void bodies_store(physics *self);

// Parents first.
void bodies_sort_by_depth(node_list *bodies);

// Writes the local transform that gives a body this pose in the world.
void bodies_write_pose(physics *self, const node *body, vec3 position, world_quat rotation);

// kinematics.c

// Moves the kinematic bodies that have a velocity.
void kinematics_drive(physics *self);

// Puts the dynamic bodies below those whose poses were just written back where the mirror still has them.
void kinematics_leave_behind(physics *self, const slot_set *moved);

// Compares a body with where it was in the last tick, and gives one that moves a place in the solver.
void kinematics_track(physics *self, node *body);

// sleep.c

// Finds what was changed from outside since the last tick, and wakes whatever that concerns.
void sleep_reconcile(physics *self);

// Wakes a collider's or a body's island, and starts its count of restful ticks again. Accepts NULL and any type.
void sleep_wake(physics *self, node *each);

// Joins the islands of two of the solver's bodies, if both are dynamic.
void sleep_link(physics *self, uint32_t a, uint32_t b);

// Counts restful ticks, and returns whether any body is ready to sleep. If so, link bodies and call sleep_settle.
bool sleep_count(physics *self);
void sleep_settle(physics *self);

// crowds.c

// Whether two colliders, one of them awake, may make no new contact. The first is the part of the second that can
// change as rows are added.
bool crowds_are_full(const node *a, const node *b);
bool crowds_refuse_contact(const physics *self, node *a, node *b);

// Whether a pair that a search has found can be left out. If so, crowds_release has it found again when it is needed.
bool crowds_withhold_pair(physics *self, node *from, node *other);
void crowds_release(physics *self);

// burdens.c: makes the solver's bodies heavier where they bear far more than they weigh.
void burdens_apply(physics *self);

// continuous.c

// Takes a collider's manifolds with a mesh.
void continuous_note_depth(physics *self, const node *collider, const manifold *manifolds, size_t count);

// Stops each fast body at the first thing in its way.
void continuous_clamp(physics *self);

#endif
