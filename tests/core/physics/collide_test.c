// Contacts, against formulas, against each other, and against trying every direction that could part two shapes.

#include "physics/geometry/collide.h"
#include "physics/geometry/distance.h"
#include "physics/geometry/hull.h"
#include "tests/core/physics/poses.h"

enum { POSES = 3000 };

#define MARGIN 0.02F

static const shape plane = {.kind = SHAPE_PLANE};

static manifold only_contact(shape a, placement place_a, shape b, placement place_b)
{
    manifold found[MAX_MANIFOLDS];
    cr_assert_eq(checked_collide(&a, &place_a, &b, &place_b, MARGIN, found), 1);
    return found[0];
}

static void assert_level(const manifold *contact, uint32_t count, vec3 normal, float separation)
{
    cr_assert_eq(contact->count, count, "%u points", contact->count);
    cr_assert_lt(length(minus(contact->normal, normal)), 1e-4F);
    for (size_t i = 0; i < count; i++) {
        cr_assert_float_eq(contact->points[i].separation, separation, 1e-4F);
    }
}

static hull *hull_of_box(vec3 size)
{
    vec3 corners[HULL_MAX_VERTICES];
    shape box = shape_box(size);
    return hull_build(corners, shape_core(&box, NULL, corners), (vec3){1, 1, 1}, &(world_error){0});
}

static hull *any_hull(dice *d, float size)
{
    vec3 points[12];
    for (size_t i = 0; i < 12; i++) {
        points[i] = world_vec3_normalize(any_vector(d, -1, 1));
    }
    return hull_build(points, 12, (vec3){size, size, size}, &(world_error){0});
}

static shape any_convex(dice *d, const hull *rock)
{
    vec3 size = any_vector(d, 0.3F, 2);
    const shape choices[] = {shape_sphere(size.x / 2), shape_capsule(size.x / 4, size.x / 2 + size.y), shape_box(size),
                             shape_hull(rock)};
    return choices[dice_below(d, 4)];
}

static size_t directions_of(const placed_convex *self, vec3 *edges)
{
    if (self->is_round) {
        edges[0] = minus(self->rod.to, self->rod.from);
        return 1;
    }
    for (size_t i = 0; i < self->hull.edge_count; i++) {
        rod edge = hull_edge_rod(&self->hull, i);
        edges[i] = minus(edge.to, edge.from);
    }
    return self->hull.edge_count;
}

// The distance between two shapes, or less than zero by the shortest move that would part them.
static float true_separation(const shape *a, const placement *place_a, const shape *b, const placement *place_b)
{
    vec3 core_a[HULL_MAX_VERTICES], core_b[HULL_MAX_VERTICES];
    size_t count_a = shape_core(a, place_a, core_a), count_b = shape_core(b, place_b, core_b);
    float distance = distance_between(core_a, count_a, core_b, count_b).distance;
    if (distance > 0) {
        return distance - a->radius - b->radius;
    }
    placed_convex solids[2];
    vec3 edges[2][32], axes[32 * 32];
    convex_place(&solids[0], a, place_a);
    convex_place(&solids[1], b, place_b);
    size_t edges_a = directions_of(&solids[0], edges[0]), edges_b = directions_of(&solids[1], edges[1]), count = 0;
    for (size_t i = 0; i < edges_a * edges_b; i++) {
        axes[count++] = world_vec3_normalize(cross(edges[0][i % edges_a], edges[1][i / edges_a]));
    }
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; !solids[k].is_round && i < solids[k].hull.face_count; i++) {
            axes[count++] = solids[k].faces[i].normal;
        }
    }
    hull points_a = {.vertices = core_a, .vertex_count = count_a},
         points_b = {.vertices = core_b, .vertex_count = count_b};
    float best = -INFINITY;
    for (size_t i = 0; i < 2 * count; i++) {
        vec3 axis = i % 2 ? negated(axes[i / 2]) : axes[i / 2];
        best = is_zero(axis) ? best : greater(best, hull_least(&points_b, axis) + hull_least(&points_a, negated(axis)));
    }
    return best - a->radius - b->radius;
}

