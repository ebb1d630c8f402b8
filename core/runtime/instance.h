// What behaviours and services share: a row of params and state, and hooks that are handed it.

#ifndef RUNTIME_INSTANCE_H
#define RUNTIME_INSTANCE_H

#include <world/behaviour.h>

#include "store/store.h"

// A hook in progress. A world_self is always the first member of one.
typedef struct hook_call {
    world_self self;
    world *w;
    size_t first_param, first_state; // columns
    element *decoys;                 // what a hook that may not write was given instead, one for each column
} hook_call;

// Makes the table "PREFIX:NAME", whose fields are `own`, then "params:…", then "state:…".
world_schema *instance_add_table(world *w, const char *prefix, const char *name, world_fields own, world_fields params,
                                 world_fields state);

// For hooks inside a tick. The caller fills in the instance, and the places of its fields.
hook_call hook_call_in_tick(world *w, void *context);
hook_call hook_call_in_frame(world *w, float dt, void *context);

// After the last hook of a call that was read-only: reports any writes that it dropped.
void hook_call_finish(hook_call *call);

// After a hook that can run between ticks. A snapshot may be taken before the next tick's repair, and could not be read
// back with a stray choice in it, or with state written after its behaviour had gone.
void hook_call_repair(const hook_call *call);

#endif
