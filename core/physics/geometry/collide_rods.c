// Contacts of spheres and capsules, with each other and with hulls. Both are rods: segments with a radius.

#include "physics/geometry/collide.h"
#include "physics/geometry/triples.h"

// The square of the sine of 6°.
#define SIDE_BY_SIDE 0.01F

// The part of a segment between two fractions of its length. It is empty if `low` is above `high`.
typedef struct stretch {
    float low, high;
} stretch;

// Keeps what is behind a plane, given how far in front of it the whole segment's ends are.
static void stretch_cut(stretch *self, float from, float to)
{
    if (from > 0 && to > 0) {
        self->high = -1;
    } else if (from > 0) {
        self->low = greater(self->low, from / (from - to));
    } else if (to > 0) {
        self->high = lesser(self->high, from / (from - to));
    }
}

static vec3 rod_way(const rod *self)
{
    return minus(self->to, self->from);
}

static inline vec3 rod_nearest(const rod *self, vec3 point)
{
    vec3 way = rod_way(self);
    float square = dot(way, way);
    return square > 0 ? along(self->from, way, clamped(dot(minus(point, self->from), way) / square, 0, 1)) : self->from;
}

point_pair rods_closest(const rod *first, const rod *second)
{
    vec3 way = rod_way(first), other_way = rod_way(second);
    vec3 across = cross(way, other_way);
    float square = dot(across, across);
    float fraction = square > 0 ? dot(cross(minus(second->from, first->from), other_way), across) / square : 0;
    vec3 on_second = rod_nearest(second, along(first->from, way, clamped(fraction, 0, 1)));
    vec3 on_first = rod_nearest(first, on_second);
    return (point_pair){on_first, rod_nearest(second, on_first)};
}

// The distance between two points, made negative by as much as the second has sunk past the first.
static float signed_gap(point_pair pair, vec3 normal)
{
    vec3 between = minus(pair.second, pair.first);
    float height = dot(between, normal);
    return height > 0 ? length(between) : height + length(along(between, normal, -height));
}

static void add_overlap_ends(patch *self, const rod *first, const rod *second, uint32_t base, contact_range range)
{
    vec3 way = rod_way(first), other_way = rod_way(second);
    vec3 across = cross(way, other_way);
    if (dot(across, across) >= SIDE_BY_SIDE * dot(way, way) * dot(other_way, other_way)) {
        return;
    }
    stretch shared = {0, 1};
    stretch_cut(&shared, dot(minus(first->from, second->from), way), dot(minus(first->from, second->to), way));
    stretch_cut(&shared, dot(minus(second->from, first->to), way), dot(minus(second->to, first->to), way));
    if ((shared.high - shared.low) * length(other_way) <= range.tolerance) {
        return;
    }
    for (uint32_t end = 0; end < 2; end++) {
        vec3 point = along(second->from, other_way, end ? shared.high : shared.low);
        float gap = signed_gap((point_pair){rod_nearest(first, point), point}, self->normal);
        patch_add(self, along(point, self->normal, -second->radius), gap - first->radius - second->radius,
                  base + 1 + end, range.margin);
    }
}

void patch_add_rods(patch *self, const rod *first, const rod *second, uint32_t base, contact_range range)
{
    point_pair closest = rods_closest(first, second);
    vec3 between = minus(closest.second, closest.first);
    float height = dot(between, self->normal);
    float separation = (height > 0 ? length(between) : height) - first->radius - second->radius;
    add_overlap_ends(self, first, second, base, range);
    if (separation < patch_deepest(self) - range.tolerance / 8) {
        patch_add(self, along(closest.second, self->normal, -second->radius), separation, base, range.margin);
    }
}

// For rods whose segments meet: any direction across both.
static vec3 across_both(vec3 way, vec3 other_way)
{
    vec3 across = cross(way, other_way);
    if (dot(across, across) <= 1e-10F * dot(way, way) * dot(other_way, other_way)) {
        across = cross(way, fabsf(way.x) > fabsf(way.z) ? (vec3){0, 0, 1} : (vec3){1, 0, 0});
    }
    return is_zero(across) ? (vec3){0, 1, 0} : world_vec3_normalize(across);
}

