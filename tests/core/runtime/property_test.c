// Properties that were looked up and not found.

#include "tests/support.h"

// Runs a call after another error has replaced that of the look-up.
#define assert_says(w, call, expected)                                                                                 \
    do {                                                                                                               \
        world_fail(w, WORLD_LIMIT, "something else");                                                                  \
        assert_fails(w, call, WORLD_INVALID);                                                                          \
        cr_assert_str_eq(world_last_error(w)->message, expected);                                                      \
    } while (0)

Test(property, a_misspelt_one_is_named_by_each_getter_and_setter)
{
    world *w = test_world(NULL);
    world_entity e = world_spawn(w, NULL);
    world_property typo = world_find_property(w, "transform.positon");
    world_property lane = world_find_property(w, "transform.position.q");
    const char *why = "the property \"transform.positon\" was not found: "
                      "transform.positon: unknown field; did you mean \"position\"?";
    cr_assert(typo.schema == NULL && lane.schema == NULL);
    assert_says(w, world_get_number(w, e, typo) != 0, why);
    assert_says(w, world_get_vec3(w, e, typo).x != 0, why);
    assert_says(w, world_get_quat(w, e, typo).w != 0, why);
    assert_says(w, world_get_entity(w, e, typo), why);
    assert_says(w, world_get_text(w, e, typo)[0], why);
    assert_says(w, world_get_value(w, e, typo).bytes, why);
    assert_says(w, world_describe_property(w, e, typo, &(world_writer){0}, NULL), why);
    assert_says(w, world_set_number(w, e, typo, 1), why);
    assert_says(w, world_set_vec3(w, e, typo, (world_vec3){0}), why);
    assert_says(w, world_set_quat(w, e, typo, world_quat_identity()), why);
    assert_says(w, world_set_entity(w, e, typo, e), why);
    assert_says(w, world_set_text(w, e, typo, ""), why);
    assert_says(w, world_set_value(w, e, typo, test_json("1")), why);
    assert_says(w, world_set_number(w, e, lane, 1),
                "the property \"transform.position.q\" was not found: transform.position has no lane \"q\"");
    test_finish(w);
}

Test(property, a_misspelt_one_of_an_instance_is_named_as_it_was_given)
{
    static const world_field state[] = {{"apples", WORLD_U32}};
    world *w = test_world(NULL);
    world_register_service(w, &(world_service_def){"basket", WORLD_FIELDS(state)});
    world_instance basket = world_find_service(w, "basket");
    assert_says(w, world_set_number(w, basket.id, world_instance_property(w, basket, "state.aples"), 1),
                "the property \"state.aples\" was not found: "
                "service:basket.state:aples: unknown field; did you mean \"state:apples\"?");
    assert_says(w, world_set_number(w, basket.id, world_instance_property(w, basket, "apples"), 1),
                "the property \"apples\" was not found: "
                "expected an instance, and \"params.NAME\" or \"state.NAME\", not \"apples\"");
    test_finish(w);
}

Test(property, the_first_misses_and_the_latest_are_remembered)
{
    world *w = test_world(NULL);
    world_property misses[1000];
    for (size_t i = 0; i < WORLD_COUNT(misses); i++) {
        misses[i] = world_find_property(w, world_value_text(test_json("'c%zu.x'", i)));
    }
    const char *unknown = "the property was not found, or was never looked up";
    assert_says(w, world_set_number(w, 1, misses[0], 1),
                "the property \"c0.x\" was not found: unknown component \"c0\"");
    assert_says(w, world_set_number(w, 1, misses[999], 1),
                "the property \"c999.x\" was not found: unknown component \"c999\"");
    assert_says(w, world_set_number(w, 1, misses[500], 1), unknown);
    assert_says(w, world_set_number(w, 1, (world_property){0}, 1), unknown);
    test_finish(w);
}

Test(property, reading_a_component_that_the_entity_lacks_is_no_error)
{
    world *w = test_world(NULL);
    cr_assert_eq(world_get_number(w, world_spawn(w, NULL), world_find_property(w, "velocity.linear.x")), 0);
    cr_assert_eq(world_last_error(w)->reason, WORLD_OK);
    test_finish(w);
}
