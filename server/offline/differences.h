// Gathers the first differences that a comparison visits, as lines or as values, and counts the rest.

#ifndef SERVER_OFFLINE_DIFFERENCES_H
#define SERVER_OFFLINE_DIFFERENCES_H

#include <world/recording.h>

#include "server/cli/cli.h"

typedef struct differences {
    const char *a_name, *b_name;
    uint64_t limit;
    world_writer *values; // unless NULL, each is written into this open array, and no line is made
    uint64_t count;
    world_buffer lines;
} differences;

// A world_difference_visitor, whose context is a `differences`.
bool differences_add(const world_difference *difference, void *context);

// After a replay has diverged in `w`, says on standard error which fields did. The world is left as it is.
void differences_explain(const cli_call *call, world_replay *replay, world *w);

#endif
