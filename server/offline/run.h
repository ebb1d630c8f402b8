// What `check` shares with `run`.

#ifndef SERVER_OFFLINE_RUN_H
#define SERVER_OFFLINE_RUN_H

#include "server/cli/cli.h"

// --record, --trace and --expect.
extern const cli_option run_file_options[];

// Runs the call's first argument as `run` does, but for `*tick` ticks and with no closing line. Returns the exit
// status. A difference from --expect is not reported, but left in `difference`, with its tick in `*tick`.
int run_again(const cli_call *call, uint64_t *tick, world_error *difference);

#endif
