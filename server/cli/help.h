// What --help prints, and the parts of it that the man page and the completions share.

#ifndef SERVER_CLI_HELP_H
#define SERVER_CLI_HELP_H

#include "server/cli/cli.h"

#define HELP_PURPOSE "headless deterministic simulation server"
#define HELP_STATUSES "0 success, 1 a check found a difference, 2 bad usage or input."
#define HELP_ON_HELP "Show this help"
#define HELP_ON_VERSION "Name this release"
#define HELP_ENVIRONMENT                                                                                               \
    "Every option is also read from WORLDD_<OPTION>, in capitals and with _ for -. There, a flag is 1 or 0. The "      \
    "command line wins."

// Appends the description, with the default and whatever else the declaration says.
void help_describe_option(const cli_option *option, world_buffer *text);

// Appends what follows the command's name, such as " METHOD [JSON] [OPTIONS]".
void help_list_arguments(const cli_command *command, world_buffer *text);

void help_print_usage(const cli_command *command, FILE *out);
void help_print(const cli_command *command, FILE *out);
void help_print_overview(const cli_command *const *commands, FILE *out);

#endif
