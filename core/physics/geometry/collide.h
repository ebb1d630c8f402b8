// The parts of shapes_collide. Each takes two things in one frame, and finds the patch in which they touch.

#ifndef PHYSICS_GEOMETRY_COLLIDE_H
#define PHYSICS_GEOMETRY_COLLIDE_H

#include "physics/geometry/shape.h"

enum { FEATURE_MASK = 0xFFF, HULL_MAX_FACES = 2 * HULL_MAX_VERTICES, PATCH_POINTS = 2 * HULL_MAX_VERTICES };

// The cosine of 8°. A face this near to the best direction stands in for it, since more points give a steadier rest.
#define NEARLY_PARALLEL 0.99F

typedef struct contact_range {
    float margin;
    float tolerance; // by how much a direction must beat the one that is preferred
} contact_range;

static inline contact_range contact_range_of(float margin, float inner_radius)
{
    return (contact_range){margin, lesser(SHAPE_SLOP / 2, inner_radius * 0.05F)};
}

// Patches

typedef struct patch_point {
    vec3 position;
    float separation;
    uint32_t feature;
} patch_point;

// A manifold with any number of points.
typedef struct patch {
    vec3 normal;  // from the first thing to the second
    vec3 way_out; // the direction that parts them best, which the normal may only be near
    size_t count;
    patch_point points[PATCH_POINTS];
} patch;

static inline void patch_start(patch *self, vec3 normal)
{
    self->normal = normal;
    self->way_out = normal;
    self->count = 0;
}

// Adds a point of the second thing's surface, if it is near enough.
static inline void patch_add(patch *self, vec3 surface, float separation, uint32_t feature, float margin)
{
    if (separation <= margin && self->count < PATCH_POINTS) {
        self->points[self->count++] = (patch_point){along(surface, self->normal, -separation / 2), separation, feature};
    }
}

// Spreads the features of one pair of faces or edges away from those of other pairs.
static inline uint32_t feature_base(uint32_t pair)
{
    return ((pair + 1) * 0x9E3779B1U) >> 20;
}

// Infinity if there are no points.
float patch_deepest(const patch *self);

// Whether a patch made from a face will do, although another direction parts the things better.
bool patch_stands_in(const patch *self, vec3 way_out, float separation, contact_range range);

// Whether the things are apart, yet no point is as near as the best direction says that they might be.
static inline bool patch_misses_corners(const patch *self, float separation, contact_range range)
{
    return separation > 0 && patch_deepest(self) > separation + range.tolerance;
}

// Keeps the deepest point, and those that span the most with it, up to MANIFOLD_POINTS. Returns how many.
size_t points_reduce(patch_point *points, size_t count, vec3 normal, float tolerance);

// How to get from the frame of a patch to that of a manifold.
typedef struct patch_frame {
    placement place;
    bool is_swapped; // the first thing is B
} patch_frame;

// Returns the number of manifolds, which is 0 for an empty patch.
size_t patch_finish(patch *self, const patch_frame *frame, contact_range range, manifold *result);

// Polygons

// A corner is known by the two sides that meet there: even numbers for the polygon's own, odd ones for cuts.
typedef struct polygon_corner {
    vec3 position;
    uint16_t arriving, leaving;
} polygon_corner;

typedef struct polygon {
    size_t count;
    polygon_corner corners[PATCH_POINTS];
} polygon;

static inline polygon_corner polygon_corner_at(vec3 position, size_t index, size_t count)
{
    return (polygon_corner){position, (uint16_t)(2 * (index ? index - 1 : count - 1)), (uint16_t)(2 * index)};
}

static inline uint32_t corner_feature(polygon_corner corner)
{
    return corner.arriving * 67U + corner.leaving;
}

// Cuts off all that is more than `reach` from `point` in the direction `outward`.
void polygon_cut(polygon *self, vec3 point, vec3 outward, float reach, size_t cut);

// Segments

// All that is within a radius of a segment: a capsule, a sphere or an edge.
typedef struct rod {
    vec3 from, to;
    float radius;
} rod;

typedef struct point_pair {
    vec3 first, second;
} point_pair;

// On the segments, whatever the radii.
point_pair rods_closest(const rod *first, const rod *second);

// Adds the closest point to a started patch, or both ends of the stretch along which the rods lie side by side.
void patch_add_rods(patch *self, const rod *first, const rod *second, uint32_t base, contact_range range);

// Hulls. A triangle is one with two faces, and may only come first.

static inline rod hull_edge_rod(const hull *self, size_t edge)
{
    return (rod){self->vertices[self->edges[edge].from], self->vertices[self->edges[edge].to], 0};
}

static inline vec3 hull_corner(const hull *self, const hull_face *face, size_t index)
{
    return self->vertices[self->corners[face->first + (index < face->count ? index : 0)]];
}

// Some of a hull's edges, with room to fill the last four lanes.
typedef struct edge_list {
    size_t count;
    uint16_t edges[3 * HULL_MAX_VERTICES + 3];
} edge_list;

// Lists the edges of the chosen faces. After them, the last is repeated.
static inline void hull_list_edges(const hull *self, const bool *is_chosen, edge_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < self->edge_count; i++) {
        list->edges[count] = (uint16_t)i;
        count += is_chosen[self->edges[i].left] | is_chosen[self->edges[i].right];
    }
    list->count = count;
    list->edges[count] = list->edges[count + 1] = list->edges[count + 2] = count > 0 ? list->edges[count - 1] : 0;
}

// The least dot(direction, vertex).
static inline float hull_least(const hull *self, vec3 direction)
{
    float least = INFINITY;
    for (size_t i = 0; i < self->vertex_count; i++) {
        least = lesser(least, dot(direction, self->vertices[i]));
    }
    return least;
}

// A convex shape in another frame: a rod if it is round, or else a hull. It points into itself.
typedef struct placed_convex {
    bool is_round;
    rod rod;
    hull hull;
    vec3 vertices[HULL_MAX_VERTICES];
    hull_face faces[HULL_MAX_FACES];
} placed_convex;

void convex_place(placed_convex *self, const shape *convex, const placement *place);

// Pairs

void collide_rods(const rod *first, const rod *second, contact_range range, patch *result);
void collide_hull_rod(const hull *first, const rod *second, contact_range range, patch *result);
void collide_hulls(const hull *first, const hull *second, contact_range range, patch *result);

// Shapes that are apart may be nearest at a corner that lies over no face. If so, that becomes the patch.
bool collide_corners(const vec3 *first, size_t first_count, const vec3 *second, size_t second_count,
                     contact_range range, patch *result);

// These push along one face's normal, whether or not that is the best way out.
void collide_face_rod(const hull *first, size_t face, const rod *second, contact_range range, patch *result);

// The points come from the face of the second that most opposes `toward`.
void collide_face_hull(const hull *first, size_t face, const hull *second, vec3 toward, contact_range range,
                       patch *result);

size_t collide_boxes(const shape *a, const placement *place_a, const shape *b, const placement *place_b, float margin,
                     manifold *result);

// `place` is that of the convex shape in the mesh's space. `frame` has the mesh's axes and the convex shape's origin.
size_t collide_mesh(const mesh *triangles, const shape *convex, const placement *place, const patch_frame *frame,
                    contact_range range, manifold *results);

#endif
