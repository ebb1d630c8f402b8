#include <world/rollback.h>

#include "tests/support.h"

static world *make_world(void)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'ball','components':{'velocity':{'linear':[1,0,0]}}}");
    return w;
}

static void kick(world *w)
{
    test_create(w, "{'components':{'velocity':{'linear':[0,6,0]}}}");
}

Test(rollback, a_late_input_gives_the_world_that_had_it_in_time)
{
    world *punctual = make_world();
    test_step(punctual, 7);
    kick(punctual);
    test_step(punctual, 3);

    world *w = make_world();
    world_rollback *kept = world_rollback_create(w, 3);
    while (world_tick(w) < 10) {
        assert_ok(w, world_rollback_step(kept));
    }
    cr_assert_neq(world_hash(w), world_hash(punctual));
    cr_assert_eq(world_rollback_oldest(kept), 7);
    assert_fails(w, world_rollback_restore(kept, 6), WORLD_NOT_FOUND);
    assert_ok(w, world_rollback_restore(kept, 7));
    assert_fails(w, world_rollback_restore(kept, 8), WORLD_NOT_FOUND);
    kick(w);
    while (world_tick(w) < 10) {
        assert_ok(w, world_rollback_step(kept));
    }
    cr_assert_eq(world_hash(w), world_hash(punctual));
    assert_ok(w, world_rollback_restore(kept, 7));
    cr_assert_eq(world_entity_count(w), 1);
    world_rollback_destroy(kept);
    test_finish(w);
    test_finish(punctual);
}

// Enough entities to fill groups of pages, so that snapshots borrow pages from ones that have been dropped.
Test(rollback, every_kept_tick_of_a_large_world_comes_back)
{
    world *w = test_world(NULL);
    world_property x = world_find_property(w, "transform.position.x");
    for (int i = 1; i <= 9000; i++) {
        world_set_number(w, world_spawn(w, NULL), x, i);
    }
    world_rollback *kept = world_rollback_create(w, 5);
    uint64_t hashes[61];
    for (uint64_t tick = 1; tick <= 60; tick++) {
        for (int i = 0; i < 3; i++) {
            world_set_number(w, 1 + world_random_below(w, 9000), x, (double)tick);
        }
        assert_ok(w, world_rollback_step(kept));
        hashes[tick] = world_hash(w);
    }
    for (uint64_t tick = 60; tick >= 55; tick--) {
        assert_ok(w, world_rollback_restore(kept, tick));
        world *copy = test_world(NULL);
        test_copy_state(w, copy);
        cr_assert_eq(world_hash(copy), hashes[tick]);
        test_finish(copy);
    }
    world_rollback_destroy(kept);
    test_finish(w);
}

Test(rollback, forgets_what_came_before_a_step_that_it_did_not_make)
{
    world *w = make_world();
    assert_fails(w, world_rollback_create(w, 0), WORLD_LIMIT);
    world_rollback *kept = world_rollback_create(w, 8);
    test_step(w, 2);
    assert_ok(w, world_rollback_step(kept));
    cr_assert_eq(world_rollback_oldest(kept), 3);
    world_rollback_destroy(kept);
    test_finish(w);
}
