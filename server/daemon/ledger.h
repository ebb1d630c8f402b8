// Nothing is said before it is recorded. A ledger joins a world's recorder to the gate of those who hear from the
// world, and runs the recorder's slow jobs off the loop.

#ifndef SERVER_LEDGER_H
#define SERVER_LEDGER_H

#include "replays/host.h"
#include "server/daemon/session_table.h"
#include "server/daemon/waker.h"
#include "server/net/counter.h"
#include "server/net/gate.h"

// What other threads may know of a recording.
typedef struct ledger_gauges {
    counter written_bytes, unsynced_bytes;
    counter unsynced_since_ns; // 0 if all has been synced
} ledger_gauges;

typedef struct ledger_def {
    world_recorder *recorder; // hosted, and from now on the ledger's; NULL if nothing is recorded
    bool sync_always;
    void (*failed)(void *context); // at most once; the world must then not step again
    void (*closed)(void *context);
    void *context;
    alarm_clock *clock;
    ledger_gauges *gauges; // may be NULL without a recorder; not touched once it has closed
} ledger_def;

typedef struct ledger_errand {
    uv_work_t work;
    recorder_job *job; // NULL unless it is out
} ledger_errand;

typedef struct ledger {
    ledger_def def;
    gate gate;
    uv_loop_t *loop;
    waker each_second;
    unsigned seconds_to_sync, attended_seconds;
    ledger_errand sync, keyframe;
    uint64_t sync_began_ns;
    world_error failure; // the first; WORLD_OK if there has been none
    bool overtaken;      // the world has done something that the recording may lack
    bool withholding;
    bool closing;

    uv_work_t last_work;
    world_recorder *departing; // while that closes it
    world_error last_failure;
} ledger;

void ledger_open(ledger *book, uv_loop_t *loop, const ledger_def *def);

// Call it after each step. A keyframe takes a copy of the sessions.
void ledger_note_step(ledger *book, const session_table *sessions);

// Call it when a client may have written. A world that no client touches is synced less often.
void ledger_note_attention(ledger *book);

// Releases what has been sent so far: at once, or when it has been synced.
void ledger_commit(ledger *book);

// Releases nothing more until it has closed, so that whoever hears the last word finds the recording complete.
void ledger_withhold(ledger *book);

// Waits for its jobs, closes the recording, and calls `closed`. What is held is then released if the recording has
// it, and retracted if not.
void ledger_close(ledger *book);

// Once its connections have closed.
void ledger_free(ledger *book);

#endif
