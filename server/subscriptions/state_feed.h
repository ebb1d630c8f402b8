// A connection's subscription to the state: its options, when its frames are due, and how they travel.

#ifndef SERVER_STATE_FEED_H
#define SERVER_STATE_FEED_H

#include "base/array.h"
#include "protocol/stream/stream.h"
#include "server/net/connection.h"
#include "server/sessions/session.h"

enum {
    STATE_FEED_LAG_BYTES = 64 << 10,        // with more than this unread, a client gets no frame
    STATE_FEED_ENTRY_BYTES = 256 << 10,     // of entities that enter, for all feeds in one round
    STATE_FEED_LEAST_ENTRY_BYTES = 2 << 10, // which each gets even when that is spent
    STATE_FEED_MAX_COMPONENTS = 256,
};

typedef struct state_feed state_feed;

// One world's. A zeroed one is empty, and an empty one costs nothing.
typedef struct state_feeds {
    ARRAY(state_feed *) all;
    streamer *streamer;
    world_buffer frame, message;
} state_feeds;

// `options` is true or an object. `memory` is where the caller keeps its session, and must outlive the feed.
// NULL if the options are wrong.
state_feed *state_feed_create(world *w, world_value options, world_viewer viewer, connection *link,
                              session *const *memory, world_error *error);

void state_feeds_add(state_feeds *feeds, world *w, state_feed *feed);

// Also frees it.
void state_feeds_remove(state_feeds *feeds, state_feed *feed);

// Sends the frames that are due; or, if no tick is coming, whatever is new. Returns whether any had to wait.
bool state_feeds_send(state_feeds *feeds, world *w, bool is_at_rest);

#endif
