// The state of a connection that speaks HTTP, which its three framings share.

#ifndef SERVER_HTTP_PEER_H
#define SERVER_HTTP_PEER_H

#include "server/http/exchange.h"
#include "server/http/reader.h"
#include "server/http/websocket.h"
#include "server/net/framing.h"
#include "server/net/listener.h"

typedef struct http_peer {
    world_buffer input;
    size_t taken_bytes; // of the input

    // Of the present request.
    http_reader reader;
    http_manner manner;
    uint64_t started_ms;
    char *world;
    http_exchange *exchange;
    int refusal_status; // in place of the one that suits the reason
    bool began;         // a POST's body has been asked for
    bool delivered;     // to the owner
    bool answered;

    websocket_reader socket;
    uint64_t pinged_ms; // 0 if the peer has been heard since
} http_peer;

extern const framing post_framing, upgraded_framing;

size_t peer_feed(connection *link, const char *bytes, size_t size);
void peer_take(http_peer *peer, size_t size);

// Gives the reader what has come.
void peer_read(http_peer *peer);

// Answers the request with the ending's error, as JSON-RPC.
void peer_append_refusal(connection *link, const framing_ending *ending);

void peer_free(void *state);

// Makes the service the owner again, to wait for a request.
void service_resume(connection *link);

#endif
