// `worldd call`: one request to a running daemon.

#include <world/json.h>

#include "base/text.h"
#include "protocol/file.h"
#include "server/client/client.h"
#include "server/commands.h"

static bool read_params(const char *argument, world_writer *params, world_error *error)
{
    world_buffer text = {0};
    bool ok = true;
    if (text_equal(argument, "-")) {
        ok = file_read_text(argument, FILE_MAX_BYTES, &text, error);
    } else {
        world_buffer_append(&text, argument, strlen(argument));
    }
    if (ok && world_json_parse(world_buffer_text(&text), text.size, params, error).bytes == NULL) {
        ok = world_error_at(error, "the parameters");
    }
    world_buffer_free(&text);
    return ok;
}

static int call_method(const cli_call *call)
{
    world_error error;
    world_writer params = {0};
    client daemon = {0};
    bool ok = (call->arguments[1] == NULL || read_params(call->arguments[1], &params, &error)) &&
              client_connect(&daemon, call, &error) &&
              client_request(&daemon, call->arguments[0], world_writer_value(&params), &error).bytes != NULL &&
              client_print_member(&daemon, "result", &error);
    client_close(&daemon);
    world_writer_free(&params);
    return ok ? CLI_SUCCESS : cli_report(&error);
}

const cli_command call_command = {
    .name = "call",
    .summary = "Sends one request to a running daemon, and prints its result.",
    .examples = "worldd call status\n"
                "worldd call create '{\"kind\":\"cube\",\"key\":\"crate\"}'",
    .arguments = {{.name = "METHOD", .description = "What to call. The method `commands` lists them all."},
                  {.name = "JSON", .description = "The parameters, or - for standard input.", .optional = true}},
    .options = {client_options},
    .run = call_method,
};
