// What a room has in place of writes when it hosts a recording.
//
// The served world only ever makes single steps and single jumps. Seeks, listings and the search for the first
// divergence go on in worlds of their own, in slices of time between which the loop serves its sockets.

#ifndef SERVER_PLAYBACK_H
#define SERVER_PLAYBACK_H

#include <uv.h>

#include "base/array.h"
#include "server/daemon/methods.h"
#include "server/playback/scan.h"

#define PLAYBACK_MIN_SPEED 0.01
#define PLAYBACK_MAX_SPEED 1000.0

typedef struct playback_errand {
    call call;
    scan scan;
} playback_errand;

// Errands that share a playhead, in order of arrival. A caller has one at most.
typedef struct playback_lane {
    playhead head;
    ARRAY(playback_errand) errands;
} playback_lane;

enum { LANE_SEEKS, LANE_STATES, LANE_INPUTS, LANE_COUNT };

// Set the playheads, and zero the rest. It owns every world but the served one, and not the replay.
typedef struct playback {
    playhead served, verifier;
    playback_lane lanes[LANE_COUNT];
    bool swaps_scripts;

    struct room *room;
    uv_idle_t work;
    double spare_seconds; // of the last `run`
    uint64_t verified_tick;
    uint64_t diverged_tick;
    world_error divergence, failure; // the earliest and the first; WORLD_OK if none is known
    const char *halt;                // why the served world cannot step, or NULL
} playback;

// The methods that only a replay has.
extern const host_methods playback_methods;

void playback_open(playback *self, struct room *place);

// Returns whether the served world has made a tick. If it can then make no more, `halt` is set.
bool playback_step(playback *self);

// Pauses the room, and tells its subscribers why, if `halt` is set.
void playback_heed_halt(playback *self);

// How many ticks a `run` makes. A part of one is carried over.
uint64_t playback_ticks_in(playback *self, double seconds);

// Answers the call once the scan is complete.
void playback_add_errand(playback *self, const call *asking, const scan *question);

// Writes the member `replay` of `status`.
void playback_describe(const playback *self, world_writer *writer);

// Refuses the errands that are left.
void playback_close(playback *self);
void playback_free(playback *self);

#endif
