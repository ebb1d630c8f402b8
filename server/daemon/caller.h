// The daemon's side of one client: it turns the client's messages into calls on a room, and outcomes into replies.

#ifndef SERVER_CALLER_H
#define SERVER_CALLER_H

#include "server/daemon/intake.h"
#include "server/daemon/journey.h"
#include "server/daemon/standing.h"
#include "server/sessions/session.h"
#include "server/subscriptions/audience.h"
#include "server/timing/meters.h"

// It outlives its connection for as long as a queue or a thread has something of its own.
typedef struct caller {
    struct room *room; // NULL only between two threads
    connection *link;  // NULL once that has closed
    subscriber subscriber;
    standing standing;
    session *session;
    size_t queued, queued_reads;
    bool awaits_run; // its `step`, `run`, petition or errand in a replay is going on
    bool dismissed;  // its world has ended, and it is closed once it has been answered
    bool expelled;   // its connection is closing, and nothing more of its is run
    journey journey;
    size_t tenancy_index;
    client_kind counted_as; // in its room's meters

    // Private
    intake intake;
    world_buffer reply; // a batch's, until it is whole
} caller;

// Serves the connection until it closes.
caller *caller_start(struct room *place, connection *link);

// For moving it. It is served from the room that it has entered; one that was lost on its way is freed.
void caller_leave(caller *client);
void caller_enter(caller *client, struct room *place);
void caller_note_lost(caller *client);

// Leaves its session to whoever resumes it, and numbers its writes afresh. It must have nothing queued behind this.
void caller_give_up_session(caller *client);

// Whether it is told and closed when its world ends. The others stay, for the methods that need no world.
bool caller_leaves_with_world(const caller *client);

// Sends a `closed` notification and ends the connection, without running what it still has waiting.
void caller_expel(caller *client, const char *reason, const char *message);

// Each call is answered once, and in order.
void caller_answer(caller *client, const rpc_envelope *envelope, const char *outcome);

// Each of these may free the caller.
void caller_free_or_wake(caller *client);
void caller_note_dequeued(caller *client);
void caller_note_run_over(caller *client);

#endif