// Brings B in from afar until it is about `gap` from A. Half of the poses are nearly square on.
static placement any_approach(dice *d, const shape *a, const placement *place_a, const shape *b, float gap)
{
    placement place = any_turn(d, dice_below(d, 2) ? 1.8F : 0.05F / (float)(1 << dice_below(d, 8)));
    place.axes = basis_multiply(&place_a->axes, &place.axes);
    vec3 way = world_vec3_normalize(any_vector(d, -1, 1));
    place.origin = along(place_a->origin, way, 4);
    for (int step = 0; step < 6; step++) {
        place.origin = along(place.origin, way, gap - true_separation(a, place_a, b, &place));
    }
    return place;
}

static float deepest_contact(const shape *a, const placement *place_a, const shape *b, const placement *place_b)
{
    manifold found[MAX_MANIFOLDS];
    return deepest_of(found, checked_collide(a, place_a, b, place_b, 0.1F, found));
}

// Boxes that are square on and meet only along an edge get no contact, so that nothing catches on a floor of boxes.
static bool do_graze(const shape *a, const placement *place_a, const shape *b, const placement *place_b)
{
    vec3 overlaps =
        minus(plus(a->half, b->half), absolute(basis_undo(&place_a->axes, minus(place_b->origin, place_a->origin))));
    bool are_square_on =
        dot(place_a->axes.x, place_b->axes.x) > 0.999F && dot(place_a->axes.y, place_b->axes.y) > 0.999F;
    return a->kind == SHAPE_BOX && b->kind == SHAPE_BOX && are_square_on &&
           (overlaps.x < SHAPE_SLOP) + (overlaps.y < SHAPE_SLOP) + (overlaps.z < SHAPE_SLOP) >= 2;
}

static float distance_to(const shape *target, const placement *place, vec3 point)
{
    vec3 core[HULL_MAX_VERTICES];
    return distance_between(core, shape_core(target, place, core), &point, 1).distance - target->radius;
}

Test(collide, spheres_touch_midway_between_their_surfaces)
{
    manifold contact = only_contact(shape_sphere(1), at(5, 5, 5), shape_sphere(4.2F), at(8, 9, 5));
    assert_level(&contact, 1, (vec3){0.6F, 0.8F, 0}, -0.2F);
    cr_assert_lt(length(minus(contact.points[0].position, (vec3){0.54F, 0.72F, 0})), 1e-5F);
}

Test(collide, a_box_rests_on_a_plane_by_its_corners)
{
    manifold contact = only_contact(shape_box((vec3){2, 1, 4}), at(7, 0.51F, 3), plane, at(0, 0, 0));
    assert_level(&contact, 4, (vec3){0, -1, 0}, 0.01F);
    for (size_t i = 0; i < 4; i++) {
        cr_assert_lt(length(minus(absolute(contact.points[i].position), (vec3){1, 0.505F, 2})), 1e-5F);
    }
}

Test(collide, a_lying_capsule_gets_two_points)
{
    shape capsule = shape_capsule(0.25F, 2.5F);
    const shape beds[] = {plane, shape_box((vec3){1, 1, 1}), capsule};
    const float tops[] = {0, 0.5F, 0.25F}, spans[] = {2, 1, 1.75F};
    for (size_t i = 0; i < 3; i++) {
        placement bed = i == 2 ? turned(at(0, 0, 0), (vec3){0, 0, QUARTER_TURN}) : at(0, 0, 0);
        placement lying = turned(at(0.25F, tops[i] + 0.24F, 0), (vec3){0, 0, QUARTER_TURN});
        manifold contact = only_contact(beds[i], bed, capsule, lying);
        assert_level(&contact, 2, (vec3){0, 1, 0}, -0.01F);
        cr_assert_float_eq(fabsf(contact.points[0].position.x - contact.points[1].position.x), spans[i], 1e-4F);
    }
}

