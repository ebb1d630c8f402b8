// Contacts with meshes, against those with the plane or the box that a mesh is shaped like.

#include "physics/geometry/distance.h"
#include "physics/geometry/hull.h"
#include "physics/geometry/mesh.h"
#include "tests/core/physics/poses.h"

enum { CELLS = 16, POSES = 2000 };

#define MARGIN 0.05F

// Four metres square about the origin, at the height `slope` × |x|.
static mesh *folded_floor(float slope)
{
    vec3 vertices[(CELLS + 1) * (CELLS + 1)];
    uint32_t indices[CELLS * CELLS * 6];
    size_t count = 0;
    for (uint32_t row = 0; row <= CELLS; row++) {
        for (uint32_t column = 0; column <= CELLS; column++) {
            uint32_t here = row * (CELLS + 1) + column, below = here + CELLS + 1;
            float x = (float)column / 4 - 2;
            vertices[here] = (vec3){x, slope * fabsf(x), (float)row / 4 - 2};
            if (row < CELLS && column < CELLS) {
                memcpy(&indices[3 * count], (uint32_t[]){here, below, here + 1, here + 1, below, below + 1},
                       6 * sizeof *indices);
                count += 2;
            }
        }
    }
    return mesh_build(vertices, sizeof vertices / sizeof *vertices, indices, count, (vec3){1, 1, 1}, &(world_error){0});
}

static mesh *block(const shape *box)
{
    static const uint32_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    vec3 corners[8];
    for (size_t i = 0; i < 8; i++) {
        corners[i] = stretched(box->half, (vec3){i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F});
    }
    return mesh_build(corners, 8, indices, 12, (vec3){1, 1, 1}, &(world_error){0});
}

static shape any_of_three(int index)
{
    const shape choices[] = {shape_sphere(0.3F), shape_capsule(0.2F, 1), shape_box((vec3){0.6F, 0.4F, 0.8F})};
    return choices[index % 3];
}

Test(collide_mesh, a_box_slides_over_either_side_of_a_tessellated_floor_on_its_four_corners)
{
    mesh *tiles = folded_floor(0);
    shape floor = shape_mesh(tiles), box = shape_box((vec3){1, 1, 1});
    placement origin = at(0, 0, 0);
    for (int i = 0; i < POSES; i++) {
        float side = i % 2 ? -1 : 1, x = (float)i / POSES * 2 - 1;
        placement place = turned(at(x, side * 0.498F, x / 3), (vec3){0, i % 4 < 2 ? 0 : x, 0});
        manifold found[MAX_MANIFOLDS];
        cr_assert_eq(checked_collide(&floor, &origin, &box, &place, MARGIN, found), 1);
        cr_assert(found->normal.y == side && found->count == 4);
        for (size_t k = 0; k < 4; k++) {
            vec3 corner = absolute(basis_undo(&place.axes, minus(found->points[k].position, place.origin)));
            cr_assert_lt(length(minus(corner, (vec3){0.5F, 0.499F, 0.5F})), 3 * SHAPE_SLOP, "step %d", i);
            cr_assert_float_eq(found->points[k].separation, -0.002F, 1e-5F);
        }
    }
    mesh_free(tiles);
}

Test(collide_mesh, a_tessellated_floor_pushes_tumbling_shapes_as_a_plane_does)
{
    dice d = {1};
    mesh *tiles = folded_floor(0);
    shape floor = shape_mesh(tiles), plane = {.kind = SHAPE_PLANE};
    placement origin = at(0, 0, 0);
    for (int i = 0; i < POSES; i++) {
        shape body = any_of_three(i);
        placement place = any_turn(&d, i % 2 ? 1.8F : 0.02F);
        float gap = (float)dice_between(&d, -0.1, 0.04), height = gap - shape_bounds(&body, &place).low.y;
        place.origin = any_vector(&d, -1, 1);
        place.origin.y = height;
        manifold found[MAX_MANIFOLDS], expected[MAX_MANIFOLDS];
        cr_assert_eq(checked_collide(&body, &place, &plane, &origin, MARGIN, expected), 1);
        size_t count = checked_collide(&body, &place, &floor, &origin, MARGIN, found);
        cr_assert(count == 1 && found->normal.y == -1, "pose %d gives %zu manifolds", i, count);
        cr_assert_float_eq(deepest_of(found, 1), deepest_of(expected, 1), SHAPE_SLOP, "pose %d", i);
        cr_assert(body.kind != SHAPE_SPHERE || found->count == 1, "pose %d", i);
    }
    mesh_free(tiles);
}

