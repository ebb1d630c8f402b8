// `replay --serve`: hosts a recording, read-only.

#ifndef SERVER_PLAYBACK_SERVE_H
#define SERVER_PLAYBACK_SERVE_H

#include "server/cli/cli.h"

extern const cli_option playback_options[];

// Refuses options that need --serve without it, and those that it rules out with it.
bool playback_check_options(const cli_call *given, world_error *error);

// Serves the first argument until a signal or a client ends it. Returns the exit status.
int playback_serve(const cli_call *given);

#endif
