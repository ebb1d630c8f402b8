// The first half of building a hull: triangles around points with whole coordinates, for which every test is exact.

#ifndef PHYSICS_GEOMETRY_WRAP_H
#define PHYSICS_GEOMETRY_WRAP_H

#include <world/error.h>

#include "physics/geometry/shape.h"

enum {
    WRAP_GRID = 1 << 20,  // coordinates run from 0 to this, so that floats hold them, and 64 bits hold a volume
    WRAP_TOLERANCE = 100, // a point that stands out no farther is not a corner
    WRAP_MAX_TRIANGLES = 2 * HULL_MAX_VERTICES - 4,
};

typedef struct wrapping {
    vec3 vertices[HULL_MAX_VERTICES];
    size_t sources[HULL_MAX_VERTICES];        // each vertex's place among the points
    uint8_t triangles[WRAP_MAX_TRIANGLES][3]; // counter-clockwise from outside
    size_t vertex_count, triangle_count;
} wrapping;

// Takes one point or more. Fails if they enclose no volume.
bool wrap_points(const vec3 *points, size_t count, wrapping *out, world_error *error);

#endif
