// libuv's timers take whole milliseconds, which is much of a tick, so Linux gets a timerfd instead.

#include "server/timing/waker.h"

#include "base/memory.h"

enum { SECOND_NS = 1000000000, MILLISECOND_NS = 1000000, SLICE_NS = 2000000 };

static void ring_those_due(alarm_clock *clock);

#ifdef __linux__

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

static void on_readable(uv_poll_t *handle, int status, int events)
{
    alarm_clock *clock = handle->data;
    uint64_t expirations = 0;
    if (read(clock->descriptor, &expirations, sizeof expirations) > 0) {
        ring_those_due(clock);
    }
}

bool alarm_clock_open(alarm_clock *clock, uv_loop_t *loop, world_error *error)
{
    *clock = (alarm_clock){.descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)};
    if (clock->descriptor < 0) {
        return world_error_set(error, WORLD_UNAVAILABLE, "cannot make a timer: %s", strerror(errno));
    }
    INVARIANT(uv_poll_init(loop, &clock->handle, clock->descriptor) == 0);
    clock->handle.data = clock;
    uv_poll_start(&clock->handle, UV_READABLE, on_readable);
    return true;
}

static void arm(alarm_clock *clock, uint64_t at_ns)
{
    struct itimerspec when = {.it_value = {(time_t)(at_ns / SECOND_NS), (long)(at_ns % SECOND_NS)}};
    INVARIANT(timerfd_settime(clock->descriptor, TFD_TIMER_ABSTIME, &when, NULL) == 0);
}

void alarm_clock_free(alarm_clock *clock)
{
    if (clock->handle.data != NULL) {
        close(clock->descriptor);
    }
    array_free(&clock->wakers);
}

#else

static void on_timer(uv_timer_t *handle)
{
    ring_those_due(handle->data);
}

// It repeats, since only a timer that is running keeps the loop alive.
static void start_timer(alarm_clock *clock, uint64_t wait_ms)
{
    uv_timer_start(&clock->handle, on_timer, wait_ms, UINT32_MAX);
}

bool alarm_clock_open(alarm_clock *clock, uv_loop_t *loop, world_error *error)
{
    *clock = (alarm_clock){0};
    uv_timer_init(loop, &clock->handle);
    clock->handle.data = clock;
    start_timer(clock, UINT32_MAX);
    return true;
}

// A timer of 0 ms that is set from its own callback would run again before any socket is polled.
static void arm(alarm_clock *clock, uint64_t at_ns)
{
    uv_update_time(clock->handle.loop);
    uint64_t now_ns = uv_hrtime();
    start_timer(clock, (at_ns > now_ns ? at_ns - now_ns : 0) / MILLISECOND_NS + 1);
}

void alarm_clock_free(alarm_clock *clock)
{
    array_free(&clock->wakers);
}

#endif

void alarm_clock_release(alarm_clock *clock)
{
    uv_unref((uv_handle_t *)&clock->handle);
}

// The heap

static waker *waker_at(const alarm_clock *clock, size_t position)
{
    return clock->wakers.items[position - 1];
}

static void put(waker *timer, size_t position)
{
    timer->clock->wakers.items[position - 1] = timer;
    timer->position = position;
}

// Moves it up or down from a position that is vacant, to where it belongs.
static void settle(waker *timer, size_t position)
{
    const alarm_clock *clock = timer->clock;
    for (; position > 1 && waker_at(clock, position / 2)->deadline_ns > timer->deadline_ns; position /= 2) {
        put(waker_at(clock, position / 2), position);
    }
    for (size_t child = 2 * position; child <= clock->wakers.count; child = 2 * position) {
        child += child < clock->wakers.count &&
                 waker_at(clock, child + 1)->deadline_ns < waker_at(clock, child)->deadline_ns;
        if (waker_at(clock, child)->deadline_ns >= timer->deadline_ns) {
            break;
        }
        put(waker_at(clock, child), position);
        position = child;
    }
    put(timer, position);
}

void waker_set(waker *timer, uint64_t deadline_ns)
{
    alarm_clock *clock = timer->clock;
    uint64_t now_ns = uv_hrtime();
    timer->deadline_ns = deadline_ns > now_ns ? deadline_ns : now_ns + 1;
    if (timer->position == 0) {
        array_push(&clock->wakers, timer);
        timer->position = clock->wakers.count;
    }
    settle(timer, timer->position);
    if (timer->position == 1 && !clock->ringing) {
        arm(clock, timer->deadline_ns);
    }
}

void waker_cancel(waker *timer)
{
    if (timer->position == 0) {
        return;
    }
    waker *last = array_pop(&timer->clock->wakers);
    if (last != timer) {
        settle(last, timer->position);
    }
    timer->position = 0;
}

// Whatever is set meanwhile falls after `began_ns`, so a waker that is always late goes to the back each time.
static void ring_those_due(alarm_clock *clock)
{
    uint64_t began_ns = uv_hrtime();
    clock->ringing = true;
    while (clock->wakers.count > 0 && waker_at(clock, 1)->deadline_ns <= began_ns &&
           uv_hrtime() - began_ns < SLICE_NS) {
        waker *due = waker_at(clock, 1);
        waker_cancel(due);
        due->ring(due->context);
    }
    clock->ringing = false;
    if (clock->wakers.count > 0) {
        arm(clock, waker_at(clock, 1)->deadline_ns);
    }
}
