// The arithmetic of physics, under names short enough for formulas to read as formulas.

#ifndef PHYSICS_GEOMETRY_VECTOR_H
#define PHYSICS_GEOMETRY_VECTOR_H

#include <math.h>
#include <world/math.h>

#include "base/finite.h"

typedef world_vec3 vec3;

// Unlike fminf and fmaxf, these are one instruction, and give `b` if either is NaN, on every CPU.
static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

static inline float clamped(float number, float low, float high)
{
    return lesser(greater(number, low), high);
}

static inline vec3 plus(vec3 a, vec3 b)
{
    return world_vec3_add(a, b);
}

static inline vec3 minus(vec3 a, vec3 b)
{
    return world_vec3_subtract(a, b);
}

static inline vec3 times(vec3 v, float factor)
{
    return world_vec3_scale(v, factor);
}

static inline vec3 negated(vec3 v)
{
    return (vec3){-v.x, -v.y, -v.z};
}

// a + b × factor
static inline vec3 along(vec3 a, vec3 b, float factor)
{
    return plus(a, times(b, factor));
}

// Lane by lane.
static inline vec3 stretched(vec3 v, vec3 factors)
{
    return (vec3){v.x * factors.x, v.y * factors.y, v.z * factors.z};
}

static inline vec3 absolute(vec3 v)
{
    return (vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)};
}

static inline vec3 lowest(vec3 a, vec3 b)
{
    return (vec3){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

static inline vec3 highest(vec3 a, vec3 b)
{
    return (vec3){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}

static inline float dot(vec3 a, vec3 b)
{
    return world_vec3_dot(a, b);
}

static inline vec3 cross(vec3 a, vec3 b)
{
    return world_vec3_cross(a, b);
}

static inline float length(vec3 v)
{
    return sqrtf(dot(v, v));
}

static inline bool is_zero(vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

// In the form that state holds.
static inline vec3 finite_vector(vec3 v)
{
    return (vec3){finite_float(v.x), finite_float(v.y), finite_float(v.z)};
}

static inline world_quat finite_rotation(world_quat q)
{
    return (world_quat){finite_float(q.x), finite_float(q.y), finite_float(q.z), finite_float(q.w)};
}

// The same direction, no longer than `limit`.
static inline vec3 limited(vec3 v, float limit)
{
    float square = dot(v, v);
    return square > limit * limit ? times(world_vec3_normalize(v), limit) : v;
}

// A 3×3 matrix, by columns. For a rotation, these are the turned axes.
typedef struct basis {
    vec3 x, y, z;
} basis;

static inline basis basis_diagonal(vec3 d)
{
    return (basis){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

// Of a unit quaternion.
static inline basis basis_of(world_quat q)
{
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    float xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (basis){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                   {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                   {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline vec3 basis_apply(const basis *m, vec3 v)
{
    return along(along(times(m->x, v.x), m->y, v.y), m->z, v.z);
}

// Applies the transpose, which undoes a rotation.
static inline vec3 basis_undo(const basis *m, vec3 v)
{
    return (vec3){dot(m->x, v), dot(m->y, v), dot(m->z, v)};
}

static inline basis basis_transposed(const basis *m)
{
    return (basis){{m->x.x, m->y.x, m->z.x}, {m->x.y, m->y.y, m->z.y}, {m->x.z, m->y.z, m->z.z}};
}

// Applies b, then a.
static inline basis basis_multiply(const basis *a, const basis *b)
{
    return (basis){basis_apply(a, b->x), basis_apply(a, b->y), basis_apply(a, b->z)};
}

static inline basis basis_plus(basis a, basis b)
{
    return (basis){plus(a.x, b.x), plus(a.y, b.y), plus(a.z, b.z)};
}

static inline basis basis_times(basis m, float factor)
{
    return (basis){times(m.x, factor), times(m.y, factor), times(m.z, factor)};
}

// A tensor, such as an inertia, as seen from outside a frame: axes × m × axesᵀ.
static inline basis basis_turned(const basis *axes, const basis *m)
{
    basis half = basis_multiply(axes, m);
    basis back = basis_transposed(axes);
    return basis_multiply(&half, &back);
}

// Zeroes if there is no inverse. Dividing by the largest entry first keeps the determinant within a float's range.
static inline basis basis_inverse(basis m)
{
    vec3 most = highest(absolute(m.x), highest(absolute(m.y), absolute(m.z)));
    float unit = 1 / greater(most.x, greater(most.y, most.z));
    m = basis_times(m, unit);
    basis rows = {cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};
    float factor = unit / dot(m.x, rows.x);
    return isfinite(factor) ? basis_times(basis_transposed(&rows), factor) : (basis){0};
}

// Turns about the vector's direction by its length, which must be π at most.
static inline world_quat rotation_by(vec3 turn)
{
    float s = dot(turn, turn) / 4;
    float sine = (1 + s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880))))) / 2;
    float cosine = 1 + s * (-0.5F + s * (1.0F / 24 + s * (-1.0F / 720 + s * (1.0F / 40320 - s * (1.0F / 3628800)))));
    return (world_quat){turn.x * sine, turn.y * sine, turn.z * sine, cosine};
}

// Where a shape is. Its scale is part of the shape.
typedef struct placement {
    vec3 origin;
    basis axes;
} placement;

static inline vec3 placement_apply(const placement *place, vec3 point)
{
    return plus(place->origin, basis_apply(&place->axes, point));
}

// A box along the world's axes.
typedef struct bounds {
    vec3 low, high;
} bounds;

static inline bool bounds_overlap(const bounds *a, const bounds *b)
{
    return ((a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) & (b->low.y <= a->high.y) &
            (a->low.z <= b->high.z) & (b->low.z <= a->high.z)) != 0;
}

static inline bool bounds_contain(const bounds *outer, const bounds *inner)
{
    return outer->low.x <= inner->low.x && outer->low.y <= inner->low.y && outer->low.z <= inner->low.z &&
           inner->high.x <= outer->high.x && inner->high.y <= outer->high.y && inner->high.z <= outer->high.z;
}

static inline bounds bounds_joined(bounds a, bounds b)
{
    return (bounds){lowest(a.low, b.low), highest(a.high, b.high)};
}

// Of one point or more.
static inline bounds bounds_around(const vec3 *points, size_t count)
{
    bounds box = {points[0], points[0]};
    for (size_t i = 1; i < count; i++) {
        box = bounds_joined(box, (bounds){points[i], points[i]});
    }
    return box;
}

static inline bounds bounds_grown(bounds box, float margin)
{
    vec3 all = {margin, margin, margin};
    return (bounds){minus(box.low, all), plus(box.high, all)};
}

// All that the box covers on its way.
static inline bounds bounds_swept(bounds box, vec3 way)
{
    return (bounds){plus(box.low, lowest(way, (vec3){0})), plus(box.high, highest(way, (vec3){0}))};
}

#endif
