// Whatever is done to a heap, its caches must not show in its hashes.

#include "tests/core/physics/heap.h"

enum { BODIES = 16, TICKS = 400, SEEDS = 4 };

static uint64_t seed = 1;

static world *make(void)
{
    return test_world(&(world_settings){.seed = seed});
}

static world *filled(bool portable)
{
    world *w = test_world(&(world_settings){.seed = seed, .portable = portable});
    heap_fill(w, BODIES);
    return w;
}

static void feed(world *w)
{
    heap_meddle(w, BODIES);
}

static void tick(world *w)
{
    feed(w);
    assert_ok(w, world_step(w));
}

Test(physics_determinism, a_heap_goes_on_hash_for_hash_from_each_ticks_snapshot)
{
    for (seed = 1; seed <= SEEDS; seed++) {
        world *w = filled(false);
        test_restores(w, make, feed, TICKS);
        test_finish(w);
    }
}

Test(physics_determinism, a_snapshot_taken_after_the_inputs_goes_on_alike)
{
    for (seed = 1; seed <= SEEDS; seed++) {
        world *w = filled(false);
        for (int i = 0; i < TICKS; i++) {
            world *fresh = make();
            feed(w);
            test_copy_state(w, fresh);
            world_step(w);
            world_step(fresh);
            cr_assert_eq(world_hash(w), world_hash(fresh), "seed %d, tick %d", (int)seed, i + 1);
            world_destroy(fresh);
        }
        test_finish(w);
    }
}

Test(physics_determinism, rolling_back_from_another_future_leaves_no_trace)
{
    for (seed = 1; seed <= SEEDS; seed++) {
        world *straight = filled(false);
        world *w = filled(false);
        for (int i = 0; i < TICKS; i++) {
            tick(straight);
            feed(w);
            world_snapshot *kept = world_snapshot_take(w);
            if (i % 7 == 0) {
                world_delete_entity(w, world_lookup(w, i % 2 == 0 ? "table" : "b3"), false);
            }
            for (int ahead = 0; ahead < i % 5; ahead++) {
                tick(w);
            }
            assert_ok(w, world_restore(w, kept));
            world_snapshot_release(kept);
            world_step(w);
            cr_assert_eq(world_hash(w), world_hash(straight), "seed %d, tick %d", (int)seed, i + 1);
        }
        test_finish(w);
        test_finish(straight);
    }
}

Test(physics_determinism, vector_and_portable_code_agree)
{
    world *worlds[] = {filled(false), filled(true)};
    for (int i = 0; i < TICKS; i++) {
        tick(worlds[0]);
        tick(worlds[1]);
        cr_assert_eq(world_hash(worlds[0]), world_hash(worlds[1]), "tick %d", i + 1);
    }
    test_finish(worlds[0]);
    test_finish(worlds[1]);
}

Test(physics_determinism, a_throng_at_one_point_parts_alike_when_restored)
{
    world *w = filled(false);
    for (int i = 0; i < 80; i++) {
        test_create(w,
                    "{'transform':{'position':[0,1,0]},'components':{'physics':{'rigidbody':{},'collider':"
                    "{'shape':'%s'}}}}",
                    i % 4 == 0 ? "box" : "sphere");
    }
    test_restores(w, make, feed, 60);
    test_finish(w);
}

// Each of these changes what a joint holds without touching the joint.
static void change_ends(world *w)
{
    switch (world_tick(w)) {
    case 40:
        test_call(w, "setParent", "{'entity':'hook','parent':'second'}");
        break;
    case 80:
        test_call(w, "set", "{'entity':'second','component':'physics','value':{'rigidbody':{'gravityScale':0}}}");
        break;
    case 120:
        test_call(w, "set", "{'entity':'second','component':'physics','value':{'rigidbody':null}}");
        break;
    case 160:
        world_delete_entity(w, world_lookup(w, "hook"), false);
        break;
    default:
        world_delete_entity(w, world_spawn(w, NULL), false);
    }
}

Test(physics_determinism, a_joint_whose_ends_change_around_it_goes_on_alike_when_restored)
{
    world *w = make();
    test_create(w, "{'key':'first','components':{'physics':{'rigidbody':{'gravityScale':0},'collider':{}}}}");
    test_create(w, "{'key':'second','transform':{'position':[0,0,3]},'components':{'physics':{'collider':{}}}}");
    test_create(w, "{'key':'hook','parent':'first'}");
    test_create(w, "{'transform':{'position':[3,0,0]},'components':{'physics':{'rigidbody':{'gravityScale':0},"
                   "'collider':{}},'joint':{'other':'hook'}}}");
    test_restores(w, make, change_ends, 165);
    test_finish(w);
}
