// Trying the tick that a recording's writer may have died in, without dying of it.

#ifndef REPLAYS_REHEARSAL_H
#define REPLAYS_REHEARSAL_H

#include <world/recording.h>

typedef struct rehearsal_verdict {
    uint64_t kept_inputs; // how many of those after the last seal can be applied
    bool step_is_fatal;   // even with none of them
    char cause[64];       // empty if nothing crashed
} rehearsal_verdict;

// Both need `w` at the last tick, and the replay scanned. This one works in child processes, and changes neither.
rehearsal_verdict rehearsal_judge(world_replay *replay, world *w);

// Applies the inputs after the last seal, steps and presents, in this process.
void rehearsal_perform(world_replay *replay, world *w);

#endif
