// The event bus: who hears what, in which order, and what they may do.

#include "tests/support.h"

// The letters of the listeners that have run.
static char heard[64];
static world_listener_id listener_b;

static void hear(world *w, const world_event *event, void *letter)
{
    (void)w, (void)event;
    heard[strlen(heard)] = *(const char *)letter;
}

static void ping(world *w)
{
    assert_ok(w, world_emit(w, "ping", (world_value){0}));
}

Test(events, listeners_run_in_the_order_added_and_once_means_once)
{
    world *w = test_world(NULL);
    world_once(w, "ping", hear, "A");
    world_on(w, "p*", hear, "B");
    world_on(w, "ping", hear, "C");
    world_on(w, "pong", hear, "X");
    ping(w);
    ping(w);
    cr_assert_str_eq(heard, "ABCBC");
    test_finish(w);
}

static void swap_b_for_d(world *w, const world_event *event, void *letter)
{
    hear(w, event, letter);
    cr_assert(world_off(w, listener_b));
    world_on(w, "ping", hear, "D");
}

Test(events, a_listener_removed_during_an_emit_does_not_run_and_one_added_waits)
{
    world *w = test_world(NULL);
    world_once(w, "ping", swap_b_for_d, "A");
    listener_b = world_on(w, "ping", hear, "B");
    world_on(w, "ping", hear, "C");
    ping(w);
    cr_assert_str_eq(heard, "AC");
    ping(w);
    cr_assert_str_eq(heard, "ACCD");
    cr_assert_not(world_off(w, listener_b));
    test_finish(w);
}

static void try_to_create(world *w, const world_event *event, void *letter)
{
    if (world_spawn(w, NULL) != 0) {
        hear(w, event, letter);
    }
}

Test(events, only_a_listener_added_before_the_first_step_may_write)
{
    world *w = test_world(NULL);
    world_on(w, "ping", try_to_create, "A");
    world_observe(w, "ping", try_to_create, "B");
    test_step(w, 1);
    world_on(w, "ping", try_to_create, "C");
    ping(w);
    cr_assert_str_eq(heard, "A");
    test_finish(w);
}

Test(events, observers_hear_first)
{
    world *w = test_world(NULL);
    world_on(w, "ping", hear, "A");
    world_observe(w, "*", hear, "B");
    ping(w);
    cr_assert_str_eq(heard, "BA");
    test_finish(w);
}

static void echo(world *w, const world_event *event, void *letter)
{
    hear(w, event, letter);
    cr_assert(world_emit(w, event->name, event->data) || world_last_error(w)->reason == WORLD_LIMIT);
}

Test(events, a_listener_that_emits_its_own_event_is_stopped_at_the_limit)
{
    world *w = test_world(NULL);
    world_on(w, "ping", echo, "A");
    test_call(w, "emit", "{'name':'ping'}");
    cr_assert_eq(strlen(heard), WORLD_MAX_EMIT_DEPTH);
    test_finish(w);
}

Test(events, the_limit_is_the_same_from_c_between_ticks)
{
    world *w = test_world(NULL);
    world_on(w, "ping", echo, "A");
    ping(w);
    cr_assert_eq(strlen(heard), WORLD_MAX_EMIT_DEPTH);
    test_finish(w);
}

Test(events, the_limit_is_the_same_inside_a_tick)
{
    world *w = test_world(NULL);
    world_on(w, "world:step", echo, "A");
    test_step(w, 1);
    cr_assert_eq(strlen(heard), WORLD_MAX_EMIT_DEPTH);
    test_finish(w);
}

Test(events, a_listener_that_was_switched_off_stays_off_in_a_restored_world)
{
    world *worlds[] = {test_world(NULL), test_world(NULL)};
    for (size_t i = 0; i < WORLD_COUNT(worlds); i++) {
        world_once(worlds[i], "ping", hear, "A");
        listener_b = world_on(worlds[i], "ping", hear, "B");
        world_on(worlds[i], "ping", hear, "C");
    }
    test_step(worlds[0], 1);
    assert_ok(worlds[0], world_off(worlds[0], listener_b));
    ping(worlds[0]);
    test_copy_state(worlds[0], worlds[1]);
    ping(worlds[1]);
    cr_assert_str_eq(heard, "ACC");
    test_finish(worlds[0]);
    test_finish(worlds[1]);
}

static void keep_text(world *w, const world_event *event, void *text)
{
    (void)w;
    *(const char **)text = test_print(event->data);
    cr_assert_eq(event->tick, 3);
}

Test(events, an_emitted_command_carries_its_data_as_part_of_the_next_tick)
{
    const char *text = "";
    world *w = test_world(NULL);
    world_observe(w, "door:*", keep_text, &text);
    test_step(w, 2);
    test_call(w, "emit", "{'name':'door:open','data':{'by':['é',1.5]}}");
    cr_assert_str_eq(text, "{'by':['é',1.5]}");
    test_finish(w);
}

Test(events, a_star_stands_for_any_text)
{
    cr_assert(world_pattern_matches("*", ""));
    cr_assert(world_pattern_matches("trigger:*", "trigger:"));
    cr_assert(world_pattern_matches("*:exit", "zone:exit:exit"));
    cr_assert(world_pattern_matches("a*b*c", "abxbxc"));
    cr_assert_not(world_pattern_matches("trigger", "trigger:exit"));
    cr_assert_not(world_pattern_matches("a*b", "abx"));
}
