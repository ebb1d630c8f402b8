// The measures of shapes, and the building of hulls.

#include "tests/core/physics/specimens.h"

static void box_corners(vec3 size, const placement *place, vec3 *corners)
{
    shape box = shape_box(size);
    shape_core(&box, place, corners);
}

static bool has_side(const hull *solid, size_t face, size_t from, size_t to)
{
    const hull_face *f = &solid->faces[face];
    bool found = false;
    for (size_t i = 0; i < f->count; i++) {
        found |= solid->corners[f->first + i] == from && solid->corners[f->first + (i + 1) % f->count] == to;
    }
    return found;
}

static void check_polyhedron(const hull *solid, float tolerance)
{
    require(solid->vertex_count + solid->face_count == solid->edge_count + 2, "Euler's formula");
    for (const hull_edge *edge = solid->edges; edge < solid->edges + solid->edge_count; edge++) {
        require(has_side(solid, edge->left, edge->from, edge->to), "left");
        require(has_side(solid, edge->right, edge->to, edge->from), "right");
    }
    for (const hull_face *face = solid->faces; face < solid->faces + solid->face_count; face++) {
        const uint16_t *corners = &solid->corners[face->first];
        assert_close(length(face->normal), 1, 1e-6);
        for (size_t i = 0; i < solid->vertex_count; i++) {
            require(dot(face->normal, solid->vertices[i]) <= face->offset, "convex");
        }
        for (size_t i = 0; i < face->count; i++) {
            vec3 a = solid->vertices[corners[i]];
            vec3 b = solid->vertices[corners[(i + 1) % face->count]];
            vec3 c = solid->vertices[corners[(i + 2) % face->count]];
            assert_close(dot(face->normal, a), face->offset, tolerance);
            require(dot(cross(minus(b, a), minus(c, b)), face->normal) > -tolerance * tolerance, "counter-clockwise");
        }
    }
}

static void check_holds(const hull *solid, const vec3 *points, size_t count, vec3 scale, float tolerance)
{
    for (size_t i = 0; i < count; i++) {
        vec3 point = stretched(points[i], scale);
        assert_close(distance_between(&point, 1, solid->vertices, solid->vertex_count).distance, 0, tolerance);
    }
}

Test(measures, a_sphere_and_a_box_have_the_textbook_volume_and_inertia)
{
    shape ball = shape_sphere(2);
    assert_close(shape_volume(&ball), 32 * WORLD_PI / 3, 1e-5);
    assert_close(shape_inertia(&ball).z.z, 32 * WORLD_PI / 3 * 0.4 * 4, 1e-4);
    shape box = shape_box((vec3){1, 2, 3});
    basis inertia = shape_inertia(&box);
    assert_close(shape_volume(&box), 6, 0);
    assert_near(((vec3){inertia.x.x, inertia.y.y, inertia.z.z}), 6.5F, 5, 2.5F);
}

Test(measures, a_capsule_weighs_what_its_slices_add_up_to)
{
    double volume = 0, about_y = 0, about_x = 0;
    for (int slice = 0; slice < 3000; slice++) {
        double y = (slice + 0.5) / 1000 - 1.5;
        double square = 0.25 - pow(fmax(fabs(y) - 1, 0), 2);
        double mass = WORLD_PI * square / 1000;
        volume += mass;
        about_y += mass * square / 2;
        about_x += mass * (square / 4 + y * y);
    }
    shape capsule = shape_capsule(0.5F, 3);
    assert_close(shape_volume(&capsule), volume, 1e-5);
    assert_close(shape_inertia(&capsule).y.y, about_y, 1e-5);
    assert_close(shape_inertia(&capsule).x.x, about_x, 1e-5);
}

Test(measures, a_cylinder_has_the_true_volume_and_nearly_the_true_inertia)
{
    shape prism = shape_hull(hull_build_cylinder((vec3){4, 3, 4}));
    double volume = WORLD_PI * 4 * 3;
    cr_assert_eq(prism.hull->face_count, HULL_CYLINDER_SIDES + 2);
    check_polyhedron(prism.hull, 1e-5F);
    assert_close(shape_volume(&prism) / volume, 1, 1e-6);
    assert_close(shape_inertia(&prism).y.y / (volume * 4 / 2), 1, 2e-4);
    assert_close(shape_inertia(&prism).x.x / (volume * (3 * 4 + 9) / 12), 1, 2e-4);
    discard(&prism);
}

Test(measures, bounds_are_the_least_that_hold_a_convex_shape)
{
    dice d = {1};
    for (int round = 0; round < 200; round++) {
        shape made = any_shape(&d, (shape_kind)(SHAPE_SPHERE + round % 4), 1);
        placement place = any_placement(&d, 2);
        vec3 core[HULL_MAX_VERTICES];
        bounds expected = bounds_grown(bounds_around(core, shape_core(&made, &place, core)), made.radius);
        bounds actual = shape_bounds(&made, &place);
        cr_assert(test_near(actual.low, expected.low) && test_near(actual.high, expected.high));
        discard(&made);
    }
}

