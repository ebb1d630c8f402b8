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

// The next tick, which begins with these inputs, must be the same in a world that knows nothing of the past.
static void expect_alike_when_restored(world *w, void (*inputs)(world *w))
{
    test_restores(w, make, inputs, 1);
    test_restores(w, make, NULL, 20);
    test_finish(w);
}

Test(physics_determinism, a_reported_contact_with_a_mesh_that_becomes_a_hull_goes_on_alike_when_restored)
{
    world *w = make();
    assert_ok(w, world_load_level(w, test_json("{'assets':{'groove':{'data':{'meshes':[{'min':[-1,0,-1],'max':[1,1,1],"
                                               "'positions':[-1,1,-1,-1,1,1,0,0,-1,0,0,1,1,1,-1,1,1,1],"
                                               "'indices':[0,1,2,2,1,3,2,3,4,4,3,5]}],"
                                               "'nodes':[{'index':0,'mesh':0}]}}}}")));
    test_create(w, "{'key':'groove','components':{'physics':{'collider':{'shape':'mesh','asset':'groove'}}}}");
    test_create(w, "{'transform':{'position':[0,0.71,0]},'components':{'physics':{'rigidbody':{},"
                   "'collider':{'shape':'sphere','reportContacts':true}}}}");
    test_step(w, 10);
    test_call(w, "set", "{'entity':'groove','component':'physics.collider','value':{'shape':'hull'}}");
    expect_alike_when_restored(w, NULL);
}

static void teleport_the_ground(world *w)
{
    test_call(w, "teleport", "{'entity':'ground','position':[5,0,0]}");
}

Test(physics_determinism, teleporting_ground_that_has_just_lost_its_collider_is_alike_when_restored)
{
    world *w = make();
    test_create(w, "{'key':'ground','components':{'physics':{'collider':{}}}}");
    test_create(w, "{'transform':{'position':[0,1.6,0]},'components':{'character':{}}}");
    test_step(w, 30);
    test_call(w, "remove", "{'entity':'ground','component':'physics'}");
    expect_alike_when_restored(w, teleport_the_ground);
}

Test(physics_determinism, a_joint_that_goes_together_with_its_body_wakes_alike_when_restored)
{
    world *w = make();
    test_create(w, "{'key':'above','components':{'physics':{'rigidbody':{'gravityScale':0}}}}");
    test_create(w, "{'key':'below','parent':'above','components':{'physics':{'rigidbody':{'gravityScale':0}},"
                   "'joint':{'type':'ball'}}}");
    test_step(w, 40);
    test_call(w, "remove", "{'entity':'below','component':'joint'}");
    test_call(w, "remove", "{'entity':'below','component':'physics'}");
    expect_alike_when_restored(w, NULL);
}

Test(physics_determinism, a_joint_whose_end_trades_its_collider_for_a_body_is_alike_when_restored)
{
    world *w = make();
    test_create(w, "{'key':'post','components':{'physics':{'collider':{}}}}");
    test_create(w, "{'transform':{'position':[3,0,0]},'components':{'physics':{'rigidbody':{}},"
                   "'joint':{'type':'distance','other':'post'}}}");
    test_step(w, 3);
    test_call(w, "set", "{'entity':'post','component':'physics','value':{'rigidbody':{},'collider':null}}");
    expect_alike_when_restored(w, NULL);
}
