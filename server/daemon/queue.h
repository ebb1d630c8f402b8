// The calls that wait for a tick, in order of arrival, and the one place where calls are run and answered.
//
// A queue holds writes, and whatever their callers sent behind them. Since it runs them in order, each caller's
// replies are in order and its reads see exactly its earlier writes.

#ifndef SERVER_QUEUE_H
#define SERVER_QUEUE_H

#include "base/arena.h"
#include "server/daemon/call.h"

// Past any of these, a caller that has something waiting is not read until that has been answered.
enum {
    QUEUE_MAX_CALLS = 1 << 18,
    QUEUE_MAX_BYTES = 64 << 20,
    QUEUE_MAX_CALLS_EACH = 1 << 16,
    QUEUE_MAX_READS_EACH = 1 << 12,
};

// With `room` set and the rest zeroed, it is empty.
typedef struct queue {
    struct room *room;
    ARRAY(call) calls;
    arena memory; // what they point at
    size_t size_bytes;

    ARRAY(world_request) requests;
    world_writer result;
    world_buffer outcome;
} queue;

bool queue_has_room_for(const queue *waiting, const struct caller *from);

// Runs the call now if it changes nothing and nothing of its caller's is ahead of it; otherwise keeps a copy.
void queue_submit(queue *waiting, const call *submitted);

// Runs and answers all that it holds, unless the recording is rolling over.
void queue_drain(queue *waiting);

// Answers a call that its host method took over.
void queue_answer(queue *waiting, const call *answered, world_value result, const world_error *error);

void queue_free(queue *waiting);

#endif
