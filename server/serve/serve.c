// `worldd serve`: reads the options, starts or resumes `main` and whatever else the data folder holds, and hands them
// to the daemon.

#include <inttypes.h>

#include "base/memory.h"
#include "protocol/folder.h"
#include "replays/recorder.h"
#include "server/commands.h"
#include "server/http/options.h"
#include "server/monitor/options.h"
#include "server/rooms/founding.h"
#include "server/rooms/public_url.h"
#include "server/rooms/revival.h"
#include "server/serve/branch.h"
#include "server/serve/host.h"
#include "server/simulation/script_swap.h"
#include "server/simulation/simulation.h"

enum { MAX_THREADS = 256, MAX_DEFAULT_THREADS = 8, MOST_WORLDS = 1000000, LEAST_PART_BYTES = 4096 };

#define MOST_PART_BYTES (UINT64_C(256) << 30)

static const cli_option serve_options[] = {
    {.name = "listen",
     .value = "HOST:PORT",
     .initial = ADDRESS_DEFAULT,
     .description = "Where to listen. Port 0 picks a free one. Beyond loopback, it needs --token-file."},
    {.name = "data", .value = "DIR", .initial = "worldd-data", .description = "The folder for recordings."},
    {.name = "resume",
     .value = "FILE",
     .optional_value = true,
     .description = "Continue every world, and main from FILE if given. If main has no recording, start LEVEL."},
    {.name = "no-record", .description = "Record nothing, and leave the data folder alone."},
    {.name = "trace", .description = "Also record what each tick changed, so that a divergence names its field."},
    {.name = "paused", .description = "Start with the clock stopped."},
    {.name = "watch", .description = "Reload the level's scripts when their files change."},
    {.name = "fsync",
     .value = "second|always",
     .initial = "second",
     .description = "Sync the recording every second, or before anything is answered."},
    {.name = "part-bytes",
     .value = "N",
     .initial = "268435456",
     .description = "Go on in a new part once a recording has this size."},
    {.name = "keep-parts",
     .value = "N",
     .initial = "0",
     .description = "At a rollover, remove all but this many of that recording's parts. 0: keep all."},
    {.name = "threads", .value = "N", .description = "How many threads host worlds. Default: one a core, up to 8."},
    {.name = "max-worlds", .value = "N", .initial = "4096", .description = "The most worlds, running or finished."},
    {.name = "empty-seconds",
     .value = "S",
     .initial = "300",
     .description = "Delete a world other than main once it has been empty this long. 0: never."},
    {.name = "no-main", .description = "Host only the worlds that createWorld makes."},
    {.name = "public-url",
     .value = "URL",
     .description = "The address or path by which a proxy reaches this daemon, for the URLs that it gives."},
    {.name = "drain-seconds",
     .value = "S",
     .initial = "0",
     .description = "On SIGTERM, refuse new worlds and wait up to this long for the rest to end."},
    {0},
};

static bool read_limits(const cli_call *given, host_options *options, world_error *error)
{
    uint64_t cores = uv_available_parallelism();
    uint64_t threads = cores < MAX_DEFAULT_THREADS ? cores : MAX_DEFAULT_THREADS;
    uint64_t max_worlds = 0;
    bool read =
        cli_integer(given, "threads", 1, MAX_THREADS, &threads, error) &&
        cli_integer(given, "max-worlds", 1, MOST_WORLDS, &max_worlds, error) &&
        cli_integer(given, "part-bytes", LEAST_PART_BYTES, MOST_PART_BYTES, &options->parts.part_bytes, error) &&
        cli_integer(given, "keep-parts", 0, UINT32_MAX, &options->parts.kept_parts, error) &&
        cli_number(given, "empty-seconds", 0, MANIFEST_MAX_EMPTY_SECONDS, &options->empty_seconds, error) &&
        cli_number(given, "drain-seconds", 0, DRAIN_MAX_SECONDS, &options->drain_seconds, error);
    options->threads = threads;
    options->max_worlds = max_worlds;
    return read;
}

