// `worldd serve`: reads the options, starts or resumes a world and its recording, and hands them to the daemon.

#include <inttypes.h>

#include "base/memory.h"
#include "protocol/folder.h"
#include "server/cli/script_swap.h"
#include "server/cli/simulation.h"
#include "server/commands.h"
#include "server/daemon/host.h"
#include "server/http/options.h"
#include "server/playback/branch.h"

static const char main_world[] = "main";

static const cli_option serve_options[] = {
    {.name = "listen",
     .value = "HOST:PORT",
     .initial = ADDRESS_DEFAULT,
     .description = "A loopback address to listen on. Port 0 picks a free one."},
    {.name = "data", .value = "DIR", .initial = "worldd-data", .description = "The folder for recordings."},
    {.name = "resume",
     .value = "FILE",
     .optional_value = true,
     .description = "Continue the latest recording, or FILE. If there is no latest, start LEVEL."},
    {.name = "no-record", .description = "Record nothing, and leave the data folder alone."},
    {.name = "trace", .description = "Also record what each tick changed, so that a divergence names its field."},
    {.name = "paused", .description = "Start with the clock stopped."},
    {.name = "watch", .description = "Reload the level's scripts when their files change."},
    {.name = "fsync",
     .value = "second|always",
     .initial = "second",
     .description = "Sync the recording every second, or before anything is answered."},
    {0},
};

static bool read_options(const cli_call *given, host_options *options, world_error *error)
{
    static const char *const sync_modes[] = {"second", "always", NULL};
    size_t sync_mode = 0;
    if (!cli_choice(given, "fsync", sync_modes, &sync_mode, error)) {
        return false;
    }
    options->sync_always = sync_mode == 1;
    options->paused = cli_given(given, "paused");
    options->watch = cli_given(given, "watch");
    if (options->watch && given->arguments[0] == NULL) {
        world_error_set(error, WORLD_INVALID, "needs a LEVEL, in whose folder the scripts are");
        return cli_blame(given, "watch", error);
    }
    if (cli_given(given, "no-record") && cli_given(given, "trace")) {
        world_error_set(error, WORLD_INVALID, "adds to a recording, so it cannot be used with --no-record");
        return cli_blame(given, "trace", error);
    }
    if (cli_given(given, "no-record") && cli_given(given, "resume")) {
        world_error_set(error, WORLD_INVALID, "goes on recording, so it cannot be used with --no-record");
        return cli_blame(given, "resume", error);
    }
    return branch_check_options(given, error);
}

// Starting

static bool start_world(const cli_call *given, room_contents *contents, world_error *error)
{
    contents->world =
        cli_given(given, "from") ? branch_open(given, error) : simulation_open(given, given->arguments[0], error);
    if (contents->world == NULL) {
        return false;
    }
    contents->hash = world_hash(contents->world);
    return true;
}

static bool start_recording(const cli_call *given, const data_folder *folder, room_contents *contents,
                            world_error *error)
{
    contents->recording_path = data_folder_next(folder, main_world, error);
    if (contents->recording_path == NULL) {
        return false;
    }
    world_recorder_options options = {.trace = cli_given(given, "trace")};
    contents->recorder = recorder_start_hosted(contents->world, contents->recording_path, &options, error);
    if (contents->recorder == NULL) {
        return false;
    }
    cli_note("recording to %s", contents->recording_path);
    return true;
}

// Resuming

static bool check_agrees(const cli_call *given, const char *option, uint64_t asked, uint64_t recorded, const char *path,
                         world_error *error)
{
    if (!cli_given(given, option) || asked == recorded) {
        return true;
    }
    world_error_set(error, WORLD_INVALID, "%.300s was recorded with %s %" PRIu64 ", not %" PRIu64, path, option,
                    recorded, asked);
    return cli_blame(given, option, error);
}

static bool read_recorded_settings(const cli_call *given, const char *path, world_settings *recorded,
                                   world_error *error)
{
    world_settings asked;
    world_replay *replay = simulation_read_settings(given, &asked, error) ? world_replay_open(path, error) : NULL;
    if (replay == NULL) {
        return false;
    }
    *recorded = world_replay_describe(replay)->settings;
    world_replay_close(replay);
    return check_agrees(given, "rate", asked.rate, recorded->rate, path, error) &&
           check_agrees(given, "seed", asked.seed, recorded->seed, path, error);
}

static void note_session(const world_request *input, world_value result, const world_error *error, void *context)
{
    (void)result;
    (void)error;
    room_contents *contents = context;
    contents->sessions = input->session > contents->sessions ? input->session : contents->sessions;
}

