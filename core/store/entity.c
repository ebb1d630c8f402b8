// The entity table, and the ways of naming an entity.

#include <inttypes.h>
#include <stdio.h>
#include <world/entity.h>

#include "base/value.h"
#include "store/index.h"
#include "store/store.h"

static const world_field entity_fields[] = {
    [ENTITY_KEY] = {.name = "key", .type = WORLD_STRING, .indexed = true, .read_only = true},
    [ENTITY_NAME] = {.name = "name", .type = WORLD_STRING, .indexed = true, .read_only = true},
    [ENTITY_TAGS] = {.name = "tags", .type = WORLD_VALUE, .indexed = true, .read_only = true},
    [ENTITY_PARENT] = {.name = "parent", .type = WORLD_ENTITY, .read_only = true},
    [ENTITY_PERSISTENT] = {.name = "persistent", .type = WORLD_BOOL, .read_only = true},
};

const world_schema_def entity_schema = {.name = "world:entities", .fields = WORLD_FIELDS(entity_fields)};

world_entity entity_with_key(store *self, const char *key)
{
    size_t slot = index_next_text(entity_column(self, ENTITY_KEY), key, 0);
    return slot != NO_SLOT ? table_id(self->entities, slot) : 0;
}

static bool is_shown(const store *self, world_entity entity)
{
    return self->screen.shows == NULL || self->screen.shows(self->screen.context, entity);
}

static size_t next_named(store *self, const char *name, size_t from)
{
    column *names = entity_column(self, ENTITY_NAME);
    size_t slot = index_next_text(names, name, from);
    while (slot != NO_SLOT && !is_shown(self, table_id(self->entities, slot))) {
        slot = index_next_text(names, name, slot + 1);
    }
    return slot;
}

world_entity entity_lookup(store *self, const char *text, world_error *error)
{
    world_entity entity = entity_with_key(self, text);
    if (entity != 0 && is_shown(self, entity)) {
        return entity;
    }
    size_t slot = next_named(self, text, 0);
    if (slot == NO_SLOT) {
        return world_error_set(error, WORLD_NOT_FOUND, "no entity has the key or name \"%.100s\"", text);
    }
    size_t other = next_named(self, text, slot + 1);
    if (other != NO_SLOT) {
        return world_error_set(error, WORLD_AMBIGUOUS,
                               "several entities are named \"%.100s\", such as %" PRIu64 " and %" PRIu64
                               "; use an id or a key",
                               text, table_id(self->entities, slot), table_id(self->entities, other));
    }
    return table_id(self->entities, slot);
}

bool entity_fail_missing(world_entity entity, world_error *error)
{
    return world_error_set(error, WORLD_NOT_FOUND, "no entity has the id %" PRIu64, entity);
}

world_entity entity_resolve(store *self, world_value reference, world_error *error)
{
    if (world_value_shape(reference) == WORLD_TEXT) {
        return entity_lookup(self, world_value_text(reference), error);
    }
    if (world_value_shape(reference) != WORLD_NUMBER) {
        return world_error_set(error, WORLD_INVALID, "expected an entity's id, key or name, not %s",
                               value_shape_name(world_value_shape(reference)));
    }
    double number = world_value_number(reference);
    if (reference.bytes[0] != VALUE_INTEGER || number < 0) {
        return world_error_set(error, WORLD_INVALID, "an id is a whole number from 1 to %" PRIu64,
                               (uint64_t)WORLD_MAX_INTEGER);
    }
    world_entity entity = (world_entity)number;
    return entity_exists(self, entity) && is_shown(self, entity) ? entity : entity_fail_missing(entity, error);
}

entity_label entity_label_of(const store *self, world_entity entity)
{
    const char *text = "";
    if (entity_exists(self, entity)) {
        text = column_text(entity_column(self, ENTITY_KEY), id_slot(entity));
        text = text[0] != 0 ? text : column_text(entity_column(self, ENTITY_NAME), id_slot(entity));
    }
    entity_label label;
    if (text[0] != 0) {
        snprintf(label.text, sizeof label.text, "entity %" PRIu64 " (\"%.80s\")", entity, text);
    } else {
        snprintf(label.text, sizeof label.text, "entity %" PRIu64, entity);
    }
    return label;
}

bool entity_check_name(const char *text, world_error *error)
{
    size_t size = text != NULL ? strlen(text) : 0;
    if (size == 0) {
        return world_error_set(error, WORLD_INVALID, "cannot be empty");
    }
    if (size > WORLD_MAX_NAME_BYTES) {
        return world_error_set(error, WORLD_LIMIT, "has %zu bytes; the limit is %d", size, WORLD_MAX_NAME_BYTES);
    }
    return text_valid_prefix(text, size) == size || world_error_set(error, WORLD_INVALID, "is not UTF-8");
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool entity_write_tags(world_value tags, world_writer *writer, world_error *error)
{
    if (!value_is_nothing(tags) && !value_expect(tags, WORLD_ARRAY, error)) {
        return false;
    }
    const char *sorted[WORLD_MAX_TAGS];
    size_t count = 0;
    WORLD_EACH_ITEM(tags, tag) {
        if (count == WORLD_MAX_TAGS) {
            return world_error_set(error, WORLD_LIMIT, "an entity may have %d tags at most", WORLD_MAX_TAGS);
        }
        if (!value_expect(tag.value, WORLD_TEXT, error) || !entity_check_name(world_value_text(tag.value), error)) {
            return world_error_within(error, "[%zu]", tag.index);
        }
        sorted[count++] = world_value_text(tag.value);
    }
    if (count == 0) {
        return true;
    }
    qsort(sorted, count, sizeof *sorted, compare_texts);
    world_write_array(writer, NULL);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !text_equal(sorted[i - 1], sorted[i])) {
            world_write_text(writer, NULL, sorted[i]);
        }
    }
    world_write_end(writer);
    return true;
}
