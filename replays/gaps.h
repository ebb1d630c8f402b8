// Reading past damage. A gap is the bytes from a bad record to the next sound one.
//
// A hash covers the whole state, with the tick. So if simulating without a gap gives the hash in the seal that follows
// it, the gap held no seal, and no input that changed anything.

#ifndef REPLAYS_GAPS_H
#define REPLAYS_GAPS_H

#include "replays/replay.h"

// Finds the first sound record after the bad one at `offset`. If there is none, the kind found is 0.
bool gaps_find_end(source *file, uint64_t offset, record *found, world_error *error);

typedef struct gaps_prover {
    world_replay *input;
    world *world;
    uint64_t offset; // just after the seal that the world has reached, or 0
} gaps_prover;

// Simulates from a keyframe before the gap, or from the last proof if that is nearer. Ask in the file's order.
bool gaps_prove_harmless(gaps_prover *self, const format_keyframe *keyframe, uint64_t gap_offset);

#endif
