// libuv's timers take whole milliseconds, which is much of a tick, so Linux gets a timerfd instead.

#include "server/daemon/waker.h"

#ifdef __linux__

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/memory.h"

enum { SECOND_NS = 1000000000 };

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)status;
    (void)events;
    waker *timer = handle->data;
    uint64_t expirations = 0;
    if (read(timer->descriptor, &expirations, sizeof expirations) > 0) {
        timer->ring(timer->context);
    }
}

bool waker_open(waker *timer, uv_loop_t *loop, world_error *error)
{
    timer->descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (timer->descriptor < 0) {
        return world_error_set(error, WORLD_UNAVAILABLE, "cannot make a timer: %s", strerror(errno));
    }
    INVARIANT(uv_poll_init(loop, &timer->handle, timer->descriptor) == 0);
    timer->handle.data = timer;
    uv_poll_start(&timer->handle, UV_READABLE, on_readable);
    return true;
}

void waker_set(waker *timer, uint64_t deadline_ns)
{
    uint64_t at_ns = deadline_ns > 0 ? deadline_ns : 1; // zero would disarm it
    struct itimerspec when = {.it_value = {(time_t)(at_ns / SECOND_NS), (long)(at_ns % SECOND_NS)}};
    INVARIANT(timerfd_settime(timer->descriptor, TFD_TIMER_ABSTIME, &when, NULL) == 0);
}

void waker_close(waker *timer)
{
    uv_close((uv_handle_t *)&timer->handle, NULL);
    close(timer->descriptor);
}

#else

enum { MILLISECOND_NS = 1000000 };

static void on_timer(uv_timer_t *handle)
{
    waker *timer = handle->data;
    timer->ring(timer->context);
}

bool waker_open(waker *timer, uv_loop_t *loop, world_error *error)
{
    (void)error;
    uv_timer_init(loop, &timer->handle);
    timer->handle.data = timer;
    return true;
}

// A timer of 0 ms that is set from its own callback would run again before any socket is polled.
void waker_set(waker *timer, uint64_t deadline_ns)
{
    uv_update_time(timer->handle.loop);
    uint64_t now_ns = uv_hrtime();
    uint64_t wait_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    uv_timer_start(&timer->handle, on_timer, wait_ns / MILLISECOND_NS + 1, 0);
}

void waker_close(waker *timer)
{
    uv_close((uv_handle_t *)&timer->handle, NULL);
}

#endif
