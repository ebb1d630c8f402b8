// The input service: held actions, their edges, and who may send what.

#include <stdio.h>
#include <world/service.h>

#include "tests/support.h"

// What a service saw of ann's "jump" in each tick, or the events that were heard.
static char seen[256];

static void add_to_seen(const char *text)
{
    size_t used = strlen(seen);
    snprintf(seen + used, sizeof seen - used, "%s", text);
}

static void watch_jump(world *w, const world_self *self)
{
    (void)self;
    add_to_seen(world_input_pressed(w, "ann", "jump") ? "P" : "");
    add_to_seen(world_input_released(w, "ann", "jump") ? "R" : "");
    add_to_seen(world_input_down(w, "ann", "jump") ? "1 " : "0 ");
}

static world *watched_world(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_register_service(w, &(world_service_def){.name = "watch", .fixed_update = watch_jump}));
    return w;
}

static bool send_as(world *w, const char *player, world_role role, world_value params)
{
    return world_call(w, &(world_request){"input", params, player, role}, NULL);
}

static void jump(world *w, bool down, int tick)
{
    assert_ok(w, send_as(w, "ann", WORLD_PLAYER, test_json("{'actions':{'jump':%d},'tick':%d}", down, tick)));
}

Test(input, is_a_service_that_every_world_has)
{
    world *w = test_world(NULL);
    cr_assert_not_null(world_find_service(w, "input").schema);
    test_finish(w);
}

Test(input, a_button_is_held_between_ticks_and_each_edge_lasts_one)
{
    world *w = watched_world();
    test_step(w, 1);
    jump(w, true, 0);
    test_step(w, 2);
    jump(w, true, 0);
    test_step(w, 1);
    jump(w, false, 0);
    test_step(w, 2);
    cr_assert_str_eq(seen, "0 P1 1 1 R0 0 ");
    test_finish(w);
}

Test(input, a_tap_within_one_tick_shows_both_edges)
{
    world *w = watched_world();
    jump(w, true, 0);
    jump(w, false, 0);
    test_step(w, 2);
    cr_assert_str_eq(seen, "PR0 0 ");
    test_finish(w);
}

Test(input, axes_and_vectors_are_kept_for_each_player)
{
    world *w = test_world(NULL);
    test_call(w, "input", "{'actions':{'turn':-0.5,'move':[1,2],'aim':{'z':3},'fire':true}}");
    test_call(w, "input", "{'player':'bob','actions':{'turn':0.25,'move':[4,5,6]}}");
    test_step(w, 3);
    assert_ok(w, world_set_input(w, NULL, test_json("{'fire':null}")));
    cr_assert_eq(world_input_axis(w, NULL, "turn"), -0.5F);
    cr_assert_eq(world_input_axis(w, "bob", "turn"), 0.25F);
    assert_near(world_input_vector(w, "", "move"), 1, 2, 0);
    assert_near(world_input_vector(w, "", "aim"), 0, 0, 3);
    assert_near(world_input_vector(w, "bob", "move"), 4, 5, 6);
    assert_near(world_input_vector(w, "cy", "move"), 0, 0, 0);
    cr_assert(world_input_released(w, "", "fire") && !world_input_released(w, "bob", "fire"));
    test_finish(w);
}

Test(input, one_for_a_later_tick_waits_and_a_late_one_takes_the_next)
{
    world *w = watched_world();
    jump(w, false, 4);
    world_value result = test_call(w, "input", "{'player':'ann','actions':{'jump':true},'tick':3}");
    cr_assert_str_eq(test_print(result), "{'tick':3}");
    test_step(w, 5);
    result = test_call(w, "input", "{'player':'ann','actions':{'jump':true},'tick':2}");
    cr_assert_str_eq(test_print(result), "{'tick':6}");
    test_step(w, 1);
    cr_assert_str_eq(seen, "0 0 P1 R0 0 P1 ");
    test_finish(w);
}

Test(input, those_for_one_tick_apply_in_order_of_arrival)
{
    world *w = watched_world();
    jump(w, true, 2);
    test_step(w, 1);
    jump(w, false, 2);
    test_step(w, 2);
    cr_assert_str_eq(seen, "0 PR0 0 ");
    test_finish(w);
}

static void hear(world *w, const world_event *event, void *context)
{
    (void)context;
    add_to_seen(event->name);
    add_to_seen(test_print(event->data));
    cr_assert_eq(world_input_down(w, "ann", "a"), world_input_down(w, "ann", "b"));
}

