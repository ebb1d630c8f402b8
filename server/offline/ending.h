// What the commands that read a recording say about one that its writer did not finish.

#ifndef SERVER_OFFLINE_ENDING_H
#define SERVER_OFFLINE_ENDING_H

#include <world/recording.h>

#include "server/cli/cli.h"

void ending_warn(const char *path, const world_replay_info *info);

// The tick that --to names, or else the last. The recording is the call's first argument.
bool ending_read_tick(const cli_call *call, const world_replay_info *info, uint64_t *tick, world_error *error);

#endif
