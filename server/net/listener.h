// The listening socket, and the cap on connections.

#ifndef SERVER_LISTENER_H
#define SERVER_LISTENER_H

#include "server/net/hub.h"

enum { LISTENER_MAX_CONNECTIONS = 65536 };

typedef struct listener {
    uv_tcp_t socket;
    hub *hub;
    size_t max_connections;
    address_text address; // with the port that was picked

    // Must adopt the connection.
    void (*accepted)(connection *link, void *context);
    void *context;
} listener;

// Set `hub`, `accepted` and `context` first. Peers are accepted once the loop runs. Close it even if this fails.
bool listener_open(listener *door, uv_loop_t *loop, const struct sockaddr_storage *address, world_error *error);
void listener_close(listener *door);

#endif
