// A world's making and unmaking.

#include "runtime/runtime.h"

#include <float.h>

#include "base/error.h"
#include "base/memory.h"
#include "store/query.h"

const char *world_version(void)
{
    return WORLD_VERSION;
}

bool runtime_floating_point_is_standard(void)
{
    volatile float smallest = FLT_MIN;
    volatile float half = smallest / 2;
    volatile float tiny = 0x1p-30F;
    bool keeps_denormals = half * 2 == FLT_MIN;
    bool rounds_to_nearest = 1 + tiny == 1 && 1 - tiny == 1;
    return keeps_denormals && rounds_to_nearest;
}

world *runtime_create(const world_settings *settings, const runtime_module *const *modules, size_t count,
                      world_error *error)
{
    if (!runtime_floating_point_is_standard()) {
        world_error_set(error, WORLD_UNSUPPORTED,
                        "this thread flushes denormals or does not round to nearest, so its results would differ from "
                        "other machines'; was a library built with -ffast-math loaded?");
        return NULL;
    }
    world *w = memory_zeroed(1, sizeof *w);
    w->settings = settings != NULL ? *settings : w->settings;
    store_init(&w->store, w->settings.portable ? &kernels_portable : kernels_for_this_cpu());
    if (!globals_install(w)) {
        world_error_set(error, w->error.reason, "%s", w->error.message);
        world_destroy(w);
        return NULL;
    }
    declarations_install(w);
    events_install(w);

    INVARIANT(count <= RUNTIME_MAX_MODULES);
    for (size_t i = 0; i < count; i++) {
        w->modules[w->module_count++] =
            (struct installed_module){modules[i], memory_zeroed(1, modules[i]->state_bytes)};
        modules[i]->install(w, w->modules[i].state);
    }
    ARRAY_EACH(&w->queries, query) {
        (*query)->built_in = true;
    }
    INVARIANT(w->error.reason == WORLD_OK);
    return w;
}

void world_destroy(world *w)
{
    if (w == NULL) {
        return;
    }
    INVARIANT(w->depth == 0);
    w->ending = true;
    w->read_only++;
    schedule_clean_up(w);
    for (size_t i = w->module_count; i > 0; i--) {
        if (w->modules[i - 1].module->destroy != NULL) {
            w->modules[i - 1].module->destroy(w->modules[i - 1].state);
        }
        free(w->modules[i - 1].state);
    }
    ARRAY_EACH(&w->queries, query) {
        array_free(&(*query)->spare);
    }
    array_free(&w->queries);
    array_free(&w->missed_properties);
    array_free(&w->unborn);
    array_free(&w->dying);
    schedule_free(&w->schedule);
    registry_free(&w->services);
    registry_free(&w->behaviours.kinds);
    membership_free(&w->membership);
    array_free(&w->owner_watchers);
    events_free(&w->events);
    commands_free(&w->commands);
    log_free(&w->log);
    plugins_free(&w->plugins);
    store_free(&w->store);
    arena_free(&w->code);
    free(w);
}

world_error *world_last_error(world *w)
{
    return &w->error;
}

bool world_fail(world *w, world_reason reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_from(&w->error, reason, format, arguments);
    va_end(arguments);
    return false;
}

bool runtime_watches_deletion(world *w)
{
    ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
        if (((const behaviour_kind *)entry->item)->rows[SCOPE_ENTITY]->count > 0) {
            return true;
        }
    }
    return w->membership.watched.count > 0 || owners_are_watched(w);
}

void runtime_release_entity(world *w, world_entity entity)
{
    behaviours_detach_all(w, entity);
    membership_report(w, id_slot(entity));
    owner_announce_gone(w, (world_instance){.id = entity});
}
