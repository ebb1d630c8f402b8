// What happens when code runs out of time or memory. Another process may not, so nothing that follows can be kept.

#ifndef RUNTIME_WATCHDOG_H
#define RUNTIME_WATCHDOG_H

#include <world/world.h>

typedef struct watchdog {
    world_watchdog *is_overdue;
    void *context;
    uint64_t occasion; // at which it was last asked
    bool can_overrun;  // a module has code that asks the watchdog, so a tick may have to be undone
    bool is_spoilt;    // the state has been changed in a way that would not replay
    world_error cause;
} watchdog;

bool watchdog_is_overdue(world *w);

// Spoils the state, unless all that is running is read-only. Returns whether it is spoilt.
bool watchdog_note_overrun(world *w, const char *message);

// Fails if the state is spoilt.
bool watchdog_check(world *w);

// Before a tick: what to go back to, or NULL.
world_snapshot *watchdog_mark(world *w);

// After a tick that has been spoilt. Always fails.
bool watchdog_discard_tick(world *w, const world_snapshot *mark);

#endif
