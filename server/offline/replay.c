// `worldd replay`: simulates a recording again, and compares every tick's hash with the recorded one.

#include "server/auth/authority.h"
#include "server/commands.h"
#include "server/http/options.h"

#include <inttypes.h>
#include <world/recording.h>

#include "replays/rehearsal.h"
#include "server/offline/differences.h"
#include "server/offline/outputs.h"
#include "server/offline/saved_scripts.h"
#include "server/playback/serve.h"
#include "server/simulation/ending.h"
#include "server/simulation/moment.h"
#include "server/simulation/script_swap.h"
#include "server/simulation/simulation.h"

static const cli_option replay_options[] = {
    {.name = "to",
     .value = "TICK|TIME",
     .description = "Stop at this tick, or time of day: local, unless it has a zone. Starts from the nearest keyframe, "
                    "unless hashes or events are wanted."},
    {.name = "since", .value = "TICK|TIME", .description = "Begin at this tick, or time of day."},
    {.name = "save-scripts",
     .value = "DIR",
     .description = "Write the scripts that the last tick has into this folder, to read or to edit for --scripts."},
    {0},
};

typedef struct replayer {
    world_replay *replay;
    world *world;
    script_swap swap;
    uint64_t first_tick, last_tick;
    bool to_the_end, has_since;
    outputs out;
} replayer;

static bool read_range(replayer *r, const cli_call *call, world_error *error)
{
    r->first_tick = world_replay_describe(r->replay)->first_tick;
    r->last_tick = world_replay_describe(r->replay)->last_tick;
    r->to_the_end = !cli_given(call, "to");
    r->has_since = cli_given(call, "since");
    if (!moment_read(call, "since", r->replay, &r->first_tick, error) ||
        !moment_read(call, "to", r->replay, &r->last_tick, error)) {
        return false;
    }
    return r->first_tick <= r->last_tick ||
           world_error_set(error, WORLD_INVALID, "--since: tick %" PRIu64 " is after --to, which is %" PRIu64,
                           r->first_tick, r->last_tick);
}

static bool prepare(replayer *r, const cli_call *call, world_error *error)
{
    const files_entry recording = {.label = "the recording", .path = call->arguments[0]};
    r->replay = world_replay_open(recording.path, error);
    if (r->replay == NULL) {
        return false;
    }
    const world_replay_info *info = world_replay_describe(r->replay);
    ending_warn(recording.path, info);
    if (!read_range(r, call, error) || !script_swap_open(&r->swap, call, r->replay, r->first_tick, error)) {
        return false;
    }
    r->world = simulation_create(call, &info->settings, error);
    return r->world != NULL && outputs_open(&r->out, call, &recording, 1, error);
}

static world_replay_status make_ticks(replayer *r, world_error *error)
{
    bool covers_range = r->to_the_end || r->has_since || outputs_cover_ticks(&r->out);
    uint64_t first_tick = covers_range ? r->first_tick : r->last_tick;
    world_replay_status status = world_replay_seek(r->replay, r->world, first_tick, error);
    if (status == WORLD_REPLAY_FAILED || !outputs_begin(&r->out, r->world, r->last_tick, error)) {
        return WORLD_REPLAY_FAILED;
    }
    // The step that finds the end also checks the records after the last seal.
    bool writable = true;
    while (status == WORLD_REPLAY_OK && writable && (r->to_the_end || world_tick(r->world) < r->last_tick)) {
        status = world_replay_step(r->replay, r->world, error);
        if (status == WORLD_REPLAY_OK || status == WORLD_REPLAY_DIVERGED) {
            writable = outputs_tick(&r->out, r->world);
        }
    }
    return status;
}

// Its outputs are complete by now, so a crash here takes nothing from them.
static void try_unfinished_tick(replayer *r, const cli_call *call)
{
    const world_replay_info *info = world_replay_describe(r->replay);
    if (!info->closed && cli_given(call, "plugin") && !cli_given(call, "scripts")) {
        cli_note("trying tick %" PRIu64 ", which was not finished, in case the writer crashed in it",
                 info->last_tick + 1);
        fflush(stdout);
        rehearsal_perform(r->replay, r->world);
    }
}

static int replay(const cli_call *call)
{
    replayer r = {0};
    world_error error;
    if (!playback_check_options(call, &error)) {
        return cli_report(&error);
    }
    if (cli_given(call, "serve")) {
        return playback_serve(call);
    }
    world_replay_status outcome = prepare(&r, call, &error) ? make_ticks(&r, &error) : WORLD_REPLAY_FAILED;
    outputs_clear_progress(&r.out);
    int status = CLI_SUCCESS;
    if (outcome == WORLD_REPLAY_DIVERGED || outcome == WORLD_REPLAY_FAILED) {
        cli_report(&error);
        status = outcome == WORLD_REPLAY_DIVERGED ? CLI_DIFFERENCE : CLI_FAILURE;
    } else if (outcome == WORLD_REPLAY_END) {
        ending_note_unsealed(call->arguments[0], world_replay_describe(r.replay));
    }
    if (outcome == WORLD_REPLAY_DIVERGED) {
        differences_explain(call, r.replay, r.world);
    }
    if (outcome != WORLD_REPLAY_FAILED && cli_given(call, "save-scripts") &&
        !saved_scripts_write(r.world, cli_text(call, "save-scripts"), &error)) {
        status = cli_report(&error);
    }
    status = outputs_close(&r.out, r.world, status, stdout);
    if (outcome == WORLD_REPLAY_END) {
        try_unfinished_tick(&r, call);
    }
    world_destroy(r.world);
    world_replay_close(r.replay);
    script_swap_free(&r.swap);
    return status;
}

const cli_command replay_command = {
    .name = "replay",
    .summary = "Simulates a recording again, and verifies every tick's hash.",
    .description = "Exits with 1 at the first tick whose hash differs, and with 2 if the file is damaged. The last "
                   "line of output has the final tick, hash and number of entities. A FILE of - is standard input or "
                   "output.",
    .examples = "worldd replay match.replay\n"
                "worldd replay match.replay --to 5400 --state -\n"
                "worldd replay match.replay --since 14:05 --to 14:06 --events -\n"
                "worldd replay match.replay --serve --paused",
    .arguments = {{.name = "FILE", .description = "The recording."}},
    .options = {replay_options, script_swap_options, playback_options, authority_options, site_options, outputs_options,
                files_options, simulation_options, simulation_script_options},
    .run = replay,
};
