// Keeps a world's players in step with their sessions: who has joined, who is connected, and whose grace is over.
// Whatever it changes in the world is a recorded command.

#ifndef SERVER_ATTENDANCE_H
#define SERVER_ATTENDANCE_H

#include <world/event.h>

#include "server/auth/authority.h"
#include "server/sessions/gallery.h"
#include "server/sessions/session_table.h"
#include "server/timing/waker.h"

struct caller;

enum { ATTENDANCE_MAX_AWAY_ADMINS = 1024 }; // past this, an admin's session ends with its connection

typedef struct attendance {
    struct room *room;
    session_table table;
    gallery spectators;
    waker alarm;     // for a world that makes no ticks
    uint64_t due_ms; // when there is next something to do
    world_listener_id observer;
    const session *kicked; // while its `leave` runs
} attendance;

// Takes over the table. If the world was resumed, its players are disconnected.
void attendance_open(attendance *roll, struct room *place, session_table *table, bool resumed);

// The next three change the world, so they are for when its queue is being drained.

// Gives the caller's connection a session: `resumed`, or else a new one. The player joins or comes back, and any
// other connection of that player or session is expelled.
session *attendance_admit(attendance *roll, struct caller *client, const identity *who, session *resumed,
                          world_error *error);

bool attendance_kick(attendance *roll, const char *player, const char *message, world_error *error);

// Tells the world of those who have gone, and ends the sessions whose grace is over.
void attendance_tend(attendance *roll);

// The session's connection has closed, or has taken another session.
void attendance_note_absence(attendance *roll, session *member);

// Once the world has ended. A caller that stays keeps the room, and must not keep its guests' places with it.
void attendance_close(attendance *roll);

void attendance_free(attendance *roll);

#endif
