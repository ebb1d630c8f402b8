// The ways of running a level or a recording.

#ifndef REPLAYS_CHECK_WAYS_H
#define REPLAYS_CHECK_WAYS_H

#include <world/check.h>

#include "replays/check/trace.h"

// Sends a frame for each tick, and one that says how it ended. For a process that then exits: it frees little.
// `mark` may be NULL.
void ways_run(const world_check_def *def, world_check_way way, int pipe, culprit_mark *mark);

#endif
