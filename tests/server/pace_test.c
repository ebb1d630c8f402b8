// The arithmetic of deadlines, on a clock that the tests move.

#include <criterion/criterion.h>
#include <world/api.h>

#include "server/timing/overload.h"
#include "server/timing/pace.h"

#define SECOND_NS UINT64_C(1000000000)
#define START_NS UINT64_C(123456789012345)

static uint64_t take_all(pace *schedule, uint64_t elapsed_ns)
{
    uint64_t ticks = 0;
    while (pace_take(schedule, START_NS + elapsed_ns)) {
        ticks++;
    }
    return ticks;
}

Test(pace, uneven_wake_ups_lose_no_tick)
{
    const uint32_t rates[] = {60, 1, 7, 25, 10000};
    for (size_t i = 0; i < WORLD_COUNT(rates); i++) {
        pace schedule = pace_start(rates[i], START_NS);
        uint64_t ticks = 0;
        uint64_t random = 1;
        for (uint64_t now_ns = 0; now_ns < 300 * SECOND_NS; now_ns += (random >> 32) % (SECOND_NS / 10)) {
            ticks += take_all(&schedule, now_ns);
            random = random * 6364136223846793005U + 1442695040888963407U;
        }
        cr_assert_eq(ticks + take_all(&schedule, 300 * SECOND_NS), 300 * rates[i]);
    }
}

Test(pace, a_stall_runs_a_tenth_of_a_second_and_keeps_the_beat)
{
    pace schedule = pace_start(60, START_NS);
    cr_assert_eq(take_all(&schedule, 2 * SECOND_NS), 6);
    cr_assert_eq(pace_deadline_ns(&schedule), START_NS + 2 * SECOND_NS + 16666667);

    schedule = pace_start(10000, START_NS);
    cr_assert_eq(take_all(&schedule, SECOND_NS * 86400 * 365), 1000);
}

Test(pace, a_tick_is_due_at_its_deadline_and_not_before)
{
    pace schedule = pace_start(60, START_NS);
    for (uint64_t tick = 1; tick <= 200; tick++) {
        uint64_t due_ns = (tick * SECOND_NS + 59) / 60;
        cr_assert_eq(pace_deadline_ns(&schedule), START_NS + due_ns);
        cr_assert_eq(take_all(&schedule, due_ns - 1), 0);
        cr_assert_eq(take_all(&schedule, due_ns), 1);
    }
}

Test(pace, the_ticks_taken_and_skipped_add_up_to_the_time_that_has_passed)
{
    pace schedule = pace_start(60, START_NS);
    cr_assert(pace_take(&schedule, START_NS + 10 * SECOND_NS));
    cr_assert_eq(schedule.skipped, 594);
    cr_assert_eq(take_all(&schedule, 10 * SECOND_NS), 5);
    cr_assert_eq(schedule.skipped, 0);
}

Test(pace, overload_is_told_of_once_a_spell_has_cost_a_second_and_then_once_a_minute)
{
    overload state = {0};
    cr_assert_not(overload_is_present(&state, START_NS));
    cr_assert_eq(overload_note_skip(&state, 59, 60, START_NS), 0);
    cr_assert(overload_is_present(&state, START_NS + 4 * SECOND_NS));
    cr_assert_not(overload_is_present(&state, START_NS + 5 * SECOND_NS));
    for (uint64_t second = 0; second <= 61; second++) {
        uint64_t expected = second == 1 ? 2 * 30 : second == 61 ? 60 * 30 : 0;
        cr_assert_eq(overload_note_skip(&state, 30, 60, START_NS + (10 + second) * SECOND_NS), expected);
    }
    cr_assert_eq(state.skipped_ticks, 59 + 62 * 30);
}
