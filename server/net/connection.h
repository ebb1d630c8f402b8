// A connection carries whole messages, and knows nothing of what they say.
//
// Its owner pulls messages when it has room for them, and the socket is read only as fast as that. What it sends is
// held until the connection's gate releases it. The owner is called only from the loop, never from inside these
// functions, so any of them is safe to call at any time.
//
// JSON lines, a WebSocket and a POST all look the same. A POST is a connection that carries one message and ends;
// if its socket is kept alive, the next request comes to the listener as a new connection.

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

typedef enum connection_transport {
    CONNECTION_LINES,
    CONNECTION_WEBSOCKET,
    CONNECTION_POST, // takes one reply and no notification
} connection_transport;

// How a connection came, and what its HTTP request said.
typedef struct connection_introduction {
    connection_transport transport;
    const char *world; // NULL if it named none
    const char *token; // the bearer token, or NULL
    bool foreign;      // from a page of another origin, which --allow-origin admits
    bool proxied;
} connection_introduction;

// Only the files of this folder and of server/http look inside.
typedef struct connection {
    uv_tcp_t socket;
    struct hub *hub;
    size_t hub_index;
    bool awake;
    connection_owner owner;
    address_text peer;
    struct listener *listener;
    connection_introduction introduction;
    uint64_t deadline_ms; // or 0

    const struct framing *framing;
    void *framing_state;
    size_t max_message_bytes;
    lines input;
    uint64_t doubted_ms; // since when its opening has looked like half a request line, or 0
    bool reading;
    bool peer_ended; // it has shut down its sending side
    bool deaf;       // what still arrives is thrown away
    bool surplus;    // past the cap, and kept only to be told so
    uint64_t heard_ms;

    struct gate *gate;
    bool gated;            // listed in its gate
    bool awaits_mark;      // it stays listed until the next mark is released, even with no output
    world_buffer output;   // not yet handed to libuv
    size_t released_bytes; // of the output, from its start
    size_t marked_bytes;   // likewise
    world_buffer flight;   // being written
    uv_write_t write;
    uint64_t handed_bytes, taken_bytes;
    uint64_t progress_ms;

    bool declined;
    bool finishing;
    uint64_t finished_ms; // when the last byte was written, or 0

    void (*parted)(struct connection *link); // set while it is leaving its owner, and keeping its socket
    void (*detached)(void *context);         // set while it is leaving its hub
    void *detached_context;
    int descriptor; // while it is in no hub, and otherwise -1
} connection;

typedef enum connection_input {
    CONNECTION_WAITING,
    CONNECTION_MESSAGE,
    CONNECTION_REFUSED, // in place of a message; the error says why
    CONNECTION_ENDED,   // none will follow
} connection_input;

// Lasts until the owner is told that the connection has closed.
const connection_introduction *connection_introduce(const connection *link);

// The owner is served soon. With no gate, what is sent goes out at once.
void connection_adopt(connection *link, connection_owner owner, struct gate *keeper);

// The text lasts until the owner returns to the loop, or calls this again.
connection_input connection_receive(connection *link, const char **text, size_t *size, world_error *error);

// Does nothing once the connection is finishing or closed.
void connection_send(connection *link, const world_buffer *message);

// A POST's reply gets the status that has a proxy try another daemon.
static inline void connection_decline(connection *link)
{
    link->declined = link->introduction.transport == CONNECTION_POST;
}

// Only for a WebSocket.
void connection_send_binary(connection *link, const void *bytes, size_t size);

// For the messages not yet received. At most LINES_MAX_BYTES. It starts as the listener's rules say.
void connection_limit_messages(connection *link, size_t max_bytes);

// Refuses the connection that long from now, unless this is called again; 0 means never. It starts as the listener's
// rules say, so whoever sets a deadline there lifts it here once the peer has said who it is.
void connection_set_deadline(connection *link, uint64_t after_ms);

// Has the owner served soon, after the loop has looked at its sockets and clocks.
void connection_wake(connection *link);

size_t connection_backlog_bytes(const connection *link);
bool connection_has_stalled(connection *link);

// Closes it once all that was sent has gone out.
void connection_finish(connection *link);

// Says why, after all that was sent, and finishes. The HTTP request of a WebSocket that has not yet been received from
// or sent to, or of a POST that has no reply yet, gets a status to suit the reason, such as 403 or 404.
void connection_refuse(connection *link, const world_error *why);

// The same, for a token that is missing or wrong: the status is 401.
void connection_challenge(connection *link, const world_error *why);

// Closes it now, and logs why.
void connection_cut_off(connection *link, const char *why);

// Moving between loops

// Takes it out of its hub, with its unread input and unsent output, once its gate holds nothing of it. The owner is
// served no more, and what it sends is dropped. The loop then calls either the owner's `closed`, if the peer has gone,
// or `detached`, after which the connection has no owner, belongs to no thread, and must be attached or discarded.
void connection_detach(connection *link, void (*detached)(void *context), void *context);

// Keeps it from leaving until its gate has let out all that is known by now, though it may hold none of that.
void connection_await_gate(connection *link);

// On the hub's own thread; adopt it next. If the hub is closing, this discards the connection and returns false.
bool connection_attach(connection *link, struct hub *connections);

// Closes and frees a detached connection, on any thread.
void connection_discard(connection *link);

// For the hub

// Accepts a waiting peer. NULL if it has gone already.
connection *connection_accept(struct listener *door, int descriptor);

void connection_serve(connection *link);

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
