// Who is subscribed to a world's events, hashes, log and state, and the notifications that they get.

#ifndef SERVER_AUDIENCE_H
#define SERVER_AUDIENCE_H

#include <world/world.h>

#include "base/array.h"
#include "server/cli/log_filter.h"
#include "server/net/connection.h"
#include "server/subscriptions/state_feed.h"

enum {
    AUDIENCE_MAX_PATTERNS = 256,  // of one subscriber
    AUDIENCE_LAG_BYTES = 1 << 20, // a subscriber with this backlog is behind
};

// One connection's subscriptions. With `link` set and the rest zeroed, it has none.
typedef struct subscriber {
    connection *link;
    world_role role;
    char *player;
    state_feed *state;
    ARRAY(struct topic *) topics;
    uint64_t hash_interval_ticks; // 0 for no hashes
    log_filter log;
    bool reads_log;
    bool listed;
} subscriber;

// With `world` set and the rest zeroed, it is empty.
typedef struct audience {
    world *world;
    ARRAY(subscriber *) subscribers; // those with any subscription
    ARRAY(struct topic *) topics;
    ARRAY(subscriber *) log_readers;
    uint64_t log_sink; // while there are any
    state_feeds feeds;
    world_writer params;
    world_buffer message;
} audience;

bool subscriber_follows(const subscriber *member, const char *pattern);

// Says whose eyes it has. Call it before adding any subscription.
void subscriber_set_viewer(subscriber *member, world_viewer viewer);

// Each does nothing if it is so already. A pattern that begins with ! leaves events out of the others.
void audience_follow(audience *crowd, subscriber *member, const char *pattern);
void audience_unfollow(audience *crowd, subscriber *member, const char *pattern);

void audience_set_hash_interval(audience *crowd, subscriber *member, uint64_t ticks);

// Takes over the filter, in place of any earlier one. NULL ends the subscription.
void audience_set_log(audience *crowd, subscriber *member, const log_filter *filter);

// Takes over the feed, in place of any earlier one. NULL ends the subscription.
void audience_set_state(audience *crowd, subscriber *member, state_feed *feed);

// Ends all its subscriptions.
void audience_remove(audience *crowd, subscriber *member);

void audience_tell_hash(audience *crowd, uint64_t tick, uint64_t hash);

// For what concerns every subscriber: write the params into the open object that the first gives, then call the second.
world_writer *audience_begin_notification(audience *crowd);
void audience_tell_all(audience *crowd, const char *method);

// Whether someone who is still reading has fallen behind.
bool audience_is_behind(audience *crowd);

// Writes the members `tick` and `hash`.
void audience_write_seal(world_writer *writer, uint64_t tick, uint64_t hash);

// Once everyone has been removed.
void audience_free(audience *crowd);

#endif
