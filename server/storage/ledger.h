// Nothing is said before it is recorded. A ledger joins a world's recorder to the gate of those who hear from the
// world, and runs the recorder's slow jobs off the loop.
//
// When the recorder fails, the ledger stalls: the world stands still, and its inputs are refused, until a retry
// succeeds.

#ifndef SERVER_LEDGER_H
#define SERVER_LEDGER_H

#include "replays/host.h"
#include "server/net/counter.h"
#include "server/net/gate.h"
#include "server/storage/rollover.h"
#include "server/timing/waker.h"

// What other threads may know of a recording.
typedef struct ledger_gauges {
    counter written_bytes, unsynced_bytes;
    counter unsynced_since_ns; // 0 if all has been synced
    atomic_bool stalled;
} ledger_gauges;

typedef struct ledger_def {
    world_recorder *recorder; // hosted, and from now on the ledger's; NULL if nothing is recorded
    bool sync_always;
    void (*changed)(void *context); // it has stalled, or may go on; this must not touch the world at once
    void (*closed)(void *context);
    void *context;
    alarm_clock *clock;
    ledger_gauges *gauges; // may be NULL without a recorder; not touched once it has closed
    const char *world_name;
    const session_table *sessions; // which keyframes take a copy of
    const rollover_rules *parts;
} ledger_def;

typedef struct ledger_errand {
    struct ledger *book;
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
    world_error failure; // why it has stalled, or could not close; otherwise WORLD_OK
    world_error refusal; // for those who cannot be served meanwhile
    bool overtaken;      // the world has done something that the recording may lack
    bool has_frozen;     // what reveals that
    waker retry;
    rollover rollover;
    bool rolling;           // the world waits for a new part, and so do its calls
    uint64_t roll_after_ns; // once that has failed
    bool withholding;
    bool closing;

    world_recorder *departing; // while that closes it
    world_error last_failure;
} ledger;

void ledger_open(ledger *book, uv_loop_t *loop, const ledger_def *def);

bool ledger_has_stalled(ledger *book);

// Neither stalled nor rolling over. Ask before each step.
bool ledger_lets_world_change(ledger *book);

// Call it after each step.
void ledger_note_step(ledger *book);

// While it is overtaken, what is sent is taken for a refusal and let out. Call this after sending anything else.
void ledger_note_disclosure(ledger *book);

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