Test(collide, crossed_edges_of_boxes_touch_at_one_point)
{
    shape box = shape_box((vec3){1, 1, 1});
    manifold contact = only_contact(box, turned(at(0, 0, 0), (vec3){QUARTER_TURN / 2, 0, 0}), box,
                                    turned(at(0.1F, sqrtf(2) - 0.01F, 0.2F), (vec3){0, 0, QUARTER_TURN / 2}));
    assert_level(&contact, 1, (vec3){0, 1, 0}, -0.01F);
    cr_assert_lt(length(minus(contact.points[0].position, (vec3){0.1F, sqrtf(0.5F) - 0.005F, 0})), 1e-4F);
}

Test(collide, stacked_boxes_keep_their_four_corners_and_features_when_jostled)
{
    dice d = {1};
    hull *cube = hull_of_box((vec3){1, 1, 1});
    const shape kinds[] = {shape_box((vec3){1, 1, 1}), shape_box((vec3){1, 1, 1}), shape_hull(cube)};
    for (size_t k = 0; k < 3; k++) {
        float shift = k == 1 ? 0.5F : 0, jostle = k == 2 ? 1e-4F : 1e-3F;
        manifold first = only_contact(kinds[k], at(0, 0, 0), kinds[k], at(shift, 1, 0));
        assert_level(&first, 4, (vec3){0, 1, 0}, 0);
        for (int i = 0; i < POSES; i++) {
            placement upper = any_turn(&d, jostle);
            upper.origin = plus((vec3){shift, 1, 0}, any_vector(&d, -jostle, jostle));
            manifold now = only_contact(kinds[k], any_turn(&d, jostle), kinds[k], upper);
            cr_assert_arr_eq(now.features, first.features, sizeof now.features);
            for (size_t p = 0; p < 4; p++) {
                cr_assert_lt(length(minus(now.points[p].position, first.points[p].position)), 10 * jostle);
                cr_assert_float_eq(fabsf(now.points[p].position.z), 0.5F, 10 * jostle);
            }
        }
    }
    hull_free(cube);
}

Test(collide, a_small_box_is_measured_exactly_on_a_vast_floor)
{
    shape floor = shape_box((vec3){1e3F, 1, 1e3F}), box = shape_box((vec3){0.1F, 0.1F, 0.1F});
    manifold contact = only_contact(box, turned(at(480, 0.049F, -333), (vec3){0, 0.7F, 0}), floor, at(0, -0.5F, 0));
    assert_level(&contact, 4, (vec3){0, -1, 0}, -0.001F);
    for (size_t i = 0; i < 4; i++) {
        cr_assert_float_eq(contact.points[i].separation, -0.001F, 1e-6F);
        cr_assert_float_eq(length(contact.points[i].position), sqrtf(0.005F + 0.0495F * 0.0495F), 1e-4F);
    }
}

Test(collide, the_deepest_point_is_the_true_separation_in_either_order)
{
    dice d = {2};
    hull *rock = any_hull(&d, 0.8F);
    for (int i = 0; i < POSES; i++) {
        shape a = any_convex(&d, rock), b = any_convex(&d, rock);
        placement place_a = any_turn(&d, 1.8F);
        place_a.origin = any_vector(&d, -5, 5);
        placement place_b = any_approach(&d, &a, &place_a, &b, (float)dice_between(&d, i % 4 ? -0.03 : -0.4, 0.03));
        float truth = true_separation(&a, &place_a, &b, &place_b);
        float forth = deepest_contact(&a, &place_a, &b, &place_b), back = deepest_contact(&b, &place_b, &a, &place_a);
        if (truth < -SHAPE_SLOP || (truth > 0 && !do_graze(&a, &place_a, &b, &place_b))) {
            cr_assert(truth > 0.09F ||
                          (fabsf(forth - truth) <= 1.2F * SHAPE_SLOP && fabsf(back - truth) <= 1.2F * SHAPE_SLOP),
                      "pose %d of kinds %d and %d: %g and %g, not %g", i, a.kind, b.kind, forth, back, truth);
        }

        // A point that only looks ahead may lie a little to the side, as the corner of a box that is nearly square on
        // does.
        manifold found[MAX_MANIFOLDS];
        for (size_t p = 0; checked_collide(&a, &place_a, &b, &place_b, MARGIN, found) && p < found->count; p++) {
            vec3 point = plus(place_a.origin, found->points[p].position);
            float half = found->points[p].separation / 2, allowed = fabsf(half) + (half > 0 ? 5.0F : 2.0F) * SHAPE_SLOP;
            cr_assert(distance_to(&a, &place_a, point) <= allowed && distance_to(&b, &place_b, point) <= allowed,
                      "pose %d of kinds %d and %d has a point in the air", i, a.kind, b.kind);
        }
    }
    hull_free(rock);
}

