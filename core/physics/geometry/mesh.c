// Triangles are sorted along a Z-order curve, and the tree splits them where the curve crosses a plane. Its nodes lie
// in the order of a walk, and each knows where its subtree ends, so no query needs a stack.

#include "physics/geometry/mesh.h"

#include "base/array.h"
#include "base/map.h"
#include "base/memory.h"
#include "physics/geometry/weld.h"

enum { LEAF_TRIANGLES = 4, PLACE_BITS = 24, CURVE_BITS = 13 };

typedef struct mesh_node {
    bounds box;
    uint32_t first, count; // of its triangles
    uint32_t end;          // the first node that is not under it
} mesh_node;

struct mesh {
    vec3 *vertices;
    welded_triangle *triangles;
    ARRAY(mesh_node) nodes;
    uint64_t digest;
};

static bool is_leaf(const mesh_node *node)
{
    return node->count <= LEAF_TRIANGLES;
}

static mesh_triangle unpack(const vec3 *vertices, const welded_triangle *triangle)
{
    const uint32_t *corners = triangle->corners;
    return (mesh_triangle){{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]},
                           triangle->index,
                           triangle->front_ridges,
                           triangle->back_ridges};
}

// Building

static uint64_t curve_position(wide_vec3 cell)
{
    uint64_t x = (uint64_t)cell.x, y = (uint64_t)cell.y, z = (uint64_t)cell.z;
    uint64_t position = 0;
    for (int bit = CURVE_BITS - 1; bit >= 0; bit--) {
        position = position << 3 | (x >> bit & 1) << 2 | (z >> bit & 1) << 1 | (y >> bit & 1);
    }
    return position;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Returns a key for each triangle: its position on the curve, then its place before the sort.
static uint64_t *sort_triangles(mesh *self, const welded_mesh *welded)
{
    bounds whole = bounds_around(welded->vertices, welded->vertex_count);
    vec3 size = minus(whole.high, whole.low);
    double cells_per_metre = ((1 << CURVE_BITS) - 1) / (double)greater(size.x, greater(size.y, size.z));
    uint64_t *keys = memory_allocate(welded->triangle_count * sizeof *keys);
    for (size_t i = 0; i < welded->triangle_count; i++) {
        mesh_triangle triangle = unpack(welded->vertices, &welded->triangles[i]);
        bounds box = bounds_around(triangle.corners, 3);
        wide_vec3 middle = wide_times(wide_plus(widened(box.low), widened(box.high)), 0.5);
        keys[i] = curve_position(wide_times(wide_minus(middle, widened(whole.low)), cells_per_metre)) << PLACE_BITS | i;
    }
    qsort(keys, welded->triangle_count, sizeof *keys, compare_keys);
    self->triangles = memory_allocate(welded->triangle_count * sizeof *self->triangles);
    for (size_t i = 0; i < welded->triangle_count; i++) {
        self->triangles[i] = welded->triangles[keys[i] % (1 << PLACE_BITS)];
    }
    return keys;
}

// How many of the keys come before the highest bit that differs among them turns on.
static uint32_t split(const uint64_t *keys, uint32_t count)
{
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(keys[0] ^ keys[count - 1]));
    uint32_t before = 1;
    while (!(keys[before] & bit)) {
        before++;
    }
    return before;
}

static void add_nodes(mesh *self, const uint64_t *keys, size_t count)
{
    ARRAY(mesh_node) waiting = {0};
    array_push(&waiting, (mesh_node){.count = (uint32_t)count});
    while (waiting.count > 0) {
        mesh_node node = array_pop(&waiting);
        array_push(&self->nodes, node);
        if (!is_leaf(&node)) {
            uint32_t before = split(keys + node.first, node.count);
            array_push(&waiting, (mesh_node){.first = node.first + before, .count = node.count - before});
            array_push(&waiting, (mesh_node){.first = node.first, .count = before});
        }
    }
    array_free(&waiting);
}

static void fit_nodes(mesh *self)
{
    for (size_t i = self->nodes.count; i-- > 0;) {
        mesh_node *node = &self->nodes.items[i];
        if (is_leaf(node)) {
            vec3 first = self->vertices[self->triangles[node->first].corners[0]];
            node->box = (bounds){first, first};
            for (size_t k = 0; k < node->count; k++) {
                mesh_triangle triangle = unpack(self->vertices, &self->triangles[node->first + k]);
                node->box = bounds_joined(node->box, bounds_around(triangle.corners, 3));
            }
            node->end = (uint32_t)i + 1;
        } else {
            const mesh_node *second = &self->nodes.items[node[1].end];
            node->box = bounds_joined(node[1].box, second->box);
            node->end = second->end;
        }
    }
}

