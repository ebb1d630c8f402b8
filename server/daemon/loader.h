// Reads the files that a world waits for, off the loop. One batch is out at a time, so that a level of many assets
// takes one thread and little memory, and no load is begun twice.

#ifndef SERVER_LOADER_H
#define SERVER_LOADER_H

#include <uv.h>

#include "protocol/levels/prepare.h"

// Set the first five, and zero the rest.
typedef struct loader {
    world *world;
    uv_loop_t *loop;
    const char *folder;           // NULL if no level file is served: loads then wait
    void (*ready)(void *context); // there is something to deliver
    void *context;

    load_batch batch;
    size_t read_count; // of the batch's loads, from the first
    bool reading;
    bool has_warned;
} loader;

// Begins what the world has asked for, unless a batch is out. Cheap if there is nothing.
void loader_look(loader *self);

// Gives the world whatever has been read, as inputs.
void loader_deliver(loader *self);

// Once it is not reading. What was not delivered is still waited for in the recording.
void loader_free(loader *self);

#endif
