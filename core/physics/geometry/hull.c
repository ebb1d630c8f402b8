// Puts points on a grid that is stretched over their bounds, wraps them there, and merges the triangles into faces.
// Only then is the scale applied, so a hull has the same faces at every scale.

#include "physics/geometry/hull.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "physics/geometry/wide.h"
#include "physics/geometry/wrap.h"

enum { MAX_EDGES = 3 * WRAP_MAX_TRIANGLES / 2 };

typedef struct builder {
    wrapping wrapped;
    uint8_t triangle_at[HULL_MAX_VERTICES][HULL_MAX_VERTICES]; // by an edge's vertices, counter-clockwise
    wide_vec3 normals[WRAP_MAX_TRIANGLES];                     // as long as twice the area
    bool merged[WRAP_MAX_TRIANGLES];
    wide_vec3 cell; // of the grid, once scaled

    vec3 vertices[HULL_MAX_VERTICES];
    hull_face faces[WRAP_MAX_TRIANGLES];
    hull_edge edges[MAX_EDGES];
    uint16_t corners[2 * MAX_EDGES];
    size_t face_count, edge_count, corner_count;
} builder;

typedef struct polygon {
    uint8_t corners[HULL_MAX_VERTICES];
    size_t count;
    wide_vec3 normal; // of its first triangle
    wide_vec3 area;
} polygon;

static wide_vec3 spot(const builder *self, size_t vertex)
{
    return widened(self->wrapped.vertices[vertex]);
}

static size_t third_corner(const uint8_t *triangle, size_t a, size_t b)
{
    return (size_t)triangle[0] + triangle[1] + triangle[2] - a - b;
}

static bool turns_left(const builder *self, const polygon *face, size_t a, size_t b, size_t c)
{
    return wide_dot(wide_normal(spot(self, a), spot(self, b), spot(self, c)), face->normal) > 0;
}

// Takes in the triangle beyond one edge, if the face stays flat and convex.
static bool extend(builder *self, polygon *face, size_t edge)
{
    size_t before = face->corners[(edge + face->count - 1) % face->count];
    size_t from = face->corners[edge];
    size_t to = face->corners[(edge + 1) % face->count];
    size_t after = face->corners[(edge + 2) % face->count];
    size_t beyond = self->triangle_at[to][from];
    size_t tip = third_corner(self->wrapped.triangles[beyond], from, to);
    double depth = wide_dot(wide_minus(spot(self, face->corners[0]), spot(self, tip)), face->normal);
    if (self->merged[beyond] || depth > WRAP_TOLERANCE / 2.0 || memchr(face->corners, (int)tip, face->count) != NULL ||
        !turns_left(self, face, before, from, tip) || !turns_left(self, face, from, tip, to) ||
        !turns_left(self, face, tip, to, after)) {
        return false;
    }
    memmove(&face->corners[edge + 2], &face->corners[edge + 1], face->count++ - edge - 1);
    face->corners[edge + 1] = (uint8_t)tip;
    face->area = wide_plus(face->area, self->normals[beyond]);
    self->merged[beyond] = true;
    return true;
}

static void add_face(builder *self, size_t seed)
{
    polygon face = {.count = 3, .normal = wide_unit(self->normals[seed]), .area = self->normals[seed]};
    memcpy(face.corners, self->wrapped.triangles[seed], 3);
    self->merged[seed] = true;
    for (size_t edge = 0; edge < face.count;) {
        edge += extend(self, &face, edge) ? 0 : 1;
    }
    wide_vec3 cell = self->cell;
    wide_vec3 normal = wide_unit((wide_vec3){face.area.x / cell.x, face.area.y / cell.y, face.area.z / cell.z});
    hull_face *made = &self->faces[self->face_count++];
    *made = (hull_face){narrowed(normal), -FLT_MAX, (uint16_t)self->corner_count, (uint16_t)face.count};
    for (size_t i = 0; i < self->wrapped.vertex_count; i++) {
        made->offset = greater(made->offset, dot(made->normal, self->vertices[i]));
    }
    bool mirrored = cell.x * cell.y * cell.z < 0;
    for (size_t i = 0; i < face.count; i++) {
        self->corners[self->corner_count++] = face.corners[mirrored ? face.count - 1 - i : i];
    }
}

// Large triangles go first, because they tell best where a plane lies.
static void add_faces(builder *self)
{
    size_t count = self->wrapped.triangle_count;
    double sizes[WRAP_MAX_TRIANGLES];
    for (size_t i = 0; i < count; i++) {
        const uint8_t *corners = self->wrapped.triangles[i];
        self->normals[i] = wide_normal(spot(self, corners[0]), spot(self, corners[1]), spot(self, corners[2]));
        sizes[i] = wide_dot(self->normals[i], self->normals[i]);
        for (size_t k = 0; k < 3; k++) {
            self->triangle_at[corners[k]][corners[(k + 1) % 3]] = (uint8_t)i;
        }
    }
    for (size_t seed = 0; seed < count;) {
        seed = count;
        for (size_t i = 0; i < count; i++) {
            seed = !self->merged[i] && (seed == count || sizes[i] > sizes[seed]) ? i : seed;
        }
        if (seed < count) {
            add_face(self, seed);
        }
    }
}

