#include "store/kernels.h"

#include <string.h>

// A page is too short for xxHash's own prefetching to pay.
#define XXH_NO_PREFETCH
#include <xxhash.h>

#include "base/memory.h"
#include "math/lanes.h"
#include "math/matrix.h"
#include "store/store.h"

enum { BLOCK = 64, SUMS = 4, VEC3_PAGE_BYTES = 768, AHEAD_BYTES = 3 * VEC3_PAGE_BYTES };

static uint64_t digest(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

#define NEGATIVE_ZERO 0x80000000U
#define EXPONENT 0x7f800000U

static inline bool any_is_set(words lanes)
{
#ifdef KERNELS_AVX2
    return _mm256_movemask_ps((__m256)lanes) != 0;
#else
    return ((lanes[0] | lanes[1]) | (lanes[2] | lanes[3])) != 0;
#endif
}

// Read as integers, no float is less than -0. So with AVX2 one instruction watches for it, where others need two.
static inline words watch_for_negative_zero(words so_far, floats some)
{
#ifdef KERNELS_AVX2
    return (words)_mm256_min_epi32((__m256i)so_far, (__m256i)some);
#else
    return so_far | ((words)((words)some == NEGATIVE_ZERO) & NEGATIVE_ZERO);
#endif
}

// One NaN or infinity makes a sum NaN or infinite, which is quicker to find than testing each number.
static bool floats_are_plain(const float *numbers, size_t count)
{
    floats sums[SUMS] = {0};
    words least[SUMS] = {0};
    for (size_t block = 0; block < count; block += BLOCK) {
        for (size_t i = 0; i < BLOCK / LANES; i++) {
            floats some = lanes_load(numbers + block + i * LANES, 4);
            sums[i % SUMS] += some;
            least[i % SUMS] = watch_for_negative_zero(least[i % SUMS], some);
        }
    }
    words sum = (words)((sums[0] + sums[1]) + (sums[2] + sums[3]));
    words odd = (words)((sum & EXPONENT) == EXPONENT);
    for (size_t i = 0; i < SUMS; i++) {
        odd |= (words)(least[i] == NEGATIVE_ZERO);
    }
    return !any_is_set(odd);
}

// Given its default secret outright, xxHash computes the same through a function that the compiler may specialise, and
// with the size known, its loop unrolls.
__attribute__((flatten)) static uint64_t digest_plain_vectors(const float *numbers)
{
    uint64_t digest = XXH3_64bits_withSecret(numbers, VEC3_PAGE_BYTES, XXH3_kSecret, sizeof XXH3_kSecret);
    return floats_are_plain(numbers, VEC3_PAGE_BYTES / sizeof(float)) ? digest : 0;
}

// The next pages mostly follow this one in memory. Asking for them now keeps the bus busy while this one is hashed, and
// a wrong address does no harm.
static inline void prefetch_ahead(const void *from, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)from + offset + AHEAD_BYTES)); // NOLINT(performance-no-int-to-ptr)
}

static void add_scaled(float *restrict target, const float *restrict source, float factor)
{
#pragma GCC unroll 12
    for (size_t line = 0; line < VEC3_PAGE_BYTES; line += CACHE_LINE_BYTES) {
        prefetch_ahead(target, line);
        prefetch_ahead(source, line);
        for (size_t i = line / sizeof(float); i < (line + CACHE_LINE_BYTES) / sizeof(float); i += LANES) {
            lanes_store(target + i, 4, lanes_load(target + i, 4) + lanes_load(source + i, 4) * factor);
        }
    }
}

enum { MATRIX_FLOATS = 12 };

typedef struct local_page {
    float matrices[PAGE_SLOTS * MATRIX_FLOATS];
    float squares[PAGE_SLOTS];
} local_page;

// As matrix_from_transform, for LANES slots. A result is of no use unless its square is moderate.
static inline void compute_locals(const transform_page *source, size_t first, local_page *restrict locals)
{
    wide p = lanes_load_triples(source->positions + 3 * first);
    wide q = lanes_load_quadruples(source->rotations + 4 * first);
    wide s = lanes_load_triples(source->scales + 3 * first);
    floats xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    floats xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    floats wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    floats square = (xx + yy) + (zz + q.w * q.w);
    floats k = 2 / square;

    const wide rows[3] = {
        {(1 - k * (yy + zz)) * s.x, k * (xy - wz) * s.y, k * (xz + wy) * s.z, p.x},
        {k * (xy + wz) * s.x, (1 - k * (xx + zz)) * s.y, k * (yz - wx) * s.z, p.y},
        {k * (xz - wy) * s.x, k * (yz + wx) * s.y, (1 - k * (xx + yy)) * s.z, p.z},
    };
    for (size_t row = 0; row < 3; row++) {
        lanes_store_quadruples(&locals->matrices[first * MATRIX_FLOATS + 4 * row], MATRIX_FLOATS, rows[row]);
    }
    lanes_store(&locals->squares[first], 4, square);
}

// As matrix_multiply, with a row in each group of lanes. Eight lanes do the middle row twice.
static inline void multiply(const float *a, const float *b, float *restrict product)
{
    static const float bottom_row[4] = {0, 0, 0, 1};
    const floats right[4] = {lanes_repeat(b), lanes_repeat(b + 4), lanes_repeat(b + 8), lanes_repeat(bottom_row)};
    for (size_t at = 0; at + LANES <= MATRIX_FLOATS; at += 4) {
        floats left = lanes_load(a + at, 4);
        floats sum = LANES_SPREAD(left, 0) * right[0] + LANES_SPREAD(left, 1) * right[1] +
                     LANES_SPREAD(left, 2) * right[2] + LANES_SPREAD(left, 3) * right[3];
        lanes_store(product + at, 4, sum);
    }
}

static void compose(const transform_page *source, uint64_t slots, world_matrix *matrices, uint64_t *known)
{
    const world_entity *parents = source->parents;
    size_t page = source->page;
    world_matrix *results = &matrices[page * PAGE_SLOTS];
    local_page locals;
    for (size_t first = 0; first < PAGE_SLOTS; first += LANES) {
        compute_locals(source, first, &locals);
    }
    uint64_t done = known[page];
    EACH_BIT(slots, i) {
        prefetch_ahead(source->positions, i * sizeof(world_vec3));
        prefetch_ahead(source->rotations, i * sizeof(world_quat));
        prefetch_ahead(source->scales, i * sizeof(world_vec3));
        prefetch_ahead(results, i * sizeof *results);
        const float *local = &locals.matrices[i * MATRIX_FLOATS];
        size_t parent = id_slot(parents[i]);
        if (!matrix_square_is_moderate(locals.squares[i])) {
            continue;
        }
        if (parents[i] == 0) {
            memcpy(&results[i], local, sizeof *results);
        } else if ((known[parent / PAGE_SLOTS] & bit_of(parent)) != 0) {
            multiply((const float *)&matrices[parent], local, (float *)&results[i]);
        } else {
            continue;
        }
        done |= bit_of(i);
        known[page] = done;
    }
}

#ifdef KERNELS_AVX2
const kernels kernels_avx2 = {"avx2", digest, floats_are_plain, digest_plain_vectors, add_scaled, compose};
#else
const kernels kernels_portable = {"portable", digest, floats_are_plain, digest_plain_vectors, add_scaled, compose};
#endif
