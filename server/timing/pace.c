// A period is rarely a whole number of nanoseconds, but a second always holds a whole number of ticks.

#include "server/timing/pace.h"

enum { SECOND_NS = 1000000000, CATCH_UP_NS = SECOND_NS / 10 };

pace pace_start(uint32_t rate, uint64_t now_ns)
{
    return pace_start_at_speed(rate, 1, now_ns);
}

pace pace_start_at_speed(uint32_t rate, double speed, uint64_t now_ns)
{
    return (pace){.second_ns = now_ns, .rate = rate, .length_ns = (uint64_t)(SECOND_NS / speed)};
}

uint64_t pace_deadline_ns(const pace *schedule)
{
    uint64_t next = (uint64_t)schedule->passed + 1;
    return schedule->second_ns + (next * schedule->length_ns + schedule->rate - 1) / schedule->rate;
}

bool pace_take(pace *schedule, uint64_t now_ns)
{
    if (now_ns < pace_deadline_ns(schedule)) {
        return false;
    }
    uint64_t rate = schedule->rate;
    uint64_t length_ns = schedule->length_ns;
    uint64_t elapsed_ns = now_ns - schedule->second_ns;
    uint64_t due = elapsed_ns / length_ns * rate + elapsed_ns % length_ns * rate / length_ns;
    uint64_t most_behind = (rate * CATCH_UP_NS + length_ns - 1) / length_ns;
    schedule->skipped = due - schedule->passed > most_behind ? due - schedule->passed - most_behind : 0;
    uint64_t passed = schedule->passed + schedule->skipped + 1;
    schedule->second_ns += passed / rate * length_ns;
    schedule->passed = (uint32_t)(passed % rate);
    return true;
}
