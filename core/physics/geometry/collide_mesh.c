// Contacts with a mesh. Each triangle is collided as a flat hull, and the points are grouped by their normals.
//
// Alone, a triangle would push sideways at its edges even where the surface goes on. So a push that is not along its
// normal counts only at a ridge, and only if no neighbouring triangle rises farther in that direction.

#include "physics/geometry/collide.h"

#include <string.h>

// Beyond these, pushes at ridges are checked against fewer neighbours, or none.
enum { MAX_NEIGHBOURS = 128, MAX_HELD = 48 };

enum { BEARINGS = 8 };

// Cosines of 2.5° and 25°, and a slope too slight to tell from rounding.
#define SAME_DIRECTION 0.999F
#define MOSTLY_UPWARD 0.9F
#define LEVEL 1e-3F

// However many points it is given, a group keeps only the deepest, and the outermost on each of a ring of bearings.
typedef struct group {
    vec3 normal;
    vec3 bearings[BEARINGS];
    float reaches[BEARINGS];
    patch_point deepest, outermost[BEARINGS];
} group;

// A push that is not along its triangle's normal, held until the neighbours are known.
typedef struct held_push {
    vec3 normal, way_out;
    vec3 ends[2]; // of the edge that pushes, or twice the corner
    float deepest;
    size_t count;
    patch_point points[MANIFOLD_POINTS];
} held_push;

// Positions are in the mesh's axes, from the convex shape's origin.
typedef struct gathering {
    solid convex;
    vec3 origin; // in the mesh's space
    vec3 centroid;
    contact_range range;
    size_t group_count, neighbour_count, held_count;
    group groups[MAX_MANIFOLDS];
    vec3 neighbours[MAX_NEIGHBOURS][3];
    held_push held[MAX_HELD];
    held_push refused; // the deepest such
} gathering;

// A triangle, and the side of it that the convex shape is on.
typedef struct facet {
    vec3 corners[3];
    vec3 outward[3]; // from each edge, in the triangle's plane
    hull_face faces[2];
    size_t side;
    unsigned ridges;
    float gap; // from the plane
} facet;

static const uint16_t triangle_corners[] = {0, 1, 2, 0, 2, 1};
static const hull_edge triangle_edges[] = {{0, 1, 0, 1}, {1, 2, 0, 1}, {2, 0, 0, 1}};

static void group_start(group *self, vec3 normal, const patch_point *point)
{
    // Askew, so that the points along a side of a square patch do not tie.
    vec3 askew = fabsf(normal.y) > 0.7F ? (vec3){0.92F, 0, 0.38F} : (vec3){0.13F, 0.95F, 0.27F};
    vec3 east = world_vec3_normalize(cross(normal, askew)), north = cross(normal, east);
    const vec3 half_ring[] = {east, north, plus(east, north), minus(east, north)};
    self->normal = normal;
    self->deepest = *point;
    for (size_t i = 0; i < BEARINGS; i++) {
        self->bearings[i] = i % 2 ? negated(half_ring[i / 2]) : half_ring[i / 2];
        self->reaches[i] = dot(self->bearings[i], point->position);
        self->outermost[i] = *point;
    }
}

static void group_add(group *self, vec3 normal, const patch_point *point, float tolerance)
{
    if (point->separation < self->deepest.separation - tolerance / 64) {
        self->deepest = *point;
        self->normal = normal;
    }
    for (size_t i = 0; i < BEARINGS; i++) {
        float reach = dot(self->bearings[i], point->position);
        if (reach > self->reaches[i] + tolerance / 64) {
            self->reaches[i] = reach;
            self->outermost[i] = *point;
        }
    }
}

static void add_if_new(patch *self, const patch_point *point, float tolerance)
{
    for (size_t i = 0; i < self->count; i++) {
        vec3 apart = cross(minus(self->points[i].position, point->position), self->normal);
        if (dot(apart, apart) <= tolerance * tolerance) {
            return;
        }
    }
    self->points[self->count++] = *point;
}

static void group_finish(const group *self, const patch_frame *frame, contact_range range, manifold *result)
{
    patch found;
    patch_start(&found, self->normal);
    for (size_t i = 0; i < BEARINGS; i++) {
        add_if_new(&found, &self->outermost[i], range.tolerance);
    }
    if (self->deepest.separation < patch_deepest(&found) - range.tolerance / 8) {
        found.points[found.count++] = self->deepest;
    }
    patch_finish(&found, frame, range, result);
}

