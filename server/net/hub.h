// The connections of one loop. It gives a turn to each that has work, and looks after those that have gone quiet.

#ifndef SERVER_HUB_H
#define SERVER_HUB_H

#include "base/array.h"
#include "server/net/connection.h"

enum {
    HUB_READ_BYTES = 64 << 10,
    HUB_FAREWELL_MS = 3000, // how long a hub that is closing waits for peers to take their last replies
};

typedef struct hub {
    uv_idle_t turns;
    uv_timer_t inspection;
    ARRAY(connection *) connections;
    ARRAY(connection *) awake; // in order of waking; NULL where one has closed since
    uint64_t closing_ms;       // when it began to close, or 0
    char read_buffer[HUB_READ_BYTES];
} hub;

void hub_open(hub *connections, uv_loop_t *loop);

// Ends every connection's input, and leaves the loop once they have all closed.
void hub_close(hub *connections);

// For connections

void hub_add(hub *connections, connection *link);
void hub_wake(hub *connections, connection *link);
void hub_forget(hub *connections, connection *link);

#endif
