// The daemon's side: one connection, with one request on it at a time. Whenever it waits, it also reads the inbox.

#ifndef SERVER_MCP_UPLINK_H
#define SERVER_MCP_UPLINK_H

#include "server/client/client.h"
#include "server/mcp/inbox.h"
#include "server/mcp/recent.h"

// Set the first two, and zero the rest.
typedef struct uplink {
    const cli_call *given;
    inbox *agent;

    client daemon;
    lines input;
    world_writer message, reply;
    bool has_reply;
    bool commands_are_stale; // something has happened that may have changed them
    world_error failure;     // why it is not open
    recent events, log;
} uplink;

bool uplink_is_open(const uplink *self);

// Connects and subscribes, unless it is open.
bool uplink_open(uplink *self);

// Waits once for either side, and takes in what has come. A timeout of -1 is none.
void uplink_wait(uplink *self, int timeout_ms);

// The whole reply, which lasts until the next call, or an absent value if the connection ends first. If `abandons`,
// cancelling the inbox's first request ends the connection, and with it a `step` or a `run`.
world_value uplink_ask(uplink *self, const char *method, world_value params, bool abandons);

// Closes it, for this reason.
void uplink_fail(uplink *self, const char *why);

void uplink_free(uplink *self);

#endif