Test(input, edges_are_events_and_a_listener_sees_the_whole_input)
{
    world *w = test_world(NULL);
    world_observe(w, "input:*", hear, NULL);
    test_call(w, "input", "{'player':'ann','actions':{'b':0.5,'a':true,'c':false}}");
    test_call(w, "input", "{'player':'ann','actions':{'b':0.7}}");
    test_call(w, "releaseInput", "{'player':'ann'}");
    cr_assert_str_eq(seen, "input:pressed{'action':'a','player':'ann'}input:pressed{'action':'b','player':'ann'}"
                           "input:released{'action':'a','player':'ann'}input:released{'action':'b','player':'ann'}");
    test_finish(w);
}

Test(input, releasing_a_player_also_drops_what_waits_and_leaves_the_others)
{
    world *w = watched_world();
    jump(w, true, 0);
    jump(w, true, 3);
    test_call(w, "input", "{'actions':{'jump':true}}");
    test_step(w, 1);
    assert_ok(w, world_release_input(w, "ann"));
    test_step(w, 3);
    cr_assert_str_eq(seen, "P1 R0 0 0 ");
    cr_assert(world_input_down(w, NULL, "jump"));
    assert_ok(w, world_release_input(w, NULL));
    cr_assert_not(world_input_down(w, NULL, "jump"));
    test_finish(w);
}

Test(input, only_an_admin_speaks_for_another_player)
{
    world *w = test_world(NULL);
    world_value for_bob = test_json("{'player':'bob','actions':{'jump':true}}");
    assert_fails(w, send_as(w, "ann", WORLD_PLAYER, for_bob), WORLD_FORBIDDEN);
    assert_fails(w, send_as(w, "bob", WORLD_SPECTATOR, for_bob), WORLD_FORBIDDEN);
    cr_assert_not(world_input_down(w, "bob", "jump"));
    assert_ok(w, send_as(w, "ann", WORLD_ADMIN, for_bob));
    cr_assert(world_input_down(w, "bob", "jump") && !world_input_down(w, "ann", "jump"));
    test_finish(w);
}

Test(input, a_bad_one_names_the_action_and_changes_nothing)
{
    static const char *const bad[] = {"'yes'", "[1]", "[1,2,3,4]", "[1,'a']", "{'w':1}", "1e39", "[0,2e9]"};
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(bad); i++) {
        const world_error *error = test_refusal(w, "input", "{'actions':{'a':true,'b':%s}}", bad[i]);
        cr_assert(error->reason == WORLD_INVALID && strstr(error->message, "actions.b") != NULL, "%s", error->message);
    }
    cr_assert_eq(test_refusal(w, "input", "{'actions':{'':true}}")->reason, WORLD_INVALID);
    cr_assert_eq(test_refusal(w, "input", "{'actions':{'a\\nb':true}}")->reason, WORLD_INVALID);
    cr_assert_eq(test_refusal(w, "input", "{'actions':[]}")->reason, WORLD_INVALID);
    test_finish(w);
}

Test(input, a_player_is_held_to_the_limits)
{
    world *w = test_world(NULL);
    cr_assert_eq(test_refusal(w, "input", "{'actions':{'%0*d':1}}", WORLD_MAX_ACTION_BYTES + 1, 0)->reason,
                 WORLD_LIMIT);
    cr_assert_eq(test_refusal(w, "input", "{'actions':{},'tick':%d}", WORLD_MAX_INPUT_AHEAD + 2)->reason, WORLD_LIMIT);
    for (int i = 0; i < WORLD_MAX_INPUT_WAITING; i++) {
        test_call(w, "input", "{'actions':{'%0*d':1},'tick':%d}", WORLD_MAX_ACTION_BYTES, i % WORLD_MAX_INPUT_ACTIONS,
                  WORLD_MAX_INPUT_AHEAD + 1);
    }
    cr_assert_eq(test_refusal(w, "input", "{'actions':{},'tick':9}")->reason, WORLD_LIMIT);
    test_step(w, 1);
    cr_assert_eq(test_refusal(w, "input", "{'actions':{'more':1}}")->reason, WORLD_LIMIT);
    test_call(w, "releaseInput", "{}");
    test_step(w, 1);
    test_call(w, "input", "{'actions':{'more':1}}");
    test_finish(w);
}

Test(input, a_player_who_holds_nothing_makes_room_for_another)
{
    world *w = test_world(NULL);
    world_value press = test_json("{'a':true}");
    bool accepted = true;
    for (int i = 0; i < WORLD_MAX_INPUT_PLAYERS; i++) {
        char name[16];
        snprintf(name, sizeof name, "p%d", i);
        accepted &= world_set_input(w, name, press);
    }
    cr_assert(accepted);
    assert_fails(w, world_set_input(w, "late", press), WORLD_LIMIT);
    assert_ok(w, world_release_input(w, "p7"));
    assert_ok(w, world_step(w) && world_step(w));
    assert_ok(w, world_set_input(w, "late", press));
    test_finish(w);
}
