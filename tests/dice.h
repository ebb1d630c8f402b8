// Seeded random numbers for tests, apart from any world's own: SplitMix64.

#ifndef TESTS_DICE_H
#define TESTS_DICE_H

#include <stdint.h>
#include <stdlib.h>

typedef struct dice {
    uint64_t state; // any seed
} dice;

static inline uint64_t dice_bits(dice *d)
{
    uint64_t bits = d->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static inline uint32_t dice_below(dice *d, uint64_t bound)
{
    return (uint32_t)(dice_bits(d) % bound);
}

static inline double dice_between(dice *d, double low, double high)
{
    return low + (high - low) * ((double)(dice_bits(d) >> 11) * 0x1p-53);
}

// Where a test that searches at random begins. TESTED_SEED in the environment has it search elsewhere.
static inline uint64_t dice_first_seed(void)
{
    const char *other = getenv("TESTED_SEED");
    return other != NULL ? strtoull(other, NULL, 10) : 1;
}

#define EACH_SEED(seed, count) for ((seed) = dice_first_seed(); (seed) < dice_first_seed() + (count); (seed)++)

#endif
