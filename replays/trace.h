// States that a recording holds besides its keyframes: a trace after each seal, and a last state before the end.
// Replaying and resuming pass over both. They are there to explain a divergence.

#ifndef REPLAYS_TRACE_H
#define REPLAYS_TRACE_H

#include "replays/recorder.h"
#include "replays/replay.h"

// Right after a seal: adds what changed since `recorder->traced`, which moves on.
void trace_add_tick(world_recorder *recorder);

// Writes the world's state, unless the last keyframe is that. A failure only leaves it out.
void trace_add_last_state(world_recorder *recorder);

// The state of a tick, from a keyframe, traces or a last state. WORLD_NOT_FOUND if the file does not hold it.
world_snapshot *trace_state_at(world_replay *replay, uint64_t tick, world_error *error);

typedef struct trace_found {
    world_snapshot *state;
    uint64_t tick;
    bool follows_inputs; // it also has the effect of the inputs after the last tick
} trace_found;

// The first state that the file holds from `tick` on. WORLD_NOT_FOUND if there is none.
bool trace_state_from(world_replay *replay, uint64_t tick, trace_found *found, world_error *error);

#endif
