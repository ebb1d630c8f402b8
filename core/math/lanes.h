// Vectors of floats for the kernels: eight lanes with AVX2, else four.
//
// Lanes come in groups of four, and nothing here moves a number from one group to another. So the same code serves both
// widths, and the wider one does two groups' work at once.

#ifndef MATH_LANES_H
#define MATH_LANES_H

#include <stdint.h>
#include <string.h>

#ifdef KERNELS_AVX2
#include <immintrin.h>
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(float) };

// LANES_PICK gives lanes i and j of `a`, then k and l of `b`, in each group. LANES_SPREAD fills it with lane i.
// lanes_load and lanes_store find each group `stride` floats after the one before; lanes_repeat loads the same four
// floats into every group.
#ifdef KERNELS_AVX2

#define LANES_PICK(a, b, i, j, k, l) _mm256_shuffle_ps(a, b, _MM_SHUFFLE(l, k, j, i))
#define LANES_SPREAD(a, i) ((floats)_mm256_shuffle_epi32((__m256i)(a), _MM_SHUFFLE(i, i, i, i)))

static inline floats lanes_repeat(const float *from)
{
    return _mm256_broadcast_ps((const void *)from);
}

static inline floats lanes_load(const float *from, size_t stride)
{
    return stride == 4 ? _mm256_loadu_ps(from) : _mm256_loadu2_m128(from + stride, from);
}

static inline void lanes_store(float *to, size_t stride, floats some)
{
    if (stride == 4) {
        _mm256_storeu_ps(to, some);
    } else {
        _mm256_storeu2_m128(to + stride, to, some);
    }
}

#else

#ifdef __clang__
#define LANES_PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, (k) + 4, (l) + 4)
#else
#define LANES_PICK(a, b, i, j, k, l) __builtin_shuffle(a, b, (words){i, j, (k) + 4, (l) + 4})
#endif
#define LANES_SPREAD(a, i) LANES_PICK(a, a, i, i, i, i)

static inline floats lanes_repeat(const float *from)
{
    return (floats){from[0], from[1], from[2], from[3]};
}

static inline floats lanes_load(const float *from, size_t stride)
{
    floats some;
    memcpy(&some, from, sizeof some);
    return some;
}

static inline void lanes_store(float *to, size_t stride, floats some)
{
    memcpy(to, &some, sizeof some);
}

#endif

// One vector or quaternion in each lane.
typedef struct wide {
    floats x, y, z, w;
} wide;

static inline wide lanes_transpose(wide rows)
{
    floats top_left = LANES_PICK(rows.x, rows.y, 0, 1, 0, 1);
    floats top_right = LANES_PICK(rows.x, rows.y, 2, 3, 2, 3);
    floats bottom_left = LANES_PICK(rows.z, rows.w, 0, 1, 0, 1);
    floats bottom_right = LANES_PICK(rows.z, rows.w, 2, 3, 2, 3);
    return (wide){
        LANES_PICK(top_left, bottom_left, 0, 2, 0, 2),
        LANES_PICK(top_left, bottom_left, 1, 3, 1, 3),
        LANES_PICK(top_right, bottom_right, 0, 2, 0, 2),
        LANES_PICK(top_right, bottom_right, 1, 3, 1, 3),
    };
}

static inline wide lanes_load_triples(const float *from)
{
    floats xyzx = lanes_load(from, 12);
    floats yzxy = lanes_load(from + 4, 12);
    floats zxyz = lanes_load(from + 8, 12);
    floats yzyz = LANES_PICK(xyzx, yzxy, 1, 2, 0, 1);
    floats xyxy = LANES_PICK(yzxy, zxyz, 2, 3, 1, 2);
    return (wide){
        LANES_PICK(xyzx, xyxy, 0, 3, 0, 2),
        LANES_PICK(yzyz, xyxy, 0, 2, 1, 3),
        LANES_PICK(yzyz, zxyz, 1, 3, 0, 3),
    };
}

static inline wide lanes_load_quadruples(const float *from)
{
    return lanes_transpose(
        (wide){lanes_load(from, 16), lanes_load(from + 4, 16), lanes_load(from + 8, 16), lanes_load(from + 12, 16)});
}

// Each lane's four numbers go `stride` floats after those of the lane before.
static inline void lanes_store_quadruples(float *to, size_t stride, wide some)
{
    wide rows = lanes_transpose(some);
    lanes_store(to, 4 * stride, rows.x);
    lanes_store(to + stride, 4 * stride, rows.y);
    lanes_store(to + 2 * stride, 4 * stride, rows.z);
    lanes_store(to + 3 * stride, 4 * stride, rows.w);
}

#endif
