// Who is in a room, and how its life ends: it expires when it has stood empty, tells its callers when it closes, and
// is freed when the last of them has gone.

#ifndef SERVER_TENANCY_H
#define SERVER_TENANCY_H

#include "server/timing/waker.h"

struct caller;
struct room;

typedef struct tenancy {
    ARRAY(struct caller *) callers;
    waker vacancy;
} tenancy;

// Sets and clears the caller's `room`, which lasts for as long as it has a caller.
void tenancy_admit(struct room *place, struct caller *client);
void tenancy_release(struct caller *client);

// For the room

void tenancy_open(struct room *place);

// Tells the callers why the room is closing. Those who were there for the world alone leave once they are answered.
void tenancy_give_notice(struct room *place);

void tenancy_note_closed(struct room *place);
void tenancy_free(struct room *place);

#endif
