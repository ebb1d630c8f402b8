// `worldd watch`: prints what a running daemon announces, until it stops.

#include "server/cli/log_filter.h"
#include "server/client/client.h"
#include "server/commands.h"

static const cli_option watch_options[] = {
    {.name = "hashes", .value = "N", .description = "Print the hash of every Nth tick; with no PATTERN, only that."},
    {.name = "log",
     .value = LOG_FILTER_LEVELS,
     .optional_value = true,
     .description = "Print the log, from info or this level up; with no PATTERN, only that."},
    {.name = "log-scopes", .value = "LIST", .description = "As --log, for these scopes only, such as level,game:*."},
    {.name = "state", .description = "Print the state, then its changes; with no PATTERN, only that."},
    {0},
};

static void ask_for_log(const log_filter *log, world_writer *params)
{
    world_write_object(params, "log");
    world_write_text(params, "level", world_log_level_name(log->level));
    world_write_array(params, "scopes");
    ARRAY_EACH(&log->scopes, scope) {
        world_write_text(params, NULL, *scope);
    }
    world_write_end(params);
    world_write_end(params);
}

// `log` may be NULL.
static bool subscribe(client *daemon, const char *pattern, uint64_t hashes, const log_filter *log, bool state,
                      world_error *error)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    if (pattern != NULL || (hashes == 0 && log == NULL && !state)) {
        world_write_array(&params, "events");
        world_write_text(&params, NULL, pattern != NULL ? pattern : "*");
        world_write_end(&params);
    }
    if (log != NULL) {
        ask_for_log(log, &params);
    }
    if (state) {
        world_write_boolean(&params, "state", true);
    }
    if (hashes > 0) {
        world_write_number(&params, "hashes", (double)hashes);
    }
    world_write_end(&params);
    world_value result = client_request(daemon, "subscribe", world_writer_value(&params), error);
    world_writer_free(&params);
    if (result.bytes != NULL) {
        cli_note("watching %s from tick %.0f", daemon->address, world_value_number(world_value_get(result, "tick")));
    }
    return result.bytes != NULL;
}

// `--log debug` would otherwise wait in silence for events named "debug".
static bool check_pattern(const cli_call *call, world_error *error)
{
    bool lacks_level = cli_given(call, "log") && cli_text(call, "log") == NULL && call->arguments[0] != NULL;
    if (lacks_level && cli_is_among(call->arguments[0], LOG_FILTER_LEVELS)) {
        return world_error_set(error, WORLD_INVALID, "a level is given as --log=%s", call->arguments[0]);
    }
    return true;
}

static int watch(const cli_call *call)
{
    world_error error;
    uint64_t hashes = 0;
    client daemon = {0};
    log_filter log = {0};
    bool wants_log = cli_given(call, "log") || cli_given(call, "log-scopes");
    bool subscribed =
        cli_integer(call, "hashes", 1, UINT32_MAX, &hashes, &error) &&
        log_filter_read_options(call, "log", &log, &error) && check_pattern(call, &error) &&
        client_connect(&daemon, call, &error) &&
        subscribe(&daemon, call->arguments[0], hashes, wants_log ? &log : NULL, cli_given(call, "state"), &error);
    log_filter_free(&log);
    for (bool going = subscribed; going;) {
        going = client_receive(&daemon, &error).bytes != NULL && client_print_member(&daemon, "params", &error);
    }
    bool ended_well = subscribed && daemon.ended;
    client_close(&daemon);
    cli_note("%s", error.message);
    return ended_well ? CLI_SUCCESS : CLI_FAILURE;
}

const cli_command watch_command = {
    .name = "watch",
    .summary = "Prints a running daemon's events, a line of JSON each.",
    .examples = "worldd watch 'entity:*'\n"
                "worldd watch --hashes 60\n"
                "worldd watch --state\n"
                "worldd watch --log=debug",
    .arguments = {{.name = "PATTERN",
                   .description = "Which events, such as entity:*. Default: all.",
                   .optional = true}},
    .options = {watch_options, client_options},
    .run = watch,
};
