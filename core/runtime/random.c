// The world's random numbers.

#include "runtime/runtime.h"

// SplitMix64's state is its seed plus a constant for each draw, so counting the draws is enough. Where the world is
// read-only the count stays, and the same number comes again.
uint64_t world_random_bits(world *w)
{
    column *draws = &w->globals->columns[GLOBAL_DRAWS];
    uint64_t draw = COLUMN_GET(draws, uint64_t, 0) + 1;
    if (runtime_may_write(w)) {
        COLUMN_EDIT(draws, uint64_t, 0) = draw;
    }
    uint64_t bits = world_seed(w) + draw * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

double world_random(world *w)
{
    return (double)(world_random_bits(w) >> 11) * 0x1p-53;
}

uint64_t world_random_below(world *w, uint64_t bound)
{
    if (bound == 0) {
        return 0;
    }
    // Draws below 2^64 mod bound are rejected, which leaves each remainder equally likely.
    uint64_t bits = world_random_bits(w);
    while (bits < (0 - bound) % bound && runtime_may_write(w)) {
        bits = world_random_bits(w);
    }
    return bits % bound;
}
