// `worldd replay`: simulates a recording again, and compares every tick's hash with the recorded one.

#include "server/commands.h"

#include <world/recording.h>

#include "protocol/file.h"
#include "server/cli/simulation.h"
#include "server/offline/differences.h"
#include "server/offline/ending.h"
#include "server/offline/outputs.h"

static const cli_option replay_options[] = {
    {.name = "to",
     .value = "TICK",
     .description = "Stop at this tick. Starts from the nearest keyframe, unless hashes or events are wanted."},
    {0},
};

typedef struct replayer {
    world_replay *replay;
    world *world;
    uint64_t last_tick;
    bool to_the_end;
    outputs out;
} replayer;

static bool prepare(replayer *r, const cli_call *call, world_error *error)
{
    const files_entry recording = {.label = "the recording", .path = call->arguments[0]};
    r->replay = world_replay_open(recording.path, error);
    if (r->replay == NULL) {
        return false;
    }
    const world_replay_info *info = world_replay_describe(r->replay);
    ending_warn(recording.path, info);
    r->to_the_end = !cli_given(call, "to");
    if (!ending_read_tick(call, info, &r->last_tick, error)) {
        return false;
    }
    r->world = simulation_create(call, &info->settings, error);
    return r->world != NULL && outputs_open(&r->out, call, &recording, 1, error);
}

static world_replay_status make_ticks(replayer *r, world_error *error)
{
    bool from_the_start = r->to_the_end || outputs_cover_ticks(&r->out);
    uint64_t first_tick = from_the_start ? world_replay_describe(r->replay)->first_tick : r->last_tick;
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

static int replay(const cli_call *call)
{
    replayer r = {0};
    world_error error;
    world_replay_status outcome = prepare(&r, call, &error) ? make_ticks(&r, &error) : WORLD_REPLAY_FAILED;
    outputs_clear_progress(&r.out);
    int status = CLI_SUCCESS;
    if (outcome == WORLD_REPLAY_DIVERGED || outcome == WORLD_REPLAY_FAILED) {
        cli_report(&error);
        status = outcome == WORLD_REPLAY_DIVERGED ? CLI_DIFFERENCE : CLI_FAILURE;
    } else if (outcome == WORLD_REPLAY_END && world_replay_describe(r.replay)->unsealed_inputs > 0) {
        cli_note("%s: inputs follow the last tick and are not in this state; `serve --resume` applies them, and "
                 "`info --inputs` lists them",
                 file_name(call->arguments[0]));
    }
    if (outcome == WORLD_REPLAY_DIVERGED) {
        differences_explain(call, r.replay, r.world);
    }
    status = outputs_close(&r.out, r.world, status, stdout);
    world_destroy(r.world);
    world_replay_close(r.replay);
    return status;
}

const cli_command replay_command = {
    .name = "replay",
    .summary = "Simulates a recording again, and verifies every tick's hash.",
    .description = "Exits with 1 at the first tick whose hash differs, and with 2 if the file is damaged. The last "
                   "line of output has the final tick, hash and number of entities. A FILE of - is standard input or "
                   "output.",
    .examples = "worldd replay match.replay\n"
                "worldd replay match.replay --to 5400 --state -",
    .arguments = {{.name = "FILE", .description = "The recording."}},
    .options = {replay_options, outputs_options, files_options, simulation_options},
    .run = replay,
};
