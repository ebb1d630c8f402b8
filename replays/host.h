// Recording for a host with an event loop, which must not wait for the disk or for compression.
//
// A hosted recorder writes a batch of inputs with one call before they run, and a seal after each step, and does
// nothing else by itself. Keyframes and syncs are jobs: begin one on the world's thread, run it on any, and finish it
// on the world's thread again. At most one of each kind is out at a time; finish them before world_recorder_close.
//
// After each step, look at world_recorder_failure: if it is set, the seal is not in the file, so the tick must not be
// revealed until recorder_flush succeeds.

#ifndef REPLAYS_HOST_H
#define REPLAYS_HOST_H

#include <world/recording.h>

#include "replays/rehearsal.h"

// What a host needs to rebuild its own memory, such as sessions' answers, while a recording is replayed.
// Either function may be NULL. What they are handed lasts until they return.
typedef struct replay_listener {
    // First, with the value that the restored keyframe was given; absent if none.
    void (*restored)(world_value host_value, void *context);

    // Then for each input after that keyframe, once it has run. `error` is NULL on success.
    void (*applied)(const world_request *input, world_value result, const world_error *error, void *context);
    void *context;
} replay_listener;

typedef struct recorder_recovery {
    uint64_t keyframe_tick;
    uint64_t tick, hash;              // of the last seal
    uint64_t unsealed_inputs;         // applied after it, as the first part of the next tick
    uint64_t torn_offset, torn_bytes; // what was cut off, if torn_bytes is not 0
    bool closed;                      // the last writer stopped cleanly

    // If `cause` is set, the next tick cannot be made as it is. Where inputs are to blame, resuming fails, and
    // succession_begin_without leaves them behind.
    rehearsal_verdict verdict;
    uint64_t fatal_inputs; // those that follow the verdict's kept ones
} recorder_recovery;

// As world_recorder_start and world_recorder_resume, but hosted. Both sync before they return; if resuming cannot, it
// gives a recorder that has failed, to be mended. Resuming logs nothing, and `host` may be NULL. To refuse a rate or
// seed first, look at world_replay_describe.
world_recorder *recorder_start_hosted(world *w, const char *path, const world_recorder_options *options,
                                      world_error *error);
world_recorder *recorder_resume_hosted(world *w, const char *path, const world_recorder_options *options,
                                       const replay_listener *host, recorder_recovery *recovery, world_error *error);

// Tries again to write what a failure left over, and on success clears the failure. A failed sync is never cleared,
// since the system may have dropped the bytes.
bool recorder_flush(world_recorder *recorder);

// The same, but it also checks that there is room for more. No job may be out. If it succeeds and a new part is still
// needed, because a sync has failed, go on with a succession.
bool recorder_mend(world_recorder *recorder);
bool recorder_needs_new_part(const world_recorder *recorder);

// After a failure: whether the file may lack something that the world has done.
bool recorder_is_behind(const world_recorder *recorder);

// Inputs fail with this error, which is not copied, until it is NULL again.
void recorder_refuse(world_recorder *recorder, const world_error *refusal);

// Of the part that is being written.
const char *recorder_path(const world_recorder *recorder);

// Brings `w` to the last tick, with no watchdog: those ticks were made once, so they end, however slow this machine is.
bool recorder_reach_last_tick(world_replay *replay, world *w, const replay_listener *host, world_error *error);

// How much of the file has been written, and how much of that is known to be on the disk. What was revealed by the
// time the first was N is safe from a power cut once the second reaches N. Sync marks do not raise the first.
uint64_t recorder_written_bytes(const world_recorder *recorder);
uint64_t recorder_synced_bytes(const world_recorder *recorder);

// The part of closing that needs the world. Then world_recorder_close, which waits for the disk, can run on any thread.
void recorder_leave_world(world_recorder *recorder);

typedef struct recorder_job recorder_job;

// Whether the interval has passed, no keyframe job is out, and no input has come since the last seal.
// So ask right after a step.
bool recorder_keyframe_due(const world_recorder *recorder);

// Takes a snapshot, and copies `host_value`, which may be absent. NULL unless a keyframe is due.
recorder_job *recorder_begin_keyframe(world_recorder *recorder, world_value host_value);

// NULL if a sync job is out, or there is nothing to sync.
recorder_job *recorder_begin_sync(world_recorder *recorder);

// The slow part. It touches neither the recorder nor the world.
void recorder_job_run(recorder_job *job);

// Appends the keyframe or the sync mark, and frees the job; one that never ran is just dropped.
// If this fails, world_recorder_failure says why.
bool recorder_finish_job(world_recorder *recorder, recorder_job *job);

#endif
