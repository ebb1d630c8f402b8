// A world's spectators whose tokens name them. All the connections of one name share an allowance, which outlasts them
// until it is whole again, so that a token buys no more by connecting often.

#ifndef SERVER_GALLERY_H
#define SERVER_GALLERY_H

#include <world/error.h>

#include "base/array.h"
#include "server/sessions/throttle.h"

enum { GALLERY_MAX_CONNECTIONS_EACH = 4 };

typedef struct spectator {
    char *name;
    throttle throttle;
    size_t connections;
} spectator;

// A zeroed one is empty.
typedef struct gallery {
    ARRAY(spectator *) all;
} gallery;

// Counts a connection and charges it `points`. NULL if that is past a limit.
spectator *gallery_enter(gallery *self, const char *name, unsigned points, uint64_t now_ms, world_error *error);

// Accepts NULL.
void gallery_leave(spectator *leaver);

void gallery_free(gallery *self);

#endif