static void report_recovery(const char *path, const recorder_recovery *recovery)
{
    cli_note("resuming %s at tick %" PRIu64 "%s", path, recovery->tick,
             recovery->closed ? "" : "; it was not closed cleanly");
    if (recovery->torn_bytes > 0) {
        cli_warn("cut off a torn tail of %" PRIu64 " bytes at offset %" PRIu64, recovery->torn_bytes,
                 recovery->torn_offset);
    }
    if (recovery->unsealed_inputs > 0) {
        cli_note("inputs already applied to the next tick: %" PRIu64, recovery->unsealed_inputs);
    }
}

static bool resume(const cli_call *given, room_contents *contents, world_error *error)
{
    const char *path = contents->recording_path;
    world_settings settings;
    if (!read_recorded_settings(given, path, &settings, error)) {
        return false;
    }
    contents->world = simulation_create(given, &settings, error);
    if (contents->world == NULL) {
        return false;
    }
    recorder_recovery recovery;
    replay_listener listener = {.applied = note_session, .context = contents};
    world_recorder_options options = {.trace = cli_given(given, "trace")};
    contents->recorder = recorder_resume_hosted(contents->world, path, &options, &listener, &recovery, error);
    if (contents->recorder == NULL) {
        return false;
    }
    contents->hash = recovery.hash;
    report_recovery(path, &recovery);
    return true;
}

// NULL if there is nothing to resume. A file that is missing is left for the reader to report.
static char *find_resumed(const cli_call *given, const data_folder *folder)
{
    const char *named = cli_text(given, "resume");
    if (named != NULL) {
        char *path = data_folder_resolve(named);
        return path != NULL ? path : memory_copy_text(named);
    }
    char *latest = data_folder_latest(folder, main_world);
    if (latest == NULL) {
        cli_note("nothing to resume in %s; starting %s", folder->path,
                 given->arguments[0] != NULL ? given->arguments[0] : "an empty world");
    }
    return latest;
}

static bool fill_room(const cli_call *given, data_folder *folder, room_contents *contents, world_error *error)
{
    if (cli_given(given, "no-record")) {
        return start_world(given, contents, error);
    }
    // A level is read before the folder is made, so that a mistyped one leaves nothing behind.
    bool resumes = cli_given(given, "resume");
    if ((!resumes && !start_world(given, contents, error)) ||
        !data_folder_open(folder, cli_text(given, "data"), error)) {
        return false;
    }
    contents->recording_path = resumes ? find_resumed(given, folder) : NULL;
    bool filled = contents->recording_path != NULL ? resume(given, contents, error)
                                                   : (!resumes || start_world(given, contents, error)) &&
                                                         start_recording(given, folder, contents, error);
    if (filled) {
        data_folder_set_latest(folder, main_world, contents->recording_path);
    }
    return filled;
}

static int serve(const cli_call *given)
{
    world_error error;
    struct sockaddr_storage address;
    data_folder folder = {0};
    host_options options = {.folder = &folder};
    if (!read_options(given, &options, &error) || !host_read_address(given, &address, &error)) {
        return cli_report(&error);
    }
    char *level_folder = given->arguments[0] != NULL ? folder_of(given->arguments[0]) : NULL;
    options.level_folder = level_folder;
    room_contents contents = {0};
    host *daemon = host_create(given, &address, &error);
    bool served = daemon != NULL && fill_room(given, &folder, &contents, &error) &&
                  host_serve(daemon, &contents, &options, &error);
    room_contents_free(&contents);
    data_folder_close(&folder);
    host_destroy(daemon);
    free(level_folder);
    return served ? CLI_SUCCESS : cli_report(&error);
}

const cli_command serve_command = {
    .name = "serve",
    .summary = "Runs a world in real time, takes commands over TCP, and records it.",
    .description = "Clients send JSON-RPC 2.0, as lines, over a WebSocket or by POST. Each start begins a new "
                   "recording in the data "
                   "folder, unless it resumes one. Ctrl-C closes the recording cleanly.",
    .examples = "worldd serve arena.json\n"
                "worldd serve arena.json --resume --fsync always\n"
                "worldd serve --from match.replay --at 5400\n"
                "worldd serve --paused --no-record --listen 127.0.0.1:0",
    .arguments = {{.name = "LEVEL",
                   .description = "The level to start with. Default: an empty world.",
                   .optional = true}},
    .options = {serve_options, site_options, branch_options, script_swap_options, simulation_start_options,
                simulation_options},
    .environment = true,
    .run = serve,
};
