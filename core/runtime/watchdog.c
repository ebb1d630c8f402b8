#include "runtime/watchdog.h"

#include <inttypes.h>

#include "runtime/runtime.h"
#include "store/snapshot.h"

void world_set_watchdog(world *w, world_watchdog *is_overdue, void *context)
{
    w->watchdog.is_overdue = is_overdue;
    w->watchdog.context = context;
    w->watchdog.occasion = UINT64_MAX;
}

bool watchdog_is_overdue(world *w)
{
    watchdog *self = &w->watchdog;
    bool is_first = self->occasion != w->occasions;
    self->occasion = w->occasions;
    return self->is_overdue != NULL && self->is_overdue(is_first, self->context);
}

bool watchdog_note_overrun(world *w, const char *message)
{
    watchdog *self = &w->watchdog;
    if (!self->is_spoilt && (w->stepping || w->depth > w->read_only)) {
        self->is_spoilt = true;
        world_error_set(&self->cause, WORLD_LIMIT, "%s", message);
    }
    return self->is_spoilt;
}

bool watchdog_check(world *w)
{
    return !w->watchdog.is_spoilt ||
           world_fail(w, WORLD_LIMIT, "the world cannot go on, since tick %" PRIu64 " was cut short: %s",
                      runtime_current_tick(w), w->watchdog.cause.message);
}

world_snapshot *watchdog_mark(world *w)
{
    return w->watchdog.is_overdue != NULL && w->watchdog.can_overrun ? snapshot_take(&w->store) : NULL;
}

bool watchdog_discard_tick(world *w, const world_snapshot *mark)
{
    if (mark == NULL) {
        return watchdog_check(w);
    }
    runtime_roll_back(w, mark);
    w->watchdog.is_spoilt = false;
    return world_fail(w, WORLD_LIMIT, "tick %" PRIu64 " was discarded: %s", runtime_current_tick(w),
                      w->watchdog.cause.message);
}
