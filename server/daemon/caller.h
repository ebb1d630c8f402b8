// The daemon's side of one client: it turns the client's messages into calls on a room, and outcomes into replies.

#ifndef SERVER_CALLER_H
#define SERVER_CALLER_H

#include "server/daemon/audience.h"
#include "server/daemon/call.h"
#include "server/daemon/session.h"

// It outlives its connection for as long as a queue or a thread has something of its own.
typedef struct caller {
    struct room *room;
    connection *link; // NULL once that has closed
    subscriber subscriber;
    session session;
    size_t queued, queued_reads;
    bool awaits_run; // its `step`, `run` or errand in a replay is going on

    // Private
    rpc_message message;
    struct parsing *parsing;     // has the message, off the loop
    struct preparing *preparing; // the prepare step of `next`, from when it begins until that is submitted
    call next;                   // taken from the message, but not yet submitted if `from` is set
    world_writer params;         // of that, where they differ from what was sent
    world_buffer refusal;        // likewise its refusal
    world_buffer reply;          // a batch's, until it is whole
} caller;

// Serves the connection until it closes.
void caller_start(struct room *place, connection *link);

// Each call is answered once, and in order.
void caller_answer(caller *client, const rpc_envelope *envelope, const char *outcome);

// Each of these may free the caller.
void caller_note_dequeued(caller *client);
void caller_note_run_over(caller *client);

#endif
