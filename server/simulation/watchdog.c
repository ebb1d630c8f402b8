// Counts the thread's own CPU time, so that a busy or suspended machine stops no world. That clock is slow to read, so
// the wall's says when to.

#include "server/simulation/watchdog.h"

#include <stdatomic.h>
#include <time.h>

enum { NS_PER_MS = 1000000, LOOK_PERIOD_NS = 5 * NS_PER_MS };

static atomic_uint_fast64_t limit_ns;

// A tick begins and ends on one thread, with no other world's between.
static _Thread_local struct {
    uint64_t next_look_ns; // on the wall
    uint64_t last_cpu_ns;  // 0 before the first look
    uint64_t spent_ns;
} watch;

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * NS_PER_MS + (uint64_t)now.tv_nsec;
}

static bool is_overdue(bool is_first, void *context)
{
    uint64_t now_ns = read_ns(CLOCK_MONOTONIC);
    if (is_first) {
        watch.next_look_ns = now_ns + LOOK_PERIOD_NS;
        watch.last_cpu_ns = watch.spent_ns = 0;
    }
    if (now_ns < watch.next_look_ns) {
        return false;
    }
    uint64_t cpu_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t gap_ns = watch.last_cpu_ns != 0 ? cpu_ns - watch.last_cpu_ns : 0;

    // One long gap is the engine's own work between two scripts, such as physics, and must not be enough.
    watch.spent_ns += gap_ns < limit_ns / 4 ? gap_ns : limit_ns / 4;
    watch.last_cpu_ns = cpu_ns;
    watch.next_look_ns = now_ns + LOOK_PERIOD_NS;
    return watch.spent_ns >= limit_ns;
}

void watchdog_guard(world *w, double seconds)
{
    limit_ns = (uint64_t)(seconds * 1000 * NS_PER_MS);
    world_set_watchdog(w, seconds > 0 ? is_overdue : NULL, NULL);
}
