// Calls a function from the loop at an absolute time on uv_hrtime's clock, and never before the loop has polled again.

#ifndef SERVER_WAKER_H
#define SERVER_WAKER_H

#include <uv.h>
#include <world/error.h>

typedef struct waker {
#ifdef __linux__
    uv_poll_t handle;
    int descriptor;
#else
    uv_timer_t handle;
#endif
    void (*ring)(void *context);
    void *context;
} waker;

// Set `ring` and `context` first.
bool waker_open(waker *timer, uv_loop_t *loop, world_error *error);

// Replaces any earlier time. One in the past means soon. It may ring a little early, so look at the clock.
void waker_set(waker *timer, uint64_t deadline_ns);

void waker_close(waker *timer);

#endif
