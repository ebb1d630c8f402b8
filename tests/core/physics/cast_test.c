// Distances, rays, casts and overlaps.

#include "tests/core/physics/specimens.h"

typedef struct body {
    shape form;
    placement place;
} body;

static body any_body(dice *d, int kind, float size, double reach)
{
    shape form = any_shape(d, (shape_kind)kind, size);
    return (body){form, any_placement(d, reach)};
}

static float reach_of(const vec3 *points, size_t count, vec3 direction)
{
    float most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        most = greater(most, dot(points[i], direction));
    }
    return most;
}

typedef struct measure {
    vec3 core[HULL_MAX_VERTICES];
    size_t count;
    float least;
} measure;

static void measure_triangle(const mesh_triangle *triangle, void *context)
{
    measure *m = context;
    m->least = lesser(m->least, distance_between(m->core, m->count, triangle->corners, 3).distance);
}

// After `moving` has gone so far. It is 0 or less where they overlap.
static float gap(const body *moving, vec3 shift, const body *target)
{
    measure m = {.least = INFINITY};
    m.count = shape_core(&moving->form, &moving->place, m.core);
    for (size_t i = 0; i < m.count; i++) {
        m.core[i] = basis_undo(&target->place.axes, minus(plus(m.core[i], shift), target->place.origin));
    }
    if (target->form.kind == SHAPE_PLANE) {
        m.least = -reach_of(m.core, m.count, (vec3){0, -1, 0});
    } else if (target->form.kind == SHAPE_MESH) {
        bounds all = bounds_grown((bounds){0}, SHAPE_FARTHEST);
        mesh_visit(target->form.mesh, &all, measure_triangle, &m);
    } else {
        vec3 core[HULL_MAX_VERTICES];
        m.least = distance_between(m.core, m.count, core, shape_core(&target->form, NULL, core)).distance;
    }
    return m.least - moving->form.radius - target->form.radius;
}

static body dot_at(vec3 point)
{
    return (body){{.kind = SHAPE_SPHERE}, {point, UNMOVED.axes}};
}

static bool is_under_every_face(const hull *solid, vec3 point)
{
    bool under = true;
    for (const hull_face *face = solid->faces; face < solid->faces + solid->face_count; face++) {
        under &= dot(face->normal, point) <= face->offset + 1e-4F;
    }
    return under;
}

// A point of each set, and an empty slab as wide as they are apart, prove a distance.
Test(distance, comes_with_its_own_proof)
{
    dice d = {1};
    int apart = 0;
    for (int round = 0; round < 2000; round++) {
        vec3 sets[2][12];
        hull *solids[2];
        for (size_t k = 0; k < 2; k++) {
            shape box = shape_box(UNSCALED);
            placement place = any_placement(&d, 0.9);
            vec3 o = times(place.origin, 2);
            place = round % 3 == 0 ? (placement){{roundf(o.x) / 2, roundf(o.y) / 2, o.z}, UNMOVED.axes} : place;
            for (size_t i = round % 3 == 1 ? 0 : shape_core(&box, &place, sets[k]); i < 12; i++) {
                sets[k][i] = placement_apply(&place, any_vector(&d, 0.5));
            }
            solids[k] = must_wrap(sets[k], 12, UNSCALED);
        }
        closest_points found = distance_between(sets[0], 12, sets[1], 12);
        require(is_under_every_face(solids[0], found.on_a) && is_under_every_face(solids[1], found.on_b), "%d", round);
        assert_close(length(minus(found.on_b, found.on_a)), found.distance, 1e-6);
        assert_close(-reach_of(sets[1], 12, negated(found.normal)) - reach_of(sets[0], 12, found.normal),
                     found.distance, 1e-6);
        apart += found.distance > 0;
        hull_free(solids[0]);
        hull_free(solids[1]);
    }
    cr_assert(apart > 400 && apart < 1600, "%d", apart);
}

Test(distance, of_a_speck_from_the_largest_box_is_exact)
{
    dice d = {2};
    shape slab = shape_box((vec3){SHAPE_LARGEST, 1, SHAPE_LARGEST});
    vec3 corners[8];
    shape_core(&slab, NULL, corners);
    for (int round = 0; round < 2000; round++) {
        body speck = any_body(&d, SHAPE_BOX, round % 2 == 0 ? 1e-3F : 1, 1000);
        vec3 core[8];
        speck.place.origin.y = 0;
        shape_core(&speck.form, &speck.place, core);
        double height = pow(10, dice_between(&d, -5, 0));
        wide_vec3 shift = {0, 0.5 + reach_of(core, 8, (vec3){0, -1, 0}) + height, 0};
        wide_closest_points found = distance_shifted(core, 8, shift, corners, 8);
        assert_close(found.distance, height, 1e-8);
        assert_close(found.normal.y, -1, 1e-8);
    }
}

