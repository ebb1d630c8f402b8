// --plugin: opens the files that a call names, and installs them.

#ifndef SERVER_PLUGIN_OPTION_H
#define SERVER_PLUGIN_OPTION_H

#include "server/cli/cli.h"

// On failure, the world is only fit to be destroyed.
bool plugin_option_install(const cli_call *given, world *w, world_error *error);

#endif
