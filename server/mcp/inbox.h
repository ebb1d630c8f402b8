// The agent's side: requests from standard input, and replies to standard output.
//
// Requests wait here for their turn. Pings and cancellations do not wait, so they work during a long call.

#ifndef SERVER_MCP_INBOX_H
#define SERVER_MCP_INBOX_H

#include "protocol/lines.h"
#include "protocol/rpc.h"

enum { INBOX_MAX_WAITING = 1024, INBOX_MAX_WAITING_BYTES = 64 << 20 };

typedef struct inbox_request {
    rpc_envelope envelope; // its id is NULL once it has been cancelled
    char *id, *method;
    world_writer params;
    world_buffer refusal; // the outcome of one that is malformed
} inbox_request;

// A zeroed one is ready.
typedef struct inbox {
    lines input;
    rpc_message message;
    ARRAY(inbox_request *) waiting; // the first is being served
    size_t waiting_bytes;
    world_buffer reply; // a batch's, until it is whole
    bool ended;
    bool is_initialized; // the agent has said that it is ready for notifications
} inbox;

bool inbox_wants_input(const inbox *self);

// Call it when standard input is readable.
void inbox_read(inbox *self);

// NULL if none waits.
const inbox_request *inbox_first(const inbox *self);

// Answers the first, unless it has been cancelled, and forgets it.
void inbox_answer(inbox *self, const char *outcome);

void inbox_notify(const inbox *self, const char *method);
void inbox_free(inbox *self);

#endif