Test(ray, stops_at_the_first_point_of_the_surface)
{
    dice d = {3};
    int hits = 0;
    for (int round = 0; round < 1800; round++) {
        body target = any_body(&d, SHAPE_SPHERE + round % 6, 2, 0.3);
        body from = dot_at(any_vector(&d, 2));
        vec3 way = minus(any_vector(&d, 1.5), from.place.origin);
        shape_hit hit = {1};
        bool met = shape_ray(&target.form, &target.place, from.place.origin, way, &hit);
        for (int step = 0; step < 30 && hit.fraction > 0; step++) {
            require(gap(&from, times(way, hit.fraction * (float)step / 30), &target) > 0, "round %d", round);
        }
        if (met && hit.fraction > 0) {
            body outside = dot_at(along(hit.point, hit.normal, 1e-3F));
            assert_close(length(minus(along(from.place.origin, way, hit.fraction), hit.point)), 0, 1e-5);
            assert_close(gap(&from, times(way, hit.fraction), &target), 0, 2e-5);
            require(target.form.kind == SHAPE_MESH || gap(&outside, (vec3){0}, &target) > 0.98e-3, "round %d", round);
            require(dot(hit.normal, way) < 0, "round %d", round);
            hits++;
        } else if (met) {
            require(gap(&from, (vec3){0}, &target) <= 1e-5, "round %d", round);
        }
        discard(&target.form);
    }
    cr_assert_gt(hits, 300);
}

Test(cast, stops_just_short_of_the_first_touch)
{
    dice d = {4};
    int hits = 0;
    for (int round = 0; round < 1440; round++) {
        body moving = any_body(&d, SHAPE_SPHERE + round / 6 % 4, 1, 3);
        body target = any_body(&d, SHAPE_SPHERE + round % 6, 1.5F, 0.5);
        vec3 way = minus(any_vector(&d, 2), moving.place.origin);
        shape_hit hit = {1};
        bool met = shape_cast(&moving.form, &moving.place, way, &target.form, &target.place, &hit);
        bool overlap = gap(&moving, (vec3){0}, &target) <= 0;
        require(shapes_overlap(&moving.form, &moving.place, &target.form, &target.place) == overlap, "%d", round);
        require(shapes_overlap(&target.form, &target.place, &moving.form, &moving.place) == overlap, "%d", round);
        require(!overlap || (met && hit.fraction == 0), "round %d", round);
        for (int step = 0; step <= 20 && !overlap; step++) {
            require(gap(&moving, times(way, hit.fraction * (float)step / 20), &target) > 0, "round %d", round);
        }
        if (met && !overlap) {
            body point = dot_at(hit.point);
            assert_close(gap(&moving, times(way, hit.fraction), &target), 0, SHAPE_SLOP / 5 + 1e-5);
            assert_close(gap(&point, (vec3){0}, &target), 0, 1e-5);
            require(dot(hit.normal, way) < 0, "round %d", round);
            hits++;
        }
        discard(&moving.form);
        discard(&target.form);
    }
    cr_assert_gt(hits, 300);
}

Test(cast, from_inside_gives_the_nearest_way_out)
{
    shape box = shape_box((vec3){2, 4, 6});
    shape ball = shape_sphere(0.1F);
    placement inside = {{0.2F, -1.5F, 1}, UNMOVED.axes};
    shape_hit hits[2];
    cr_assert(shape_cast(&ball, &inside, UNSCALED, &box, &UNMOVED, &hits[0]));
    cr_assert(shape_ray(&box, &UNMOVED, inside.origin, UNSCALED, &hits[1]));
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(hits[i].fraction, 0);
        assert_near(hits[i].normal, 0, -1, 0);
    }
}

static void check_sound(bool met, const shape_hit *hit)
{
    if (met) {
        require(hit->fraction >= 0 && hit->fraction <= 1 && isfinite(length(hit->point)), "%g", hit->fraction);
        assert_close(length(hit->normal), 1, 1e-5);
    }
}

Test(cast, gives_sound_numbers_at_every_size_with_no_way_and_from_the_same_place)
{
    static const float sizes[] = {0, SHAPE_SMALLEST, 1, SHAPE_LARGEST};
    static const float reaches[] = {0, 1e-30F, 1, SHAPE_LARGEST, SHAPE_FARTHEST};
    dice d = {5};
    for (int round = 0; round < 6000; round++) {
        float size = sizes[dice_below(&d, 4)];
        body moving = any_body(&d, SHAPE_SPHERE + round / 6 % 4, size, reaches[dice_below(&d, 5)]);
        body target = any_body(&d, SHAPE_SPHERE + round % 6, sizes[dice_below(&d, 4)], 0);
        vec3 way = round % 5 < 2 ? times(moving.place.origin, -2) : any_vector(&d, reaches[dice_below(&d, 5)]);
        shape_hit hit;
        check_sound(shape_ray(&target.form, &target.place, moving.place.origin, way, &hit), &hit);
        check_sound(shape_cast(&moving.form, &moving.place, way, &target.form, &target.place, &hit), &hit);
        check_sound(shape_cast(&moving.form, &moving.place, way, &moving.form, &moving.place, &hit), &hit);
        require(hit.fraction == 0 && shapes_overlap(&moving.form, &moving.place, &moving.form, &moving.place), "%d",
                round);
        basis inertia = shape_inertia(&moving.form);
        require(shape_volume(&moving.form) > 0 && inertia.x.x > 0 && isfinite(inertia.x.x), "round %d", round);
        discard(&moving.form);
        discard(&target.form);
    }
}
