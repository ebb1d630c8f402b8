// `worldd serve`: reads the options, and runs a daemon with them.

#include <stdlib.h>

#include "protocol/folder.h"
#include "server/commands.h"
#include "server/http/options.h"
#include "server/monitor/options.h"
#include "server/rooms/public_url.h"
#include "server/serve/branch.h"
#include "server/serve/opening.h"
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
    {.name = "max-world-bytes",
     .value = "N",
     .description = "Pause a world whose state outgrows this. Default: a quarter of the memory. 0: never."},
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
    options->max_world_bytes = ceiling_default_bytes();
    bool read =
        cli_integer(given, "threads", 1, MAX_THREADS, &threads, error) &&
        cli_integer(given, "max-worlds", 1, MOST_WORLDS, &max_worlds, error) &&
        cli_integer(given, "max-world-bytes", 0, WORLD_MAX_INTEGER, &options->max_world_bytes, error) &&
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
    return read_limits(given, options, error) && branch_check_options(given, error) &&
           simulation_check_level(given->arguments[0], "give it as --resume=FILE, or --from FILE", error);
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
    bool served = daemon != NULL && opening_fill_roster(given, daemon, &error) && host_serve(daemon, &error);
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
