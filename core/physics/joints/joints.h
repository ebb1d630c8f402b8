// Joints. The `joint` component says what is wanted. While it acts it has a link: a row of state that names its two
// bodies, and so outlasts the component long enough to wake them. In a step, the links of awake bodies are constraints.

#ifndef PHYSICS_JOINTS_JOINTS_H
#define PHYSICS_JOINTS_JOINTS_H

#include "physics/mirror.h"
#include "physics/solver.h"

struct physics;

// In metres or radians. A limit of this size is none.
#define JOINT_FARTHEST 1e6F

enum { JOINT_BALL, JOINT_FIXED, JOINT_DISTANCE, JOINT_HINGE };

enum {
    JOINT_TYPE,
    JOINT_BODY,
    JOINT_OTHER,
    JOINT_ANCHOR,
    JOINT_OTHER_ANCHOR,
    JOINT_AXIS,
    JOINT_REST_ROTATION,
    JOINT_LENGTH,
    JOINT_MIN,
    JOINT_MAX,
    JOINT_FREQUENCY,
    JOINT_DAMPING_RATIO,
    JOINT_MOTOR_SPEED,
    JOINT_MOTOR_TORQUE,
    JOINT_COLLIDE,
    JOINT_ENABLED,
    JOINT_ANGLE, // the only one that a step writes
    JOINT_FIELD_COUNT,
};

enum {
    LINK_JOINT,
    LINK_BODY,
    LINK_OTHER, // 0 for the world
    LINK_TYPE,
    LINK_DIGEST,
    LINK_IMPULSES, // and the next two: a joint_impulses
};

enum { JOINT_ENDS = 2, JOINT_MOST_ROWS = 6 };

// In a sub-step.
typedef struct joint_impulses {
    float held[JOINT_MOST_ROWS];
    float drive, lower, upper; // along the free row: of a motor or a spring, and of the limits
} joint_impulses;

typedef struct joint_end {
    uint32_t motion;
    vec3 centre; // of mass, from the first end's origin
    vec3 arm;    // from there to the anchor
    world_quat rotation;
} joint_end;

// One way in which the first end can move against the second.
typedef struct joint_row {
    vec3 linear, angular[JOINT_ENDS];
    vec3 pushes[JOINT_ENDS], turns[JOINT_ENDS]; // what a unit impulse adds to each velocity and spin
    float position;
} joint_row;

typedef struct constraint {
    size_t link, slot;
    uint32_t type;
    joint_end ends[JOINT_ENDS]; // as the tick begins; the second's rotation includes the rest rotation
    vec3 axis;
    float length, min, max, angle;
    float motor_speed, motor_impulse;
    bool is_limited, is_sprung;
    softness spring;
    joint_impulses impulses;

    // The rows that are held at 0 come first. One more, which is driven or limited, may follow.
    size_t held_count, row_count;
    joint_row rows[JOINT_MOST_ROWS];
    float factors[JOINT_MOST_ROWS][JOINT_MOST_ROWS], masses[JOINT_MOST_ROWS]; // L and 1/D of the rows' L D Lᵀ
} constraint;

typedef struct joint_set {
    world_schema *components, *links;
    uint64_t seen;
    slot_set suspects, chosen_links;
    ARRAY(constraint) constraints; // for the step in progress, by link
    softness stiffness;
} joint_set;

// component.c

void joints_install(world *w, joint_set *self);
void joints_free(joint_set *self);

// The nearest body from an entity upwards, or else the entity itself if it is a collider, or else 0.
world_entity joints_body_at(const world *w, world_entity entity);

// These return false if the field is still to be taken from the poses.
bool joints_other_anchor(const joint_set *self, size_t slot, vec3 *anchor);
bool joints_rest_rotation(const joint_set *self, size_t slot, world_quat *rotation);

// Disables a joint that names a deleted entity, and forgets that one.
void joints_drop_the_dead(const joint_set *self, size_t slot);

// links.c

// Notes which joints may have changed. It reads the mirror's suspects, so it comes before sleep_reconcile.
void joints_notice(struct physics *self);

// Makes the links of those agree with them, and wakes the bodies of any that did change.
void joints_reconcile(struct physics *self);

// Whether a joint keeps two colliders from touching.
bool joints_exempt(const struct physics *self, const node *a, const node *b);

// Adds the links of a body to `chosen_links`.
void joints_choose_links(joint_set *self, world_entity body);

// constraints.c

void joints_prepare(struct physics *self);
void joints_store(struct physics *self);
void joints_link_islands(struct physics *self);

// solve.c

// Builds the rows for where the bodies have got to.
void constraint_measure(constraint *self, const solver *work);
float constraint_angle(const constraint *self, const solver *work);

void joints_warm_start(joint_set *self, solver *work);
void joints_push(joint_set *self, solver *work);
void joints_relax(joint_set *self, solver *work);

#endif
