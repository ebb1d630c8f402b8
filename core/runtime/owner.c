#include "runtime/runtime.h"

void runtime_on_owner_gone(world *w, const world_schema *rows, owner_gone_function *function)
{
    array_push(&w->owner_watchers, (owner_watcher){rows, function});
}

bool owner_check(world *w, world_instance owner)
{
    return owner.schema != NULL ? behaviour_check_attached(w, owner) : runtime_check_alive(w, owner.id);
}

bool owners_are_watched(const world *w)
{
    ARRAY_EACH(&w->owner_watchers, each) {
        if (each->rows->count > 0) {
            return true;
        }
    }
    return false;
}

void owner_announce_gone(world *w, world_instance owner)
{
    ARRAY_EACH(&w->owner_watchers, each) {
        if (each->rows->count > 0) {
            each->function(w, owner);
        }
    }
}
