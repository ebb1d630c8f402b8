// It looks at intervals, since nothing tells the roster when the last player leaves `main`.

#include "server/rooms/drain.h"

#include <math.h>

#include "base/memory.h"
#include "server/rooms/roster.h"

enum { SECOND_MS = 1000, LOOK_INTERVAL_MS = 100 };

// An empty world's players may be on their way, so it is left to expire. `main` never would.
static bool is_game(const listing *listed)
{
    return listed->status == LISTING_STARTING ||
           (listed->hosted && (!listing_is_main(listed) || listed->gauges.players > 0));
}

size_t drain_count_games(const roster *worlds)
{
    size_t count = 0;
    ARRAY_EACH(&worlds->listings, listed) {
        count += is_game(*listed);
    }
    return count;
}

static void look(uv_timer_t *timer)
{
    roster *worlds = timer->data;
    size_t games = drain_count_games(worlds);
    if (worlds->stopping || (games > 0 && uv_now(timer->loop) < worlds->drain.deadline_ms)) {
        return;
    }
    if (games > 0) {
        cli_note("the drain's time is up; worlds left for --resume: %zu", games);
    }
    roster_shut_down(worlds, NULL);
}

void drain_begin(roster *worlds, double seconds)
{
    drain *self = &worlds->drain;
    uv_loop_t *loop = &worlds->home->loop;
    if (worlds->stopping) {
        return;
    }
    if (!self->begun) {
        *self = (drain){.begun = true, .deadline_ms = UINT64_MAX};
        INVARIANT(uv_timer_init(loop, &self->timer) == 0);
        self->timer.data = worlds;
        uv_timer_start(&self->timer, look, LOOK_INTERVAL_MS, LOOK_INTERVAL_MS);
        uv_unref((uv_handle_t *)&self->timer);
        cli_note("draining; worlds to wait for: %zu", drain_count_games(worlds));
    }
    uint64_t deadline_ms = uv_now(loop) + (uint64_t)ceil(seconds * SECOND_MS);
    if (seconds > 0 && deadline_ms < self->deadline_ms) {
        self->deadline_ms = deadline_ms;
    }
}
