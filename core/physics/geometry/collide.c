// Puts a pair of shapes in order and in one frame, and hands it to the routine for its kinds.

#include "physics/geometry/collide.h"

#include "physics/geometry/triples.h"

#define STEEP 0.5F // the square of the sine of 45°

// A box as a hull. Bits 0, 1 and 2 of a vertex's number are set where x, y and z are positive.
static const uint16_t box_corners[] = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6};
static const hull_edge box_edges[] = {
    {0, 4, 0, 2}, {4, 6, 0, 5}, {6, 2, 0, 3}, {2, 0, 0, 4}, {1, 3, 1, 4}, {3, 7, 1, 3},
    {7, 5, 1, 5}, {5, 1, 1, 2}, {0, 1, 2, 4}, {5, 4, 2, 5}, {6, 7, 3, 5}, {3, 2, 3, 4},
};

// A placement with each of its vectors in the first three of four lanes.
typedef struct lane_placement {
    floats origin, x, y, z;
} lane_placement;

LANES_INLINE floats lanes_of_vector(vec3 v)
{
    return (floats){v.x, v.y, v.z};
}

LANES_INLINE lane_placement lanes_of_placement(const placement *place)
{
    return (lane_placement){lanes_of_vector(place->origin), lanes_of_vector(place->axes.x),
                            lanes_of_vector(place->axes.y), lanes_of_vector(place->axes.z)};
}

LANES_INLINE floats turned_by(const lane_placement *place, vec3 v)
{
    return place->x * v.x + place->y * v.y + place->z * v.z;
}

LANES_INLINE vec3 vector_of(floats some)
{
    return (vec3){some[0], some[1], some[2]};
}

static void place_box(placed_convex *self, vec3 half, const placement *place)
{
    lane_placement lanes = lanes_of_placement(place);
    const vec3 axes[] = {place->axes.x, place->axes.y, place->axes.z};
    const float halves[] = {half.x, half.y, half.z};
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        floats x = lanes.x * half.x, y = lanes.y * half.y, z = lanes.z * half.z;
        self->vertices[i] = vector_of(lanes.origin + ((i & 1 ? x : -x) + (i & 2 ? y : -y) + (i & 4 ? z : -z)));
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; i++) {
        float middle = dot(axes[i / 2], place->origin);
        self->faces[i] = (hull_face){i & 1 ? axes[i / 2] : negated(axes[i / 2]),
                                     (i & 1 ? middle : -middle) + halves[i / 2], (uint16_t)(4 * i), 4};
    }
    self->hull = (hull){self->vertices, self->faces, box_edges, box_corners, 8, 6, 12};
}

// The same in its own frame, which is far less work.
static void unfold_box(placed_convex *self, vec3 half)
{
    const float halves[] = {half.x, half.y, half.z};
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        self->vertices[i] = (vec3){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; i++) {
        float sign = i & 1 ? 1 : -1;
        vec3 normal = {i / 2 == 0 ? sign : 0, i / 2 == 1 ? sign : 0, i / 2 == 2 ? sign : 0};
        self->faces[i] = (hull_face){normal, halves[i / 2], (uint16_t)(4 * i), 4};
    }
    self->hull = (hull){self->vertices, self->faces, box_edges, box_corners, 8, 6, 12};
}

static void place_hull(placed_convex *self, const hull *source, const placement *place)
{
    lane_placement lanes = lanes_of_placement(place);
    for (size_t i = 0; i < source->vertex_count; i++) {
        self->vertices[i] = vector_of(lanes.origin + turned_by(&lanes, source->vertices[i]));
    }
    for (size_t i = 0; i < source->face_count; i++) {
        const hull_face *face = &source->faces[i];
        floats normal = turned_by(&lanes, face->normal), shift = normal * lanes.origin;
        self->faces[i] =
            (hull_face){vector_of(normal), face->offset + (shift[0] + shift[1] + shift[2]), face->first, face->count};
    }
    self->hull = *source;
    self->hull.vertices = self->vertices;
    self->hull.faces = self->faces;
}

void convex_place(placed_convex *self, const shape *convex, const placement *place)
{
    self->is_round = convex->kind <= SHAPE_CAPSULE;
    if (self->is_round) {
        vec3 half = times(place->axes.y, convex->kind == SHAPE_CAPSULE ? convex->half.y : 0);
        self->rod = (rod){minus(place->origin, half), plus(place->origin, half), convex->radius};
    } else if (convex->kind == SHAPE_BOX) {
        place_box(self, convex->half, place);
    } else {
        place_hull(self, convex->hull, place);
    }
}

// The top corners of a thin plate are as near and span as much as those beneath, and would be kept in their place.
static void drop_upper_corners(const hull *source, patch *found)
{
    bool is_upper[HULL_MAX_VERTICES] = {0};
    for (const hull_edge *edge = source->edges; edge < source->edges + source->edge_count; edge++) {
        vec3 way = minus(source->vertices[edge->to], source->vertices[edge->from]);
        float rise = dot(way, found->normal);
        is_upper[rise > 0 ? edge->to : edge->from] |= rise * rise > STEEP * dot(way, way);
    }
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        found->points[kept] = found->points[i];
        kept += !is_upper[found->points[i].feature];
    }
    found->count = kept;
}

