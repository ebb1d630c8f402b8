// Vectors of doubles, for the steps in which a tenth of a millimetre meets a thousand kilometres.

#ifndef PHYSICS_GEOMETRY_WIDE_H
#define PHYSICS_GEOMETRY_WIDE_H

#include "physics/geometry/vector.h"

typedef struct wide {
    double x, y, z;
} wide;

static inline wide widened(vec3 v)
{
    return (wide){v.x, v.y, v.z};
}

static inline vec3 narrowed(wide v)
{
    return (vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline wide wide_plus(wide a, wide b)
{
    return (wide){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline wide wide_minus(wide a, wide b)
{
    return (wide){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline wide wide_times(wide v, double factor)
{
    return (wide){v.x * factor, v.y * factor, v.z * factor};
}

static inline wide wide_along(wide a, wide b, double factor)
{
    return wide_plus(a, wide_times(b, factor));
}

static inline wide wide_stretched(wide v, wide factors)
{
    return (wide){v.x * factors.x, v.y * factors.y, v.z * factors.z};
}

static inline double wide_dot(wide a, wide b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline wide wide_cross(wide a, wide b)
{
    return (wide){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double wide_length(wide v)
{
    return sqrt(wide_dot(v, v));
}

// What has no direction gives "up".
static inline wide wide_unit(wide v)
{
    double size = wide_length(v);
    return size > 0 ? wide_times(v, 1 / size) : (wide){0, 1, 0};
}

// Twice as long as the triangle's area, on the side from which its corners run counter-clockwise.
static inline wide wide_normal(wide a, wide b, wide c)
{
    return wide_cross(wide_minus(b, a), wide_minus(c, a));
}

static inline wide wide_apply(const basis *m, wide v)
{
    return wide_along(wide_along(wide_times(widened(m->x), v.x), widened(m->y), v.y), widened(m->z), v.z);
}

static inline wide wide_undo(const basis *m, wide v)
{
    return (wide){wide_dot(widened(m->x), v), wide_dot(widened(m->y), v), wide_dot(widened(m->z), v)};
}

#endif
