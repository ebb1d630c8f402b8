// Arithmetic that gives the same bits on every compiler and CPU.
//
// The C library's sin, exp, pow and their kin do not, so simulation code uses these. They need only + - * / and sqrt,
// compiled with -ffp-contract=off, which `pkg-config --cflags world` passes on.
// Metres, seconds and radians; right-handed, y up.

#ifndef WORLD_MATH_H
#define WORLD_MATH_H

#include <world/api.h>

#define WORLD_PI 3.14159265358979323846

// Special arguments (zeros, infinities, NaN) give what the C standard asks of the function with the same name.
WORLD_API double world_sin(double x);
WORLD_API double world_cos(double x);
WORLD_API double world_tan(double x);
WORLD_API double world_asin(double x);
WORLD_API double world_acos(double x);
WORLD_API double world_atan2(double y, double x);
WORLD_API double world_exp(double x);
WORLD_API double world_ln(double x); // the natural logarithm; world_log writes to the log
WORLD_API double world_pow(double x, double y);

typedef struct world_vec3 {
    float x, y, z;
} world_vec3;

typedef struct world_quat {
    float x, y, z, w;
} world_quat;

// Scales, then rotates, then moves.
typedef struct world_transform {
    world_vec3 position;
    world_quat rotation;
    world_vec3 scale;
} world_transform;

// An affine map: the top three rows of a 4×4 matrix that acts on column vectors. Column 3 is the translation.
typedef struct world_matrix {
    float rows[3][4];
} world_matrix;

static inline world_vec3 world_vec3_make(float x, float y, float z)
{
    world_vec3 v = {x, y, z};
    return v;
}

static inline world_vec3 world_vec3_add(world_vec3 a, world_vec3 b)
{
    return world_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline world_vec3 world_vec3_subtract(world_vec3 a, world_vec3 b)
{
    return world_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline world_vec3 world_vec3_scale(world_vec3 v, float factor)
{
    return world_vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

static inline float world_vec3_dot(world_vec3 a, world_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline world_vec3 world_vec3_cross(world_vec3 a, world_vec3 b)
{
    return world_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

WORLD_API float world_vec3_length(world_vec3 v);
WORLD_API world_vec3 world_vec3_normalize(world_vec3 v); // zero stays zero

static inline world_quat world_quat_make(float x, float y, float z, float w)
{
    world_quat q = {x, y, z, w};
    return q;
}

static inline world_quat world_quat_identity(void)
{
    return world_quat_make(0, 0, 0, 1);
}

// The inverse of a unit quaternion.
static inline world_quat world_quat_conjugate(world_quat q)
{
    return world_quat_make(-q.x, -q.y, -q.z, q.w);
}

// Turns by b, then by a.
static inline world_quat world_quat_multiply(world_quat a, world_quat b)
{
    return world_quat_make(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                           a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                           a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

// Turns a vector by a unit quaternion.
static inline world_vec3 world_quat_rotate(world_quat q, world_vec3 v)
{
    world_vec3 axis = world_vec3_make(q.x, q.y, q.z);
    world_vec3 twice = world_vec3_scale(world_vec3_cross(axis, v), 2);
    return world_vec3_add(world_vec3_add(v, world_vec3_scale(twice, q.w)), world_vec3_cross(axis, twice));
}

// One that is unit to within rounding comes back unchanged; zero becomes the identity.
WORLD_API world_quat world_quat_normalize(world_quat q);

// Turns about the vector's direction by its length.
WORLD_API world_quat world_quat_from_rotation_vector(world_vec3 rotation);
WORLD_API world_quat world_quat_from_axis_angle(world_vec3 axis, float angle);

static inline world_transform world_transform_identity(void)
{
    world_transform transform = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    return transform;
}

// The rotation need not be a unit quaternion: only its direction counts.
WORLD_API world_matrix world_matrix_from_transform(const world_transform *transform);

// Applies b, then a.
WORLD_API world_matrix world_matrix_multiply(const world_matrix *a, const world_matrix *b);
WORLD_API world_vec3 world_matrix_apply(const world_matrix *matrix, world_vec3 point);

// The world's own generator, which is part of its state: SplitMix64, started from the world's seed.
WORLD_API uint64_t world_random_bits(world *w);
WORLD_API double world_random(world *w);                         // uniform in [0, 1)
WORLD_API uint64_t world_random_below(world *w, uint64_t bound); // uniform in [0, bound)

// A file that only reads the world, such as a renderer's, may define WORLD_ALLOW_FAST_MATH.
#if !defined(WORLD_ALLOW_FAST_MATH) &&                                                                                 \
    (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__))
#error "-ffast-math, -Ofast and their parts make results differ between builds; put `pkg-config --cflags world` last"
#endif

#endif
