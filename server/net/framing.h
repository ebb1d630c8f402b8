// How a transport turns a connection's bytes into messages and back, and what it may ask of the connection.

#ifndef SERVER_FRAMING_H
#define SERVER_FRAMING_H

#include "server/net/connection.h"

typedef struct framing_ending {
    const world_error *why; // NULL if all is well
    bool wants_token;
    bool retracts; // what the gate held has been dropped
} framing_ending;

typedef struct framing {
    // Returns how many bytes wait to be looked at. The last call comes with `peer_ended` set.
    size_t (*feed)(connection *link, const char *bytes, size_t size);
    connection_input (*receive)(connection *link, const char **text, size_t *size, world_error *error);

    // These two add to the output. The second may set `parted`, to keep the socket when the owner is done with it.
    void (*append)(connection *link, const void *bytes, size_t size, bool binary);
    void (*append_ending)(connection *link, const framing_ending *ending);

    void (*inspect)(connection *link); // several times a second; may be NULL
    void (*free_state)(void *state);   // on any thread; may be NULL
    bool streams;                      // the owner is served after every write
} framing;

extern const framing line_framing;

// Sends what was added to the output and reveals nothing of a world, behind whatever the gate holds.
void connection_flush(connection *link);

void connection_read_on(connection *link);

// Closes it once its output has gone, and adds nothing to that.
void connection_hang_up(connection *link);

// Says that a message is over the connection's limit.
void framing_explain_size(const connection *link, const char *what, world_error *error);

#endif
