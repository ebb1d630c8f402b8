// An open recording, for the files that read one.

#ifndef REPLAYS_REPLAY_H
#define REPLAYS_REPLAY_H

#include "replays/host.h"
#include "replays/playhead.h"
#include "replays/source.h"

struct world_replay {
    char *name; // for messages
    source file;
    world_replay_info info;
    world_writer header;
    uint64_t body_offset; // just after the header
    uint64_t end_offset;  // of the whole records
    format_keyframe last_keyframe;
    uint64_t last_keyframe_offset;

    // Where the last seek or step left off. The offset is 0 if there has been none, or if it failed.
    uint64_t offset, tick;
    uint64_t diverged_offset; // what the offset was when a hash last differed
    uint64_t inputs_since_seal;
    bool compared_plugins; // so that seeking again does not warn again

    replay_detour detour; // none unless `begin` is set
    replay_listener listener;
    world_writer result; // of the input that the listener is being told of
};

// Reads no further than the header, so only what that says is known.
world_replay *replay_open_header(const char *path, world_error *error);
bool replay_read_preamble(world_replay *replay, world_error *error);
bool replay_read_header(world_replay *replay, world_error *error);

bool replay_read_keyframe(world_replay *replay, uint64_t offset, format_keyframe *keyframe, world_error *error);

// The last one at or before a tick of the recording.
bool replay_find_keyframe(world_replay *replay, uint64_t tick, format_keyframe *keyframe, world_error *error);

// The last one taken by then, or else the first.
bool replay_find_keyframe_by_time(world_replay *replay, uint64_t time_ms, format_keyframe *keyframe,
                                  world_error *error);

bool replay_restore_keyframe(world_replay *replay, world *w, const format_keyframe *keyframe, world_error *error);

// As format_take_input, and reports damage.
bool replay_take_input(record *found, world_request *input, world_error *error);

// At the last tick: applies the inputs that follow its seal.
bool replay_apply_unsealed(world_replay *replay, world *w, world_error *error);

#endif
