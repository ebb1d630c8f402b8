// Contacts between hulls. The direction that parts two hulls best is a face's normal, or lies across an edge of each.
// A face gives a patch by clipping the other hull's opposing face to its outline.

#include "base/bits.h"
#include "physics/geometry/collide.h"
#include "physics/geometry/distance.h"
#include "physics/geometry/triples.h"

typedef struct face_gap {
    size_t face;
    float gap;
} face_gap;

typedef struct edges_gap {
    size_t first, second;
    vec3 normal;
    float gap;
} edges_gap;

// Four faces at a time. Lanes left over repeat the last.
static face_gap best_face(const hull *owner, const hull *other, float margin)
{
    face_gap best = {0, -INFINITY};
    for (size_t first = 0; first < owner->face_count && best.gap <= margin; first += LANES) {
        void *faces[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            faces[lane] =
                (void *)&owner->faces[first + lane < owner->face_count ? first + lane : owner->face_count - 1];
        }
        wide planes = lanes_gather(faces, offsetof(hull_face, normal));
        floats least = lanes_of(INFINITY);
        for (size_t i = 0; i < other->vertex_count; i++) {
            least = lanes_lesser(least, triple_dot(triple_of(planes), triple_spread(other->vertices[i])));
        }
        floats gaps = least - planes.w;
        for (size_t lane = 0; lane < LANES; lane++) {
            best.face = gaps[lane] > best.gap ? first + lane : best.face;
            best.gap = greater(gaps[lane], best.gap);
        }
    }
    return best;
}

static size_t deepest_vertex(const hull *self, vec3 normal)
{
    size_t deepest = 0;
    float least = INFINITY;
    for (size_t i = 0; i < self->vertex_count; i++) {
        float height = dot(self->vertices[i], normal);
        deepest = height < least ? i : deepest;
        least = lesser(height, least);
    }
    return deepest;
}

// An edge cannot part the hulls by `gap` if some point of the other lies deeper than that behind both of its faces.
static void list_edges(const hull *owner, size_t face, const hull *other, float gap, edge_list *list)
{
    vec3 witness = other->vertices[deepest_vertex(other, owner->faces[face].normal)];
    bool is_open[HULL_MAX_FACES];
    for (size_t i = 0; i < owner->face_count; i++) {
        is_open[i] = dot(owner->faces[i].normal, witness) - owner->faces[i].offset >= lesser(gap, 0);
    }
    hull_list_edges(owner, is_open, list);
}

// The normals of the faces on either side of four edges.
typedef struct edge_sides {
    triple left, right;
} edge_sides;

static void find_sides(const hull *self, const edge_list *list, edge_sides *sides)
{
    for (size_t first = 0; first < list->count; first += LANES) {
        void *left[LANES], *right[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            const hull_edge *edge = &self->edges[list->edges[first + lane]];
            left[lane] = (void *)&self->faces[edge->left];
            right[lane] = (void *)&self->faces[edge->right];
        }
        sides[first / LANES] = (edge_sides){triple_of(lanes_gather(left, offsetof(hull_face, normal))),
                                            triple_of(lanes_gather(right, offsetof(hull_face, normal)))};
    }
}

// The directions in which an edge is outermost form an arc between its faces' normals, and two edges can touch only
// where the arc of one meets the opposite of the other's. Finding that direction as a blend of two normals, and not as
// a cross product, keeps it sound for edges that are parallel.
static void try_edge(const hull *first, size_t index, const hull *second, const edge_list *others,
                     const edge_sides *sides, edges_gap *best)
{
    rod edge = hull_edge_rod(first, index);
    vec3 way = minus(edge.to, edge.from);
    triple ways = triple_spread(way);
    triple into_left = triple_spread(cross(first->faces[first->edges[index].left].normal, way));
    triple into_right = triple_spread(cross(way, first->faces[first->edges[index].right].normal));
    for (size_t i = 0; i < others->count; i += LANES, sides++) {
        floats left = triple_dot(sides->left, ways), right = triple_dot(sides->right, ways);
        triple blends = triple_plus(triple_times(sides->left, lanes_magnitudes(right)),
                                    triple_times(sides->right, lanes_magnitudes(left)));
        words do_meet =
            (words)((left * right < 0) & (triple_dot(blends, into_left) >= 0) & (triple_dot(blends, into_right) >= 0));
        EACH_BIT(lanes_bits(do_meet), lane) {
            size_t other = others->edges[i + lane];
            vec3 blend = triple_lane(&blends, lane);
            vec3 normal = negated(world_vec3_normalize(blend));
            float gap = dot(normal, minus(second->vertices[second->edges[other].from], edge.from));
            if (gap > best->gap && !is_zero(blend)) {
                *best = (edges_gap){index, other, normal, gap};
            }
        }
    }
}

