// Vectors of doubles, for the steps in which a tenth of a millimetre meets a thousand kilometres.

#ifndef PHYSICS_GEOMETRY_WIDE_H
#define PHYSICS_GEOMETRY_WIDE_H

#include "physics/geometry/vector.h"

typedef struct wide_vec3 {
    double x, y, z;
} wide_vec3;

static inline wide_vec3 widened(vec3 v)
{
    return (wide_vec3){v.x, v.y, v.z};
}

static inline vec3 narrowed(wide_vec3 v)
{
    return (vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline wide_vec3 wide_plus(wide_vec3 a, wide_vec3 b)
{
    return (wide_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline wide_vec3 wide_minus(wide_vec3 a, wide_vec3 b)
{
    return (wide_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline wide_vec3 wide_times(wide_vec3 v, double factor)
{
    return (wide_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline wide_vec3 wide_along(wide_vec3 a, wide_vec3 b, double factor)
{
    return wide_plus(a, wide_times(b, factor));
}

static inline wide_vec3 wide_stretched(wide_vec3 v, wide_vec3 factors)
{
    return (wide_vec3){v.x * factors.x, v.y * factors.y, v.z * factors.z};
}

static inline double wide_dot(wide_vec3 a, wide_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline wide_vec3 wide_cross(wide_vec3 a, wide_vec3 b)
{
    return (wide_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double wide_length(wide_vec3 v)
{
    return sqrt(wide_dot(v, v));
}

// What has no direction gives "up".
static inline wide_vec3 wide_unit(wide_vec3 v)
{
    double size = wide_length(v);
    return size > 0 ? wide_times(v, 1 / size) : (wide_vec3){0, 1, 0};
}

// Twice as long as the triangle's area, on the side from which its corners run counter-clockwise.
static inline wide_vec3 wide_normal(wide_vec3 a, wide_vec3 b, wide_vec3 c)
{
    return wide_cross(wide_minus(b, a), wide_minus(c, a));
}

static inline wide_vec3 wide_apply(const basis *m, wide_vec3 v)
{
    return wide_along(wide_along(wide_times(widened(m->x), v.x), widened(m->y), v.y), widened(m->z), v.z);
}

static inline wide_vec3 wide_undo(const basis *m, wide_vec3 v)
{
    return (wide_vec3){wide_dot(widened(m->x), v), wide_dot(widened(m->y), v), wide_dot(widened(m->z), v)};
}

#endif
