// Clips polygons, and boils the points of a patch down to a manifold.

#include "physics/geometry/collide.h"

#include <string.h>

// A later point must win by this factor, or rounding would choose among the corners of a regular polygon.
#define CLEAR_WIN 1.002F

void polygon_cut(polygon *self, vec3 point, vec3 outward, float reach, size_t cut)
{
    float beyond[PATCH_POINTS + 1];
    polygon_corner old[PATCH_POINTS + 1];
    float farthest = 0;
    size_t count = self->count;
    for (size_t i = 0; i < count; i++) {
        old[i] = self->corners[i];
        beyond[i] = dot(minus(old[i].position, point), outward) - reach;
        farthest = greater(beyond[i], farthest);
    }
    if (count == 0 || farthest <= 0) {
        return;
    }
    old[count] = old[0];
    beyond[count] = beyond[0];

    size_t kept = 0;
    uint16_t side = (uint16_t)(2 * cut + 1);
    for (size_t i = 0; i < count && kept < PATCH_POINTS; i++) {
        bool is_inside = beyond[i] <= 0;
        self->corners[kept] = old[i];
        kept += is_inside;
        if (is_inside != (beyond[i + 1] <= 0) && kept < PATCH_POINTS) {
            vec3 from = old[i].position;
            vec3 at = along(from, minus(old[i + 1].position, from), beyond[i] / (beyond[i] - beyond[i + 1]));
            uint16_t own = old[i].leaving;
            self->corners[kept++] = (polygon_corner){at, is_inside ? own : side, is_inside ? side : own};
        }
    }
    self->count = kept;
}

static float least_separation(const patch_point *points, size_t count)
{
    float least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = lesser(least, points[i].separation);
    }
    return least;
}

float patch_deepest(const patch *self)
{
    return least_separation(self->points, self->count);
}

bool patch_stands_in(const patch *self, vec3 way_out, float separation, contact_range range)
{
    return dot(self->normal, way_out) > NEARLY_PARALLEL && fabsf(patch_deepest(self) - separation) <= range.tolerance;
}

// Among points that are as good as level, the outermost in a direction that no shape is likely to line up with.
static size_t deepest_corner(const patch_point *points, size_t count, float tolerance)
{
    float level = least_separation(points, count) + tolerance / 8;
    size_t best = 0;
    float most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        float reach = dot(points[i].position, (vec3){0.8F, 0.53F, 0.29F});
        if (points[i].separation <= level && reach > most) {
            most = reach;
            best = i;
        }
    }
    return best;
}

// Twice the area of a triangle, negative if it runs clockwise about the normal.
static float turning(vec3 a, vec3 b, vec3 c, vec3 normal)
{
    return dot(cross(minus(b, a), minus(c, a)), normal);
}

// How much a point adds to the first one, two or three.
static float gain(const patch_point *chosen, size_t count, vec3 point, vec3 normal)
{
    vec3 a = chosen[0].position;
    if (count == 1) {
        vec3 across = cross(minus(point, a), normal);
        return dot(across, across);
    }
    vec3 b = chosen[1].position;
    if (count == 2) {
        return fabsf(turning(a, b, point, normal));
    }
    vec3 c = chosen[2].position;
    vec3 back = turning(a, b, c, normal) > 0 ? negated(normal) : normal;
    return greater(turning(a, b, point, back), greater(turning(b, c, point, back), turning(c, a, point, back)));
}

static void swap_points(patch_point *a, patch_point *b)
{
    patch_point held = *a;
    *a = *b;
    *b = held;
}

size_t points_reduce(patch_point *points, size_t count, vec3 normal, float tolerance)
{
    if (count <= MANIFOLD_POINTS) {
        return count;
    }
    swap_points(&points[0], &points[deepest_corner(points, count, tolerance)]);
    for (size_t chosen = 1; chosen < MANIFOLD_POINTS; chosen++) {
        size_t best = 0;
        float most = tolerance * tolerance;
        for (size_t i = chosen; i < count; i++) {
            float added = gain(points, chosen, points[i].position, normal);
            if (added > most) {
                most = added * CLEAR_WIN;
                best = i;
            }
        }
        if (best == 0) {
            return chosen;
        }
        swap_points(&points[chosen], &points[best]);
    }
    return MANIFOLD_POINTS;
}

static bool has_feature(const manifold *self, uint32_t feature)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->features[i] == feature) {
            return true;
        }
    }
    return false;
}

size_t patch_finish(patch *self, const patch_frame *frame, contact_range range, manifold *result)
{
    if (self->count == 0) {
        return 0;
    }
    size_t count = points_reduce(self->points, self->count, self->normal, range.tolerance);
    vec3 normal = basis_apply(&frame->place.axes, self->normal);

    // Part by part, since gcc clears the whole with an instruction that is slow to start.
    result->normal = frame->is_swapped ? negated(normal) : normal;
    result->count = 0;
    memset(result->features, 0, sizeof result->features);
    memset(result->points + 1, 0, sizeof result->points - sizeof *result->points);
    for (size_t i = 0; i < count; i++) {
        const patch_point *point = &self->points[i];
        uint32_t feature = point->feature & FEATURE_MASK;
        while (has_feature(result, feature)) {
            feature = (feature + 1) & FEATURE_MASK;
        }
        result->points[i] = (manifold_point){placement_apply(&frame->place, point->position), point->separation};
        result->features[i] = feature;
        result->count++;
    }
    return 1;
}
