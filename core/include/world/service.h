// Services: named singletons, whose state is hashed and saved like any other.

#ifndef WORLD_SERVICE_H
#define WORLD_SERVICE_H

#include <world/behaviour.h>

// Every hook is optional. They reach the state as a behaviour's do.
typedef struct world_service_def {
    const char *name;
    world_fields state;

    world_hook *init;         // when it is registered
    world_hook *fixed_update; // in each tick, before the systems and behaviours; services run in the order added
    world_hook *frame;        // once for each world_advance; the world is read-only
    world_hook *dispose;      // when the world is destroyed, in reverse order; the world is read-only
    void *context;
    WORLD_RESERVED;
} world_service_def;

WORLD_API bool world_register_service(world *w, const world_service_def *def);

WORLD_API world_instance world_find_service(world *w, const char *name);
WORLD_API void *world_service_context(world *w, world_instance service);

#endif
