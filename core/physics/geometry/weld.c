#include "physics/geometry/weld.h"

#include <float.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "physics/geometry/wide.h"

enum { MAX_NEIGHBOURS = 8 }; // that are looked at across one edge

#define LEAST_BEND 0.02 // the sine of an angle, of about a degree, that still counts as flat

// Returns each vertex's place among those that are kept.
static uint32_t *weld_vertices(welded_mesh *self, const vec3 *vertices, size_t count, vec3 scale)
{
    uint32_t *places = memory_allocate(count * sizeof *places);
    self->vertices = memory_allocate(count * sizeof *self->vertices);
    map known = {0};
    for (size_t i = 0; i < count; i++) {
        vec3 vertex = plus(stretched(vertices[i], scale), (vec3){0}); // which makes -0 into 0
        uint64_t key = map_digest(&vertex, sizeof vertex);
        uint64_t found = map_get(&known, key);
        if (found == 0 || !is_zero(minus(self->vertices[found - 1], vertex))) {
            self->vertices[self->vertex_count] = vertex;
            found = ++self->vertex_count;
            map_set(&known, key, found);
        }
        places[i] = (uint32_t)found - 1;
    }
    map_free(&known);
    return places;
}

static wide_vec3 corner_of(const welded_mesh *self, const welded_triangle *triangle, size_t corner)
{
    return widened(self->vertices[triangle->corners[corner % 3]]);
}

// Whether it is wider than the rounding of its sides.
static bool has_area(const welded_mesh *self, const welded_triangle *triangle)
{
    wide_vec3 a = corner_of(self, triangle, 0), b = corner_of(self, triangle, 1), c = corner_of(self, triangle, 2);
    double sides = wide_length(wide_minus(b, a)) * wide_length(wide_minus(c, a));
    double area = wide_length(wide_normal(a, b, c));
    return area > sides * FLT_EPSILON && area > 1e-18;
}

// A side is one triangle's use of an edge, numbered 3 × triangle + corner. Returns, for each side, the next in a ring
// of those that share its edge.
static uint32_t *link_sides(const welded_mesh *self)
{
    uint32_t *next = memory_allocate(3 * self->triangle_count * sizeof *next);
    map first_sides = {0};
    map_reserve(&first_sides, 3 * self->triangle_count / 2);
    for (uint32_t side = 0; side < 3 * self->triangle_count; side++) {
        uint64_t from = self->triangles[side / 3].corners[side % 3];
        uint64_t to = self->triangles[side / 3].corners[(side + 1) % 3];
        uint64_t key = from < to ? from << 32 | to : to << 32 | from;
        uint64_t first = map_get(&first_sides, key);
        if (first == 0) {
            map_set(&first_sides, key, side + 1);
            next[side] = side;
        } else {
            next[side] = next[first - 1];
            next[first - 1] = side;
        }
    }
    map_free(&first_sides);
    return next;
}

// Neighbours are judged by where they lie, so it does not matter which way they are wound.
static void judge_side(welded_mesh *self, const uint32_t *next, uint32_t side)
{
    welded_triangle *triangle = &self->triangles[side / 3];
    wide_vec3 from = corner_of(self, triangle, side);
    wide_vec3 to = corner_of(self, triangle, side + 1);
    wide_vec3 up = wide_unit(wide_normal(from, to, corner_of(self, triangle, side + 2)));
    wide_vec3 out = wide_unit(wide_cross(wide_minus(to, from), up));
    bool front = true;
    bool back = true;
    for (uint32_t other = next[side], n = 0; other != side && n < MAX_NEIGHBOURS; other = next[other], n++) {
        wide_vec3 tip = wide_minus(corner_of(self, &self->triangles[other / 3], other + 2), from);
        double rise = wide_dot(tip, up);
        double run = wide_dot(tip, out);
        bool level = rise * rise <= LEAST_BEND * LEAST_BEND * (rise * rise + run * run);
        front = front && (level ? run < 0 : rise < 0);
        back = back && (level ? run < 0 : rise > 0);
    }
    triangle->front_ridges |= (uint8_t)(front << side % 3);
    triangle->back_ridges |= (uint8_t)(back << side % 3);
}

welded_mesh weld_mesh(const vec3 *vertices, size_t vertex_count, const uint32_t *indices, size_t triangle_count,
                      vec3 scale)
{
    welded_mesh self = {0};
    if (triangle_count == 0) {
        return self;
    }
    bounds box = bounds_around(vertices, vertex_count);
    scale = shape_fit_scale(&box, scale);
    uint32_t *places = weld_vertices(&self, vertices, vertex_count, scale);
    size_t second = ((scale.x < 0) != (scale.y < 0)) != (scale.z < 0) ? 2 : 1;
    self.triangles = memory_allocate(triangle_count * sizeof *self.triangles);
    for (size_t i = 0; i < triangle_count; i++) {
        const uint32_t *given = &indices[3 * i];
        welded_triangle triangle = {{places[given[0]], places[given[second]], places[given[3 - second]]}, (uint32_t)i};
        if (has_area(&self, &triangle)) {
            self.triangles[self.triangle_count++] = triangle;
        }
    }
    free(places);
    if (self.triangle_count == 0) {
        free(self.vertices);
        free(self.triangles);
        return (welded_mesh){0};
    }
    uint32_t *next = link_sides(&self);
    for (uint32_t side = 0; side < 3 * self.triangle_count; side++) {
        judge_side(&self, next, side);
    }
    free(next);
    return self;
}
