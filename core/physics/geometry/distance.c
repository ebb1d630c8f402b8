// The method of Gilbert, Johnson and Keerthi. The distance between A and B is that from the origin to the set of all
// differences b - a. A simplex of such differences walks towards the origin until no other would bring it nearer.

#include "physics/geometry/distance.h"

enum { MAX_STEPS = 64 };

#define LEAST_PROGRESS 1e-12 // of the squared distance
#define TOUCHING 1e-26       // a squared distance that is only rounding, as a part of a corner's

// A point among up to four corners. Those with no weight play no part in it.
typedef struct blend {
    wide_vec3 point;
    double weights[4];
} blend;

typedef struct simplex {
    wide_vec3 corners[4];
    size_t from_a[4], from_b[4];
    size_t count;
    blend nearest;
} simplex;

static void keep_nearer(blend *best, bool *found, blend other)
{
    if (!*found || wide_dot(other.point, other.point) < wide_dot(best->point, best->point)) {
        *best = other;
        *found = true;
    }
}

static blend nearest_of_segment(const wide_vec3 *corners, size_t i, size_t j)
{
    wide_vec3 edge = wide_minus(corners[j], corners[i]);
    double reach = -wide_dot(corners[i], edge);
    double square = wide_dot(edge, edge);
    double part = reach <= 0 ? 0 : reach >= square ? 1 : reach / square;
    blend result = {part == 1 ? corners[j] : wide_along(corners[i], edge, part)};
    if (part > 0 && part < 1) {
        // Rounding along a long edge would tilt a short answer.
        result.point = wide_along(result.point, edge, -wide_dot(result.point, edge) / square);
    }
    result.weights[i] = 1 - part;
    result.weights[j] = part;
    return result;
}

static blend nearest_of_triangle(const wide_vec3 *corners, size_t i, size_t j, size_t k)
{
    const size_t order[] = {i, j, k, i, j};
    wide_vec3 normal = wide_normal(corners[i], corners[j], corners[k]);
    double areas[3];
    blend result = {0};
    bool outside = false;
    for (size_t n = 0; n < 3; n++) {
        wide_vec3 from = corners[order[n + 1]];
        areas[n] = wide_dot(normal, wide_cross(from, wide_minus(corners[order[n + 2]], from)));
        if (areas[n] <= 0) {
            keep_nearer(&result, &outside, nearest_of_segment(corners, order[n + 1], order[n + 2]));
        }
    }
    if (!outside) {
        result.point = wide_times(normal, wide_dot(normal, corners[i]) / wide_dot(normal, normal));
        for (size_t n = 0; n < 3; n++) {
            result.weights[order[n]] = areas[n] / (areas[0] + areas[1] + areas[2]);
        }
    }
    return result;
}

// The origin is known to be on the newest corner's side of the other three, so their face is never the nearest.
static blend nearest_of_tetrahedron(const wide_vec3 *corners)
{
    static const size_t faces[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    double volumes[4];
    double whole = 0;
    for (size_t n = 0; n < 4; n++) {
        wide_vec3 first = corners[faces[n][0]];
        volumes[n] = wide_dot(first, wide_normal(first, corners[faces[n][1]], corners[faces[n][2]]));
        whole += volumes[n];
    }
    blend result = {0};
    bool outside = false;
    for (size_t n = 0; n < 3; n++) {
        if (volumes[n] * whole <= 0) {
            keep_nearer(&result, &outside, nearest_of_triangle(corners, faces[n][0], faces[n][1], faces[n][2]));
        }
    }
    for (size_t n = 0; n < 4 && !outside; n++) {
        result.weights[n] = volumes[n] / whole;
    }
    return result;
}

// Finds the point nearest to the origin, and drops the corners that it does not need.
static void reduce(simplex *self)
{
    blend found = self->count == 2   ? nearest_of_segment(self->corners, 0, 1)
                  : self->count == 3 ? nearest_of_triangle(self->corners, 0, 1, 2)
                                     : nearest_of_tetrahedron(self->corners);
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (found.weights[i] > 0) {
            self->corners[kept] = self->corners[i];
            self->from_a[kept] = self->from_a[i];
            self->from_b[kept] = self->from_b[i];
            self->nearest.weights[kept++] = found.weights[i];
        }
    }
    self->count = kept;
    self->nearest.point = found.point;
}

