// Moves a capsule among the mirror's colliders. Up is +y. Nothing here changes the state.

#ifndef PHYSICS_CHARACTER_MOVER_H
#define PHYSICS_CHARACTER_MOVER_H

#include "physics/mirror.h"

typedef struct obstacle {
    node *collider;
    placement place;
    bounds box;
} obstacle;

// The mirror stays as it is while the characters move one by one, so this adds how far each has gone.
typedef struct surroundings {
    const mirror *mirror;
    ARRAY(vec3) shifts; // by a body's slot
    float longest_shift;

    const node *centre; // the character that the rest is for
    bounds region;
    ARRAY(obstacle) obstacles; // all in the region, by slot
} surroundings;

typedef struct touch {
    node *collider; // NULL for none
    float fraction;
    vec3 point, normal;
} touch;

// A copy can try a move and be thrown away.
typedef struct mover {
    surroundings *near;
    const node *character;
    const node *ignored; // a collider, with the rest of its body
    float step_height;
    float least_up; // the y of the steepest ground's normal

    vec3 shift; // from where the mirror has it
    vec3 velocity;
    float rise;   // of the point that it stands on, above its lowest
    touch ground; // as the last walk or flight left it
    touch pushed; // the first dynamic body that it ran into, with a level normal
} mover;

static inline vec3 level(vec3 v)
{
    return (vec3){v.x, 0, v.z};
}

// probe.c

// Goes along `way` as far as the first thing that it touches.
touch mover_advance(mover *self, vec3 way);

// The normal of the surface just behind a touched point. At an edge, that is the face on top.
vec3 mover_surface(const mover *self, const touch *at);

void mover_leave_overlaps(mover *self);

// mover.c

// Slides along whatever is in the way, and leaves the velocity alone.
void mover_drift(mover *self, vec3 way);

// Follows the ground along a level way, over steps too.
void mover_walk(mover *self, vec3 way);

// Returns the fraction of the way that was left when it landed.
float mover_fly(mover *self, vec3 way);

#endif
