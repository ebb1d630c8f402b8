// Options that name a moment of a recording: a tick, or a time of day as ISO 8601 writes it.

#ifndef SERVER_MOMENT_H
#define SERVER_MOMENT_H

#include <world/recording.h>

#include "server/cli/cli.h"

// Leaves `tick` alone if the option is not given. For a time, it says on standard error which tick that is.
bool moment_read(const cli_call *call, const char *option, world_replay *replay, uint64_t *tick, world_error *error);

#endif
