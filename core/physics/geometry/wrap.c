// Quickhull. Each triangle has a list of points that lie above it. The highest of all becomes a vertex: the triangles
// that it sees give way to a cone from their rim, and their points move to the cone or are inside for good.

#include "physics/geometry/wrap.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/memory.h"
#include "physics/geometry/distance.h"

#define NO_POINT SIZE_MAX

typedef struct facet {
    uint8_t corners[3];
    int64_t normal[3], offset;
    double per_length; // of the normal
    size_t above;      // the first of a list
    size_t peak;
    double peak_height;
} facet;

typedef struct wrapper {
    const vec3 *points;
    size_t *next; // for each point, the one after it in its list
    wrapping *out;
    facet facets[WRAP_MAX_TRIANGLES];
    size_t facet_count;
} wrapper;

// Its sign is exact.
static double height_above(const facet *side, vec3 point)
{
    int64_t volume = side->normal[0] * (int64_t)point.x + side->normal[1] * (int64_t)point.y +
                     side->normal[2] * (int64_t)point.z - side->offset;
    return (double)volume * side->per_length;
}

static void add_facet(wrapper *self, size_t a, size_t b, size_t c)
{
    INVARIANT(self->facet_count < WRAP_MAX_TRIANGLES);
    const vec3 *vertices = self->out->vertices;
    wide_vec3 normal = wide_normal(widened(vertices[a]), widened(vertices[b]), widened(vertices[c]));
    facet *made = &self->facets[self->facet_count++];
    *made = (facet){.corners = {(uint8_t)a, (uint8_t)b, (uint8_t)c},
                    .normal = {(int64_t)normal.x, (int64_t)normal.y, (int64_t)normal.z},
                    .per_length = 1 / wide_length(normal),
                    .above = NO_POINT};
    made->offset = made->normal[0] * (int64_t)vertices[a].x + made->normal[1] * (int64_t)vertices[a].y +
                   made->normal[2] * (int64_t)vertices[a].z;
}

static size_t add_vertex(wrapper *self, size_t point)
{
    self->out->vertices[self->out->vertex_count] = self->points[point];
    self->out->sources[self->out->vertex_count] = point;
    return self->out->vertex_count++;
}

// Lists the point with the facet, from `first` on, that it is highest above, if any.
static void assign(wrapper *self, size_t point, size_t first)
{
    facet *best = NULL;
    double most = 0;
    for (facet *side = self->facets + first; side < self->facets + self->facet_count; side++) {
        double height = height_above(side, self->points[point]);
        if (height > most) {
            most = height;
            best = side;
        }
    }
    if (best != NULL) {
        self->next[point] = best->above;
        best->above = point;
        if (most > best->peak_height) {
            best->peak_height = most;
            best->peak = point;
        }
    }
}

// Finds the point farthest from a point, a line or a plane, given by an origin and that many unit directions.
static size_t most_remote(const vec3 *points, size_t count, wide_vec3 origin, const wide_vec3 *directions,
                          size_t dimensions, wide_vec3 *offset)
{
    size_t best = 0;
    *offset = (wide_vec3){0};
    for (size_t i = 0; i < count; i++) {
        wide_vec3 rest = wide_minus(widened(points[i]), origin);
        for (size_t d = 0; d < dimensions; d++) {
            rest = wide_along(rest, directions[d], -wide_dot(rest, directions[d]));
        }
        if (wide_dot(rest, rest) > wide_dot(*offset, *offset)) {
            *offset = rest;
            best = i;
        }
    }
    return best;
}

