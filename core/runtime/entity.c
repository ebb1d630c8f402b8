// Keys, names and tags, for users.

#include "runtime/runtime.h"
#include "store/index.h"

bool world_exists(const world *w, world_entity entity)
{
    return entity_exists(&w->store, entity);
}

size_t world_entity_count(const world *w)
{
    return w->store.entities->rows->count;
}

world_entity world_next_entity(const world *w, world_entity after)
{
    return world_next(w, w->store.entities->rows, after);
}

const char *world_get_key(const world *w, world_entity entity)
{
    return world_get_text(w, entity, world_field_of(w->store.entities->rows, ENTITY_KEY));
}

const char *world_get_name(const world *w, world_entity entity)
{
    return world_get_text(w, entity, world_field_of(w->store.entities->rows, ENTITY_NAME));
}

bool world_set_name(world *w, world_entity entity, const char *name)
{
    if (!runtime_may_change(w, entity)) {
        return false;
    }
    if (text_or_empty(name)[0] != 0 && !entity_check_name(name, &w->error)) {
        return world_error_within(&w->error, "name");
    }
    column_write_text(entity_column(&w->store, ENTITY_NAME), id_slot(entity), name);
    return true;
}

world_value world_get_tags(const world *w, world_entity entity)
{
    return world_get_value(w, entity, world_field_of(w->store.entities->rows, ENTITY_TAGS));
}

bool world_has_tag(const world *w, world_entity entity, const char *tag)
{
    return index_value_holds(world_get_tags(w, entity), tag);
}

static bool set_tag(world *w, world_entity entity, const char *tag, bool wanted)
{
    if (!runtime_may_change(w, entity)) {
        return false;
    }
    if (!entity_check_name(tag, &w->error)) {
        return world_error_within(&w->error, "tag");
    }
    if (world_has_tag(w, entity, tag) == wanted) {
        return true;
    }
    world_writer tags = {0};
    world_writer sorted = {0};
    world_write_array(&tags, NULL);
    WORLD_EACH_ITEM(world_get_tags(w, entity), old) {
        if (!text_equal(text_or_empty(world_value_text(old.value)), tag)) {
            world_write_value(&tags, NULL, old.value);
        }
    }
    if (wanted) {
        world_write_text(&tags, NULL, tag);
    }
    world_write_end(&tags);
    bool done = entity_write_tags(world_writer_value(&tags), &sorted, &w->error);
    if (done) {
        column_write_value(entity_column(&w->store, ENTITY_TAGS), id_slot(entity), world_writer_value(&sorted));
    }
    world_writer_free(&tags);
    world_writer_free(&sorted);
    return done;
}

bool world_add_tag(world *w, world_entity entity, const char *tag)
{
    return set_tag(w, entity, tag, true);
}

bool world_remove_tag(world *w, world_entity entity, const char *tag)
{
    return set_tag(w, entity, tag, false);
}

world_entity world_lookup(world *w, const char *key_or_name)
{
    return entity_lookup(&w->store, key_or_name, &w->error);
}

world_entity world_resolve(world *w, world_value reference)
{
    return entity_resolve(&w->store, reference, &w->error);
}
