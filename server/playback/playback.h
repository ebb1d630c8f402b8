// The projector of a room that hosts a recording.
//
// The served world only ever makes single steps and single jumps. Seeks, listings and the search for the first
// divergence go on in worlds of their own, in slices of time between which the loop serves its sockets.

#ifndef SERVER_PLAYBACK_H
#define SERVER_PLAYBACK_H

#include <uv.h>

#include "base/array.h"
#include "server/daemon/projector.h"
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

// Set the projector's definition and the playheads, and zero the rest. It owns every world but the served one, and not
// the replay.
typedef struct playback {
    projector projector;
    playhead served, verifier;
    playback_lane lanes[LANE_COUNT];
    bool swaps_scripts;

    struct room *room;
    uv_idle_t work;
    double spare_seconds; // of the last `run`
    uint64_t verified_tick;
    uint64_t diverged_tick;
    world_error divergence, failure; // the earliest and the first; WORLD_OK if none is known
} playback;

extern const projector_def playback_projector;
extern const host_methods playback_methods;

static inline playback *playback_of(projector *part)
{
    return (playback *)part;
}

// Answers the call once the scan is complete.
void playback_add_errand(playback *self, const call *asking, const scan *question);

void playback_free(playback *self);

#endif
