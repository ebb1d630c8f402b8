// Vectors, quaternions and matrices, against values worked out by hand and against each other.

#include "tests/dice.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <world/math.h>

static bool near(world_vec3 a, world_vec3 b, float tolerance)
{
    return fabsf(a.x - b.x) <= tolerance && fabsf(a.y - b.y) <= tolerance && fabsf(a.z - b.z) <= tolerance;
}

static bool same_quat(world_quat a, world_quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static world_vec3 any_vec3(dice *d)
{
    float x = (float)dice_between(d, -2, 2);
    float y = (float)dice_between(d, -2, 2);
    return world_vec3_make(x, y, (float)dice_between(d, -2, 2));
}

static world_transform any_transform(dice *d)
{
    world_vec3 position = any_vec3(d);
    world_quat rotation = world_quat_from_rotation_vector(any_vec3(d));
    return (world_transform){position, rotation, any_vec3(d)};
}

static world_vec3 apply_in_steps(world_transform transform, world_vec3 v)
{
    world_vec3 scaled = {v.x * transform.scale.x, v.y * transform.scale.y, v.z * transform.scale.z};
    return world_vec3_add(world_quat_rotate(transform.rotation, scaled), transform.position);
}

Test(geometry, lengths_neither_overflow_nor_vanish)
{
    const float units[] = {1, 0x1p120F, 0x1p-140F};
    for (size_t i = 0; i < WORLD_COUNT(units); i++) {
        world_vec3 v = world_vec3_scale((world_vec3){3, 0, -4}, units[i]);
        cr_assert_eq(world_vec3_length(v), 5 * units[i]);
        cr_assert(near(world_vec3_normalize(v), (world_vec3){0.6F, 0, -0.8F}, 0));
        cr_assert(same_quat(world_quat_normalize((world_quat){v.x, 0, 0, v.z}), (world_quat){0.6F, 0, 0, -0.8F}));
    }
    cr_assert_eq(world_vec3_length((world_vec3){FLT_MAX, FLT_MAX, FLT_MAX}), FLT_MAX);
}

Test(geometry, zero_has_no_direction_and_turns_nothing)
{
    world_vec3 zero = {0, 0, 0};
    cr_assert(near(world_vec3_normalize(zero), zero, 0));
    cr_assert(same_quat(world_quat_normalize((world_quat){0, 0, 0, 0}), world_quat_identity()));
    cr_assert(same_quat(world_quat_from_rotation_vector(zero), world_quat_identity()));
    cr_assert(same_quat(world_quat_from_axis_angle(zero, 1), world_quat_identity()));

    world_matrix matrix = world_matrix_from_transform(&(world_transform){.scale = {1, 1, 1}});
    cr_assert(near(world_matrix_apply(&matrix, (world_vec3){1, 2, 3}), (world_vec3){1, 2, 3}, 0));
}

Test(geometry, normalizing_twice_changes_nothing_more)
{
    dice d = {1};
    for (int i = 0; i < 1000; i++) {
        world_vec3 v = any_vec3(&d);
        world_quat unit = world_quat_normalize((world_quat){v.x, v.y, v.z, any_vec3(&d).x});
        cr_assert(same_quat(world_quat_normalize(unit), unit));
    }
}

Test(geometry, turns_are_right_handed)
{
    world_quat about_y = world_quat_from_axis_angle((world_vec3){0, 5, 0}, (float)WORLD_PI / 2);
    world_quat about_x = world_quat_from_rotation_vector((world_vec3){(float)WORLD_PI / 2, 0, 0});
    world_vec3 x = {1, 0, 0};

    cr_assert(near(world_quat_rotate(about_y, x), (world_vec3){0, 0, -1}, 1e-6F));
    cr_assert(near(world_quat_rotate(world_quat_conjugate(about_y), x), (world_vec3){0, 0, 1}, 1e-6F));
    cr_assert(near(world_quat_rotate(world_quat_multiply(about_x, about_y), x), (world_vec3){0, 1, 0}, 1e-6F));
}

Test(geometry, the_largest_rotation_vector_gives_a_unit_quaternion)
{
    world_quat q = world_quat_from_rotation_vector((world_vec3){FLT_MAX, -FLT_MAX, FLT_MAX});
    cr_assert_float_eq(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w, 1, 1e-6);
}

Test(geometry, a_quarter_turn_is_exact_whatever_the_length_of_its_quaternion)
{
    const float lanes[] = {0.70710678F, 1, FLT_MAX, FLT_TRUE_MIN};
    for (size_t i = 0; i < WORLD_COUNT(lanes); i++) {
        world_transform transform = {{10, 0, 0}, {0, lanes[i], 0, lanes[i]}, {2, 3, 4}};
        world_matrix matrix = world_matrix_from_transform(&transform);
        cr_assert(near(world_matrix_apply(&matrix, (world_vec3){1, 1, 1}), (world_vec3){14, 3, -2}, 0), "%zu", i);
    }
}

Test(geometry, a_product_of_matrices_scales_turns_and_moves_by_each_in_turn)
{
    dice d = {2};
    for (int i = 0; i < 1000; i++) {
        world_transform outer = any_transform(&d);
        world_transform inner = any_transform(&d);
        world_vec3 point = any_vec3(&d);
        world_matrix a = world_matrix_from_transform(&outer);
        world_matrix b = world_matrix_from_transform(&inner);
        world_matrix both = world_matrix_multiply(&a, &b);

        cr_assert(near(world_matrix_apply(&both, point), apply_in_steps(outer, apply_in_steps(inner, point)), 2e-5F));
    }
}
