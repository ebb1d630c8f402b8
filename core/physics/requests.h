// What the calls of <world/physics.h> share with the commands that make them.

#ifndef PHYSICS_REQUESTS_H
#define PHYSICS_REQUESTS_H

#include "physics/physics.h"

// Refuses a lane that is not within ±`limit`. `name` is for the message.
static inline bool check_lanes(world *w, const char *name, vec3 v, double limit)
{
    float most = (float)limit;
    return (fabsf(v.x) <= most && fabsf(v.y) <= most && fabsf(v.z) <= most) ||
           world_fail(w, WORLD_INVALID, "%s: each number must be finite, and within ±%g", name, limit);
}

static inline bool check_turn(world *w, world_quat q)
{
    return isfinite(q.x * 0 + q.y * 0 + q.z * 0 + q.w * 0) ||
           world_fail(w, WORLD_INVALID, "rotation: each number must be finite");
}

// commands.c
void physics_commands_install(world *w);

#endif
