// The methods that say how a world is running.

#include <world/player.h>

#include "scene/players/disclosure.h"
#include "server/daemon/caller.h"
#include "server/daemon/room.h"

static host_outcome status(const host_invocation *invoked)
{
    const room *place = invoked->room;
    world_viewer viewer = invoked->call->from->standing.viewer;
    if (disclosure_shares_hashes(place->world, viewer)) {
        audience_write_seal(invoked->result, world_tick(place->world), place->hash);
    } else {
        world_write_number(invoked->result, "tick", (double)world_tick(place->world));
    }
    world_write_number(invoked->result, "entities", (double)world_entity_count(place->world));
    world_write_number(invoked->result, "rate", world_rate(place->world));
    world_write_boolean(invoked->result, "paused", place->paused);
    world_write_boolean(invoked->result, "overloaded", overload_is_present(&place->overload, uv_hrtime()));
    world_write_number(invoked->result, "skippedTicks", (double)place->overload.skipped_ticks);
    if (viewer.role == WORLD_ADMIN) {
        world_write_text(invoked->result, "recording", place->recording_path);
    }
    if (viewer.role == WORLD_ADMIN && place->playback != NULL) {
        place->playback->def->describe(place->playback, invoked->result);
    }
    return HOST_DONE;
}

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

static const host_method methods[] = {
    {.name = "status",
     .description = "Gives the last sealed tick and its hash, and how the world is being run.",
     .role = WORLD_SPECTATOR,
     .only_reads = true,
     .run = status},
    {.name = "profile",
     .description = "Gives the milliseconds that each system, service, behaviour and command took in recent ticks. "
                    "A world other than main is timed from the first call on.",
     .params = WORLD_FIELDS(profile_params),
     .only_reads = true,
     .run = profile},
};

const host_methods report_methods = {methods, WORLD_COUNT(methods)};
