#include "store/kernels.h"

#include <string.h>

// A page is too short for xxHash's own prefetching to pay.
#define XXH_NO_PREFETCH
#include <xxhash.h>

enum { BLOCK = 64, VEC3_PAGE_BYTES = 768, CACHE_LINE_BYTES = 64, AHEAD_BYTES = 3 * VEC3_PAGE_BYTES };

#ifdef KERNELS_AVX2
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(float), SUMS = 4 };

static uint64_t digest(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

// One NaN or infinity makes a sum NaN or infinite, which is quicker to find than testing each number.
static bool floats_are_plain(const float *numbers, size_t count)
{
    floats sums[SUMS] = {0};
    words odd = {0};
    for (size_t at = 0; at < count; at += (size_t)SUMS * LANES) {
        for (size_t i = 0; i < SUMS; i++) {
            floats some;
            memcpy(&some, numbers + at + i * LANES, sizeof some);
            sums[i] += some;
            odd |= (words)((words)some == 0x80000000);
        }
    }
    words sum = (words)((sums[0] + sums[1]) + (sums[2] + sums[3]));
    odd |= (words)((sum & 0x7f800000) == 0x7f800000);
    uint64_t halves[VECTOR_BYTES / sizeof(uint64_t)];
    memcpy(halves, &odd, sizeof odd);
    uint64_t any = 0;
    for (size_t i = 0; i < VECTOR_BYTES / sizeof(uint64_t); i++) {
        any |= halves[i];
    }
    return any == 0;
}

// The next pages mostly follow this one in memory. Asking for them now keeps the bus busy while this one is hashed, and
// a wrong address does no harm.
static inline void prefetch_ahead(const void *from, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)from + offset + AHEAD_BYTES)); // NOLINT(performance-no-int-to-ptr)
}

static void add_scaled(float *restrict target, const float *restrict source, float factor, size_t count)
{
    for (size_t block = 0; block < count; block += BLOCK) {
        for (size_t line = 0; line < BLOCK * sizeof(float); line += CACHE_LINE_BYTES) {
            prefetch_ahead(target + block, line);
            prefetch_ahead(source + block, line);
        }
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
