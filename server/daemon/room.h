// A room hosts one world on one loop: it opens and closes it, and decides when the calls that wait are applied.

#ifndef SERVER_ROOM_H
#define SERVER_ROOM_H

#include <stdatomic.h>

#include "server/daemon/attendance.h"
#include "server/daemon/ceiling.h"
#include "server/daemon/journey.h"
#include "server/daemon/loader.h"
#include "server/daemon/projector.h"
#include "server/daemon/queue.h"
#include "server/daemon/tenancy.h"
#include "server/daemon/watcher.h"
#include "server/storage/ledger.h"
#include "server/subscriptions/audience.h"
#include "server/timing/meters.h"
#include "server/timing/overload.h"
#include "server/timing/pace.h"
#include "server/timing/profiler.h"
#include "server/timing/waker.h"

// A world with its recording, ready to be hosted.
typedef struct room_contents {
    char *name;
    world *world;
    uint64_t hash;            // of its last tick, before any input since
    world_recorder *recorder; // hosted; NULL if nothing is recorded
    char *recording_path;     // likewise
    session_table sessions;   // as the recording had them
    bool resumed;
    bool must_pause;     // its next step would crash
    projector *playback; // which outlives the room; NULL unless the world is a replay
} room_contents;

// What other threads may know of a room.
typedef struct room_gauges {
    counter tick, entities;
    ledger_gauges recording;
    _Atomic uint32_t players, max_players, connections;
    atomic_bool paused;
} room_gauges;

typedef struct room_def {
    struct worker *worker;
    journey_guide *guide;
    const host_methods *methods; // besides those of every room
    alarm_clock *clock;
    authority *authority;
    meters *meters;
    room_gauges *gauges; // may be NULL
    bool profiled;       // from its start, and not only once somebody asks
    bool paused;
    double speed;       // 0 is 1
    uint32_t stagger;   // unless 0, picks the part of a period in which its ticks fall
    uint64_t max_bytes; // of its state, past which it pauses; 0 for no limit
    bool sync_always;
    const rollover_rules *parts;
    bool watch;                     // the scripts' files
    const char *level_folder;       // which outlives the room; NULL if no level file is served
    uint64_t empty_ms;              // how long it stays open with no caller and no player; 0 is for ever
    void (*closed)(void *context);  // the recording is complete, and the world will not change again
    void (*vacated)(void *context); // then, once its last caller has gone: free it
    void *context;
} room_def;

// A `step` or `run` that has not been answered yet.
typedef struct room_run {
    call call;
    uint64_t ticks;       // still to make
    double spare_seconds; // less than a tick, which the world carries from one run to the next
} room_run;

typedef enum room_phase { ROOM_OPEN, ROOM_CLOSING, ROOM_CLOSED } room_phase;

typedef enum room_ending { ROOM_SHUT_DOWN, ROOM_FINISHED, ROOM_DELETED, ROOM_EXPIRED } room_ending;

extern const char *const room_ending_names[];

typedef struct room {
    room_def def;
    uv_loop_t *loop;
    char *name; // NULL for a lobby
    room_phase phase;
    room_ending ending; // unless it is open
    tenancy tenancy;
    world *world;
    uint64_t hash; // of the last sealed tick
    char *recording_path;
    queue queue;
    ledger ledger;
    audience audience;
    attendance attendance;
    loader loader;
    watcher watcher;
    projector *playback; // NULL for a live world
    profiler *profiler;  // NULL while it is not timed

    bool paused;
    double speed;
    pace pace;
    overload overload;
    ceiling ceiling;
    waker waker;
    ARRAY(room_run) runs; // in order of arrival, one at most for each caller; the clock waits for them
} room;

// Takes over the contents.
void room_open(room *place, uv_loop_t *loop, room_contents *contents, const room_def *def);

bool room_is_lobby(const room *place);

// Brings its gauges up to date.
void room_publish(const room *place);

// 0 if only WORLD_MAX_PLAYERS holds.
uint32_t room_player_limit(const world *w);

// Call it after submitting calls: applies those that need not wait for a tick, and lets the answers out.
void room_settle(room *place);

// Soon answers what is pending, closes the recording, and calls `closed`. The first ending stands.
void room_close(room *place, room_ending ending);

// The answer to a call that comes too late.
void room_explain_closing(const room *place, world_error *error);

void room_free(room *place);

// For contents that no room has taken.
void room_contents_free(room_contents *contents);

#endif
