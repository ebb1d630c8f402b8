// Timers: when they fire, in which order, and what ends them.

#include <math.h>
#include <stdio.h>
#include <world/behaviour.h>

#include "tests/support.h"

// "TICK:ARGUMENT " for each firing.
static char fired[256];

static void note(world *w, const world_event *event, void *context)
{
    (void)w, (void)context;
    world_value what = event->argument.bytes != NULL ? event->argument : event->data;
    size_t used = strlen(fired);
    snprintf(fired + used, sizeof fired - used, "%d:%g ", (int)event->tick, world_value_number(what));
}

static world_timer start(world *w, int argument, world_timer_def def)
{
    def.handler = def.handler == NULL && def.event == NULL ? "note" : def.handler;
    def.argument = test_json("%d", argument);
    world_timer timer = world_start_timer(w, &def);
    assert_ok(w, timer != 0);
    return timer;
}

static void replace(world *w, const world_event *event, void *context)
{
    (void)context;
    assert_ok(w, world_cancel_timer(w, event->source));
    assert_ok(w, world_cancel_timer(w, (world_timer)world_value_number(event->argument)));
    start(w, 8, (world_timer_def){0});
    start(w, 9, (world_timer_def){.ticks = 3});
}

// Does something different at each firing, so that a wrong order or tick shows in the hash.
static void churn(world *w, const world_event *event, void *context)
{
    (void)context;
    world_entity entity = world_spawn(w, NULL);
    world_instance owner = {.id = world_random_below(w, 2) * entity};
    bool repeat = owner.id != 0;
    start(w, 0, (world_timer_def){.seconds = world_random(w) / 2, .repeat = repeat, "churn", .owner = owner});
    if (world_random_below(w, 8) == 0) {
        const char *pattern = repeat ? "input:*" : "input:released";
        world_subscribe(w, &(world_subscription_def){pattern, "churn", .once = true, .owner = owner});
    }
    if (event->owner.id != 0 && world_random_below(w, 4) != 0) {
        world_delete_entity(w, event->owner.id, false);
    }
}

static world *make_world(void)
{
    world *w = test_world(NULL);
    world_register_handler(w, "note", note, NULL);
    world_register_handler(w, "replace", replace, NULL);
    world_register_handler(w, "churn", churn, NULL);
    return w;
}

Test(timers, fire_once_after_ticks_or_seconds_and_never_early)
{
    world *w = make_world();
    world_timer second = start(w, 1, (world_timer_def){.seconds = 1});
    start(w, 2, (world_timer_def){.ticks = 3});
    start(w, 3, (world_timer_def){.seconds = 0.11});
    start(w, 4, (world_timer_def){.seconds = 0.1 + 0.2});
    start(w, 5, (world_timer_def){0});
    cr_assert_eq(world_timer_due(w, second), 60);
    test_step(w, 130);
    cr_assert_str_eq(fired, "1:5 3:2 7:3 18:4 60:1 ");
    cr_assert_eq(world_timer_due(w, second), 0);
    assert_fails(w, world_cancel_timer(w, second), WORLD_NOT_FOUND);
    test_finish(w);
}

Test(timers, repeat_without_drift_until_cancelled)
{
    world *w = make_world();
    world_timer timer = start(w, 1, (world_timer_def){.seconds = 0.025, .repeat = true});
    test_step(w, 9);
    assert_ok(w, world_cancel_timer(w, timer));
    start(w, 2, (world_timer_def){.seconds = 0.001, .repeat = true});
    test_step(w, 2);
    cr_assert_str_eq(fired, "2:1 3:1 5:1 6:1 8:1 9:1 10:2 11:2 ");
    test_finish(w);
}

Test(timers, those_due_together_fire_in_order_of_creation_even_in_reused_slots)
{
    world *w = make_world();
    start(w, 1, (world_timer_def){.ticks = 1});
    start(w, 2, (world_timer_def){.ticks = 2, .repeat = true});
    start(w, 3, (world_timer_def){.ticks = 4});
    test_step(w, 2);
    start(w, 4, (world_timer_def){.ticks = 2});
    test_step(w, 2);
    cr_assert_str_eq(fired, "1:1 2:2 4:2 4:3 4:4 ");
    test_finish(w);
}

Test(timers, a_handler_can_cancel_and_start_timers)
{
    world *w = make_world();
    start(w, 2, (world_timer_def){.ticks = 2, .repeat = true, "replace"});
    cr_assert_eq(start(w, 1, (world_timer_def){.ticks = 2}), 2);
    test_step(w, 10);
    cr_assert_str_eq(fired, "3:8 5:9 ");
    test_finish(w);
}

Test(timers, commands_start_and_cancel_them)
{
    world *w = make_world();
    world_observe(w, "ring", note, NULL);
    test_step(w, 2);
    world_value result = test_call(w, "startTimer", "{'ticks':3,'repeat':true,'event':'ring','argument':7}");
    cr_assert_str_eq(test_print(result), "{'tick':3,'timer':1,'due':5}");
    test_call(w, "startTimer", "{'seconds':0.1,'handler':'note','argument':8}");
    test_step(w, 6);
    test_call(w, "cancelTimer", "{'timer':1}");
    test_step(w, 6);
    cr_assert_str_eq(fired, "5:7 8:7 8:8 ");
    test_finish(w);
}

