#include "server/monitor/profile.h"

#include "server/daemon/room.h"

enum { TICKS, AFTER, SERIES };

static const world_field profile_params[] = {
    [TICKS] = {.name = "ticks",
               .type = WORLD_U32,
               .description = "How many of the latest ticks to cover, at most.",
               .initial = {60},
               .min = 1,
               .max = PROFILER_TICKS},
    [AFTER] = {.name = "after",
               .type = WORLD_U64,
               .description = "An earlier result's tick, to cover only later ones."},
    [SERIES] = {.name = "series", .type = WORLD_BOOL, .description = "Whether to give each tick's times too."},
};

static host_outcome profile(const host_invocation *invoked)
{
    room *place = invoked->room;
    if (place->profiler == NULL) {
        place->profiler = profiler_start(place->world);
    }
    const world_datum *params = invoked->params;
    profiler_describe(place->profiler, (uint64_t)params[AFTER].number, (size_t)params[TICKS].number,
                      params[SERIES].boolean, invoked->result);
    return HOST_DONE;
}

const host_method profile_method = {
    .name = "profile",
    .description = "Gives the milliseconds that each system, service, behaviour and command took in recent ticks. "
                   "A world other than main is timed from the first call on.",
    .params = WORLD_FIELDS(profile_params),
    .only_reads = true,
    .run = profile,
};
