// The loops over whole pages. kernels.c is compiled once for any CPU and once more for AVX2. Every lane is computed
// alone, so the width of the vectors cannot change a bit of the result.

#ifndef STORE_KERNELS_H
#define STORE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <world/math.h>

// One page of the columns that world matrices come from.
typedef struct transform_page {
    size_t page;
    const float *positions, *rotations, *scales;
    const world_entity *parents;
} transform_page;

typedef struct kernels {
    const char *name;

    // XXH3, 64 bits, no seed.
    uint64_t (*digest)(const void *bytes, size_t size);

    // True only if none is NaN, infinite or -0; huge numbers may raise a false alarm.
    // The count is a multiple of 64.
    bool (*floats_are_plain)(const float *numbers, size_t count);

    // Both at once, for a page of vec3, which is most of what changes. Returns the digest, or 0 if it is not plain.
    uint64_t (*digest_plain_vectors)(const float *numbers);

    // target += source × factor, for pages of vec3.
    void (*add_scaled)(float *restrict target, const float *restrict source, float factor);

    // Computes the world matrices of some slots of a page, and adds them to the set `known`. Passes over a slot whose
    // parent is not known by its turn, or whose rotation must be normalised first.
    void (*compose)(const transform_page *source, uint64_t slots, world_matrix *matrices, uint64_t *known);
} kernels;

extern const kernels kernels_portable;
extern const kernels kernels_avx2;

static inline const kernels *kernels_for_this_cpu(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return &kernels_avx2;
    }
#endif
    return &kernels_portable;
}

#endif
