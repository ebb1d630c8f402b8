// Makes worlds as the command line asks.

#include "server/simulation/simulation.h"

#include <sys/stat.h>
#include <world/level_file.h>

#include "replays/source.h"
#include "server/cli/log_filter.h"
#include "server/simulation/plugin_option.h"
#include "server/simulation/watchdog.h"

enum { MAX_SCRIPT_TIMEOUT_SECONDS = 3600 };

const cli_option simulation_options[] = {
    {.name = "plugin", .value = "FILE.so", .description = "Load a game's code.", .repeatable = true},
    {.name = "log-level", .value = LOG_FILTER_LEVELS, .initial = "info", .description = "The least to log."},
    {.name = "log-format",
     .value = "text|json",
     .initial = "text",
     .description = "The form of standard error's lines."},
    {.name = "log-scopes",
     .value = "LIST",
     .description = "Log only these of the world's scopes, such as level,game:*."},
    {.name = "portable", .description = "Leave the CPU's vector extensions unused. The results are the same."},
    {0},
};

const cli_option simulation_script_options[] = {
    {.name = "rebuild-scripts", .description = "Make the Lua state afresh at every tick. The results are the same."},
    {.name = "script-timeout",
     .value = "SECONDS",
     .initial = "2",
     .description = "The CPU time after which a tick's scripts are given up; 0 for never."},
    {0},
};

const cli_option simulation_start_options[] = {
    {.name = "rate", .value = "HZ", .description = "Ticks per second. Default: the level's, or 60."},
    {.name = "seed", .value = "N", .description = "The seed of the random numbers. Default: the level's, or 1."},
    {.name = "rules",
     .value = "N",
     .description = "The version of the simulation. Default: the level's, or the newest."},
    {0},
};

bool simulation_read_settings(const cli_call *call, world_settings *settings, world_error *error)
{
    uint64_t rate = 0;
    uint64_t seed = 0;
    uint64_t rules = 0;
    if (!cli_integer(call, "rate", 1, WORLD_MAX_RATE, &rate, error) ||
        !cli_integer(call, "seed", 0, WORLD_MAX_INTEGER, &seed, error) ||
        !cli_integer(call, "rules", 1, WORLD_RULES, &rules, error)) {
        return false;
    }
    *settings = (world_settings){
        .rate = (uint32_t)rate,
        .seed = seed,
        .zero_seed = seed == 0 && cli_given(call, "seed"),
        .rules = (uint32_t)rules,
        .portable = cli_given(call, "portable"),
    };
    return true;
}

static world *create(const cli_call *call, const world_settings *settings, bool logs, const char *name,
                     world_error *error)
{
    world_settings chosen = *settings;
    chosen.portable = cli_given(call, "portable");
    chosen.rebuild_scripts = cli_given(call, "rebuild-scripts");
    double timeout_seconds = 0;
    world *w = cli_number(call, "script-timeout", 0, MAX_SCRIPT_TIMEOUT_SECONDS, &timeout_seconds, error)
                   ? world_create(&chosen, error)
                   : NULL;
    if (w == NULL) {
        return NULL;
    }
    if (logs) {
        watchdog_guard(w, timeout_seconds);
        cli_show_log(w, name);
    }
    if (!plugin_option_install(call, w, error)) {
        world_destroy(w);
        return NULL;
    }
    return w;
}

world *simulation_create(const cli_call *call, const world_settings *settings, world_error *error)
{
    return create(call, settings, true, NULL, error);
}

world *simulation_create_named(const cli_call *call, const world_settings *settings, const char *name,
                               world_error *error)
{
    return create(call, settings, true, name, error);
}

world *simulation_create_silent(const cli_call *call, const world_settings *settings, world_error *error)
{
    return create(call, settings, false, NULL, error);
}

// Looking into a pipe would consume it.
bool simulation_check_level(const char *level, const char *advice, world_error *error)
{
    struct stat status;
    bool is_stored = level != NULL && stat(level, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
    return !is_stored || !source_is_recording(level) ||
           world_error_set(error, WORLD_INVALID, "%.300s: is a recording, not a level; %s", level, advice);
}

world *simulation_open(const cli_call *call, const char *level, world_error *error)
{
    world_settings settings;
    if (!simulation_read_settings(call, &settings, error)) {
        return NULL;
    }
    world *w = simulation_create(call, &settings, error);
    if (w != NULL && level != NULL && !world_load_level_file(w, level)) {
        *error = *world_last_error(w);
        world_destroy(w);
        return NULL;
    }
    return w;
}
