// Systems: code that runs once in every tick.

#ifndef WORLD_SYSTEM_H
#define WORLD_SYSTEM_H

#include <world/query.h>

// Each phase ends for everything before the next begins.
typedef enum world_phase {
    WORLD_PRE_UPDATE = -1,
    WORLD_UPDATE = 0,
    WORLD_POST_UPDATE = 1,
} world_phase;

// `time` is that of the end of the tick being made, in seconds; in a frame callback, of the last one made.
typedef void world_update_function(world *w, float dt, double time, void *context);

// The world is read-only by then.
typedef void world_cleanup(world *w, void *context);

typedef struct world_system_def {
    const char *name;
    world_phase phase;
    double priority; // lower runs first; ties run in order of registration

    world_update_function *update;

    // Runs after `update`, for each page of entities that match.
    world_query_def query;
    world_batch_function *each;

    void *context;
    void (*init)(world *w, void *context); // when it is registered: the place to add queries and listeners
    world_cleanup *destroy;                // with the world, and before the clean-ups that `init` added
    WORLD_RESERVED;
} world_system_def;

WORLD_API bool world_register_system(world *w, const world_system_def *def);

// Runs when the world is destroyed. Clean-ups, systems' `destroy` and services' `dispose` run last added first.
WORLD_API void world_add_cleanup(world *w, world_cleanup *cleanup, void *context);

// Runs at the end of each world_present, until world_off. The world is read-only.
WORLD_API world_listener_id world_on_frame(world *w, world_update_function *callback, void *context);

#endif
