// Factories of entities and of components, and creations that wait in the queue.

#include "tests/support.h"

static world_buffer trace;

static bool make_rocket(world *w, world_entity entity, const world_datum *params, void *context)
{
    world_value velocity = test_json("{'linear':[0,%g,0],'angular':[0,1,0]}", params[0].number);
    return world_create_component_now(w, "velocity", entity, velocity);
}

static bool check_height(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return world_value_shape(value) == WORLD_NUMBER || world_fail(w, WORLD_INVALID, "is not a height");
}

static bool apply_height(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return world_set_position(w, entity, (world_vec3){0, (float)world_value_number(value), 0});
}

static void describe_height(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    world_write_float(writer, key, world_get_transform(w, entity).position.y);
}

static void note(world *w, const world_event *event, void *context)
{
    world_buffer_print(&trace, "%d %s %s %s\n", (int)event->tick, event->name, test_print(event->argument),
                       test_print(world_value_get(event->data, event->entity != 0 ? "key" : "reason")));
    if (world_value_number(event->argument) == 1) {
        assert_ok(w, world_request_create(w, &(world_entity_def){.key = "next"}, "note", test_json("3")));
    }
}

static world *equipped_world(void)
{
    static const world_field speed[] = {{.name = "speed", .type = WORLD_F32, .initial = {5}, .max = 10}};
    static const world_factory_def rocket = {.name = "rocket", .params = WORLD_FIELDS(speed), .create = make_rocket};
    static const world_component_factory_def height = {
        .name = "height",
        .check = check_height,
        .apply = apply_height,
        .describe = describe_height,
    };
    world *w = test_world(NULL);
    assert_ok(w, world_register_factory(w, &rocket));
    assert_fails(w, world_register_factory(w, &rocket), WORLD_EXISTS);
    assert_ok(w, world_register_component_factory(w, &height));
    assert_ok(w, world_register_handler(w, "note", note, NULL));
    return w;
}

Test(factories, take_checked_params_and_the_creators_components_come_last)
{
    world *w = equipped_world();
    world_entity plain = test_create(w, "{'kind':'rocket'}");
    world_entity own =
        test_create(w, "{'kind':'rocket','params':{'speed':7},'components':{'velocity':{'angular':[2,0,0]}}}");
    assert_near(world_get_vec3(w, plain, world_find_property(w, "velocity.linear")), 0, 5, 0);
    assert_near(world_get_vec3(w, own, world_find_property(w, "velocity.linear")), 0, 7, 0);
    assert_near(world_get_vec3(w, own, world_find_property(w, "velocity.angular")), 2, 0, 0);
    cr_assert_str_eq(test_refusal(w, "create", "{'kind':'rocket','params':{'speed':11}}")->message,
                     "params.speed: must be at most 10, not 11");
    test_finish(w);
}

Test(factories, of_components_check_apply_and_describe)
{
    world *w = equipped_world();
    cr_assert_str_eq(test_refusal(w, "create", "{'components':{'height':'tall'}}")->message,
                     "components.height: is not a height");
    assert_near(test_position(w, test_create(w, "{'key':'it','components':{'height':2}}")), 0, 2, 0);
    world_value components = world_value_get(test_call(w, "get", "{'entity':'it'}"), "components");
    cr_assert_eq(world_value_number(world_value_get(components, "height")), 2);
    cr_assert_eq(test_refusal(w, "remove", "{'entity':'it','component':'height'}")->reason, WORLD_INVALID);
    test_finish(w);
}

Test(factories, run_queued_creations_and_their_handlers_in_a_world_restored_meanwhile)
{
    world *first = equipped_world();
    world_entity_def def = {.kind = "rocket", .key = "a", .transform.position = {0.1F, 0, 0}};
    assert_ok(first, world_request_create(first, &def, "note", test_json("1")));
    assert_ok(first, world_request_create(first, &def, "note", test_json("2")));
    assert_fails(first, world_request_create(first, &def, "nobody", (world_value){0}), WORLD_INVALID);
    world *w = equipped_world();
    test_copy_state(first, w);
    test_finish(first);

    test_step(w, 2);
    cr_assert_str_eq(world_buffer_text(&trace), "1 entity:created 1 'a'\n"
                                                "1 entity:failed 2 'exists'\n"
                                                "2 entity:created 3 'next'\n");
    cr_assert_eq(test_position(w, world_lookup(w, "a")).x, 0.1F);
    world_buffer_free(&trace);
    test_finish(w);
}

static void give_body(world *w, const world_event *event, void *context)
{
    world_value physics = test_json("{'rigidbody':{'type':'dynamic','linearDamping':0},'collider':{'shape':'box'}}");
    assert_ok(w, world_create_component_now(w, "physics", event->entity, physics));
}

Test(factories, hand_the_new_entity_to_a_handler_whose_physics_acts_in_the_same_tick)
{
    world *w = test_world(NULL);
    assert_ok(w, world_find_service(w, "physics").id);
    assert_ok(w, world_register_handler(w, "give_body", give_body, NULL));
    world_entity_def def = {.kind = "cube", .name = "crate", .transform.position = {0, 2, 0}};
    assert_ok(w, world_request_create(w, &def, "give_body", (world_value){0}));
    test_step(w, 1);
    float height = test_position(w, world_lookup(w, "crate")).y;

    // However a tick is divided, a fall from rest covers between g dt^2 / 2 and g dt^2.
    float most = 9.81F / (60 * 60);
    cr_assert(height < 2 - 0.49F * most && height > 2 - 1.01F * most, "%.9g", height);
    test_finish(w);
}
