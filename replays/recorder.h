// A recorder, for the files that make one up: recorder.c journals, jobs.c does the slow work, start.c opens the file.

#ifndef REPLAYS_RECORDER_H
#define REPLAYS_RECORDER_H

#include "replays/appender.h"
#include "replays/host.h"
#include "replays/parts.h"
#include "replays/times.h"

struct world_recorder {
    world *world;
    char *name; // for messages
    appender file;
    bool hosted, buffered;
    world_buffer payload; // scratch
    world_error failure;  // WORLD_OK while all is well

    const world_error *refusal; // the host's answer to inputs, while it wants none
    bool sync_failed;

    uint64_t tick, hash; // the last one sealed
    bool inputs_since_seal;
    world_snapshot *traced; // the state of that tick; NULL unless it writes a trace
    uint64_t written_bytes, synced_bytes;
    bool sync_out;
    timekeeper times; // if hosted

    uint64_t keyframe_ticks, next_keyframe_tick;
    format_keyframe last_keyframe;
    uint64_t last_keyframe_offset; // 0 before the first
    bool keyframe_out;
};

// What a header says of the part before. Zeroed, it says nothing.
typedef struct recorder_lineage {
    parts_link previous;
    bool is_inside_tick; // the state has inputs since the seal, whose hash this is
    uint64_t sealed_hash;
    uint64_t set_aside;
} recorder_lineage;

void recorder_write_header(world_writer *header, const world *w, const recorder_lineage *lineage);

// Makes the preamble and the header pending.
bool recorder_add_header(world_recorder *recorder, const recorder_lineage *lineage);

// Runs the job and appends its keyframe, on any thread. Finishing it then only frees it.
bool recorder_write_keyframe(world_recorder *recorder, recorder_job *job);

// Makes it the world's journal.
void recorder_attach(world_recorder *recorder);
void recorder_free(world_recorder *recorder);

// Keeps the error as the recorder's failure, and returns false.
bool recorder_fail(world_recorder *recorder, const world_error *error);

// Writes everything pending. If that fails, the records from `offset` on are dropped, and those before it stay.
bool recorder_write_or_take_back(world_recorder *recorder, uint64_t offset);

// These do a whole job on the calling thread. The mark is a RECORD_SYNC or a RECORD_END.
bool recorder_keyframe_now(world_recorder *recorder);
bool recorder_sync_now(world_recorder *recorder, record_kind mark);

uint64_t recorder_time_ms(void);

#endif
