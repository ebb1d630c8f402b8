// What must give the same hash, and what must not.

#include "tests/support.h"

#include <float.h>
#include <math.h>

static world *a, *b;

static void set_up(void)
{
    a = test_world(NULL);
    b = test_world(&(world_settings){.portable = true});
}

static void tear_down(void)
{
    test_finish(a);
    test_finish(b);
}

TestSuite(determinism, .init = set_up, .fini = tear_down);

Test(determinism, a_restored_world_gives_out_the_same_ids)
{
    world_entity first = world_spawn(a, NULL);
    world_entity second = world_spawn(a, NULL);
    world_spawn(a, NULL);
    world_delete_entity(a, second, false);
    test_step(a, 1);
    world_delete_entity(a, first, false);

    test_copy_state(a, b);
    for (int round = 0; round < 2; round++) {
        cr_assert_eq(world_spawn(a, NULL), world_spawn(b, NULL));
        cr_assert_eq(world_spawn(a, NULL), world_spawn(b, NULL));
        test_step(a, 1);
        test_step(b, 1);
        cr_assert_eq(world_hash(a), world_hash(b));
    }
}

Test(determinism, worlds_that_differ_only_in_their_next_id_hash_differently)
{
    world_delete_entity(a, world_spawn(a, NULL), false);
    test_step(a, 2);
    test_step(b, 2);
    cr_assert_neq(world_hash(a), world_hash(b));
}

// Written by hand, since parsing would sort the keys.
static void create_with_keys_in_order(world *w, const char *first, const char *second)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_object(&params, "components");
    world_write_value(&params, first, test_json("{}"));
    world_write_value(&params, second, test_json("{}"));
    world_write_end(&params);
    world_write_end(&params);
    assert_ok(w, world_call(w, &(world_request){.method = "create", .params = world_writer_value(&params)}, NULL));
    world_writer_free(&params);
}

Test(determinism, the_order_of_keys_and_tags_changes_nothing)
{
    test_create(a, "{'key':'k','tags':['x','y'],'transform':{'position':{'x':1,'y':2,'z':3}}}");
    test_create(b, "{'transform':{'position':{'z':3,'y':2,'x':1}},'tags':['y','x'],'key':'k'}");
    create_with_keys_in_order(a, "transform", "velocity");
    create_with_keys_in_order(b, "velocity", "transform");
    cr_assert_eq(world_hash(a), world_hash(b));
}

Test(determinism, two_entities_that_swap_their_values_change_the_hash)
{
    world_entity entities[2 * WORLD_PAGE_SLOTS];
    for (size_t i = 0; i < WORLD_COUNT(entities); i++) {
        entities[i] = world_spawn(a, NULL);
    }
    const size_t partners[] = {1, WORLD_PAGE_SLOTS};
    for (size_t i = 0; i < WORLD_COUNT(partners); i++) {
        world_set_position(a, entities[0], (world_vec3){1, 2, 3});
        uint64_t before = world_hash(a);
        world_set_position(a, entities[0], (world_vec3){0, 0, 0});
        world_set_position(a, entities[partners[i]], (world_vec3){1, 2, 3});
        cr_assert_neq(world_hash(a), before);
        world_set_position(a, entities[partners[i]], (world_vec3){0, 0, 0});
    }
}

Test(determinism, negative_zero_is_zero_also_after_saving)
{
    world_set_position(a, world_spawn(a, NULL), (world_vec3){-0.0F, 1, 0});
    world_set_position(b, world_spawn(b, NULL), (world_vec3){0, 1, 0});
    uint64_t hash = world_hash(b);
    cr_assert_eq(world_hash(a), hash);
    test_copy_state(a, b);
    cr_assert_eq(world_hash(b), hash);
}

