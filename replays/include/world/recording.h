// Recordings: one append-only file with a world's first state, every input, and every tick's hash.
//
//     world_recorder *recorder = world_recorder_start(w, "match.replay", NULL, &error);
//     world_run(w, 10.0); // and world_call, as usual
//     world_recorder_close(recorder, &error);
//
//     world_replay *replay = world_replay_open("match.replay", &error);
//     bool same = world_replay_verify(replay, fresh_world, &error) == WORLD_REPLAY_OK;
//     world_replay_close(replay);
//
// A recording names its world's plug-ins. Replaying or resuming without one of them is WORLD_UNSUPPORTED, and so
// is resuming with a further one. Another build, or a further plug-in in a replay, is a warning in the log.
//
// Every error names the file. Damage is WORLD_DAMAGED, with its byte offset; a newer format or newer rules are
// WORLD_UNSUPPORTED; a file that is no recording is WORLD_INVALID; one that is missing, or that ends before its first
// state does, is WORLD_NOT_FOUND.

#ifndef WORLD_RECORDING_H
#define WORLD_RECORDING_H

#include <world/world.h>

#define WORLD_RECORDING_FORMAT 1

// Writing

typedef struct world_recorder world_recorder;

// Zero is the default.
typedef struct world_recorder_options {
    uint64_t keyframe_ticks; // between keyframes: a minute's worth
    bool overwrite;          // replace a file that exists, instead of failing with WORLD_EXISTS
    bool buffered;           // write hashes in blocks: faster, but a crash loses the last few hundred ticks
    bool trace;              // also write what each tick changed, for world_replay_explain
    WORLD_RESERVED;
} world_recorder_options;

// Records `w` from its present state on. Until the recorder is closed, only commands and steps can change the world.
// `options` may be NULL. A path of "-" is standard output. A file that is being recorded is WORLD_UNAVAILABLE.
WORLD_API world_recorder *world_recorder_start(world *w, const char *path, const world_recorder_options *options,
                                               world_error *error);

// Brings `w` to where a recording stopped, verifying hashes from its last keyframe on, and goes on recording into it.
// A torn tail is cut off, with a warning in the world's log. On failure the file is as it was. Of a folder, it
// takes the latest part.
WORLD_API world_recorder *world_recorder_resume(world *w, const char *path, const world_recorder_options *options,
                                                world_error *error);

// NULL, or why the last write failed. Commands are refused while their inputs cannot be written.
WORLD_API const world_error *world_recorder_failure(const world_recorder *recorder);

// Syncs the file, marks it as whole and frees the recorder. Call it before world_destroy. Accepts NULL.
// Fails if anything that happened is not in the file.
WORLD_API bool world_recorder_close(world_recorder *recorder, world_error *error);

// Reading

typedef struct world_replay world_replay;

// The file as it was when opened.
typedef struct world_replay_info {
    uint32_t format, rules;
    world_settings settings; // the rate, seed and rules, ready for world_create
    world_value header;      // with `plugins`, and `writer`: the release that began it
    uint64_t first_tick, last_tick;
    uint64_t started_ms; // since 1970, UTC
    uint64_t keyframes;
    uint64_t size_bytes; // of the whole records; a torn tail begins here
    uint64_t torn_bytes;
    bool closed; // its writer finished it

    // Of a folder, the three above are those of its last part, and the header is that of its first.
    uint64_t parts;
    uint64_t earlier_bytes;   // of the parts before the last
    bool lacks_earlier_parts; // the recording began in one that is no longer there

    // Known once world_replay_scan has succeeded, or a step has found the end.
    uint64_t last_hash;
    uint64_t unsealed_inputs; // after the last tick: a paused world took them, and was then stopped
} world_replay_info;

typedef enum world_replay_status {
    WORLD_REPLAY_OK,
    WORLD_REPLAY_END,      // the recording has no further tick
    WORLD_REPLAY_DIVERGED, // the world's hash is not the recorded one; the error gives the tick and both
    WORLD_REPLAY_FAILED,   // see the error
} world_replay_status;

// Reads only the two ends of the file; damage in between is found by whatever reads it. "-" is standard input.
// A world's folder gives its latest recording, through all the parts that it has been rolled over into.
WORLD_API world_replay *world_replay_open(const char *path, world_error *error);

// Lasts until the replay is closed.
WORLD_API const world_replay_info *world_replay_describe(const world_replay *replay);

// Replays the whole recording in `w`, which needs the same code registered as the recorded world had, and no level.
WORLD_API world_replay_status world_replay_verify(world_replay *replay, world *w, world_error *error);

// Brings `w` to a tick, from the nearest keyframe at or before it. A tick outside the recording fails.
WORLD_API world_replay_status world_replay_seek(world_replay *replay, world *w, uint64_t tick, world_error *error);

// After a seek: applies the next tick's inputs, steps, and compares the hash. At the end it changes nothing.
WORLD_API world_replay_status world_replay_step(world_replay *replay, world *w, world_error *error);

// After WORLD_REPLAY_DIVERGED: visits the fields in which the recorded state, as `a`, differs from the replayed one.
// With a trace, that is at the tick that diverged. Otherwise `w` is stepped on to the next keyframe, or to the end of a
// recording that was closed. `tick` says which. WORLD_NOT_FOUND if the file holds no such state.
WORLD_API bool world_replay_explain(world_replay *replay, world *w, const world_diff_def *def, uint64_t *tick,
                                    world_error *error);

// Told of a recorded input and the tick that it is part of. The request lasts until it returns.
typedef void world_input_function(uint64_t tick, const world_request *input, void *context);

// Checks every record without simulating, and lists the inputs, even those after the last tick. `each` may be NULL.
WORLD_API bool world_replay_scan(world_replay *replay, world_input_function *each, void *context, world_error *error);

// Accepts NULL.
WORLD_API void world_replay_close(world_replay *replay);

#endif
