// A vector in each lane, for the solver's kernels and the searches of hulls and trees.

#ifndef PHYSICS_GEOMETRY_TRIPLES_H
#define PHYSICS_GEOMETRY_TRIPLES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "math/lanes.h"
#include "physics/geometry/vector.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LANES_INLINE __attribute__((always_inline)) static inline

typedef struct triple {
    floats x, y, z;
} triple;

// Where `condition` holds, `yes`.
#define LANES_CHOOSE(condition, yes, no) lanes_blend((words)(condition), yes, no)

LANES_INLINE floats lanes_of(float number)
{
    return number - (floats){0};
}

LANES_INLINE floats lanes_blend(words condition, floats yes, floats no)
{
    return (floats)(((words)yes & condition) | ((words)no & ~condition));
}

// A bit for each lane in which a comparison holds.
LANES_INLINE unsigned lanes_bits(words condition)
{
#ifdef KERNELS_AVX2
    return (unsigned)_mm256_movemask_ps((floats)condition);
#elif defined(__SSE2__)
    return (unsigned)_mm_movemask_ps((floats)condition);
#else
    return (condition[0] & 1) | (condition[1] & 2) | (condition[2] & 4) | (condition[3] & 8);
#endif
}

// Like the instructions, these give `b` if either is NaN.
#ifdef KERNELS_AVX2
#define lanes_lesser _mm256_min_ps
#define lanes_greater _mm256_max_ps
#define lanes_root _mm256_sqrt_ps
#elif defined(__SSE2__)
#define lanes_lesser _mm_min_ps
#define lanes_greater _mm_max_ps
#define lanes_root _mm_sqrt_ps
#else
LANES_INLINE floats lanes_lesser(floats a, floats b)
{
    return LANES_CHOOSE(a < b, a, b);
}

LANES_INLINE floats lanes_greater(floats a, floats b)
{
    return LANES_CHOOSE(a > b, a, b);
}

LANES_INLINE floats lanes_root(floats a)
{
    return (floats){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}
#endif

// Zero where the number is not positive.
LANES_INLINE floats lanes_reciprocal(floats a)
{
    return LANES_CHOOSE(a > 1e-30F, 1 / a, lanes_of(0));
}

// Loads four floats from `offset` bytes into each lane's own record.
LANES_INLINE wide lanes_gather(void *const *records, size_t offset)
{
    floats rows[4];
    for (size_t i = 0; i < 4; i++) {
        const float *first = (const float *)((const char *)records[i] + offset);
#ifdef KERNELS_AVX2
        rows[i] = _mm256_loadu2_m128((const float *)((const char *)records[i + 4] + offset), first);
#else
        rows[i] = lanes_load(first, 4);
#endif
    }
    return lanes_transpose((wide){rows[0], rows[1], rows[2], rows[3]});
}

LANES_INLINE void lanes_scatter(void *const *records, size_t offset, wide some)
{
    some = lanes_transpose(some);
    const floats rows[4] = {some.x, some.y, some.z, some.w};
    for (size_t i = 0; i < 4; i++) {
        float *first = (float *)((char *)records[i] + offset);
#ifdef KERNELS_AVX2
        _mm256_storeu2_m128((float *)((char *)records[i + 4] + offset), first, rows[i]);
#else
        lanes_store(first, 4, rows[i]);
#endif
    }
}

LANES_INLINE triple triple_of(wide some)
{
    return (triple){some.x, some.y, some.z};
}

LANES_INLINE triple triple_spread(vec3 v)
{
    return (triple){lanes_of(v.x), lanes_of(v.y), lanes_of(v.z)};
}

LANES_INLINE floats lanes_magnitudes(floats some)
{
    return (floats)((words)some & 0x7FFFFFFFU);
}

LANES_INLINE triple triple_plus(triple a, triple b)
{
    return (triple){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANES_INLINE triple triple_minus(triple a, triple b)
{
    return (triple){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANES_INLINE triple triple_times(triple v, floats factor)
{
    return (triple){v.x * factor, v.y * factor, v.z * factor};
}

LANES_INLINE triple triple_stretched(triple a, triple b)
{
    return (triple){a.x * b.x, a.y * b.y, a.z * b.z};
}

LANES_INLINE floats triple_dot(triple a, triple b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANES_INLINE triple triple_cross(triple a, triple b)
{
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#ifndef KERNELS_AVX2
LANES_INLINE triple triple_from(vec3 a, vec3 b, vec3 c, vec3 d)
{
    return (triple){{a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}};
}

LANES_INLINE vec3 triple_lane(const triple *self, size_t lane)
{
    return (vec3){self->x[lane], self->y[lane], self->z[lane]};
}

// Whether two boxes are no farther apart than `margin` along any axis. For the loops that do little else.
LANES_INLINE bool lanes_within(const bounds *a, const bounds *b, float margin)
{
    floats low = lanes_greater(lanes_load((const float *)a, 4), lanes_load((const float *)b, 4));
    floats high = lanes_lesser(lanes_load((const float *)a + 2, 4), lanes_load((const float *)b + 2, 4));
    return (lanes_bits((words)(low - margin <= LANES_PICK(high, high, 1, 2, 3, 3))) & 7) == 7;
}

LANES_INLINE bool lanes_overlap(const bounds *a, const bounds *b)
{
    return lanes_within(a, b, 0);
}
#endif

// A symmetric matrix: its diagonal, and xy, xz and yz.
typedef struct tensor {
    triple diagonal, cross;
} tensor;

LANES_INLINE triple tensor_apply(const tensor *m, triple v)
{
    return (triple){m->diagonal.x * v.x + m->cross.x * v.y + m->cross.y * v.z,
                    m->cross.x * v.x + m->diagonal.y * v.y + m->cross.z * v.z,
                    m->cross.y * v.x + m->cross.z * v.y + m->diagonal.z * v.z};
}

#endif