static bool begin_with_tetrahedron(wrapper *self, size_t count, world_error *error)
{
    static const char *const faults[] = {"at one place", "on one line", "in one plane"};
    wide_vec3 directions[3];
    wide_vec3 offset;
    add_vertex(self, most_remote(self->points, count, widened(self->points[0]), NULL, 0, &offset));
    for (size_t d = 0; d < 3; d++) {
        add_vertex(self, most_remote(self->points, count, widened(self->out->vertices[0]), directions, d, &offset));
        if (wide_length(offset) <= WRAP_TOLERANCE) {
            return world_error_set(error, WORLD_INVALID, "the points are all %s; a hull must enclose a volume",
                                   faults[d]);
        }
        directions[d] = wide_unit(offset);
    }
    size_t b = wide_dot(wide_cross(directions[0], directions[1]), directions[2]) < 0 ? 1 : 2;
    size_t c = 3 - b;
    add_facet(self, 0, b, c);
    add_facet(self, b, 0, 3);
    add_facet(self, c, b, 3);
    add_facet(self, 0, c, 3);
    return true;
}

static void raise_cone(wrapper *self, size_t point)
{
    uint64_t seen_edges[HULL_MAX_VERTICES][HULL_MAX_VERTICES / 64] = {{0}};
    size_t lists[WRAP_MAX_TRIANGLES];
    size_t list_count = 0;
    size_t kept = 0;
    for (const facet *side = self->facets; side < self->facets + self->facet_count; side++) {
        if (height_above(side, self->points[point]) <= 0) {
            self->facets[kept++] = *side;
            continue;
        }
        lists[list_count++] = side->above;
        for (size_t i = 0; i < 3; i++) {
            size_t to = side->corners[(i + 1) % 3];
            seen_edges[side->corners[i]][to / 64] |= bit_of(to);
        }
    }
    self->facet_count = kept;
    size_t tip = add_vertex(self, point);
    for (size_t from = 0; from < tip; from++) {
        for (size_t to = 0; to < tip; to++) {
            if ((seen_edges[from][to / 64] & bit_of(to)) && !(seen_edges[to][from / 64] & bit_of(from))) {
                add_facet(self, from, to, tip);
            }
        }
    }
    for (size_t i = 0; i < list_count; i++) {
        for (size_t each = lists[i]; each != NO_POINT;) {
            size_t following = self->next[each];
            assign(self, each, kept);
            each = following;
        }
    }
}

// A vertex may end up inside, or in the middle of a face or an edge.
static bool wrap_once(const vec3 *points, size_t count, wrapping *out, world_error *error)
{
    wrapper self = {.points = points, .out = out};
    *out = (wrapping){0};
    if (!begin_with_tetrahedron(&self, count, error)) {
        return false;
    }
    self.next = memory_allocate(count * sizeof *self.next);
    for (size_t i = 0; i < count; i++) {
        assign(&self, i, 0);
    }
    while (out->vertex_count < HULL_MAX_VERTICES) {
        const facet *best = self.facets;
        for (const facet *side = self.facets; side < self.facets + self.facet_count; side++) {
            best = side->peak_height > best->peak_height ? side : best;
        }
        if (best->above == NO_POINT) {
            break;
        }
        raise_cone(&self, best->peak);
    }
    for (; out->triangle_count < self.facet_count; out->triangle_count++) {
        memcpy(out->triangles[out->triangle_count], self.facets[out->triangle_count].corners, sizeof *out->triangles);
    }
    free(self.next);
    return true;
}

// The latest to be found are the least needed, and go first.
static void keep_only_corners(wrapping *self)
{
    for (size_t i = self->vertex_count; i-- > 0 && self->vertex_count > 4;) {
        vec3 vertex = self->vertices[i];
        size_t source = self->sources[i];
        size_t others = --self->vertex_count;
        self->vertices[i] = self->vertices[others];
        self->sources[i] = self->sources[others];
        if (distance_between(&vertex, 1, self->vertices, others).distance > WRAP_TOLERANCE) {
            self->vertices[others] = vertex;
            self->sources[others] = source;
            self->vertex_count++;
        }
    }
}

bool wrap_points(const vec3 *points, size_t count, wrapping *out, world_error *error)
{
    wrapping rough;
    if (!wrap_once(points, count, &rough, error)) {
        return false;
    }
    keep_only_corners(&rough);
    if (!wrap_once(rough.vertices, rough.vertex_count, out, error)) {
        return false;
    }
    for (size_t i = 0; i < out->vertex_count; i++) {
        out->sources[i] = rough.sources[out->sources[i]];
    }
    return true;
}