// When all groups are taken, the shallowest gives way to a deeper point.
static void gather_point(gathering *self, vec3 normal, const patch_point *point)
{
    group *shallowest = self->groups;
    for (group *each = self->groups; each < self->groups + self->group_count; each++) {
        if (dot(each->normal, normal) > SAME_DIRECTION) {
            group_add(each, normal, point, self->range.tolerance);
            return;
        }
        shallowest = each->deepest.separation > shallowest->deepest.separation ? each : shallowest;
    }
    if (self->group_count < MAX_MANIFOLDS) {
        group_start(&self->groups[self->group_count++], normal, point);
    } else if (point->separation < shallowest->deepest.separation) {
        group_start(shallowest, normal, point);
    }
}

static void gather(gathering *self, vec3 normal, const patch_point *points, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        gather_point(self, normal, &points[i]);
    }
}

static float least_along(const solid *convex, vec3 direction)
{
    if (convex->is_round) {
        return lesser(dot(convex->rod.from, direction), dot(convex->rod.to, direction)) - convex->rod.radius;
    }
    return hull_least(&convex->hull, direction);
}

// False if the shape is out of reach of the triangle's plane.
static bool facet_start(facet *self, const gathering *all, const mesh_triangle *triangle)
{
    const vec3 *given = triangle->corners;
    vec3 normal = world_vec3_normalize(cross(minus(given[1], given[0]), minus(given[2], given[0])));
    for (size_t i = 0; i < 3; i++) {
        self->corners[i] = minus(given[i], all->origin);
    }
    float offset = dot(normal, self->corners[0]);
    self->faces[0] = (hull_face){normal, offset, 0, 3};
    self->faces[1] = (hull_face){negated(normal), -offset, 3, 3};
    self->side = dot(normal, all->centroid) < offset;
    self->ridges = self->side ? triangle->back_ridges : triangle->front_ridges;
    const hull_face *face = &self->faces[self->side];
    self->gap = least_along(&all->convex, face->normal) - face->offset;
    return !is_zero(normal) && self->gap <= all->range.margin;
}

// False if the shape is beside the triangle. So is one that barely reaches across an edge that is no ridge: it rests
// on the neighbour, and this may be the wall below a rim that it is about to slide over.
static bool facet_outline(facet *self, const gathering *all)
{
    for (size_t i = 0; i < 3; i++) {
        vec3 edge = minus(self->corners[(i + 1) % 3], self->corners[i]);
        self->outward[i] = world_vec3_normalize(cross(edge, self->faces[0].normal));
        float gap = least_along(&all->convex, self->outward[i]) - dot(self->outward[i], self->corners[i]);
        if (gap > (self->ridges >> i & 1 ? all->range.margin : -2 * all->range.tolerance)) {
            return false;
        }
    }
    return true;
}

static bool facet_is_under(const facet *self, vec3 point, float tolerance)
{
    for (size_t i = 0; i < 3; i++) {
        if (dot(self->outward[i], minus(point, self->corners[i])) > tolerance) {
            return false;
        }
    }
    return true;
}

static float slope(vec3 from, vec3 to, vec3 up)
{
    return dot(world_vec3_normalize(minus(to, from)), up);
}

// Finds the edge or corner that is outermost in a direction, and tells whether it is part of a ridge.
static bool facet_ridge(const facet *self, vec3 direction, vec3 *ends)
{
    size_t top = 0;
    for (size_t i = 1; i < 3; i++) {
        top = dot(minus(self->corners[i], self->corners[top]), direction) > 0 ? i : top;
    }
    size_t next = (top + 1) % 3, previous = (top + 2) % 3;
    float to_next = slope(self->corners[top], self->corners[next], direction);
    float to_previous = slope(self->corners[top], self->corners[previous], direction);
    unsigned edges = 1U << top | 1U << previous;
    ends[0] = ends[1] = self->corners[top];
    if (greater(to_next, to_previous) > -LEVEL) {
        edges = 1U << (to_next > to_previous ? top : previous);
        ends[1] = self->corners[to_next > to_previous ? next : previous];
    }
    return (self->ridges & edges) != 0;
}

static bool has_corner(const vec3 *corners, vec3 corner)
{
    return is_zero(minus(corners[0], corner)) || is_zero(minus(corners[1], corner)) ||
           is_zero(minus(corners[2], corner));
}

static bool is_overshadowed(const gathering *self, const held_push *push)
{
    for (size_t i = 0; i < self->neighbour_count; i++) {
        const vec3 *corners = self->neighbours[i];
        if (!has_corner(corners, push->ends[0]) || !has_corner(corners, push->ends[1])) {
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            if (slope(push->ends[0], corners[k], push->way_out) > 4 * LEVEL) {
                return true;
            }
        }
    }
    return false;
}

