// Triangle meshes that never change, each with a tree of boxes over its triangles.

#ifndef PHYSICS_GEOMETRY_MESH_H
#define PHYSICS_GEOMETRY_MESH_H

#include <world/error.h>

#include "physics/geometry/shape.h"
#include "physics/geometry/wide.h"

enum { MESH_MAX_TRIANGLES = 1 << 24 };

// Takes finite vertices, and three indices into them for each triangle; scales them as shape_fit_scale allows.
// Vertices at one place become one, and triangles without area are dropped. NULL if that leaves none.
// A triangle keeps its place in the input as its `index`, and its front under a mirror.
mesh *mesh_build(const vec3 *vertices, size_t vertex_count, const uint32_t *indices, size_t triangle_count, vec3 scale,
                 world_error *error);

// Accepts NULL.
void mesh_free(mesh *self);

// The shape borrows the mesh. Its `centroid` and `half` are those of the box around it.
shape shape_mesh(const mesh *surface);

// A box on its way through a mesh's own space.
typedef struct mesh_path {
    wide_vec3 start, half, way;
} mesh_path;

// Visits each triangle that the box may touch. `visit` returns the fraction of the way that is still of interest;
// a negative one ends the walk.
void mesh_sweep(const mesh *self, const mesh_path *path, double (*visit)(const mesh_triangle *triangle, void *context),
                void *context);

#endif
