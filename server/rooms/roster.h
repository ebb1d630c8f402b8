// The worlds of a daemon by name, and the workers that they are spread over.
//
// It belongs to the first worker, which also listens. Other threads send it petitions, and only roster_locate reads
// it directly.

#ifndef SERVER_ROSTER_H
#define SERVER_ROSTER_H

#include "server/cli/cli.h"
#include "server/rooms/drain.h"
#include "server/rooms/listing.h"

typedef struct host_options {
    size_t threads, max_worlds;
    uint64_t max_world_bytes; // 0 for no limit
    double empty_seconds;     // 0 for never
    double drain_seconds;     // for which SIGTERM drains; 0 to stop at once
    const char *public_url;   // NULL if there is none
    bool paused;              // the worlds that it starts with
    double speed;             // 0 is 1
    bool sync_always;
    rollover_rules parts;
    bool watch;
    bool read_only;           // it hosts a replay, and no other world
    const char *level_folder; // NULL if no level file is served
    data_folder *folder;      // closed as soon as the recordings are, so that a successor need not wait for clients
} host_options;

// Set the first five, and zero the rest.
typedef struct roster {
    const cli_call *given;
    const host_options *options;
    void (*on_stopping)(void *context);
    void *context;
    authority *authority;

    ARRAY(worker *) workers;
    worker *home;
    uv_mutex_t lock;           // held to change the listings or a status, and by other threads to read them
    ARRAY(listing *) listings; // by name
    uint64_t last_number;
    ARRAY(listing *) unbuilt; // in order of arrival
    size_t building;
    size_t busy; // open rooms and work that is out
    drain drain;
    bool started, stopping, stopped;
    ARRAY(petition *) stoppers;
    world_error failure;
} roster;

// The answers to whatever comes too early, and too late.
extern const world_error roster_starting, roster_stopping;

// Free it even if this fails.
bool roster_open(roster *self, world_error *error);

// Opens the listings that are starting.
void roster_start(roster *self);

// Runs the workers, the first of them on this thread, until it has shut down. Fails if a recording did, and that ended
// it or was left incomplete by its end.
bool roster_run(roster *self, world_error *error);

// Closes every world, and then stops the workers. The petition, which may be NULL, is answered between the two.
void roster_shut_down(roster *self, petition *asked);

void roster_free(roster *self);

// From any thread: where a running world is.
bool roster_locate(roster *self, const char *name, worker **found, uint64_t *number, world_error *error);

// Where a new caller starts.
room *roster_first_room(roster *self);

// The index of the first listing whose name is not before this one.
size_t roster_position(const roster *self, const char *name);

// Takes the name, which must be valid and free, for a listing that is starting.
listing *roster_add(roster *self, const char *name);

// Also finds one that is starting. NULL if there is none, and then sets the error, which may be NULL.
listing *roster_find(const roster *self, const char *name, world_error *error);

// Has listing_build called in its turn.
void roster_build(roster *self, listing *listed);

// For listings

void roster_set_status(listing *listed, listing_status status);
void roster_remove(roster *self, listing *listed);
worker *roster_idlest_worker(const roster *self);
void roster_note_built(roster *self);
void roster_note_failure(roster *self, const listing *listed, const world_error *failure);

// Something that was counted as `busy` is over.
void roster_note_done(roster *self);

#endif