void collide_rods(const rod *first, const rod *second, contact_range range, patch *result)
{
    point_pair closest = rods_closest(first, second);
    vec3 between = minus(closest.second, closest.first);
    float distance = length(between);
    result->count = 0;
    if (distance - first->radius - second->radius > range.margin) {
        return;
    }
    bool do_meet = distance <= range.tolerance / 256;
    patch_start(result, do_meet ? across_both(rod_way(first), rod_way(second)) : times(between, 1 / distance));
    patch_add_rods(result, first, second, 0, range);
}

void collide_face_rod(const hull *first, size_t face, const rod *second, contact_range range, patch *result)
{
    const hull_face *plane = &first->faces[face];
    stretch over = {0, 1};
    patch_start(result, plane->normal);
    for (size_t i = 0; i < plane->count; i++) {
        vec3 corner = hull_corner(first, plane, i);
        vec3 outward = cross(minus(hull_corner(first, plane, i + 1), corner), plane->normal);
        stretch_cut(&over, dot(minus(second->from, corner), outward), dot(minus(second->to, corner), outward));
    }
    if (over.low > over.high) {
        return;
    }
    vec3 way = rod_way(second);
    uint32_t count = over.low == over.high || is_zero(way) ? 1 : 2;
    for (uint32_t end = 0; end < count; end++) {
        vec3 surface = along(along(second->from, way, end ? over.high : over.low), plane->normal, -second->radius);
        patch_add(result, surface, dot(surface, plane->normal) - plane->offset, feature_base((uint32_t)face) + end,
                  range.margin);
    }
}

// A direction in which a rod's segment is parted from one of a hull's edges.
typedef struct edge_gap {
    size_t edge;
    vec3 normal;
    float gap;
} edge_gap;

// A segment in each lane.
typedef struct segments {
    triple from, way;
    floats unit; // 1 over the square of its length, or 0
} segments;

LANES_INLINE segments segments_between(triple from, triple to)
{
    triple way = triple_minus(to, from);
    return (segments){from, way, lanes_reciprocal(triple_dot(way, way))};
}

LANES_INLINE triple segments_at(const segments *self, floats fraction)
{
    fraction = lanes_lesser(lanes_greater(fraction, lanes_of(0)), lanes_of(1));
    return triple_plus(self->from, triple_times(self->way, fraction));
}

LANES_INLINE triple segments_nearest(const segments *self, triple point)
{
    return segments_at(self, triple_dot(triple_minus(point, self->from), self->way) * self->unit);
}

// The ways from the first segments to the second, by the method of rods_closest.
LANES_INLINE triple segments_apart(const segments *first, const segments *second)
{
    triple across = triple_cross(first->way, second->way);
    floats fraction = triple_dot(triple_cross(triple_minus(second->from, first->from), second->way), across) *
                      lanes_reciprocal(triple_dot(across, across));
    triple on_first = segments_nearest(first, segments_nearest(second, segments_at(first, fraction)));
    return triple_minus(segments_nearest(second, on_first), on_first);
}

LANES_INLINE segments edge_segments(const hull *self, const uint16_t *edges)
{
    rod a = hull_edge_rod(self, edges[0]), b = hull_edge_rod(self, edges[1]);
    rod c = hull_edge_rod(self, edges[2]), d = hull_edge_rod(self, edges[3]);
    return segments_between(triple_from(a.from, b.from, c.from, d.from), triple_from(a.to, b.to, c.to, d.to));
}

