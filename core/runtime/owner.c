#include "runtime/runtime.h"
#include "runtime/service.h"

void runtime_on_owner_gone(world *w, const world_schema *rows, owner_gone_function *function)
{
    array_push(&w->owner_watchers, (owner_watcher){rows, function});
}

bool owner_check(world *w, world_instance owner)
{
    if (owner.schema == NULL) {
        return runtime_check_alive(w, owner.id);
    }
    return service_exists(w, owner) || behaviour_check_attached(w, owner);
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
