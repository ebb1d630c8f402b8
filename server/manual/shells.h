// Writes completion scripts to standard output, from the commands' declarations. A script never runs the program.

#ifndef SERVER_MANUAL_SHELLS_H
#define SERVER_MANUAL_SHELLS_H

#include "server/cli/cli.h"

// `commands` ends with NULL.
void bash_print_completion(const cli_command *const *commands);
void zsh_print_completion(const cli_command *const *commands);
void fish_print_completion(const cli_command *const *commands);

// "text|json" gives "text json".
void shells_print_choices(const char *choices);

// The first sentence of a description, without its full stop, as a menu shows it. `escape` prints one character.
void shells_print_hint(const char *description, void (*escape)(char character));

#endif
