// Moving about in a recording a tick at a time, for a host that must not wait and that keeps several worlds in one.

#ifndef REPLAYS_PLAYHEAD_H
#define REPLAYS_PLAYHEAD_H

#include <world/recording.h>

// Leaves the recorded course after a tick. Later hashes are not compared, and later keyframes are not used.
typedef struct replay_detour {
    uint64_t tick;
    bool (*begin)(world *w, void *context, world_error *error); // before the next tick's inputs

    // May give an input after that tick other params, which must last until its next call.
    bool (*amend)(world *w, world_request *input, void *context, world_error *error);
    void *context;
} replay_detour;

void replay_set_detour(world_replay *replay, const replay_detour *detour);

// The last tick whose hash is compared.
uint64_t replay_last_compared_tick(const world_replay *replay);

// As messages give it.
const char *replay_name(const world_replay *replay);

// Set the first two, and zero the rest. One without a world only lists inputs.
typedef struct playhead {
    world_replay *replay;
    world *world;
    uint64_t tick;
    uint64_t offset; // 0 until it has been placed, and after a divergence or a failure
} playhead;

// Goes to the keyframe from which `tick` is reached, unless it is already on the way from there.
world_replay_status playhead_approach(playhead *head, uint64_t tick, world_error *error);

world_replay_status playhead_step(playhead *head, world_error *error);

// For one without a world: passes a tick, and tells of its inputs. `each` may be NULL.
bool playhead_skim(playhead *head, world_input_function *each, void *context, world_error *error);

// Gives it the place and the state of another.
bool playhead_join(playhead *head, const playhead *leader, world_error *error);

#endif
