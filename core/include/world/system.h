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

typedef struct world_system_def {
    const char *name;
    world_phase phase;
    double priority; // lower runs first; ties run in order of registration

    // `time` is that of the end of the tick being made, in seconds.
    void (*update)(world *w, float dt, double time, void *context);

    // Runs after `update`, for each page of entities that match.
    world_query_def query;
    world_batch_function *each;

    void *context;
} world_system_def;

WORLD_API bool world_register_system(world *w, const world_system_def *def);

#endif