Test(collide_mesh, a_ball_in_a_valley_is_pushed_by_both_sides)
{
    mesh *valley = folded_floor(1);
    shape ground = shape_mesh(valley), ball = shape_sphere(0.5F);
    placement origin = at(0, 0, 0), place = at(0, 0.49F * sqrtf(2), 0.1F);
    manifold found[MAX_MANIFOLDS];
    cr_assert_eq(checked_collide(&ground, &origin, &ball, &place, MARGIN, found), 2);
    cr_assert_float_eq(found[0].normal.x * found[1].normal.x, -0.5F, 1e-5F);
    cr_assert_float_eq(found[0].points[0].separation, -0.01F, 1e-5F);
    cr_assert_float_eq(found[1].points[0].separation, -0.01F, 1e-5F);
    mesh_free(valley);
}

Test(collide_mesh, a_ball_rolls_over_a_crest_with_one_push_from_the_nearest_point)
{
    const float slopes[] = {0.01F, 0.3F, 1};
    for (size_t k = 0; k < 3; k++) {
        mesh *roof = folded_floor(-slopes[k]);
        shape ground = shape_mesh(roof), ball = shape_sphere(0.5F);
        float secant = sqrtf(1 + slopes[k] * slopes[k]);
        for (int i = -500; i <= 500; i++) {
            float x = (float)i / 1000;
            bool is_on_crest = fabsf(x) < 0.5F * slopes[k] / secant;
            float y = is_on_crest ? sqrtf(0.25F - x * x) : 0.5F * secant - slopes[k] * fabsf(x);
            vec3 normal = is_on_crest ? (vec3){x, y, 0} : (vec3){copysignf(slopes[k], x), 1, 0};
            placement origin = at(0, 0, 0), place = at(x, y, x * 0.7F);
            manifold found[MAX_MANIFOLDS];
            cr_assert_eq(checked_collide(&ground, &origin, &ball, &place, MARGIN, found), 1, "at %g", x);
            cr_assert_gt(dot(found->normal, world_vec3_normalize(normal)), 0.9995F);
            cr_assert_float_eq(deepest_of(found, 1), 0, 1e-4F);
        }
        mesh_free(roof);
    }
}

Test(collide_mesh, a_box_slides_off_a_table_without_catching_on_the_rim)
{
    shape solid = shape_box((vec3){2, 2, 2}), box = shape_box((vec3){0.5F, 0.5F, 0.5F});
    mesh *surface = block(&solid);
    shape table = shape_mesh(surface);
    for (int i = 0; i < 1200; i++) {
        placement origin = at(0, -1, 0),
                  place = turned(at((float)i / 1000, 0.248F, 0.1F), (vec3){0, i % 2 ? 0.3F : 0, 0});
        manifold found[MAX_MANIFOLDS];
        cr_assert_eq(checked_collide(&table, &origin, &box, &place, MARGIN, found), 1, "step %d", i);
        cr_assert_gt(found->normal.y, 0.9999F);
    }
    mesh_free(surface);
}

