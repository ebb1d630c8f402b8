// `worldd watch`: prints what a running daemon announces, until it stops.

#include "server/client/client.h"
#include "server/commands.h"

static const cli_option watch_options[] = {
    {.name = "hashes", .value = "N", .description = "Print the hash of every Nth tick; with no PATTERN, only that."},
    {0},
};

static bool subscribe(client *daemon, const char *pattern, uint64_t hashes, world_error *error)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    if (pattern != NULL || hashes == 0) {
        world_write_array(&params, "events");
        world_write_text(&params, NULL, pattern != NULL ? pattern : "*");
        world_write_end(&params);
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

static int watch(const cli_call *call)
{
    world_error error;
    uint64_t hashes = 0;
    client daemon = {0};
    bool subscribed = cli_integer(call, "hashes", 1, UINT32_MAX, &hashes, &error) &&
                      client_connect(&daemon, call, &error) && subscribe(&daemon, call->arguments[0], hashes, &error);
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
                "worldd watch --hashes 60",
    .arguments = {{.name = "PATTERN",
                   .description = "Which events, such as entity:*. Default: all.",
                   .optional = true}},
    .options = {watch_options, client_options},
    .run = watch,
};
