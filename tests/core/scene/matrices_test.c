// Matrices computed a page at a time, in vector lanes, have the bits of those computed one by one.

#include "tests/dice.h"
#include "tests/support.h"

enum { COUNT = 6000 };

static float between(dice *d, double low, double high)
{
    return (float)dice_between(d, low, high);
}

// Now and then a quaternion's square is out of a float's range, which the lanes must leave alone.
static world_transform any_transform(dice *d)
{
    static const double lengths[] = {1e-30, 1e-7, 1e7, 1e30};
    size_t pick = dice_below(d, 50);
    double q = pick < WORLD_COUNT(lengths) ? lengths[pick] : 1;
    return (world_transform){
        {between(d, -9, 9), between(d, -9, 9), between(d, -9, 9)},
        {between(d, -q, q), between(d, -q, q), between(d, -q, q), between(d, -q, q)},
        {between(d, -2, 2), between(d, -2, 2), between(d, -2, 2)},
    };
}

// NOLINTNEXTLINE(misc-no-recursion): random trees are shallow
static world_matrix by_definition(const world *w, world_entity entity)
{
    world_transform transform = world_get_transform(w, entity);
    world_matrix local = world_matrix_from_transform(&transform);
    if (world_get_parent(w, entity) == 0) {
        return local;
    }
    world_matrix outer = by_definition(w, world_get_parent(w, entity));
    return world_matrix_multiply(&outer, &local);
}

static void assert_all_exact(world *w)
{
    world_update_matrices(w);
    size_t wrong = 0;
    for (world_entity entity = 1; entity <= COUNT; entity++) {
        world_matrix actual = world_get_matrix(w, entity);
        world_matrix expected = by_definition(w, entity);
        for (size_t i = 0; i < 12; i++) {
            wrong += actual.rows[i / 4][i % 4] != expected.rows[i / 4][i % 4];
        }
    }
    cr_assert_eq(wrong, 0, "%zu numbers differ", wrong);
}

static void churn_and_compare(bool portable)
{
    world *w = test_world(&(world_settings){.portable = portable});
    dice d = {3};
    for (size_t i = 0; i < COUNT; i++) {
        world_entity parent = i % 7 == 0 ? 0 : i % 5 == 0 ? i : dice_below(&d, i + 1);
        assert_ok(w, world_spawn(w, &(world_entity_def){.parent = parent, .transform = any_transform(&d)}));
    }
    assert_all_exact(w);

    // A few changes, then so many that the whole cache is dropped. Parents come to lie after their children.
    for (size_t changes = 8; changes <= 8000; changes *= 10) {
        for (size_t i = 0; i < changes; i++) {
            world_entity entity = 1 + dice_below(&d, COUNT);
            world_transform transform = any_transform(&d);
            if (!world_set_parent(w, entity, i % 7 == 0 ? 0 : 1 + dice_below(&d, COUNT), false)) {
                cr_assert_eq(world_last_error(w)->reason, WORLD_CYCLE);
            }
            world_set_transform(w, entity, &transform);
        }
        assert_all_exact(w);
        for (world_entity entity = 1; entity <= COUNT; entity++) {
            world_set_position(w, entity, (world_vec3){between(&d, -9, 9), 1, 2});
        }
        assert_all_exact(w);
    }
    for (world_entity entity = 1; entity <= COUNT; entity += 50) {
        world_delete_entity(w, entity, false);
    }
    world_set_position(w, 2, (world_vec3){1, 2, 3});
    assert_all_exact(w);
    test_finish(w);
}

Test(matrices, the_vector_loops_give_the_bits_of_the_definition)
{
    churn_and_compare(false);
}

Test(matrices, the_portable_loops_give_the_bits_of_the_definition)
{
    churn_and_compare(true);
}
