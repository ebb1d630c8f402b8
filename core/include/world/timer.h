// Timers. Each is a row of state, so it is hashed and saved, and fires on time in a restored world.
//
// Those that are due fire early in a tick, after the input service and before the systems, in order of creation.

#ifndef WORLD_TIMER_H
#define WORLD_TIMER_H

#include <world/event.h>

#define WORLD_MAX_TIMER_SECONDS 1e9
#define WORLD_MAX_TIMER_TICKS 1e13

// Zero is none. An id is never reused.
typedef world_id world_timer;

typedef struct world_timer_def {
    // The delay: one of the two, or neither for the next tick. Started during tick T, or between it and the next, a
    // timer of N ticks fires in tick T + N. Seconds are rounded up to a whole tick.
    double seconds;
    uint64_t ticks;

    // Fire at each multiple of the delay, but once in a tick at most. Rounding does not add up.
    bool repeat;

    // One of the two. A handler hears an event named "timer", without data; an event has the argument as its data.
    const char *handler;
    const char *event;
    world_value argument;

    // The timer is cancelled when its owner goes: a hook's `instance`, or {.id = entity}. Zeroes are no owner.
    world_instance owner;
    WORLD_RESERVED;
} world_timer_def;

WORLD_API world_timer world_start_timer(world *w, const world_timer_def *def);

// Fails if it is gone, as a timer that does not repeat is by the time that it fires.
WORLD_API bool world_cancel_timer(world *w, world_timer timer);

// The tick in which it fires next, or 0 if it is gone.
WORLD_API uint64_t world_timer_due(const world *w, world_timer timer);

#endif
