// The worldd program: the table of its commands, in the order that help lists them.

#include "server/commands.h"

// clang-format off
const cli_command *const commands_in_order[] = {
    &serve_command,
    &run_command,
    &check_command,
    &replay_command,
    &history_command,
    &info_command,
    &diff_command,
    &convert_command,
    &repair_command,
    &call_command,
    &watch_command,
    &mcp_command,
    &token_command,
    &manual_command,
    &completion_command,
    NULL,
};
// clang-format on

int main(int argc, char **argv)
{
    return cli_main(commands_in_order, argc, argv);
}