static size_t farthest(const vec3 *points, size_t count, wide_vec3 direction)
{
    size_t best = 0;
    double most = wide_dot(widened(points[0]), direction);
    for (size_t i = 1; i < count; i++) {
        double reach = wide_dot(widened(points[i]), direction);
        best = reach > most ? i : best;
        most = reach > most ? reach : most;
    }
    return best;
}

static bool has_corner(const simplex *self, size_t from_a, size_t from_b)
{
    bool found = false;
    for (size_t i = 0; i < self->count; i++) {
        found = found || (self->from_a[i] == from_a && self->from_b[i] == from_b);
    }
    return found;
}

static bool is_touching(const simplex *self)
{
    return wide_dot(self->nearest.point, self->nearest.point) <=
           TOUCHING * wide_dot(self->corners[0], self->corners[0]);
}

static wide_vec3 difference(vec3 a, wide_vec3 shift, vec3 b)
{
    return wide_minus(wide_minus(widened(b), widened(a)), shift);
}

wide_closest_points distance_shifted(const vec3 *a, size_t a_count, wide_vec3 shift, const vec3 *b, size_t b_count)
{
    wide_vec3 first = difference(a[0], shift, b[0]);
    simplex best = {.corners = {first}, .count = 1, .nearest = {first, {1}}};
    for (int step = 0; step < MAX_STEPS && best.count < 4 && !is_touching(&best); step++) {
        wide_vec3 gap = best.nearest.point;
        double square = wide_dot(gap, gap);
        size_t from_a = farthest(a, a_count, gap);
        size_t from_b = farthest(b, b_count, wide_times(gap, -1));
        wide_vec3 corner = difference(a[from_a], shift, b[from_b]);
        if (square - wide_dot(gap, corner) <= LEAST_PROGRESS * square || has_corner(&best, from_a, from_b)) {
            break;
        }
        simplex next = best;
        next.corners[next.count] = corner;
        next.from_a[next.count] = from_a;
        next.from_b[next.count++] = from_b;
        reduce(&next);

        // Only rounding can lead away from the origin, or enclose it from beyond a plane that parts the sets.
        double next_square = wide_dot(next.nearest.point, next.nearest.point);
        if (next_square > square * (1 + LEAST_PROGRESS) || (next_square == 0 && wide_dot(gap, corner) > square / 2)) {
            break;
        }
        best = next;
    }
    wide_closest_points result = {0};
    for (size_t i = 0; i < best.count; i++) {
        result.on_b = wide_along(result.on_b, widened(b[best.from_b[i]]), best.nearest.weights[i]);
    }
    if (!is_touching(&best)) {
        result.distance = wide_length(best.nearest.point);
        result.normal = wide_times(best.nearest.point, 1 / result.distance);
    }
    return result;
}

closest_points distance_between(const vec3 *a, size_t a_count, const vec3 *b, size_t b_count)
{
    wide_closest_points found = distance_shifted(a, a_count, (wide_vec3){0}, b, b_count);
    return (closest_points){narrowed(wide_along(found.on_b, found.normal, -found.distance)), narrowed(found.on_b),
                            narrowed(found.normal), (float)found.distance};
}

size_t shape_core(const shape *self, const placement *place, vec3 *points)
{
    size_t count = self->kind == SHAPE_HULL      ? self->hull->vertex_count
                   : self->kind == SHAPE_BOX     ? 8
                   : self->kind == SHAPE_CAPSULE ? 2
                                                 : 1;
    for (size_t i = 0; i < count; i++) {
        vec3 signs = {i & 2 ? 1 : -1, i & 1 ? 1 : -1, i & 4 ? 1 : -1};
        vec3 point = self->kind == SHAPE_HULL ? self->hull->vertices[i] : stretched(self->half, signs);
        points[i] = place != NULL ? placement_apply(place, point) : point;
    }
    return count;
}