static void add_edges(builder *self)
{
    uint16_t met[HULL_MAX_VERTICES][HULL_MAX_VERTICES] = {{0}}; // an edge's place plus 1
    for (size_t f = 0; f < self->face_count; f++) {
        const hull_face *face = &self->faces[f];
        for (size_t i = 0; i < face->count; i++) {
            uint16_t from = self->corners[face->first + i];
            uint16_t to = self->corners[face->first + (i + 1) % face->count];
            if (met[to][from] != 0) {
                self->edges[met[to][from] - 1].right = (uint16_t)f;
            } else {
                self->edges[self->edge_count++] = (hull_edge){from, to, (uint16_t)f};
                met[from][to] = (uint16_t)self->edge_count;
            }
        }
    }
}

static const void *append(char **end, const void *items, size_t size)
{
    *end += size;
    return memcpy(*end - size, items, size);
}

static hull *pack(const builder *self)
{
    size_t vertex_bytes = self->wrapped.vertex_count * sizeof *self->vertices;
    size_t face_bytes = self->face_count * sizeof *self->faces;
    size_t edge_bytes = self->edge_count * sizeof *self->edges;
    size_t corner_bytes = self->corner_count * sizeof *self->corners;
    hull *made = memory_allocate(sizeof *made + vertex_bytes + face_bytes + edge_bytes + corner_bytes);
    *made = (hull){
        .vertex_count = self->wrapped.vertex_count, .face_count = self->face_count, .edge_count = self->edge_count};
    char *end = (char *)(made + 1);
    made->vertices = append(&end, self->vertices, vertex_bytes);
    made->faces = append(&end, self->faces, face_bytes);
    made->edges = append(&end, self->edges, edge_bytes);
    made->corners = append(&end, self->corners, corner_bytes);
    return made;
}

// A thin axis is not stretched so far that the points' own rounding would pass for thickness.
static wide_vec3 grid_cell(const bounds *box)
{
    vec3 reach = highest(absolute(box->low), absolute(box->high));
    double largest = greater(greater(reach.x, reach.y), greater(reach.z, FLT_MIN));
    double least = largest * 2 * FLT_EPSILON / WRAP_TOLERANCE;
    wide_vec3 cell = wide_times(wide_minus(widened(box->high), widened(box->low)), 1.0 / WRAP_GRID);
    return (wide_vec3){cell.x > least ? cell.x : least, cell.y > least ? cell.y : least,
                       cell.z > least ? cell.z : least};
}

static bool wrap_on_grid(builder *self, const vec3 *points, size_t count, const bounds *box, world_error *error)
{
    wide_vec3 cell = self->cell = grid_cell(box);
    vec3 *spots = memory_allocate(count * sizeof *spots);
    for (size_t i = 0; i < count; i++) {
        wide_vec3 p = wide_minus(widened(points[i]), widened(box->low));
        spots[i] =
            narrowed((wide_vec3){floor(p.x / cell.x + 0.5), floor(p.y / cell.y + 0.5), floor(p.z / cell.z + 0.5)});
    }
    bool wrapped = wrap_points(spots, count, &self->wrapped, error);
    free(spots);
    return wrapped;
}

hull *hull_build(const vec3 *points, size_t count, vec3 scale, world_error *error)
{
    if (count < 4) {
        world_error_set(error, WORLD_INVALID, "a hull needs at least 4 points, not %zu", count);
        return NULL;
    }
    bounds box = bounds_around(points, count);
    builder *self = memory_zeroed(1, sizeof *self);
    hull *made = NULL;
    if (wrap_on_grid(self, points, count, &box, error)) {
        scale = shape_fit_scale(&box, scale);
        self->cell = wide_stretched(self->cell, widened(scale));
        for (size_t i = 0; i < self->wrapped.vertex_count; i++) {
            self->vertices[i] = stretched(points[self->wrapped.sources[i]], scale);
        }
        add_faces(self);
        add_edges(self);
        made = pack(self);
    }
    free(self);
    return made;
}

hull *hull_build_cylinder(vec3 size)
{
    double step = 2 * WORLD_PI / HULL_CYLINDER_SIDES;
    double radius = sqrt(step / world_sin(step)) / 2;
    vec3 points[2 * HULL_CYLINDER_SIDES];
    for (size_t i = 0; i < HULL_CYLINDER_SIDES; i++) {
        double angle = ((double)i + 0.5) * step;
        points[2 * i] = narrowed((wide_vec3){radius * world_cos(angle), 0.5, radius * world_sin(angle)});
        points[2 * i + 1] = negated(points[2 * i]);
    }
    world_error unused;
    return hull_build(points, WORLD_COUNT(points), lowest(size, (vec3){SHAPE_LARGEST, SHAPE_LARGEST, SHAPE_LARGEST}),
                      &unused);
}

void hull_free(hull *self)
{
    free(self);
}
