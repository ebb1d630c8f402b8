// The methods that stop, start, hurry and read a world's clock.

#include <math.h>

#include "server/daemon/caller.h"
#include "server/daemon/stepper.h"

#define LONGEST_RUN_SECONDS 1e9

static host_outcome answer_with_seal(const host_invocation *invoked)
{
    audience_write_seal(invoked->result, world_tick(invoked->room->world), invoked->room->hash);
    return HOST_DONE;
}

static const world_field step_params[] = {
    {.name = "ticks", .type = WORLD_U64, .description = "How many ticks to make.", .initial = {1}},
};

static const world_field run_params[] = {
    {.name = "seconds",
     .type = WORLD_F64,
     .description = "How much time to simulate.",
     .max = LONGEST_RUN_SECONDS,
     .required = true},
};

static host_outcome pause_clock(const host_invocation *invoked)
{
    stepper_pause(invoked->room);
    return answer_with_seal(invoked);
}

static host_outcome resume_clock(const host_invocation *invoked)
{
    stepper_resume(invoked->room);
    return answer_with_seal(invoked);
}

static host_outcome step(const host_invocation *invoked)
{
    stepper_add_run(invoked->room, &(room_run){.call = *invoked->call, .ticks = (uint64_t)invoked->params[0].number});
    return HOST_LATER;
}

static host_outcome run(const host_invocation *invoked)
{
    const world *w = invoked->room->world;
    double seconds = invoked->params[0].number;
    if (invoked->room->playback != NULL) {
        stepper_add_run(invoked->room, &(room_run){*invoked->call, invoked->room->playback->def->ticks_in(
                                                                       invoked->room->playback, seconds)});
        return HOST_LATER;
    }
    uint64_t ticks = world_ticks_in(w, seconds);
    double spare_seconds = seconds - (double)ticks / world_rate(w);
    stepper_add_run(invoked->room, &(room_run){*invoked->call, ticks, spare_seconds > 0 ? spare_seconds : 0});
    return HOST_LATER;
}

static host_outcome ping(const host_invocation *invoked)
{
    const room *place = invoked->room;
    double ticks_left =
        ((double)pace_deadline_ns(&place->pace) - (double)uv_hrtime()) * 1e-9 * world_rate(place->world) * place->speed;
    // One that waited behind a write is answered as the next tick begins.
    double fraction = invoked->call->from->queued > 0 ? 1 : fmin(fmax(1 - ticks_left, 0), 1);
    world_write_number(invoked->result, "tick", (double)world_tick(place->world));
    world_write_float(invoked->result, "fraction", place->paused ? 0 : (float)fraction);
    world_write_boolean(invoked->result, "paused", place->paused);
    return HOST_DONE;
}

static const host_method methods[] = {
    {.name = "pause",
     .description = "Stops the clock, and ends any step or run that is going on.",
     .between_ticks = true,
     .run = pause_clock},
    {.name = "resume", .description = "Starts the clock.", .between_ticks = true, .run = resume_clock},
    {.name = "step",
     .description = "Makes a number of ticks as fast as it can.",
     .params = WORLD_FIELDS(step_params),
     .between_ticks = true,
     .run = step},
    {.name = "run",
     .description = "Simulates a number of seconds as fast as it can.",
     .params = WORLD_FIELDS(run_params),
     .between_ticks = true,
     .run = run},
    {.name = "ping",
     .description = "Gives the last sealed tick, and how far the clock is into the next.",
     .anywhere = true,
     .role = WORLD_SPECTATOR,
     .only_reads = true,
     .run = ping},
};

const host_methods clock_methods = {methods, WORLD_COUNT(methods)};
