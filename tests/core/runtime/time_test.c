// Seconds into ticks, and the order of things inside one.

#include "runtime/runtime.h"
#include "tests/dice.h"
#include "tests/support.h"

#include <math.h>

Test(time, a_second_is_the_rate_in_ticks_however_it_is_cut)
{
    const uint32_t rates[] = {1, 7, 30, 60, 144, WORLD_MAX_RATE};
    const int cuts[] = {1, 3, 10, 60, 1000};
    for (size_t r = 0; r < WORLD_COUNT(rates); r++) {
        world *w = test_world(&(world_settings){.rate = rates[r]});
        for (size_t c = 0; c < WORLD_COUNT(cuts); c++) {
            uint64_t ticks = 0;
            for (int i = 0; i < cuts[c]; i++) {
                ticks += world_run(w, 1.0 / cuts[c]);
            }
            cr_assert_eq(ticks, rates[r], "%u Hz in %d parts gave %d ticks", rates[r], cuts[c], (int)ticks);
        }
        cr_assert_eq(world_tick(w), rates[r] * WORLD_COUNT(cuts));
        test_finish(w);
    }
}

Test(time, each_frame_of_one_ticks_length_makes_one_tick)
{
    world *w = test_world(NULL);
    for (int frame = 0; frame < 600; frame++) {
        cr_assert_eq(world_advance(w, 1 / 60.0), 1, "frame %d", frame);
    }
    test_finish(w);
}

Test(time, uneven_frames_do_not_drift)
{
    dice d = {1};
    world *w = test_world(NULL);
    for (uint32_t left_us = 300000000; left_us > 0;) {
        uint32_t frame_us = dice_below(&d, 100000);
        frame_us = frame_us < left_us ? frame_us : left_us;
        world_advance(w, frame_us / 1e6);
        left_us -= frame_us;
    }
    cr_assert_eq(world_tick(w), 18000);
    test_finish(w);
}

Test(time, a_stall_is_cut_to_the_longest_frame)
{
    world *w = test_world(NULL);
    cr_assert_eq(world_advance(w, 2), 6);
    cr_assert_eq(world_advance(w, 0), 0);
    test_finish(w);
}

Test(time, the_longest_frame_is_a_setting)
{
    world *w = test_world(&(world_settings){.max_frame = 0.5});
    cr_assert_eq(world_advance(w, 2), 30);
    test_finish(w);
}

Test(time, a_time_that_is_negative_or_not_a_number_does_nothing)
{
    world *w = test_world(NULL);
    cr_assert_eq(world_run(w, -1) + world_run(w, NAN) + world_advance(w, -1) + world_advance(w, NAN), 0);
    cr_assert_eq(world_run(w, 1), 60);
    test_finish(w);
}

static char order[16];

static void note_turn(world *w, float dt, double time, void *letter)
{
    cr_assert(dt == 1 / 60.0F && time == 1 / 60.0);
    assert_fails(w, world_step(w), WORLD_FORBIDDEN);
    order[strlen(order)] = *(const char *)letter;
}

static void note_step(world *w, const world_event *event, void *context)
{
    (void)w, (void)context;
    order[strlen(order)] = (char)('0' + event->tick);
}

static void add_system(world *w, char *name, world_phase phase, double priority)
{
    world_system_def def = {.name = name, .phase = phase, .priority = priority, .update = note_turn, .context = name};
    assert_ok(w, world_register_system(w, &def));
}

Test(time, systems_run_by_phase_then_priority_then_registration_and_then_the_step_is_told)
{
    world *w = test_world(NULL);
    world_observe(w, "world:step", note_step, NULL);
    add_system(w, "e", WORLD_POST_UPDATE, -100);
    add_system(w, "d", WORLD_UPDATE, 0.5);
    add_system(w, "c", WORLD_UPDATE, 0.5);
    add_system(w, "b", WORLD_UPDATE, 0.25);
    add_system(w, "a", WORLD_PRE_UPDATE, 100);
    test_step(w, 1);
    cr_assert_str_eq(order, "abdce1");
    test_finish(w);
}

Test(time, a_world_stops_at_the_last_tick_that_a_number_can_hold)
{
    world *w = test_world(NULL);
    COLUMN_EDIT(&w->globals->columns[GLOBAL_TICK], uint64_t, 0) = WORLD_MAX_INTEGER - 1;
    test_step(w, 1);
    assert_fails(w, world_step(w), WORLD_LIMIT);
    cr_assert_eq(world_tick(w), WORLD_MAX_INTEGER);
    test_finish(w);
}
