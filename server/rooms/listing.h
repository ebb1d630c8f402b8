// One world as the roster knows it, from when its name is taken until it has been deleted.
//
// Its slow steps run off the loop, one at a time: building it, saving its manifest, and closing its room.

#ifndef SERVER_LISTING_H
#define SERVER_LISTING_H

#include "server/net/address.h"
#include "server/rooms/petition.h"
#include "server/rooms/worker.h"
#include "server/storage/manifest.h"

typedef enum listing_status { LISTING_RUNNING, LISTING_FINISHED, LISTING_FAILED, LISTING_STARTING } listing_status;

// Those that `worlds` shows, ending with NULL.
extern const char *const listing_statuses[];

typedef struct room_report {
    room_ending ending;
    uint64_t tick, hash;
    world_error failure; // WORLD_OK if its recording is whole
    world_writer result;
} room_report;

typedef struct listing {
    struct roster *roster;
    char name[ADDRESS_MAX_WORLD_BYTES + 1];
    uint64_t number;       // never used again, unlike the name
    listing_status status; // changed under the roster's lock
    manifest manifest;
    char *failure; // why it has failed
    petition *creator;

    // Set before its room opens. The worker takes the contents, and gives the report.
    worker *worker;
    room_contents contents;
    bool paused;
    uint32_t stagger;
    uint64_t empty_ms;
    room_gauges gauges;
    room_report report;

    // Private
    bool hosted;  // its room has not reported its end
    bool unsaved; // its manifest has changed
    bool doomed;  // it is being deleted
    bool buried;  // and its manifest says so, or is about to
    ARRAY(petition *) deleters;
    world_buffer text; // of the manifest that is being saved
    bool working, succeeded;
    world_error work_error;
} listing;

bool listing_is_main(const listing *self);

// Builds and opens the world that its creator asked for, and answers. If that fails, it leaves the roster.
void listing_build(listing *self);

// Before it is opened: saves its manifest on this thread.
bool listing_save_now(listing *self, world_error *error);

// Gives its contents to a worker.
void listing_open(listing *self);

// Keeps the error for `worlds`, and logs it.
void listing_fail(listing *self, const world_error *error);

// Answers once that will hold after a crash, and the recording is complete.
void listing_delete(listing *self, petition *asked);

void listing_close(listing *self, room_ending ending);

// An errand from its worker, which has filled in the report.
void listing_note_closed(void *listed);

// Writes the members of its entry in `worlds`.
void listing_describe(const listing *self, world_writer *writer);

void listing_free(listing *self);

#endif
