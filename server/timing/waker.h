// Calls a function from the loop at an absolute time on uv_hrtime's clock, and never before the loop has polled again.
// All the wakers of a loop share one alarm, so a waker costs no descriptor and needs no closing.

#ifndef SERVER_WAKER_H
#define SERVER_WAKER_H

#include <uv.h>
#include <world/error.h>

#include "base/array.h"

enum { WAKER_SOON = 0 };

typedef struct alarm_clock {
#ifdef __linux__
    uv_poll_t handle;
    int descriptor;
#else
    uv_timer_t handle;
#endif
    ARRAY(struct waker *) wakers; // a heap, with the earliest first
    bool ringing;
} alarm_clock;

// Set the first three, and zero the rest.
typedef struct waker {
    alarm_clock *clock;
    void (*ring)(void *context);
    void *context;

    uint64_t deadline_ns;
    size_t position; // in the heap, from 1; 0 if it is not set
} waker;

// It keeps the loop running until it is released. Free it after the loop has closed its handles.
bool alarm_clock_open(alarm_clock *clock, uv_loop_t *loop, world_error *error);
void alarm_clock_release(alarm_clock *clock);
void alarm_clock_free(alarm_clock *clock);

// Replaces any earlier time. One in the past means soon, after the wakers that are due already.
void waker_set(waker *timer, uint64_t deadline_ns);

void waker_cancel(waker *timer);

#endif