Test(timers, a_bad_one_is_refused_and_changes_nothing)
{
    world *w = make_world();
    cr_assert_eq(test_refusal(w, "startTimer", "{'ticks':1}")->reason, WORLD_INVALID);
    cr_assert_eq(test_refusal(w, "startTimer", "{'event':'a','handler':'note'}")->reason, WORLD_INVALID);
    cr_assert_eq(test_refusal(w, "startTimer", "{'event':'a','ticks':1,'seconds':1}")->reason, WORLD_INVALID);
    cr_assert_eq(test_refusal(w, "startTimer", "{'event':'a','seconds':-1}")->reason, WORLD_INVALID);
    cr_assert_eq(test_refusal(w, "startTimer", "{'event':'a','owner':'nobody'}")->reason, WORLD_NOT_FOUND);
    cr_assert_not_null(strstr(test_refusal(w, "startTimer", "{'handler':'notr'}")->message, "did you mean \"note\""));
    cr_assert_eq(test_refusal(w, "cancelTimer", "{'timer':0}")->reason, WORLD_NOT_FOUND);
    assert_fails(w, world_start_timer(w, &(world_timer_def){.seconds = NAN, .event = "a"}), WORLD_INVALID);
    assert_fails(w, world_start_timer(w, &(world_timer_def){.ticks = UINT64_MAX, .event = "a"}), WORLD_INVALID);
    test_finish(w);
}

Test(timers, go_with_their_entity_or_their_behaviour)
{
    world *w = make_world();
    assert_ok(w, world_register_behaviour(w, &(world_behaviour_def){.name = "idle"}));
    world_entity entity = test_create(w, "{}");
    world_instance first = world_attach(w, entity, "idle", (world_value){0});
    world_instance second = world_attach(w, entity, "idle", (world_value){0});
    world_timer timers[] = {
        start(w, 1, (world_timer_def){.repeat = true, .owner = first}),
        start(w, 2, (world_timer_def){.repeat = true, .owner = second}),
        start(w, 3, (world_timer_def){.repeat = true, .owner = {.id = entity}}),
    };
    test_step(w, 1);
    assert_ok(w, world_detach(w, first));
    test_step(w, 1);
    world_delete_entity(w, entity, false);
    for (size_t i = 0; i < WORLD_COUNT(timers); i++) {
        cr_assert_eq(world_timer_due(w, timers[i]), 0);
    }
    test_step(w, 1);
    cr_assert_str_eq(fired, "1:1 1:2 1:3 2:2 2:3 ");
    assert_fails(w, world_start_timer(w, &(world_timer_def){.event = "a", .owner = first}), WORLD_NOT_FOUND);
    test_finish(w);
}

Test(timers, fire_again_after_going_back_to_a_snapshot)
{
    world *w = make_world();
    start(w, 1, (world_timer_def){.ticks = 2});
    world_snapshot *before = world_snapshot_take(w);
    start(w, 2, (world_timer_def){.ticks = 3});
    test_step(w, 2);
    assert_ok(w, world_restore(w, before));
    start(w, 3, (world_timer_def){.ticks = 4});
    test_step(w, 4);
    cr_assert_str_eq(fired, "2:1 2:1 4:3 ");
    world_snapshot_release(before);
    test_finish(w);
}

enum { CROWD = 20000, CROWD_TICKS = 50 };

static void check_turn(world *w, const world_event *event, void *context)
{
    (void)w;
    uint64_t *seen = context;
    uint64_t place = event->tick * CROWD + event->source;
    if (event->tick != 1 + event->source * 7919 % CROWD_TICKS || place <= seen[0] || event->source % 4 != 0) {
        cr_assert_fail("timer %d fired out of turn, in tick %d", (int)event->source, (int)event->tick);
    }
    seen[0] = place;
    seen[1]++;
}

Test(timers, a_crowd_fires_in_order_though_most_are_cancelled)
{
    uint64_t seen[2] = {0};
    world *w = test_world(NULL);
    world_register_handler(w, "check", check_turn, seen);
    for (world_timer id = 1; id <= CROWD; id++) {
        world_start_timer(w, &(world_timer_def){.ticks = 1 + id * 7919 % CROWD_TICKS, .handler = "check"});
    }
    for (world_timer id = 1; id <= CROWD; id++) {
        if (id % 4 != 0) {
            world_cancel_timer(w, id);
        }
    }
    world_run(w, 1);
    cr_assert_eq(seen[1], CROWD / 4);
    test_finish(w);
}

Test(timers, with_subscriptions_and_input_they_go_on_hash_for_hash_from_each_snapshot)
{
    world *w = make_world();
    for (int i = 0; i < 12; i++) {
        start(w, i, (world_timer_def){.ticks = (uint64_t)i, .handler = "churn"});
    }
    for (int tick = 1; tick <= 90; tick++) {
        world *worlds[] = {w, make_world()};
        test_copy_state(w, worlds[1]);
        for (size_t i = 0; i < WORLD_COUNT(worlds); i++) {
            test_call(worlds[i], "input", "{'player':'p%d','actions':{'a':%d,'b%d':%d},'tick':%d}", tick % 3, tick % 2,
                      tick % 5, tick / 7 % 2, tick + tick % 4);
            test_step(worlds[i], 1);
        }
        cr_assert_eq(world_hash(w), world_hash(worlds[1]), "tick %d", tick);
        test_finish(worlds[1]);
    }
    cr_assert_gt(world_value_count(world_value_get(test_call(w, "find", "{}"), "entities")), 30);
    test_finish(w);
}