// Of the faces at the deepest vertex, the one that most nearly opposes the normal.
static size_t opposing_face(const hull *self, vec3 normal)
{
    size_t deepest = deepest_vertex(self, normal);
    size_t best = 0;
    float least = INFINITY;
    for (size_t i = 0; i < self->edge_count; i++) {
        const hull_edge *edge = &self->edges[i];
        if (edge->from == deepest || edge->to == deepest) {
            size_t face = edge->from == deepest ? edge->left : edge->right;
            float facing = dot(self->faces[face].normal, normal);
            if (facing < least) {
                least = facing;
                best = face;
            }
        }
    }
    return best;
}

void collide_face_hull(const hull *first, size_t face, const hull *second, vec3 toward, contact_range range,
                       patch *result)
{
    const hull_face *reference = &first->faces[face];
    size_t opposing = opposing_face(second, toward);
    const hull_face *incident = &second->faces[opposing];
    polygon outline;
    outline.count = incident->count;
    for (size_t i = 0; i < outline.count; i++) {
        outline.corners[i] = polygon_corner_at(hull_corner(second, incident, i), i, outline.count);
    }

    // Cutting a little wide leaves a face whole that only rounding pushes over the edge of its equal.
    for (size_t i = 0; i < reference->count; i++) {
        vec3 corner = hull_corner(first, reference, i);
        vec3 outward = cross(minus(hull_corner(first, reference, i + 1), corner), reference->normal);
        polygon_cut(&outline, corner, outward, length(outward) * range.tolerance / 4, i);
    }
    uint32_t base = feature_base((uint32_t)(face * HULL_MAX_FACES + opposing));
    patch_start(result, reference->normal);
    for (size_t i = 0; i < outline.count; i++) {
        polygon_corner corner = outline.corners[i];
        patch_add(result, corner.position, dot(corner.position, reference->normal) - reference->offset,
                  base + corner_feature(corner), range.margin);
    }
}

static void collide_second_face(const hull *first, const hull *second, size_t face, contact_range range, patch *result)
{
    collide_face_hull(second, face, first, second->faces[face].normal, range, result);
    result->normal = negated(result->normal);
    result->way_out = result->normal;
    for (size_t i = 0; i < result->count; i++) {
        result->points[i].feature += FEATURE_MASK / 2;
    }
}

bool collide_corners(const vec3 *first, size_t first_count, const vec3 *second, size_t second_count,
                     contact_range range, patch *result)
{
    closest_points closest = distance_between(first, first_count, second, second_count);
    if (closest.distance <= 0 || closest.distance >= patch_deepest(result) - range.tolerance) {
        return false;
    }
    patch_start(result, closest.normal);
    patch_add(result, closest.on_b, closest.distance, FEATURE_MASK, range.margin);
    return true;
}

void collide_hulls(const hull *first, const hull *second, contact_range range, patch *result)
{
    result->count = 0;
    face_gap own = best_face(first, second, range.margin);
    if (own.gap > range.margin) {
        return;
    }
    face_gap other = best_face(second, first, range.margin);
    if (other.gap > range.margin) {
        return;
    }
    float gap = own.gap;
    if (other.gap > own.gap + range.tolerance) {
        gap = other.gap;
        collide_second_face(first, second, other.face, range, result);
    } else {
        collide_face_hull(first, own.face, second, first->faces[own.face].normal, range, result);
    }

    // No direction parts the hulls by more than the distance between two of their points, so at rest edges cannot win.
    if (greater(patch_deepest(result), 0) <= gap + range.tolerance) {
        return;
    }
    edges_gap edges = {.gap = -INFINITY};
    edge_list firsts;
    edge_list seconds;
    list_edges(first, own.face, second, gap - 2 * range.tolerance, &firsts);
    list_edges(second, other.face, first, gap - 2 * range.tolerance, &seconds);
    edge_sides sides[3 * HULL_MAX_VERTICES / LANES];
    find_sides(second, &seconds, sides);
    for (size_t i = 0; i < firsts.count && edges.gap <= range.margin; i++) {
        try_edge(first, firsts.edges[i], second, &seconds, sides, &edges);
    }
    if (edges.gap > range.margin) {
        result->count = 0;
        return;
    }
    if (edges.gap > gap + (result->count ? range.tolerance : -range.tolerance)) {
        if (!patch_stands_in(result, edges.normal, edges.gap, range)) {
            rod edge = hull_edge_rod(first, edges.first), other_edge = hull_edge_rod(second, edges.second);
            uint32_t base = feature_base((uint32_t)((edges.first + 1) << 16 | edges.second));
            patch_start(result, edges.normal);
            patch_add_rods(result, &edge, &other_edge, base, range);
        }
        result->way_out = edges.normal;
    }
    if (patch_misses_corners(result, greater(gap, edges.gap), range)) {
        collide_corners(first->vertices, first->vertex_count, second->vertices, second->vertex_count, range, result);
    }
}
