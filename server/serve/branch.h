// `serve --from`: a world taken from a moment of a recording, which is only read.

#ifndef SERVER_BRANCH_H
#define SERVER_BRANCH_H

#include <world/world.h>

#include "server/cli/cli.h"

extern const cli_option branch_options[];

// Refuses options that need --from without it, and those that it rules out with it.
bool branch_check_options(const cli_call *call, world_error *error);

// The caller destroys the world.
world *branch_open(const cli_call *call, world_error *error);

#endif
