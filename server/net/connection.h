// A connection carries whole messages, and knows nothing of what they say.
//
// Its owner pulls messages when it has room for them, and the socket is read only as fast as that. What it sends is
// held until the connection's gate releases it. The owner is called only from the loop, never from inside these
// functions, so any of them is safe to call at any time.

#ifndef SERVER_CONNECTION_H
#define SERVER_CONNECTION_H

#include <uv.h>

#include "protocol/lines.h"
#include "server/net/address.h"

// A backlog is what has been sent and the system has not yet taken.
enum {
    CONNECTION_BACKLOG_BYTES = 16 << 20,  // past this, a peer that has stalled is cut off
    CONNECTION_CEILING_BYTES = 128 << 20, // past this, any peer is
    CONNECTION_STALL_MS = 2000,           // how long a peer must take nothing to have stalled
};

typedef struct connection_owner {
    void (*serve)(void *context);  // a message may have come, the backlog may have shrunk, or it was woken
    void (*closed)(void *context); // the last call; the connection is then freed
    void *context;
} connection_owner;

// Only the files of this folder look inside.
typedef struct connection {
    uv_tcp_t socket;
    struct hub *hub;
    size_t hub_index;
    bool awake;
    connection_owner owner;
    address_text peer;

    lines input;
    bool reading;
    bool peer_ended; // it has shut down its sending side
    bool deaf;       // what still arrives is thrown away
    uint64_t heard_ms;

    struct gate *gate;
    bool gated;            // listed in its gate
    world_buffer output;   // not yet handed to libuv
    size_t released_bytes; // of the output, from its start
    size_t marked_bytes;   // likewise
    world_buffer flight;   // being written
    uv_write_t write;
    uint64_t handed_bytes, taken_bytes;
    uint64_t progress_ms;

    bool finishing;
    uint64_t finished_ms; // when the last byte was written, or 0
} connection;

typedef enum connection_input {
    CONNECTION_WAITING,
    CONNECTION_MESSAGE,
    CONNECTION_REFUSED, // in place of a message; the error says why
    CONNECTION_ENDED,   // none will follow
} connection_input;

void connection_adopt(connection *link, connection_owner owner, struct gate *keeper);

// The text lasts until the owner returns to the loop, or calls this again.
connection_input connection_receive(connection *link, const char **text, size_t *size, world_error *error);

// Does nothing once the connection is finishing or closed.
void connection_send(connection *link, const world_buffer *message);

// Has the owner served soon, after the loop has looked at its sockets and clocks.
void connection_wake(connection *link);

size_t connection_backlog_bytes(const connection *link);
bool connection_has_stalled(connection *link);

// Closes it once all that was sent has gone out.
void connection_finish(connection *link);

// Closes it now, and logs why.
void connection_cut_off(connection *link, const char *why);

// For the hub

// Accepts a waiting peer. NULL if it has gone already.
connection *connection_accept(struct hub *connections, uv_stream_t *server);

// Says why, if the socket takes it at once, and closes.
void connection_turn_away(connection *link, const world_error *why);

// Takes no more input than the whole messages that have already come.
void connection_stop_listening(connection *link);

// Closes it if its peer has gone or stalled, or has had time to read its last words.
void connection_inspect(connection *link);

void connection_close(connection *link);

// For the gate

void connection_release(connection *link, size_t size_bytes);

// Drops what is held, says why, and finishes.
void connection_retract(connection *link, const world_error *why);

#endif
