// What a caller may do at this moment, and what it may hand in.

#include "base/value.h"
#include "runtime/runtime.h"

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
