// A lane is a child process that runs one way, and the pipe through which it sends a frame for each tick.

#ifndef REPLAYS_CHECK_LANE_H
#define REPLAYS_CHECK_LANE_H

#include <stdio.h>
#include <sys/types.h>
#include <world/check.h>

#include "base/bytes.h"

// What the second process finds in memory that nothing has written. These bytes make a huge number of any type; a tiny
// float would vanish in a sum, just as the zero that the other ways may find.
enum { LANE_UNINITIALISED_FILL = 0x5a };

typedef enum frame_kind {
    FRAME_TICK,     // the body is a trace
    FRAME_END,      // the last tick has been sent
    FRAME_FAILED,   // the body is a message
    FRAME_DIVERGED, // from a recording's hashes; the body is a message
    FRAME_DIED,     // never sent: the pipe ended early, and the body says how
} frame_kind;

typedef struct frame_header {
    uint64_t kind, tick, last_tick, hash, body_bytes;
    uint64_t skipped_stamp; // the full hash was taken, and is not the incremental one
} frame_header;

typedef struct frame {
    frame_header header;
    bytes_reader body;
} frame;

// A zeroed one is not running.
typedef struct lane {
    pid_t child;
    unsigned timeout_seconds;
    FILE *pipe;
    struct culprit_mark *mark; // shared with the child, unless that is a new program; NULL if it could not be
    world_buffer received;
    size_t taken_bytes;
} lane;

bool lane_start(lane *self, const world_check_def *def, world_check_way way, world_error *error);

// The frame lasts until the next call.
frame lane_next(lane *self);

// Lets the child run on, to its end or until this much is waiting.
void lane_read_ahead(lane *self, size_t limit_bytes);

void lane_stop(lane *self);

// In the child, which dies unless it calls this again, or sends a frame, in time.
void lane_restart_timeout(const world_check_def *def);

// In the child. Stops the timeout, and ends the process if nobody is listening.
void lane_send(int pipe, frame_header header, const void *body);

// Returns only if this process was not started as a check's second.
void lane_serve_if_asked(const world_check_def *def);

#endif
