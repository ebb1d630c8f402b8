// Where each field of the physics components is.

#ifndef PHYSICS_FIELDS_H
#define PHYSICS_FIELDS_H

#include "physics/shapes.h"

enum { BODY_DYNAMIC, BODY_KINEMATIC, BODY_STATIC };

enum {
    BODY_TYPE,
    BODY_MASS,
    BODY_GRAVITY_SCALE,
    BODY_VELOCITY,
    BODY_SPIN,
    BODY_LINEAR_DAMPING,
    BODY_ANGULAR_DAMPING,
    BODY_CENTER_OF_MASS,
    BODY_FORCE,
    BODY_TORQUE,
    BODY_LOCK_POSITION, // a bit for each axis
    BODY_LOCK_ROTATION,
    BODY_CAN_SLEEP,
};

enum {
    COLLIDER_DENSITY = FORM_FIELD_COUNT,
    COLLIDER_FRICTION,
    COLLIDER_RESTITUTION,
    COLLIDER_LAYER,
    COLLIDER_MASK,
    COLLIDER_REPORTS,
};

enum { ZONE_MASK = FORM_FIELD_COUNT, ZONE_ENABLED, ZONE_STATICS };

// Every body and collider has a record. `island` is 0 unless the body sleeps, and the mass unless it is burdened.
enum { RECORD_DIGEST, RECORD_RESTED_TICKS, RECORD_ISLAND, RECORD_BURDENED_MASS };

// Where a kinematic body was in the last tick.
enum { LAST_POSITION, LAST_ROTATION };

#endif