static bool read_options(const cli_call *given, host_options *options, world_error *error)
{
    options->sync_always = cli_chose(given, "fsync", "always");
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
    options->public_url = cli_text(given, "public-url");
    if (!public_url_check(options->public_url, error)) {
        return cli_blame(given, "public-url", error);
    }
    return read_limits(given, options, error) && branch_check_options(given, error);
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

static bool start_recording(const cli_call *given, const data_folder *folder, listing *first, world_error *error)
{
    manifest_free(&first->manifest);
    first->manifest = (manifest){.created_ms = recorder_time_ms()};
    return founding_record(given, folder, &first->contents, error) && listing_save_now(first, error);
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

// A recording that cannot be opened is left for resuming to report.
static bool check_settings(const cli_call *given, const char *path, world_error *error)
{
    world_settings asked;
    if (!simulation_read_settings(given, &asked, error)) {
        return false;
    }
    world_replay *replay = world_replay_open(path, error);
    if (replay == NULL) {
        return true;
    }
    world_settings recorded = world_replay_describe(replay)->settings;
    world_replay_close(replay);
    return check_agrees(given, "rate", asked.rate, recorded.rate, path, error) &&
           check_agrees(given, "seed", asked.seed, recorded.seed, path, error) &&
           check_agrees(given, "rules", asked.rules, recorded.rules, path, error);
}

// NULL if there is nothing to resume.
static char *find_resumed(const cli_call *given, const data_folder *folder)
{
    const char *named = cli_text(given, "resume");
    if (named != NULL) {
        char *part = parts_is_folder(named) ? parts_latest(named) : NULL;
        char *path = data_folder_resolve(part != NULL ? part : named);
        free(part);
        return path != NULL ? path : memory_copy_text(named);
    }
    char *latest = data_folder_latest(folder, FOUNDING_MAIN);
    if (latest == NULL) {
        cli_note("nothing to resume in %s; starting %s", folder->path,
                 given->arguments[0] != NULL ? given->arguments[0] : "an empty world");
    }
    return latest;
}

typedef enum main_outcome {
    MAIN_REFUSED,
    MAIN_DAMAGED, // which keeps no other world down
    MAIN_ENDED,   // as its manifest says
    MAIN_READY,
} main_outcome;

static main_outcome resume_main(const cli_call *given, const data_folder *folder, listing *first, world_error *error)
{
    bool is_named = cli_text(given, "resume") != NULL;
    if (!is_named && !manifest_read(folder, first->name, &first->manifest, error) && error->reason != WORLD_NOT_FOUND) {
        return MAIN_DAMAGED;
    }
    if (first->manifest.status != MANIFEST_RUNNING) {
        return MAIN_ENDED;
    }
    room_contents *contents = &first->contents;
    contents->recording_path = find_resumed(given, folder);
    if (contents->recording_path == NULL) {
        bool started = start_world(given, contents, error) && start_recording(given, folder, first, error);
        return started ? MAIN_READY : MAIN_REFUSED;
    }
    if (!check_settings(given, contents->recording_path, error)) {
        return MAIN_REFUSED;
    }
    if (!founding_resume(given, folder, contents, error)) {
        return is_named ? MAIN_REFUSED : MAIN_DAMAGED;
    }
    return !is_named || listing_save_now(first, error) ? MAIN_READY : MAIN_REFUSED;
}

// The whole

// A level is read before the folder is made, so that a mistyped one leaves nothing behind.
static main_outcome prepare_main(const cli_call *given, data_folder *folder, listing *first, world_error *error)
{
    first->contents.name = memory_copy_text(first->name);
    first->paused = cli_given(given, "paused");
    if (cli_given(given, "resume")) {
        return data_folder_open(folder, cli_text(given, "data"), error) ? resume_main(given, folder, first, error)
                                                                        : MAIN_REFUSED;
    }
    first->manifest.created_ms = recorder_time_ms();
    bool started = start_world(given, &first->contents, error) &&
                   (cli_given(given, "no-record") || (data_folder_open(folder, cli_text(given, "data"), error) &&
                                                      start_recording(given, folder, first, error)));
    return started ? MAIN_READY : MAIN_REFUSED;
}

// The level is still read, so that a broken one stops a rollout at its first host.
static main_outcome prepare_without_main(const cli_call *given, data_folder *folder, world_error *error)
{
    if (cli_text(given, "resume") != NULL) {
        world_error_set(error, WORLD_INVALID, "a FILE is for main, so it cannot be used with --no-main");
        cli_blame(given, "resume", error);
        return MAIN_REFUSED;
    }
    room_contents trial = {0};
    bool is_sound = cli_refuse_given(given, (const char *const[]){"from", "watch", NULL},
                                     "is for main, so it cannot be used with --no-main", error) &&
                    start_world(given, &trial, error) &&
                    (cli_given(given, "no-record") || data_folder_open(folder, cli_text(given, "data"), error));
    room_contents_free(&trial);
    return is_sound ? MAIN_READY : MAIN_REFUSED;
}

typedef struct opening {
    const cli_call *given;
    data_folder *folder;
    listing *first; // NULL with --no-main
    world_error *error;
    main_outcome outcome;
} opening;

static void prepare(void *context)
{
    opening *job = context;
    job->outcome = job->first != NULL ? prepare_main(job->given, job->folder, job->first, job->error)
                                      : prepare_without_main(job->given, job->folder, job->error);
}

static bool fill_roster(const cli_call *given, host *daemon, world_error *error)
{
    roster *worlds = host_roster(daemon);
    listing *first = cli_given(given, "no-main") ? NULL : roster_add(worlds, FOUNDING_MAIN);
    opening job = {given, worlds->options->folder, first, error};
    host_await(daemon, prepare, &job);
    main_outcome outcome = job.outcome;
    if (outcome == MAIN_REFUSED) {
        return false;
    }
    size_t others = job.folder->path != NULL ? revival_run(worlds, cli_given(given, "resume")) : 0;
    if (outcome == MAIN_READY || (outcome == MAIN_DAMAGED && others == 0)) {
        return outcome == MAIN_READY;
    }
    if (outcome == MAIN_DAMAGED) {
        room_contents_free(&first->contents);
        listing_fail(first, error);
    } else if (first->manifest.status == MANIFEST_FINISHED) {
        cli_note("main has finished, so it is not resumed");
        roster_set_status(first, LISTING_FINISHED);
    } else {
        cli_note("main was deleted, so it is not resumed");
        roster_remove(worlds, first);
    }
    return true;
}

static int serve(const cli_call *given)
{
    world_error error;
    struct sockaddr_storage address;
    data_folder folder = {0};
    host_options options = {.folder = &folder, .parts.folder = &folder};
    if (!read_options(given, &options, &error) || !host_read_address(given, &address, &error)) {
        return cli_report(&error);
    }
    char *level_folder = given->arguments[0] != NULL ? folder_of(given->arguments[0]) : NULL;
    options.level_folder = level_folder;
    host *daemon = host_create(given, &address, &options, &error);
    bool served = daemon != NULL && fill_roster(given, daemon, &error) && host_serve(daemon, &error);
    host_destroy(daemon);
    data_folder_close(&folder);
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
                   .is_file = true,
                   .optional = true}},
    .options = {serve_options, authority_options, site_options, monitor_options, branch_options, script_swap_options,
                simulation_start_options, simulation_options, simulation_script_options},
    .environment = true,
    .run = serve,
};
