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

typedef struct small_patch {
    vec3 normal;
    size_t count;
    patch_point points[MANIFOLD_POINTS];
} small_patch;

// A push that is not along its triangle's normal, held until the neighbours are known.
typedef struct held_push {
    vec3 way_out;
    vec3 ends[2]; // of the edge that pushes, or twice the corner
    float deepest;
    small_patch own;
    small_patch instead; // if it is refused: the face's push on a shape that has pierced it
} held_push;

// Positions are in the mesh's axes, from the convex shape's origin.
typedef struct gathering {
    placed_convex convex;
    vec3 origin; // in the mesh's space
    vec3 centroid;
    float piercing_depth;
    vec3 ground_normal;  // of the triangle that is straight below a slender shape's centroid, or 0
    float ground_height; // of the centroid, along that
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
    hull_face faces[2];
    float height; // of the centroid, in front of it
    size_t side;
    uint32_t index;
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

static float least_along(const placed_convex *convex, vec3 direction)
{
    if (convex->is_round) {
        return lesser(dot(convex->rod.from, direction), dot(convex->rod.to, direction)) - convex->rod.radius;
    }
    return hull_least(&convex->hull, direction);
}

static void facet_start(facet *self, const gathering *all, const mesh_triangle *triangle)
{
    const vec3 *given = triangle->corners;
    vec3 normal = world_vec3_normalize(cross(minus(given[1], given[0]), minus(given[2], given[0])));
    for (size_t i = 0; i < 3; i++) {
        self->corners[i] = minus(given[i], all->origin);
    }
    float offset = dot(normal, self->corners[0]);
    self->faces[0] = (hull_face){normal, offset, 0, 3};
    self->faces[1] = (hull_face){negated(normal), -offset, 3, 3};
    self->height = dot(normal, all->centroid) - offset;
    self->index = triangle->index;
}

// From an edge, in the triangle's plane.
static vec3 facet_outward(const facet *self, size_t edge)
{
    vec3 way = minus(self->corners[(edge + 1) % 3], self->corners[edge]);
    return world_vec3_normalize(cross(way, self->faces[0].normal));
}

static bool facet_is_under(const facet *self, vec3 point, float tolerance)
{
    for (size_t i = 0; i < 3; i++) {
        if (dot(facet_outward(self, i), minus(point, self->corners[i])) > tolerance) {
            return false;
        }
    }
    return true;
}

static void try_as_ground(const mesh_triangle *given, void *context)
{
    gathering *self = context;
    facet triangle;
    facet_start(&triangle, self, given);
    if (fabsf(triangle.height) < fabsf(self->ground_height) &&
        facet_is_under(&triangle, self->centroid, fabsf(triangle.height) / 4 + self->range.tolerance)) {
        self->ground_normal = triangle.faces[0].normal;
        self->ground_height = triangle.height;
    }
}

// The middle of a plate on a hill is behind the planes of the triangles further down, so those go by the one beneath
// it. False if the shape is out of reach of the triangle's plane.
static bool facet_take_side(facet *self, const gathering *all, const mesh_triangle *triangle)
{
    bool is_same_ground = dot(self->faces[0].normal, all->ground_normal) > MOSTLY_UPWARD &&
                          fabsf(self->height) < length(minus(self->corners[0], all->centroid)) / 2 &&
                          !facet_is_under(self, all->centroid, 0);
    self->side = (is_same_ground ? all->ground_height : self->height) < 0;
    self->ridges = self->side ? triangle->back_ridges : triangle->front_ridges;
    const hull_face *face = &self->faces[self->side];
    self->gap = least_along(&all->convex, face->normal) - face->offset;
    return !is_zero(face->normal) && self->gap <= all->range.margin;
}

// So is a shape that barely reaches across an edge that is no ridge: it rests on the neighbour, and this may be the
// wall below a rim that it is about to slide over.
static bool facet_is_beside(const facet *self, const gathering *all)
{
    for (size_t i = 0; i < 3; i++) {
        vec3 outward = facet_outward(self, i);
        float gap = least_along(&all->convex, outward) - dot(outward, self->corners[i]);
        if (gap > (self->ridges >> i & 1 ? all->range.margin : -2 * all->range.tolerance)) {
            return true;
        }
    }
    return false;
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
    gather(self, push->instead.normal, push->instead.points, push->instead.count);
    if (push->deepest < self->refused.deepest) {
        self->refused = *push;
    }
}

static void name_points(patch *found, uint32_t triangle)
{
    for (size_t i = 0; i < found->count; i++) {
        found->points[i].feature += feature_base(triangle);
    }
}

static hull facet_hull(const facet *self)
{
    return (hull){self->corners, self->faces, triangle_edges, triangle_corners, 3, 2, 3};
}

// The push along the triangle's normal, on the side of a polyhedron that most opposes `toward`.
static void facet_push(const facet *self, const gathering *all, vec3 toward, patch *found)
{
    hull flat = facet_hull(self);
    if (all->convex.is_round) {
        collide_face_rod(&flat, self->side, &all->convex.rod, all->range, found);
    } else {
        collide_face_hull(&flat, self->side, &all->convex.hull, toward, all->range, found);
    }
    name_points(found, self->index);
}

static small_patch shrunk(patch *found, float tolerance)
{
    small_patch kept = {found->normal, points_reduce(found->points, found->count, found->normal, tolerance)};
    memcpy(kept.points, found->points, kept.count * sizeof *kept.points);
    return kept;
}

// Takes a push that is not along the triangle's normal.
static void take_oblique(gathering *self, const facet *triangle, patch *found)
{
    vec3 up = triangle->faces[triangle->side].normal;
    held_push push = {.way_out = found->way_out, .deepest = patch_deepest(found)};
    push.own = shrunk(found, self->range.tolerance);
    float upward = dot(push.way_out, up);
    bool is_at_ridge = facet_ridge(triangle, push.way_out, push.ends);
    bool is_sunk_alike = push.deepest < 0 && triangle->gap > 4 * push.deepest;
    bool is_over = upward > MOSTLY_UPWARD || facet_is_under(triangle, self->centroid, self->range.tolerance / 4);
    if (push.deepest < -self->piercing_depth) {
        // The lowest end of a shape that runs right through may be under another triangle.
        facet_push(triangle, self, up, found);
        if (found->count == 0) {
            facet_push(triangle, self, push.own.normal, found);
        }
        push.instead = shrunk(found, self->range.tolerance);
    } else if (!is_at_ridge && (is_sunk_alike || is_over)) {
        facet_push(triangle, self, up, found);
        gather(self, found->normal, found->points, found->count);
    }

    // Over a bend too slight to be a ridge, a ball may be above neither triangle.
    bool is_at_bend = self->convex.is_round && upward > NEARLY_PARALLEL;
    if ((is_at_ridge || is_at_bend) && self->held_count < MAX_HELD) {
        self->held[self->held_count++] = push;
    } else if (is_at_ridge) {
        gather(self, push.own.normal, push.own.points, push.own.count);
    } else {
        refuse(self, &push);
    }
}

static void collide_triangle(const mesh_triangle *given, void *context)
{
    gathering *self = context;
    const placed_convex *convex = &self->convex;
    facet triangle;
    facet_start(&triangle, self, given);
    if (!facet_take_side(&triangle, self, given)) {
        return;
    }
    if (self->neighbour_count < MAX_NEIGHBOURS) {
        memcpy(self->neighbours[self->neighbour_count++], triangle.corners, sizeof triangle.corners);
    }
    if (facet_is_beside(&triangle, self)) {
        return;
    }
    hull flat = facet_hull(&triangle);
    patch found;
    if (convex->is_round) {
        collide_hull_rod(&flat, &convex->rod, self->range, &found);
    } else {
        collide_hulls(&flat, &convex->hull, self->range, &found);
    }
    name_points(&found, given->index);
    if (found.count > 0 && is_zero(minus(found.normal, triangle.faces[triangle.side].normal))) {
        gather(self, found.normal, found.points, found.count);
    } else if (found.count > 0) {
        take_oblique(self, &triangle, &found);
    }
}

static void settle_held(gathering *self)
{
    for (const held_push *push = self->held; push < self->held + self->held_count; push++) {
        if (is_overshadowed(self, push)) {
            refuse(self, push);
        } else {
            gather(self, push->own.normal, push->own.points, push->own.count);
        }
    }

    // A push is refused in the belief that a neighbour pushes harder. Near a corner none may, and then it has to do.
    float deepest = INFINITY;
    for (size_t i = 0; i < self->group_count; i++) {
        deepest = lesser(deepest, self->groups[i].deepest.separation);
    }
    if (self->refused.deepest < deepest - 2 * self->range.tolerance) {
        gather(self, self->refused.own.normal, self->refused.own.points, self->refused.own.count);
    }
}

size_t collide_mesh(const mesh *triangles, const shape *convex, const placement *place, const patch_frame *frame,
                    contact_range range, manifold *results)
{
    gathering self;
    convex_place(&self.convex, convex, &(placement){.axes = place->axes});
    self.origin = place->origin;
    self.centroid = basis_apply(&place->axes, convex->centroid);
    self.piercing_depth = greater(convex->inner_radius, 2 * SHAPE_SLOP);
    self.range = range;
    self.group_count = self.neighbour_count = self.held_count = 0;
    self.refused = (held_push){.deepest = INFINITY};
    self.ground_normal = (vec3){0};
    self.ground_height = convex->outer_radius / 4;
    if (convex->inner_radius < self.ground_height) {
        vec3 middle = plus(self.origin, self.centroid);
        bounds near = bounds_grown((bounds){middle, middle}, self.ground_height);
        mesh_visit(triangles, &near, try_as_ground, &self);
    }

    bounds reach = bounds_grown(shape_bounds(convex, place), range.margin);
    mesh_visit(triangles, &reach, collide_triangle, &self);
    settle_held(&self);
    for (size_t i = 0; i < self.group_count; i++) {
        group_finish(&self.groups[i], frame, range, &results[i]);
    }
    return self.group_count;
}
