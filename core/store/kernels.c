#include "store/kernels.h"

#include <string.h>
#include <xxhash.h>

enum { BLOCK = 64, VEC3_PAGE_BYTES = 768 };

__attribute__((flatten)) static uint64_t digest(const void *bytes, size_t size)
{
    // Positions are most of what changes, and a known size unrolls.
    return size == VEC3_PAGE_BYTES ? XXH3_64bits(bytes, VEC3_PAGE_BYTES) : XXH3_64bits(bytes, size);
}

// As integers, -0 is the least signed number, and NaN and the infinities have the greatest magnitudes.
static bool floats_are_plain(const float *numbers, size_t count)
{
    int32_t least = 0;
    uint32_t greatest = 0;
    for (size_t i = 0; i < count / BLOCK * BLOCK; i++) {
        int32_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        uint32_t magnitude = (uint32_t)bits << 1;
        least = bits < least ? bits : least;
        greatest = magnitude > greatest ? magnitude : greatest;
    }
    return least != INT32_MIN && greatest < 0xff000000;
}

static void add_scaled(float *restrict target, const float *restrict source, float factor, size_t count)
{
    for (size_t block = 0; block < count; block += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            target[block + i] += source[block + i] * factor;
        }
    }
}

#ifdef KERNELS_AVX2
const kernels kernels_avx2 = {"avx2", digest, floats_are_plain, add_scaled};
#else
const kernels kernels_portable = {"portable", digest, floats_are_plain, add_scaled};
#endif
