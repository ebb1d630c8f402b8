// A walk over a range of a recording's ticks that lists something, and can be put down after any tick.

#ifndef SERVER_SCAN_H
#define SERVER_SCAN_H

#include "replays/playhead.h"

enum {
    SCAN_MAX_ITEMS = 10000,
    SCAN_MAX_TICKS = 1 << 18,
    SCAN_FULL_BYTES = 1 << 20, // the page ends with the tick that passes this
    SCAN_MAX_BYTES = 8 << 20,  // and the rest of that tick is left out past this
};

typedef enum scan_kind { SCAN_SEEK, SCAN_INPUTS, SCAN_EVENTS, SCAN_SAMPLES } scan_kind;

// The first group is the question, whose text and values are borrowed. Zero the rest.
typedef struct scan {
    scan_kind kind;
    uint64_t from, to, every;
    size_t limit;
    const char *pattern; // of events' or methods' names
    world_value entity;
    const char *property;

    uint64_t next; // the first tick that has not been listed
    world_writer items;
    size_t count;
    bool begun, truncated;
    world_error unsampled; // why the property was not found
    bool found_property;
} scan;

// Does about a tick's work. WORLD_REPLAY_OK means that there is more to do, and WORLD_REPLAY_END that it is complete.
world_replay_status scan_advance(scan *self, playhead *head, world_error *error);

// Writes what it has found into an open object. Fails for a property that the world never knew.
bool scan_finish(scan *self, world_writer *result, world_error *error);

void scan_free(scan *self);

#endif