mesh *mesh_build(const vec3 *vertices, size_t vertex_count, const uint32_t *indices, size_t triangle_count, vec3 scale,
                 world_error *error)
{
    if (triangle_count > MESH_MAX_TRIANGLES) {
        world_error_set(error, WORLD_LIMIT, "has %zu triangles; the most is %d", triangle_count, MESH_MAX_TRIANGLES);
        return NULL;
    }
    welded_mesh welded = weld_mesh(vertices, vertex_count, indices, triangle_count, scale);
    if (welded.triangle_count == 0) {
        world_error_set(error, WORLD_INVALID, "has no triangle with an area");
        return NULL;
    }
    mesh *self = memory_zeroed(1, sizeof *self);
    self->vertices = welded.vertices;
    uint64_t *keys = sort_triangles(self, &welded);
    add_nodes(self, keys, welded.triangle_count);
    fit_nodes(self);
    const uint64_t digests[] = {map_digest(welded.vertices, welded.vertex_count * sizeof *welded.vertices),
                                map_digest(welded.triangles, welded.triangle_count * sizeof *welded.triangles)};
    self->digest = map_digest(digests, sizeof digests);
    free(keys);
    free(welded.triangles);
    return self;
}

void mesh_free(mesh *self)
{
    if (self != NULL) {
        free(self->vertices);
        free(self->triangles);
        array_free(&self->nodes);
        free(self);
    }
}

shape shape_mesh(const mesh *surface)
{
    bounds box = surface->nodes.items[0].box;
    return (shape){.kind = SHAPE_MESH,
                   .mesh = surface,
                   .half = times(minus(box.high, box.low), 0.5F),
                   .centroid = times(plus(box.low, box.high), 0.5F),
                   .outer_radius = length(highest(absolute(box.low), absolute(box.high))),
                   .digest = surface->digest};
}

// Queries

void mesh_visit(const mesh *self, const bounds *box, void (*visit)(const mesh_triangle *triangle, void *context),
                void *context)
{
    for (size_t i = 0; i < self->nodes.count;) {
        const mesh_node *node = &self->nodes.items[i];
        bool met = bounds_overlap(&node->box, box);
        for (size_t k = 0; met && is_leaf(node) && k < node->count; k++) {
            mesh_triangle triangle = unpack(self->vertices, &self->triangles[node->first + k]);
            bounds own = bounds_around(triangle.corners, 3);
            if (bounds_overlap(&own, box)) {
                visit(&triangle, context);
            }
        }
        i = met ? i + 1 : node->end;
    }
}

// The part of a way that is left.
typedef struct stretch {
    double from, to;
} stretch;

static stretch between_walls(stretch left, double low, double high, double per_way)
{
    double from = (per_way > 0 ? low : high) * per_way;
    double to = (per_way > 0 ? high : low) * per_way;
    return (stretch){from > left.from ? from : left.from, to < left.to ? to : left.to};
}

static bool meets(const mesh_path *path, wide_vec3 per_way, const bounds *box, double limit)
{
    wide_vec3 low = wide_minus(wide_minus(widened(box->low), path->start), path->half);
    wide_vec3 high = wide_plus(wide_minus(widened(box->high), path->start), path->half);
    stretch left = between_walls((stretch){0, limit}, low.x, high.x, per_way.x);
    left = between_walls(left, low.y, high.y, per_way.y);
    left = between_walls(left, low.z, high.z, per_way.z);
    return left.from <= left.to;
}

static double reciprocal(double number)
{
    return number != 0 ? 1 / number : 1e100;
}

void mesh_sweep(const mesh *self, const mesh_path *path, double (*visit)(const mesh_triangle *triangle, void *context),
                void *context)
{
    // A little room, so that rounding cannot take a way past the edge or the wall of a box that it only just meets.
    double room = 1e-9 * (1 + wide_length(path->way));
    mesh_path roomy = {path->start, wide_plus(path->half, (wide_vec3){room, room, room}), path->way};
    wide_vec3 per_way = {reciprocal(path->way.x), reciprocal(path->way.y), reciprocal(path->way.z)};
    double limit = 1;
    for (size_t i = 0; i < self->nodes.count && limit >= 0;) {
        const mesh_node *node = &self->nodes.items[i];
        bool met = meets(&roomy, per_way, &node->box, limit);
        for (size_t k = 0; met && is_leaf(node) && k < node->count; k++) {
            mesh_triangle triangle = unpack(self->vertices, &self->triangles[node->first + k]);
            bounds own = bounds_around(triangle.corners, 3);
            limit = meets(&roomy, per_way, &own, limit) ? visit(&triangle, context) : limit;
        }
        i = met ? i + 1 : node->end;
    }
}