// With all that is less than `level` along the normal.
static void collide_plane(vec3 normal, float level, const placed_convex *second, contact_range range, patch *result)
{
    patch_start(result, normal);
    if (second->is_round) {
        const vec3 ends[] = {second->rod.from, second->rod.to};
        uint32_t count = is_zero(minus(ends[0], ends[1])) ? 1 : 2;
        for (uint32_t i = 0; i < count; i++) {
            vec3 surface = along(ends[i], result->normal, -second->rod.radius);
            patch_add(result, surface, dot(surface, normal) - level, i, range.margin);
        }
        return;
    }
    for (uint32_t i = 0; i < second->hull.vertex_count; i++) {
        vec3 vertex = second->hull.vertices[i];
        patch_add(result, vertex, dot(vertex, normal) - level, i, range.margin);
    }
    if (result->count > MANIFOLD_POINTS) {
        drop_upper_corners(&second->hull, result);
    }
}

// Two common cases need no search: a shape well within the outline of one face, as on a floor, and a ball whose centre
// is outside. Returns false for any other.
static bool collide_box_directly(vec3 half, const shape *second, const placement *place, const placed_convex *placed,
                                 contact_range range, patch *result)
{
    vec3 room = minus(half, absolute(place->origin));
    float radius = second->outer_radius;
    bool is_over_face = (room.x > radius) + (room.y > radius) + (room.z > radius) == 2;
    if (!is_over_face && second->kind != SHAPE_SPHERE) {
        return false;
    }
    vec3 centre = placement_apply(place, second->centroid);
    vec3 out = minus(centre, highest(negated(half), lowest(centre, half)));
    float distance = length(out);
    if (distance <= range.tolerance) {
        return false;
    }
    vec3 normal = {out.x / distance, out.y / distance, out.z / distance};
    collide_plane(normal, dot(absolute(normal), half), placed, range, result);
    return true;
}

static void collide_convex(const shape *first, const placed_convex *second, contact_range range, patch *result)
{
    placed_convex own;
    const hull *polyhedron = first->hull;
    if (first->kind <= SHAPE_CAPSULE) {
        float half = first->kind == SHAPE_CAPSULE ? first->half.y : 0;
        collide_rods(&(rod){{0, -half, 0}, {0, half, 0}, first->radius}, &second->rod, range, result);
        return;
    }
    if (first->kind == SHAPE_BOX) {
        unfold_box(&own, first->half);
        polyhedron = &own.hull;
    }
    if (second->is_round) {
        collide_hull_rod(polyhedron, &second->rod, range, result);
    } else {
        collide_hulls(polyhedron, &second->hull, range, result);
    }
}

// Of two polyhedra the larger comes first: the work is done in its frame, where its far corners are exact.
static bool comes_before(const shape *one, const shape *other)
{
    bool are_polyhedra =
        (one->kind == SHAPE_BOX || one->kind == SHAPE_HULL) && (other->kind == SHAPE_BOX || other->kind == SHAPE_HULL);
    return are_polyhedra ? one->outer_radius > other->outer_radius : one->kind > other->kind;
}

// A placement is four vectors, so its origin and its axes take a lane each.
LANES_INLINE void place_within(const placement *outer, const placement *inner, placement *relative)
{
    triple seen = triple_of(lanes_load_triples((const float *)inner));
    seen = triple_minus(seen, (triple){{outer->origin.x}, {outer->origin.y}, {outer->origin.z}});
    wide rows = lanes_transpose((wide){triple_dot(triple_spread(outer->axes.x), seen),
                                       triple_dot(triple_spread(outer->axes.y), seen),
                                       triple_dot(triple_spread(outer->axes.z), seen)});
    *relative = (placement){vector_of(rows.x), {vector_of(rows.y), vector_of(rows.z), vector_of(rows.w)}};
}

static size_t collide_in_order(const shape *first, const placement *place_first, const shape *second,
                               const placement *place_second, bool is_swapped, float margin, manifold *manifolds)
{
    if (!shape_is_convex(second)) {
        return 0;
    }
    vec3 offset = minus(place_second->origin, place_first->origin);
    placement relative;
    place_within(place_first, place_second, &relative);
    patch_frame frame = {{.axes = place_first->axes}, is_swapped};
    contact_range range = contact_range_of(margin, second->inner_radius);
    placed_convex placed;
    patch found;

    if (shape_is_convex(first)) {
        range = contact_range_of(margin, lesser(first->inner_radius, second->inner_radius));
        frame.place.origin = is_swapped ? negated(offset) : (vec3){0};
        convex_place(&placed, second, &relative);
        if (first->kind != SHAPE_BOX || !collide_box_directly(first->half, second, &relative, &placed, range, &found)) {
            collide_convex(first, &placed, range, &found);
        }
        return patch_finish(&found, &frame, range, manifolds);
    }

    // The origin of a plane or a mesh may be far away, so these are measured from the convex shape's.
    frame.place.origin = is_swapped ? (vec3){0} : offset;
    if (first->kind == SHAPE_MESH) {
        return collide_mesh(first->mesh, second, &relative, &frame, range, manifolds);
    }
    convex_place(&placed, second, &(placement){.axes = relative.axes});
    collide_plane((vec3){0, 1, 0}, -relative.origin.y, &placed, range, &found);
    return patch_finish(&found, &frame, range, manifolds);
}

size_t shapes_collide(const shape *a, const placement *place_a, const shape *b, const placement *place_b, float margin,
                      manifold *manifolds)
{
    vec3 offset = minus(place_b->origin, place_a->origin);
    float reach = a->outer_radius + b->outer_radius + margin;
    if (dot(offset, offset) > reach * reach && shape_is_convex(a) && shape_is_convex(b)) {
        return 0;
    }
    if (a->kind == SHAPE_BOX && b->kind == SHAPE_BOX) {
        return collide_boxes(a, place_a, b, place_b, margin, manifolds);
    }
    return comes_before(b, a) ? collide_in_order(b, place_b, a, place_a, true, margin, manifolds)
                              : collide_in_order(a, place_a, b, place_b, false, margin, manifolds);
}
