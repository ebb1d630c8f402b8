// The closest points of two convex sets, each given by the points that it is wrapped around.

#ifndef PHYSICS_GEOMETRY_DISTANCE_H
#define PHYSICS_GEOMETRY_DISTANCE_H

#include "physics/geometry/shape.h"
#include "physics/geometry/wide.h"

typedef struct closest_points {
    vec3 on_a, on_b;
    vec3 normal;    // from A to B; zero where they touch or overlap
    float distance; // 0 where they touch or overlap, and then the points are one that they share
} closest_points;

// Both sets are in one space, and neither is empty.
closest_points distance_between(const vec3 *a, size_t a_count, const vec3 *b, size_t b_count);

typedef struct wide_closest_points {
    wide_vec3 on_b, normal;
    double distance;
} wide_closest_points;

// The same before rounding, with A moved by `shift`.
wide_closest_points distance_shifted(const vec3 *a, size_t a_count, wide_vec3 shift, const vec3 *b, size_t b_count);

// A convex shape is all that lies within its `radius` of its core: a point, a segment, or the corners of a box or a
// hull. Writes those points, at most HULL_MAX_VERTICES, and returns their number. `place` may be NULL.
size_t shape_core(const shape *self, const placement *place, vec3 *points);

#endif
