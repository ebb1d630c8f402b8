// Triangle meshes: their tree, their ridges, and what moves over them.

#include "tests/core/physics/specimens.h"

enum { SIDE = 20, TRIANGLES = 2 * SIDE * SIDE, CORNERS = 3 * TRIANGLES };

typedef struct visits {
    mesh_triangle triangles[TRIANGLES];
    int times[TRIANGLES];
} visits;

static void note(const mesh_triangle *triangle, void *context)
{
    visits *seen = context;
    seen->triangles[triangle->index] = *triangle;
    seen->times[triangle->index]++;
}

static const visits *visit(const shape *surface, bounds box)
{
    static visits seen;
    memset(&seen, 0, sizeof seen);
    mesh_visit(surface->mesh, &box, note, &seen);
    return &seen;
}

static const visits *visit_all(const shape *surface)
{
    return visit(surface, shape_bounds(surface, &UNMOVED));
}

// Of triangles that share no vertices.
static shape soup(const vec3 *corners, size_t count, vec3 scale)
{
    uint32_t indices[CORNERS];
    for (uint32_t i = 0; i < 3 * count; i++) {
        indices[i] = i;
    }
    world_error error;
    mesh *made = mesh_build(corners, 3 * count, indices, count, scale, &error);
    cr_assert_not_null(made, "%s", error.message);
    return shape_mesh(made);
}

static shape terrain(vec3 *corners, float hills)
{
    static const int steps[6][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}};
    for (int i = 0; i < CORNERS; i++) {
        int x = i / 6 % SIDE + steps[i % 6][0], z = i / 6 / SIDE + steps[i % 6][1];
        corners[i] = (vec3){(float)x, hills * (float)((x * x * 3 + z * z * 5 + x * z) % 7) / 7, (float)z};
    }
    return soup(corners, TRIANGLES, UNSCALED);
}

Test(mesh, visits_once_each_triangle_whose_bounds_meet_a_box)
{
    vec3 corners[CORNERS];
    shape land = terrain(corners, 2);
    dice d = {1};
    for (int round = 0; round < 200; round++) {
        vec3 ends[] = {plus(land.centroid, any_vector(&d, 11)), plus(land.centroid, any_vector(&d, 4))};
        bounds box = bounds_around(ends, 2);
        const visits *seen = visit(&land, box);
        for (size_t i = 0; i < TRIANGLES; i++) {
            bounds own = bounds_around(&corners[3 * i], 3);
            require(seen->times[i] == bounds_overlap(&own, &box), "triangle %zu", i);
        }
    }
    discard(&land);
}

Test(mesh, has_a_ridge_on_the_outer_side_of_a_fold_and_on_both_sides_of_a_rim)
{
    static const struct {
        vec3 tip;
        int front, back;
    } folds[] = {{{-1, 0, 0}, 6, 6},    {{-1, -0.01F, 0}, 6, 6}, {{-1, -1, 0}, 7, 6},
                 {{1, -0.2F, 0}, 7, 6}, {{-1, 1, 0}, 6, 7},      {{1, 0, 0}, 7, 7}};
    for (size_t i = 0; i < 2 * WORLD_COUNT(folds); i++) {
        vec3 corners[] = {{0, 0, 0},       {0, 0, 1}, {1, 0, 0}, {0, 0, (float)(i % 2)}, {-0.0F, 0, (float)(1 - i % 2)},
                          folds[i / 2].tip};
        shape pair = soup(corners, 2, UNSCALED);
        mesh_triangle first = visit_all(&pair)->triangles[0];
        cr_assert(first.front_ridges == folds[i / 2].front && first.back_ridges == folds[i / 2].back, "fold %zu",
                  i / 2);
        discard(&pair);
    }
}

Test(mesh, drops_triangles_without_area_and_keeps_its_front_in_a_mirror)
{
    vec3 corners[] = {{0, 0, 0}, {1, 1, 1}, {3, 3, 3}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
    shape made = soup(corners, 2, (vec3){-2, 1, 1});
    const visits *seen = visit_all(&made);
    const vec3 *kept = seen->triangles[1].corners;
    cr_assert(seen->times[0] == 0 && seen->times[1] == 1);
    assert_near(cross(minus(kept[1], kept[0]), minus(kept[2], kept[0])), 0, 2, 0);
    discard(&made);
    world_error error;
    cr_assert_null(mesh_build(corners, 6, (uint32_t[]){0, 1, 2, 0, 3, 4}, 2, UNSCALED, &error));
    cr_assert_str_eq(error.message, "has no triangle with an area");
}

Test(mesh, lets_no_ray_through_at_a_vertex_or_an_edge)
{
    vec3 corners[CORNERS];
    shape land = terrain(corners, 0.3F);
    dice d = {2};
    for (int round = 0; round < 5000; round++) {
        vec3 aim = {(float)(2 + dice_below(&d, 36)) / 2, 0, (float)(2 + dice_below(&d, 36)) / 2};
        vec3 from = round % 2 == 0 ? (vec3){0, 4, 0} : plus((vec3){0, -4, 0}, any_vector(&d, 1));
        shape_hit hit;
        require(shape_ray(&land, &UNMOVED, plus(aim, from), times(from, -2), &hit), "round %d", round);
        require(hit.normal.y * from.y > 0 && hit.point.y > -1e-6 && hit.point.y < 0.3, "round %d", round);
    }
    discard(&land);
}

Test(mesh, lets_a_shape_that_has_landed_glide_over_its_seams)
{
    vec3 corners[CORNERS];
    shape floor = terrain(corners, 0);
    dice d = {3};
    for (int round = 0; round < 200; round++) {
        shape moving = any_shape(&d, (shape_kind)(SHAPE_SPHERE + round % 4), 1);
        placement place = round % 8 < 4 ? UNMOVED : any_placement(&d, 1);
        place.origin = plus((vec3){6, 4, 6}, any_vector(&d, 1));
        vec3 way = {3, -6, 1};
        shape_hit hit;
        cr_assert(shape_cast(&moving, &place, way, &floor, &UNMOVED, &hit));
        assert_close(hit.normal.y, 1, 1e-3);
        place.origin = along(place.origin, way, hit.fraction);
        cr_assert_not(shape_cast(&moving, &place, (vec3){5, 0, 7}, &floor, &UNMOVED, &hit), "round %d", round);
        cr_assert(shape_cast(&moving, &place, way, &floor, &UNMOVED, &hit) && hit.fraction == 0);
        discard(&moving);
    }
    discard(&floor);
}