// For a segment outside the hull. An edge can be nearest only if some of the segment is in front of one of its faces.
static edge_gap nearest_edge(const hull *first, const bool *is_facing, const rod *second)
{
    edge_list list;
    hull_list_edges(first, is_facing, &list);
    segments core = segments_between(triple_spread(second->from), triple_spread(second->to));
    bool is_point = is_zero(rod_way(second));
    triple ways[3 * HULL_MAX_VERTICES / LANES];
    size_t best = 0;
    float least = INFINITY;
    for (size_t i = 0; i < list.count; i += LANES) {
        segments edges = edge_segments(first, &list.edges[i]);
        triple way =
            is_point ? triple_minus(core.from, segments_nearest(&edges, core.from)) : segments_apart(&edges, &core);
        floats squares = triple_dot(way, way);
        ways[i / LANES] = way;
        for (size_t lane = 0; lane < LANES; lane++) {
            best = squares[lane] < least ? i + lane : best;
            least = lesser(squares[lane], least);
        }
    }
    vec3 way = list.count > 0 ? triple_lane(&ways[best / LANES], best % LANES) : (vec3){0};
    return (edge_gap){list.edges[best], world_vec3_normalize(way), sqrtf(least)};
}

// For a segment that enters the hull.
static edge_gap shallowest_edge(const hull *first, const rod *second)
{
    edge_gap best = {.gap = -INFINITY};
    for (size_t i = 0; i < first->edge_count; i++) {
        rod edge = hull_edge_rod(first, i);
        vec3 way = rod_way(&edge);
        vec3 across = cross(way, rod_way(second));
        float into_left = dot(across, cross(first->faces[first->edges[i].left].normal, way));
        float into_right = dot(across, cross(way, first->faces[first->edges[i].right].normal));
        if (into_left == 0 || into_right == 0 || (into_left > 0) != (into_right > 0)) {
            continue;
        }
        vec3 normal = world_vec3_normalize(into_left > 0 ? negated(across) : across);
        float gap = dot(normal, minus(second->from, edge.from));
        if (gap > best.gap) {
            best = (edge_gap){i, normal, gap};
        }
    }
    return best;
}

void collide_hull_rod(const hull *first, const rod *second, contact_range range, patch *result)
{
    size_t face = 0;
    float face_gap = -INFINITY;
    stretch inside = {0, 1};
    bool is_facing[HULL_MAX_FACES];
    for (size_t i = 0; i < first->face_count; i++) {
        float from = dot(first->faces[i].normal, second->from) - first->faces[i].offset;
        float to = dot(first->faces[i].normal, second->to) - first->faces[i].offset;
        stretch_cut(&inside, from, to);
        is_facing[i] = greater(from, to) >= -range.tolerance;
        if (lesser(from, to) > face_gap) {
            face_gap = lesser(from, to);
            face = i;
        }
    }
    result->count = 0;
    if (face_gap - second->radius > range.margin) {
        return;
    }
    collide_face_rod(first, face, second, range, result);
    if (face_gap >= 0 && patch_deepest(result) <= face_gap - second->radius + range.tolerance / 8) {
        return;
    }

    // A triangle has no sides to cut the segment with, so it may cross the plane and still miss.
    edge_gap best = face_gap > range.tolerance ? (edge_gap){.gap = face_gap} : shallowest_edge(first, second);
    bool is_outside = inside.low > inside.high || best.gap > 0 || (first->face_count == 2 && result->count == 0);
    if (is_outside) {
        edge_gap nearest = nearest_edge(first, is_facing, second);
        if (nearest.gap > range.tolerance / 256) {
            best = nearest;
        } else if (best.gap < face_gap) {
            best = (edge_gap){nearest.edge, first->faces[face].normal, 0};
        }
    } else if (best.gap <= face_gap + (result->count ? range.tolerance : 0)) {
        return;
    }
    if (result->count == 0 && best.gap - second->radius > range.margin) {
        return;
    }
    if (patch_stands_in(result, best.normal, best.gap - second->radius, range)) {
        return;
    }
    rod edge = hull_edge_rod(first, best.edge);
    patch_start(result, best.normal);
    patch_add_rods(result, &edge, second, feature_base((uint32_t)(HULL_MAX_FACES + best.edge)), range);
}
