#include "server/daemon/ceiling.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <time.h>
#include <uv.h>
#include <world/log.h>

#include "runtime/runtime.h"
#include "store/weigh.h"

enum {
    SECOND_NS = 1000000000,
    LOOK_PERIOD_NS = SECOND_NS / 4,
    REST_PER_WORK = 100, // so that weighing takes at most a hundredth of the thread's time
    KIB = 1024,
    SHARES = 4,
};

uint64_t ceiling_default_bytes(void)
{
    uint64_t machine_bytes = uv_get_total_memory();
    uint64_t container_bytes = uv_get_constrained_memory();
    return (container_bytes != 0 && container_bytes < machine_bytes ? container_bytes : machine_bytes) / SHARES;
}

// Where the system counts in bytes, this is only too high, and worlds are weighed sooner.
static uint64_t peak_process_bytes(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * KIB : UINT64_MAX;
}

// By the wall's clock, a moment in which the thread was not running would earn a rest a hundred times as long.
static uint64_t worked_ns(void)
{
    struct timespec worked;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &worked);
    return (uint64_t)worked.tv_sec * SECOND_NS + (uint64_t)worked.tv_nsec;
}

bool ceiling_is_passed(ceiling *self, world *w)
{
    uint64_t began_ns = uv_hrtime();
    if (self->most_bytes == 0 || began_ns < self->next_look_ns) {
        return false;
    }
    uint64_t worked_before_ns = worked_ns();
    // No world is larger than its process, so most daemons never weigh one.
    uint64_t size_bytes = peak_process_bytes() > self->most_bytes ? store_weigh(&w->store) : 0;
    if (size_bytes <= self->most_bytes) {
        self->next_look_ns = began_ns + LOOK_PERIOD_NS + (worked_ns() - worked_before_ns) * REST_PER_WORK;
        return false;
    }
    world_log(w, WORLD_ERROR, "memory",
              "paused: the state takes %" PRIu64 " bytes, and --max-world-bytes is %" PRIu64
              "; delete some of it and `resume`, or delete the world",
              size_bytes, self->most_bytes);
    return true;
}
