// A caller's move to another room, which may be on another thread. Whoever knows the rooms makes it.

#ifndef SERVER_JOURNEY_H
#define SERVER_JOURNEY_H

#include <world/error.h>

struct caller;

// Called on the thread that the caller is now on, with its `room` set, and before it is served again. With a
// `failure`, the world closed while the caller was on its way, and the room is a lobby or that closed one.
// If the peer goes meanwhile, this is never called and the caller is freed, so keep what it needs in the caller.
typedef void journey_arrival(struct caller *client, const world_error *failure);

// Private: where a caller is going.
typedef struct journey {
    struct worker *destination; // NULL unless it is moving
    uint64_t number;
    journey_arrival *arrived;
} journey;

typedef enum journey_outcome {
    JOURNEY_REFUSED, // the caller stays where it is; the reason is not_found, or unavailable if the world has ended
    JOURNEY_THERE,   // it is in that world already, and `arrived` is not called
    JOURNEY_MOVING,
} journey_outcome;

// Moves a caller, with its connection, its unread bytes and the rest of its message, and ends its subscriptions.
// It must be connected and have nothing queued: call this from a method that is `between_ticks`, and return HOST_LATER.
// That call's envelope lasts until `arrived`, which can answer it.
typedef journey_outcome journey_guide(struct caller *client, const char *world_name, journey_arrival *arrived,
                                      world_error *error);

#endif
