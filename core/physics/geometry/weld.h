// The first half of building a mesh: joining loose triangles into a surface, and finding its ridges.

#ifndef PHYSICS_GEOMETRY_WELD_H
#define PHYSICS_GEOMETRY_WELD_H

#include "physics/geometry/shape.h"

// A mesh_triangle with shared corners.
typedef struct welded_triangle {
    uint32_t corners[3];
    uint32_t index;
    uint8_t front_ridges, back_ridges;
    uint16_t unused; // so that every byte is set, for the digest
} welded_triangle;

typedef struct welded_mesh {
    vec3 *vertices;
    welded_triangle *triangles;
    size_t vertex_count, triangle_count;
} welded_mesh;

// Takes what mesh_build does. The caller frees both arrays, which are NULL if no triangle is left.
welded_mesh weld_mesh(const vec3 *vertices, size_t vertex_count, const uint32_t *indices, size_t triangle_count,
                      vec3 scale);

#endif