Test(hull, of_a_lattice_in_a_turned_box_is_that_box)
{
    dice d = {2};
    for (int round = 0; round < 200; round++) {
        placement place = round == 0 ? UNMOVED : any_placement(&d, 5);
        vec3 points[250];
        for (int i = 0; i < 250; i++) {
            int cell = (i * 7 + round) % 125, row = cell / 5 % 5, layer = cell / 25;
            vec3 steps = {(float)(cell % 5 - 2), (float)(row - 2), (float)(layer - 2)};
            points[i] = placement_apply(&place, stretched(steps, (vec3){0.25F, 0.5F, 0.75F}));
        }
        shape made = shape_hull(must_wrap(points, 250, UNSCALED));
        cr_assert(made.hull->vertex_count == 8 && made.hull->face_count == 6, "round %d", round);
        check_polyhedron(made.hull, 2e-5F);
        basis own = basis_diagonal((vec3){6.5F, 5, 2.5F});
        basis error = basis_plus(basis_turned(&place.axes, &own), basis_times(shape_inertia(&made), -1));
        assert_close(length(error.x) + length(error.y) + length(error.z), 0, 1e-4);
        assert_close(shape_volume(&made), 6, 1e-4);
        assert_close(length(minus(made.centroid, place.origin)), 0, 1e-5);
        assert_close(made.inner_radius, 0.5, 1e-4);
        discard(&made);
    }
}

Test(hull, holds_its_points_however_they_are_rounded_squashed_or_mirrored)
{
    dice d = {3};
    for (int round = 0; round < 1500; round++) {
        vec3 points[80];
        size_t count = 20 + dice_below(&d, 60);
        placement place = any_placement(&d, 1);
        double noise = pow(10, dice_between(&d, -7, -2));
        for (size_t i = 0; i < count; i++) {
            vec3 p = any_vector(&d, 1);
            p = round % 3 == 0 ? (vec3){roundf(p.x * 2) / 2, roundf(p.y * 2) / 2, roundf(p.z * 2) / 2} : p;
            p.y *= round % 4 == 0 ? 0.003F : 1;
            points[i] = placement_apply(&place, plus(p, any_vector(&d, noise)));
        }
        vec3 scale = round % 2 == 0 ? UNSCALED : any_vector(&d, 1);
        hull *solid = must_wrap(points, count, scale);
        check_polyhedron(solid, 4e-4F);
        check_holds(solid, points, count, scale, 1e-3F);
        hull_free(solid);
    }
}

Test(hull, of_a_dense_ball_keeps_the_most_vertices_allowed_and_most_of_the_volume)
{
    enum { COUNT = 100000 };
    static vec3 points[COUNT];
    dice d = {4};
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = world_vec3_normalize(any_vector(&d, 1));
    }
    shape made = shape_hull(must_wrap(points, COUNT, UNSCALED));
    cr_assert_eq(made.hull->vertex_count, HULL_MAX_VERTICES);
    check_polyhedron(made.hull, 2e-4F);
    cr_assert_gt(shape_volume(&made), 0.93 * 4 * WORLD_PI / 3);
    discard(&made);
}

Test(hull, is_held_between_the_smallest_and_the_largest_size)
{
    vec3 corners[8];
    box_corners(UNSCALED, NULL, corners);
    shape made = shape_hull(must_wrap(corners, 8, (vec3){0, -1e30F, 1}));
    bounds box = shape_bounds(&made, &UNMOVED);
    check_polyhedron(made.hull, 0);
    assert_near(box.high, SHAPE_SMALLEST / 2, SHAPE_LARGEST, 0.5F);
    assert_close(shape_volume(&made), 2 * SHAPE_SMALLEST * SHAPE_LARGEST, 1e-3);
    discard(&made);
}

Test(hull, needs_points_that_enclose_a_volume)
{
    static const char *const faults[] = {"at one place", "on one line", "in one plane"};
    dice d = {5};
    world_error error;
    for (int round = 0; round < 300; round++) {
        placement place = any_placement(&d, round % 2 == 0 ? 100 : 0);
        vec3 points[30];
        for (size_t i = 0; i < 30; i++) {
            points[i] = placement_apply(
                &place, stretched(any_vector(&d, 1), (vec3){(float)(round % 3 > 0), (float)(round % 3 > 1), 0}));
        }
        cr_assert_null(hull_build(points, 30, UNSCALED, &error));
        cr_assert_not_null(strstr(error.message, faults[round % 3]), "%s", error.message);
    }
    cr_assert_null(hull_build(NULL, 0, UNSCALED, &error));
    cr_assert_str_eq(error.message, "a hull needs at least 4 points, not 0");
}
