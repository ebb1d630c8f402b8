// The program's commands. Each is defined in a file of its own, and listed in main.c.

#ifndef SERVER_COMMANDS_H
#define SERVER_COMMANDS_H

#include "server/cli/cli.h"

extern const cli_command serve_command;
extern const cli_command run_command;
extern const cli_command check_command;
extern const cli_command replay_command;
extern const cli_command history_command;
extern const cli_command info_command;
extern const cli_command diff_command;
extern const cli_command convert_command;
extern const cli_command repair_command;
extern const cli_command call_command;
extern const cli_command watch_command;
extern const cli_command mcp_command;
extern const cli_command token_command;
extern const cli_command manual_command;
extern const cli_command completion_command;

// All of them, in the order that help lists them, and then NULL.
extern const cli_command *const commands_in_order[];

#endif
