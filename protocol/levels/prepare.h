// Running a command's prepare step, split so that a host can do the slow part off its loop: begin it on the world's
// thread, run it on any, and finish it on the world's thread again.

#ifndef PROTOCOL_LEVELS_PREPARE_H
#define PROTOCOL_LEVELS_PREPARE_H

#include <world/command.h>

#include "base/arena.h"
#include "base/array.h"

// It borrows the request's parts and the folder.
typedef struct preparation {
    world_request request; // once it has run and succeeded, self-contained
    world_error error;     // once it has run and failed

    // Private
    world_prepare_function *step;
    void *context;
    const char *folder;
    world_writer completed, params;
    world_buffer warnings;
    bool succeeded;
} preparation;

// NULL if it has none.
world_prepare_function *preparation_step_of(const world_command_def *command);

// False, with nothing to free, if the request needs no step or its sender may not make it.
bool preparation_begin(preparation *self, world *w, const world_request *request, const char *folder);
void preparation_run(preparation *self);

// Logs its warnings, and returns whether it succeeded.
bool preparation_finish(preparation *self, world *w);
void preparation_free(preparation *self);

// Loads that a world waits for, each as the preparation of its answer. A zeroed one is empty.
typedef struct load_batch {
    ARRAY(preparation) loads;
    arena memory;
    uint64_t seen; // for loading_each
} load_batch;

// Fills an empty batch. Finds nothing unless a load has begun or ended since the last call.
void load_batch_collect(load_batch *self, world *w, const char *folder, size_t at_most);

// Gives the world the answer of one that has run, as an input.
void load_batch_deliver(load_batch *self, size_t index, world *w);

// Empties it and frees what it holds.
void load_batch_clear(load_batch *self);

#endif
