// A world's making and unmaking, and the rules about who may do what when.

#include "runtime/runtime.h"

#include <float.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/value.h"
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

bool runtime_refuse_write(world *w)
{
    if (w->read_only > 0) {
        return world_fail(w, WORLD_FORBIDDEN,
                          "the world is read-only in frame hooks, observers and commands that do not write");
    }
    return world_fail(w, WORLD_FORBIDDEN, "the world is being recorded, so change it with world_call");
}

bool runtime_may_register(world *w, const char *what, const char *name)
{
    if (!entity_check_name(name, &w->error)) {
        return world_error_at(&w->error, "the name of a %s", what);
    }
    return runtime_is_setting_up(w) ||
           world_fail(w, WORLD_FORBIDDEN, "%s \"%s\": code is registered before the first step, restore or recording",
                      what, name);
}

bool runtime_is_idle(world *w, const char *action)
{
    return (w->depth == 0 && w->read_only == 0) ||
           world_fail(w, WORLD_FORBIDDEN, "cannot %s inside a tick, a command or a callback", action);
}

bool runtime_check_alive(world *w, world_entity entity)
{
    if (!entity_exists(&w->store, entity)) {
        return entity_fail_missing(entity, &w->error);
    }
    return !bitset_has(&w->dying, id_slot(entity)) ||
           world_fail(w, WORLD_NOT_FOUND, "%s is being deleted", entity_label_of(&w->store, entity).text);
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

bool runtime_has_room_to_enter(world *w)
{
    return w->depth + w->direct <= WORLD_MAX_EMIT_DEPTH ||
           world_fail(w, WORLD_LIMIT, "listeners, hooks and factories may run %d deep inside one another at most",
                      WORLD_MAX_EMIT_DEPTH);
}

bool runtime_enter(world *w)
{
    bool has_room = runtime_has_room_to_enter(w);
    w->direct |= w->depth == 0;
    w->depth += has_room;
    return has_room;
}

bool runtime_accept_value(world *w, world_value *value, world_writer *scratch)
{
    bool canonical = true;
    if (value->bytes != NULL && !value_check(value->bytes, world_value_size(*value), &canonical, &w->error)) {
        return false;
    }
    if (!canonical) {
        world_writer_clear(scratch);
        if (!value_write_canonical(scratch, *value, &w->error)) {
            return false;
        }
        *value = world_writer_value(scratch);
    }
    return true;
}

bool runtime_accept_text(world *w, const char *text)
{
    size_t size = strlen(text_or_empty(text));
    if (size >= WORLD_MAX_VALUE_BYTES / 2) {
        return world_fail(w, WORLD_LIMIT, "a string must be shorter than %d MiB", WORLD_MAX_VALUE_BYTES >> 21);
    }
    return text_valid_prefix(text, size) == size || world_fail(w, WORLD_INVALID, "the text is not UTF-8");
}