static void refuse(gathering *self, const held_push *push)
{
    if (push->deepest < self->refused.deepest) {
        self->refused = *push;
    }
}

static void name_points(patch *found, const mesh_triangle *triangle)
{
    for (size_t i = 0; i < found->count; i++) {
        found->points[i].feature += feature_base(triangle->index);
    }
}

// Takes a push that is not along the triangle's normal. Returns true if the face should push in its place.
static bool take_oblique(gathering *self, const facet *triangle, patch *found)
{
    held_push push = {.normal = found->normal, .way_out = found->way_out, .deepest = patch_deepest(found)};
    push.count = points_reduce(found->points, found->count, found->normal, self->range.tolerance);
    memcpy(push.points, found->points, push.count * sizeof *push.points);
    float upward = dot(found->way_out, triangle->faces[triangle->side].normal);
    bool is_at_ridge = facet_ridge(triangle, found->way_out, push.ends);

    // Over a bend too slight to be a ridge, a ball may be above neither triangle.
    bool is_at_bend = self->convex.is_round && upward > NEARLY_PARALLEL;
    if ((is_at_ridge || is_at_bend) && self->held_count < MAX_HELD) {
        self->held[self->held_count++] = push;
    } else if (is_at_ridge) {
        gather(self, push.normal, push.points, push.count);
    } else {
        refuse(self, &push);
    }
    bool is_sunk_alike = push.deepest < 0 && triangle->gap > 4 * push.deepest;
    return !is_at_ridge && (upward > MOSTLY_UPWARD || is_sunk_alike ||
                            facet_is_under(triangle, self->centroid, self->range.tolerance / 4));
}

static void collide_triangle(const mesh_triangle *given, void *context)
{
    gathering *self = context;
    const solid *convex = &self->convex;
    facet triangle;
    if (!facet_start(&triangle, self, given)) {
        return;
    }
    if (self->neighbour_count < MAX_NEIGHBOURS) {
        memcpy(self->neighbours[self->neighbour_count++], triangle.corners, sizeof triangle.corners);
    }
    if (!facet_outline(&triangle, self)) {
        return;
    }
    hull flat = {triangle.corners, triangle.faces, triangle_edges, triangle_corners, 3, 2, 3};
    patch found;
    if (convex->is_round) {
        collide_hull_rod(&flat, &convex->rod, self->range, &found);
    } else {
        collide_hulls(&flat, &convex->hull, self->range, &found);
    }
    name_points(&found, given);
    if (found.count > 0 && !is_zero(minus(found.normal, triangle.faces[triangle.side].normal))) {
        if (!take_oblique(self, &triangle, &found)) {
            return;
        }
        if (convex->is_round) {
            collide_face_rod(&flat, triangle.side, &convex->rod, self->range, &found);
        } else {
            collide_face_hull(&flat, triangle.side, &convex->hull, self->range, &found);
        }
        name_points(&found, given);
    }
    if (found.count > 0) {
        gather(self, found.normal, found.points, found.count);
    }
}

static void settle_held(gathering *self)
{
    for (const held_push *push = self->held; push < self->held + self->held_count; push++) {
        if (is_overshadowed(self, push)) {
            refuse(self, push);
        } else {
            gather(self, push->normal, push->points, push->count);
        }
    }

    // A push is refused in the belief that a neighbour pushes harder. Near a corner none may, and then it has to do.
    float deepest = INFINITY;
    for (size_t i = 0; i < self->group_count; i++) {
        deepest = lesser(deepest, self->groups[i].deepest.separation);
    }
    if (self->refused.deepest < deepest - 2 * self->range.tolerance) {
        gather(self, self->refused.normal, self->refused.points, self->refused.count);
    }
}

size_t collide_mesh(const mesh *triangles, const shape *convex, const placement *place, const patch_frame *frame,
                    contact_range range, manifold *results)
{
    gathering self;
    solid_place(&self.convex, convex, &(placement){.axes = place->axes});
    self.origin = place->origin;
    self.centroid = basis_apply(&place->axes, convex->centroid);
    self.range = range;
    self.group_count = self.neighbour_count = self.held_count = 0;
    self.refused = (held_push){.deepest = INFINITY};

    bounds reach = bounds_grown(shape_bounds(convex, place), range.margin);
    mesh_visit(triangles, &reach, collide_triangle, &self);
    settle_held(&self);
    for (size_t i = 0; i < self.group_count; i++) {
        group_finish(&self.groups[i], frame, range, &results[i]);
    }
    return self.group_count;
}
