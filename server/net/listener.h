// The listening socket, the cap on connections, and the rules that they start under. It must outlast them all.

#ifndef SERVER_LISTENER_H
#define SERVER_LISTENER_H

#include <stdatomic.h>

#include "server/net/hub.h"

enum { LISTENER_MAX_CONNECTIONS = 65536, LISTENER_PEER_TIMEOUT_MS = 30000 };

// A few peers past the cap are kept for a moment, to learn whether to refuse them in JSON or in HTTP.
enum { LISTENER_MAX_SURPLUS = 24, LISTENER_SURPLUS_MS = 2000 };

// Zero is the default of each.
typedef struct listener_rules {
    // Set this only if nobody is an admin without a token. Then any Host header is fine, and so is a proxy.
    bool tokens_configured;

    size_t max_message_bytes; // see connection_limit_messages
    uint64_t deadline_ms;     // see connection_set_deadline; it does not apply to a POST
    uint64_t peer_timeout_ms; // how long a peer may be dead, or take over a request

    void (*take_http)(connection *link); // becomes the owner of a connection that opens with a request line
    const struct http_site *site;
} listener_rules;

typedef struct listener {
    uv_tcp_t socket;
    int descriptor; // the socket's
    uv_poll_t knocks;
    uv_timer_t rest; // runs while there is nothing to accept them with
    hub *hub;
    listener_rules rules;
    size_t max_connections;
    atomic_size_t connections; // in all hubs, and between them
    size_t surplus;            // further ones, which never leave its hub
    address_text address;      // with the port that was picked

    // Called on the hub's thread, once it is known how the peer speaks. Must adopt the connection, or refuse it.
    void (*accepted)(connection *link, void *context);
    void *context;
} listener;

// Set `hub`, `rules`, `accepted` and `context` first. Peers are accepted once the loop runs. Close it even if this
// fails.
bool listener_open(listener *door, uv_loop_t *loop, const struct sockaddr_storage *address, world_error *error);
void listener_close(listener *door);

// For server/http: passes a connection that has been introduced to `accepted`.
void listener_hand_over(connection *link);

// For connections

// Why one that is surplus, or past its deadline, is refused.
void listener_explain_refusal(const connection *link, world_error *why);
void listener_forget(const connection *link);

#endif
