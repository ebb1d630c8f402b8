// The host methods of a replay. All but `speed` become errands.

#include <inttypes.h>
#include <string.h>

#include "base/value.h"
#include "server/daemon/stepper.h"
#include "server/playback/playback.h"

static bool read_tick(const host_invocation *invoked, size_t param, uint64_t *tick)
{
    const world_replay_info *info = world_replay_describe(playback_of(invoked->room->playback)->served.replay);
    if (!value_is_nothing(invoked->params[param].given)) {
        *tick = (uint64_t)invoked->params[param].number;
    }
    return (*tick >= info->first_tick && *tick <= info->last_tick) ||
           world_error_set(invoked->error, WORLD_NOT_FOUND,
                           "%s: the recording holds ticks %" PRIu64 " to %" PRIu64 ", not %" PRIu64,
                           invoked->call->method->params.items[param].name, info->first_tick, info->last_tick, *tick);
}

static const world_field seek_params[] = {
    {.name = "tick", .type = WORLD_U64, .description = "The tick to go to.", .required = true},
};

static host_outcome seek(const host_invocation *invoked)
{
    uint64_t tick = 0;
    if (!read_tick(invoked, 0, &tick)) {
        return HOST_FAILED;
    }
    playback_add_errand(playback_of(invoked->room->playback), invoked->call,
                        &(scan){.kind = SCAN_SEEK, .from = tick, .to = tick, .every = 1, .limit = 1});
    return HOST_LATER;
}

static const world_field speed_params[] = {
    {.name = "speed",
     .type = WORLD_F64,
     .description = "Simulated seconds for each real one.",
     .min = PLAYBACK_MIN_SPEED,
     .max = PLAYBACK_MAX_SPEED,
     .initial = {1},
     .required = true},
};

static host_outcome set_speed(const host_invocation *invoked)
{
    room *place = invoked->room;
    stepper_set_speed(place, invoked->params[0].number);
    audience_write_seal(invoked->result, world_tick(place->world), place->hash);
    world_write_number(invoked->result, "speed", place->speed);
    return HOST_DONE;
}

// Listings

enum { FROM, TO, LIMIT, PATTERN, ENTITY = PATTERN, PROPERTY, EVERY };

#define RANGE_PARAMS                                                                                                   \
    [FROM] = {"from", WORLD_U64, "The first tick. Default: the recording's."},                                         \
    [TO] = {"to", WORLD_U64, "The last tick. Default: the recording's."},                                              \
    [LIMIT] = {"limit",           WORLD_U32, "The list ends with the tick that brings it to this many.",               \
               .initial = {1000}, .min = 1,  .max = SCAN_MAX_ITEMS}

static const world_field listing_params[] = {
    RANGE_PARAMS,
    [PATTERN] = {"pattern", WORLD_STRING, "Only names that match this, in which * stands for any text."},
};

static const world_field sample_params[] = {
    RANGE_PARAMS,
    [ENTITY] = {"entity", WORLD_VALUE, "An id, a key or a unique name.", .required = true},
    [PROPERTY] = {"property", WORLD_STRING, "An address, such as transform.position.y.", .required = true},
    [EVERY] = {"every", WORLD_U32, "Ticks from one sample to the next.", .initial = {1}, .min = 1, .max = UINT32_MAX},
};

static host_outcome scan_range(const host_invocation *invoked, scan question)
{
    const world_replay_info *info = world_replay_describe(playback_of(invoked->room->playback)->served.replay);
    question.from = info->first_tick;
    question.to = info->last_tick;
    question.limit = (size_t)invoked->params[LIMIT].number;
    if (!read_tick(invoked, FROM, &question.from) || !read_tick(invoked, TO, &question.to)) {
        return HOST_FAILED;
    }
    if (question.from > question.to) {
        world_error_set(invoked->error, WORLD_INVALID, "from: %" PRIu64 " is after `to`, which is %" PRIu64,
                        question.from, question.to);
        return HOST_FAILED;
    }
    playback_add_errand(playback_of(invoked->room->playback), invoked->call, &question);
    return HOST_LATER;
}

static host_outcome list(const host_invocation *invoked, scan_kind kind)
{
    const char *pattern = invoked->params[PATTERN].text;
    if (strlen(pattern) > WORLD_MAX_NAME_BYTES) {
        world_error_set(invoked->error, WORLD_INVALID, "pattern: has more than %d bytes", WORLD_MAX_NAME_BYTES);
        return HOST_FAILED;
    }
    return scan_range(invoked, (scan){.kind = kind, .pattern = pattern[0] != 0 ? pattern : "*"});
}

static host_outcome list_inputs(const host_invocation *invoked)
{
    return list(invoked, SCAN_INPUTS);
}

static host_outcome list_events(const host_invocation *invoked)
{
    return list(invoked, SCAN_EVENTS);
}

static host_outcome sample(const host_invocation *invoked)
{
    const world_datum *params = invoked->params;
    world_shape shape = world_value_shape(params[ENTITY].given);
    if (shape != WORLD_TEXT && shape != WORLD_NUMBER) {
        world_error_set(invoked->error, WORLD_INVALID, "entity: expected an id, a key or a name");
        return HOST_FAILED;
    }
    return scan_range(invoked, (scan){.kind = SCAN_SAMPLES,
                                      .entity = params[ENTITY].given,
                                      .property = params[PROPERTY].text,
                                      .every = (uint64_t)params[EVERY].number});
}

// For admins: the lists are not screened for what a viewer may see.
static const host_method methods[] = {
    {"seek", "Jumps to a tick of the recording, forwards or backwards.", WORLD_FIELDS(seek_params),
     .between_ticks = true, .run = seek},
    {"speed", "Sets how fast the recording plays.", WORLD_FIELDS(speed_params), .between_ticks = true,
     .run = set_speed},
    {"inputs", "Lists the recorded inputs of a range of ticks.", WORLD_FIELDS(listing_params), .between_ticks = true,
     .only_reads = true, .run = list_inputs},
    {"events", "Lists the events of a range of ticks.", WORLD_FIELDS(listing_params), .between_ticks = true,
     .only_reads = true, .run = list_events},
    {"sample", "Gives an entity's property over a range of ticks.", WORLD_FIELDS(sample_params), .between_ticks = true,
     .only_reads = true, .run = sample},
};

const host_methods playback_methods = {methods, WORLD_COUNT(methods)};