Test(determinism, a_number_that_a_float_cannot_hold_is_refused)
{
    cr_assert_eq(test_refusal(a, "create", "{'transform':{'position':[1e39,0,0]}}")->reason, WORLD_INVALID);
    world_entity entity = world_spawn(a, NULL);
    assert_fails(a, world_set_position(a, entity, (world_vec3){INFINITY, 0, 0}), WORLD_INVALID);
    assert_fails(a, world_set_position(a, entity, (world_vec3){0, NAN, 0}), WORLD_INVALID);
}

Test(determinism, a_step_that_overflows_stops_at_the_largest_float)
{
    const char *params = "{'transform':{'position':[3.4e38,-3.4e38,0]},"
                         "'components':{'velocity':{'linear':[3e38,-3e38,0],'angular':[3e38,3e38,3e38]}}}";
    world_entity entity = test_create(a, "%s", params);
    test_create(b, "%s", params);
    test_step(a, 3);
    test_step(b, 3);
    assert_near(world_get_transform(a, entity).position, FLT_MAX, -FLT_MAX, 0);
    cr_assert_eq(world_hash(a), world_hash(b));
}

Test(determinism, doubles_and_the_largest_integer_come_back_exactly)
{
    const char *exact = "{'large':9007199254740991,'sum':0.30000000000000004}";
    assert_ok(a, world_load_level(a, test_json("{'schemas':{'exact':{'large':{'type':'u64'},'sum':{'type':'f64'}}}}")));
    test_create(a, "{'key':'e','components':{'exact':%s}}", exact);
    test_copy_state(a, b);

    world_value components = world_value_get(test_call(b, "get", "{'entity':'e'}"), "components");
    cr_assert_str_eq(test_print(world_value_get(components, "exact")), exact);
}

// Leaves something of every kind that a snapshot could forget: a queued creation, a deferred parent, a freed slot and
// a used generator.
static void stir(world *w, float dt, double time, void *context)
{
    (void)dt, (void)time, (void)context;
    int tick = (int)world_tick(w);
    double speed = world_random(w);
    world_entity_def def = {
        .key = test_print(test_json("%d", tick)),
        .parent_key = test_print(test_json("%d", tick + 3 - tick % 7 + (tick % 7 == 3))),
        .components = test_json("{'velocity':{'linear':[%f,0,1],'angular':[1,%f,0]}}", speed, speed),
    };
    assert_ok(w, world_request_create(w, &def, NULL, (world_value){0}));
    if (world_random_below(w, 10) == 0) {
        world_delete_entity(w, world_next_entity(w, 0), false);
    }
}

static void add_stirring(world *w)
{
    assert_ok(w, world_register_system(w, &(world_system_def){.name = "stir", .update = stir}));
}

Test(determinism, any_tick_restored_into_a_fresh_world_leads_to_the_same_next_tick)
{
    add_stirring(a);
    for (int tick = 0; tick < 200; tick++) {
        world *fresh = test_world(&(world_settings){.portable = true});
        add_stirring(fresh);
        test_copy_state(a, fresh);
        test_step(a, 1);
        test_step(fresh, 1);
        cr_assert_eq(world_hash(fresh), world_hash(a), "after tick %d", tick);
        test_finish(fresh);
    }
    cr_assert_gt(world_entity_count(a), WORLD_PAGE_SLOTS);
}

static void read_everything(world *w, const world_event *event, void *context)
{
    (void)context;
    world_get_pose(w, event->entity);
    world_hash(w);
}

Test(determinism, watching_a_world_does_not_change_it)
{
    add_stirring(a);
    add_stirring(b);
    world_observe(b, "*", read_everything, NULL);
    world_run(a, 2);
    test_step(b, 120);
    cr_assert_eq(world_hash(a), world_hash(b));
}

Test(determinism, the_generator_is_splitmix64)
{
    world *w = test_world(&(world_settings){.zero_seed = true});
    cr_assert_eq(world_random_bits(w), UINT64_C(0xE220A8397B1DCDAF));
    cr_assert_eq(world_random_bits(w), UINT64_C(0x6E789E6AA1B965F4));
    test_finish(w);
}