Test(collide_mesh, a_block_of_triangles_is_as_far_from_a_shape_as_the_box_is)
{
    dice d = {2};
    shape solid = shape_box((vec3){1, 1.5F, 2});
    mesh *surface = block(&solid);
    shape table = shape_mesh(surface);
    for (int i = 0; i < POSES; i++) {
        shape body = any_of_three(i);
        placement fixed = any_turn(&d, 1.8F), place = any_turn(&d, 1.8F);
        place.origin = times(world_vec3_normalize(any_vector(&d, -1, 1)), 3);
        vec3 core[HULL_MAX_VERTICES], corners[HULL_MAX_VERTICES];
        closest_points closest =
            distance_between(corners, shape_core(&solid, &fixed, corners), core, shape_core(&body, &place, core));
        float gap = (float)dice_between(&d, -0.03, 0.03);
        place.origin = along(place.origin, closest.normal, gap + body.radius - closest.distance);
        manifold found[MAX_MANIFOLDS], expected[MAX_MANIFOLDS];
        size_t count = checked_collide(&table, &fixed, &body, &place, MARGIN, found);
        float truth = deepest_of(expected, checked_collide(&solid, &fixed, &body, &place, MARGIN, expected));
        truth = isfinite(truth) ? truth : gap; // boxes that only graze get no contact
        bool has_truth = false;
        for (size_t k = 0; k < count; k++) {
            has_truth |= fabsf(deepest_of(&found[k], 1) - truth) <= 2 * SHAPE_SLOP;
        }

        // A triangle cannot know that the way out is past its neighbour's ridge, and may add a push of its own that is
        // up to four times as deep.
        float depth = deepest_of(found, count);
        cr_assert(has_truth && depth >= lesser(truth, 4 * truth) - 2 * SHAPE_SLOP, "pose %d: %g, not %g", i, depth,
                  truth);
    }
    mesh_free(surface);
}

Test(collide_mesh, a_hull_meets_a_tessellated_floor_as_it_does_a_plane)
{
    dice d = {3};
    mesh *tiles = folded_floor(0);
    hull *drum = hull_build_cylinder((vec3){0.8F, 0.5F, 0.6F});
    shape floor = shape_mesh(tiles), plane = {.kind = SHAPE_PLANE}, body = shape_hull(drum);
    placement origin = at(0, 0, 0);
    for (int i = 0; i < POSES; i++) {
        placement place = any_turn(&d, 1.8F);
        manifold found[MAX_MANIFOLDS];
        float lowest_point = deepest_of(found, checked_collide(&body, &place, &plane, &origin, MARGIN, found));
        float gap = (float)dice_between(&d, -0.05, 0.02);
        place.origin = any_vector(&d, -1, 1);
        place.origin.y = gap - lowest_point;
        size_t count = checked_collide(&body, &place, &floor, &origin, MARGIN, found);
        cr_assert(count > 0 && found->normal.y == -1, "pose %d", i);
        cr_assert_float_eq(deepest_of(found, count), gap, SHAPE_SLOP, "pose %d", i);
    }
    hull_free(drum);
    mesh_free(tiles);
}

Test(collide_mesh, a_plate_that_has_cut_into_a_floor_is_pushed_back_up)
{
    dice d = {4};
    mesh *tiles = folded_floor(0);
    shape floor = shape_mesh(tiles), plate = shape_box((vec3){1, 0.02F, 1});
    placement origin = at(0, 0, 0);
    for (int i = 0; i < POSES; i++) {
        placement place = turned(at(0, 0, 0), (vec3){(float)dice_between(&d, 0.8, 1.2), 0, 0});
        place.origin = any_vector(&d, -1, 1);
        place.origin.y = 0.1F;
        manifold found[MAX_MANIFOLDS];
        size_t count = checked_collide(&floor, &origin, &plate, &place, MARGIN, found);
        bool is_lifted = false;
        for (size_t k = 0; k < count; k++) {
            is_lifted |= found[k].normal.y == 1 && deepest_of(&found[k], 1) < -0.01F;
        }
        cr_assert(is_lifted, "pose %d", i);
    }
    mesh_free(tiles);
}
