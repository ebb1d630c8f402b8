// Compares two recordings' inputs and hashes, over the ticks that both have, without simulating.

#ifndef REPLAYS_COMPARE_H
#define REPLAYS_COMPARE_H

#include <world/recording.h>

typedef struct comparison {
    uint64_t first_tick, last_tick; // that both have; the first is the greater if there are none

    // The first input that differs, if that is no later than the first hash. Who sent it counts; the session does not.
    bool inputs_differ;
    uint64_t input_tick;
    size_t input_index;     // within its tick
    world_writer inputs[2]; // {method, params, player, role}; empty on the side that has no further input

    bool hashes_differ;
    uint64_t hash_tick, hashes[2];
} comparison;

// Free it whether or not this succeeds.
bool comparison_make(comparison *result, world_replay *a, world_replay *b, world_error *error);
void comparison_free(comparison *result);

#endif
