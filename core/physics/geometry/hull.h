// Convex hulls, wrapped around points.

#ifndef PHYSICS_GEOMETRY_HULL_H
#define PHYSICS_GEOMETRY_HULL_H

#include <world/error.h>

#include "physics/geometry/shape.h"

// The hull of finite points, scaled as shape_fit_scale allows. Where it would have more than HULL_MAX_VERTICES, those
// that stand out farthest are kept. NULL if the points enclose no volume, which does not depend on the scale.
hull *hull_build(const vec3 *points, size_t count, vec3 scale, world_error *error);

enum { HULL_CYLINDER_SIDES = 16 };

// A prism along y with the volume of the cylinder that fills a box of this size. A side faces each way along x and z.
hull *hull_build_cylinder(vec3 size);

// Accepts NULL.
void hull_free(hull *self);

// The shape borrows the hull.
shape shape_hull(const hull *solid);

#endif
