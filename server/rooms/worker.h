// A worker is one thread with its loop, its connections and the rooms that it hosts. Nothing of a worker's is touched
// by another thread: they send it errands, and read its counters.

#ifndef SERVER_WORKER_H
#define SERVER_WORKER_H

#include "base/map.h"
#include "server/daemon/room.h"
#include "server/net/hub.h"

typedef struct worker {
    struct roster *roster;
    size_t index;
    uv_thread_t thread;
    uv_loop_t loop;
    alarm_clock clock;
    hub hub;
    meters meters;
    room lobby;       // for callers who are in no world
    map open_rooms;   // by their listings' numbers
    size_t rooms;     // counting those that have closed but still have callers
    size_t petitions; // of its callers, not yet answered
    bool stopping;

    size_t load; // how many worlds it has been given; the roster's, on the roster's thread
} worker;

// NULL on failure.
worker *worker_create(struct roster *worlds, world_error *error);

// Runs its loop on this thread, until it has stopped.
void worker_run(void *self);

// From any thread, for an errand that the worker cannot stop without.
void worker_post(worker *self, void (*run)(void *context), void *context);

// On its own thread. It opens the room of a listing, and has listing_note_closed called once that has closed.
void worker_open_room(void *listed_pointer);
void worker_close_room(worker *self, uint64_t number, room_ending ending);
void worker_stop(void *self);

// NULL if it has closed.
room *worker_find_room(const worker *self, uint64_t number);

void worker_note_petition_over(worker *self);

// Once no worker runs.
void worker_destroy(worker *self);

#endif
