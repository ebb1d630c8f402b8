// --plugin: opens the files that a call names, and installs them.

#ifndef SERVER_PLUGIN_OPTION_H
#define SERVER_PLUGIN_OPTION_H

#include "server/cli/cli.h"

// Says which names a plug-in's command cannot have. The program calls it first of all.
void plugin_option_reserve(bool (*is_taken)(const char *name));

// On failure, the world is only fit to be destroyed.
bool plugin_option_install(const cli_call *given, world *w, world_error *error);

#endif
