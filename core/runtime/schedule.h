// The systems, in the order in which they run.

#ifndef RUNTIME_SCHEDULE_H
#define RUNTIME_SCHEDULE_H

#include <world/system.h>

#include "base/registry.h"

typedef struct scheduled_system {
    world_system_def def;
    world_query *query; // NULL without `each`
} scheduled_system;

typedef struct cleanup {
    world_cleanup *function;
    void *context;
} cleanup;

typedef struct schedule {
    registry by_name;
    ARRAY(scheduled_system *) order; // by phase, then priority, then registration
    ARRAY(cleanup) cleanups;
} schedule;

void schedule_run(world *w, world_phase phase);
void schedule_clean_up(world *w);
void schedule_free(schedule *self);

#endif
