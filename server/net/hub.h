// The connections of one loop. It gives a turn to each that has work, and looks after those that have gone quiet.

#ifndef SERVER_HUB_H
#define SERVER_HUB_H

#include "base/array.h"
#include "server/net/connection.h"
#include "server/net/counter.h"

enum {
    HUB_READ_BYTES = 64 << 10,
    HUB_FAREWELL_MS = 3000, // how long a hub that is closing waits for peers to take their last replies
};

typedef struct hub_errand {
    void (*run)(void *context);
    void *context;
} hub_errand;

typedef struct hub {
    uv_idle_t turns;
    uv_timer_t inspection;
    ARRAY(connection *) connections;
    ARRAY(connection *) awake; // in order of waking; NULL where one has closed since
    uint64_t closing_ms;       // when it began to close, or 0
    uint64_t inspected_ms;     // when the inspection was last due
    bool has_deferred;         // and whether it was put off then
    counter received_bytes, sent_bytes;

    uv_async_t bell;
    uv_mutex_t lock; // guards the next two
    ARRAY(hub_errand) errands;
    bool closed;

    char read_buffer[HUB_READ_BYTES];
} hub;

void hub_open(hub *connections, uv_loop_t *loop);

// Ends every connection's input, and leaves the loop once they have all closed.
void hub_close(hub *connections);

// From any thread, has the hub's loop run an errand. False if the hub has closed, so a hub's memory must outlast
// every thread that knows of it.
bool hub_post(hub *connections, hub_errand errand);

// For connections

void hub_add(hub *connections, connection *link);
void hub_wake(hub *connections, connection *link);
void hub_forget(hub *connections, connection *link);

#endif