Test(collide, boxes_agree_with_hulls_of_the_same_size)
{
    dice d = {3};
    for (int i = 0; i < POSES; i++) {
        vec3 size_a = any_vector(&d, 0.2F, 2), size_b = any_vector(&d, 0.2F, 2);
        hull *hull_a = hull_of_box(size_a), *hull_b = hull_of_box(size_b);
        shape a = shape_box(size_a), b = shape_box(size_b), like_a = shape_hull(hull_a), like_b = shape_hull(hull_b);
        placement place_a = any_turn(&d, 1.8F);
        placement place_b = any_approach(&d, &a, &place_a, &b, (float)dice_between(&d, -0.1, -0.01));
        float truth = true_separation(&a, &place_a, &b, &place_b);
        float boxes = deepest_contact(&a, &place_a, &b, &place_b);
        float hulls = deepest_contact(&like_a, &place_a, &like_b, &place_b);
        cr_assert(truth > -SHAPE_SLOP ||
                      (fabsf(boxes - truth) <= 1.2F * SHAPE_SLOP && fabsf(boxes - hulls) <= 1.2F * SHAPE_SLOP),
                  "pose %d: %g for boxes and %g for hulls, not %g", i, boxes, hulls, truth);
        hull_free(hull_a);
        hull_free(hull_b);
    }
}

Test(collide, shapes_of_any_size_at_one_place_are_pushed_somewhere)
{
    dice d = {4};
    const float sizes[] = {2 * SHAPE_SMALLEST, 1, SHAPE_LARGEST / 2};
    shape shapes[16] = {plane};
    hull *rocks[3];
    for (size_t i = 0; i < 3; i++) {
        float size = sizes[i];
        rocks[i] = any_hull(&d, size);
        shapes[5 * i + 1] = shape_sphere(size);
        shapes[5 * i + 2] = shape_capsule(size / 2, 2 * size);
        shapes[5 * i + 3] = shape_box((vec3){size, size, size});
        shapes[5 * i + 4] = shape_box((vec3){size, sizes[(i + 1) % 3], size});
        shapes[5 * i + 5] = shape_hull(rocks[i]);
    }
    for (size_t i = 0; i < 16 * 16 * 8; i++) {
        const shape *a = &shapes[i % 16], *b = &shapes[i / 16 % 16];
        placement place_a = any_turn(&d, i < 256 ? 0 : 1.8F), place_b = i < 512 ? place_a : any_turn(&d, 1.8F);
        bool are_planes = i % 256 == 0;
        cr_assert((deepest_contact(a, &place_a, b, &place_b) < SHAPE_SLOP) != are_planes, "pair %zu", i);
    }
    for (size_t i = 0; i < 3; i++) {
        hull_free(rocks[i]);
    }
}

Test(collide, a_thin_plate_rests_on_its_lower_corners)
{
    dice d = {5};
    shape plate = shape_box((vec3){0.2F, 0.008F, 0.1F});
    for (int i = 0; i < POSES; i++) {
        placement place = any_turn(&d, 0.02F);
        place.origin.y = 0.004F;
        manifold contact = only_contact(plane, at(0, 0, 0), plate, place);
        cr_assert_eq(contact.count, 4);
        for (size_t p = 0; p < 4; p++) {
            cr_assert_lt(contact.points[p].separation, 0.004F, "pose %d", i);
        }
    }
}
