// When ticks are due. Each deadline is reckoned from the start and not from the tick before, so lateness never adds up.

#ifndef SERVER_PACE_H
#define SERVER_PACE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct pace {
    uint64_t second_ns; // when the current second of ticks began
    uint32_t passed;    // its ticks that have been taken or skipped
    uint32_t rate;
    uint64_t length_ns; // how long a second of ticks takes
    uint64_t skipped;   // ticks, just before the one that was last taken
} pace;

// The first tick is due one period after `now_ns`.
pace pace_start(uint32_t rate, uint64_t now_ns);

// The same, with `speed` seconds of ticks in each real one.
pace pace_start_at_speed(uint32_t rate, double speed, uint64_t now_ns);

// The first moment at which the next tick is due.
uint64_t pace_deadline_ns(const pace *schedule);

// Takes one tick, if one is due. After a stall, all but the last 0.1 s of them are skipped.
bool pace_take(pace *schedule, uint64_t now_ns);

#endif
