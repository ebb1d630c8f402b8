// An entity is written from what `get` shows of it, read against its components' fields, so no component needs code
// here. Entities keep their order and everything else is sorted, so a level that is loaded and written again is the
// same.

#include "scene/export.h"

#include <stdio.h>

#include "base/value.h"
#include "runtime/callback.h"
#include "scene/describe.h"
#include "scene/level.h"
#include "scene/resources.h"
#include "scene/transform.h"
#include "store/field.h"

struct level_export {
    world *world;
    bitset needs_key; // the entities that have no key, and that something refers to
    bool found_more;
    world_writer described, initial;
};

// Keys

// A made-up key has the entity's slot in it, so two of them cannot be equal.
void export_key(world *w, world_entity entity, world_writer *writer, const char *member)
{
    const char *key = world_get_key(w, entity);
    char invented[64];
    if (key[0] == 0) {
        size_t number = id_slot(entity) + 1;
        snprintf(invented, sizeof invented, "entity-%zu", number);
        for (size_t attempt = 2; entity_with_key(&w->store, invented) != 0; attempt++) {
            snprintf(invented, sizeof invented, "entity-%zu-%zu", number, attempt);
        }
        key = invented;
    }
    world_write_text(writer, member, key);
}

static void write_key(level_export *self, world_entity entity, world_writer *writer, const char *member)
{
    if (world_get_key(self->world, entity)[0] == 0 && !bitset_has(&self->needs_key, id_slot(entity))) {
        bitset_add(&self->needs_key, id_slot(entity));
        self->found_more = true;
    }
    export_key(self->world, entity, writer, member);
}

// Fields

bool export_is_initial(const world_field *field, world_value value, world_writer *scratch)
{
    world_datum initial = field_initial(field);
    world_writer_clear(scratch);
    field_write(field, &initial, scratch, NULL);
    return !field->required && world_value_equal(world_writer_value(scratch), value);
}

static void write_member(level_export *self, const world_field *field, world_value members, world_writer *writer)
{
    world_value value = world_value_get(members, field->name);
    if (value.bytes == NULL || export_is_initial(field, value, &self->initial)) {
        return;
    }
    if (field->type != WORLD_ENTITY) {
        world_write_value(writer, field->name, value);
    } else if (world_exists(self->world, value_id(value))) {
        write_key(self, value_id(value), writer, field->name);
    } else if (field->required) {
        world_write_null(writer, field->name);
    }
}

static void write_settable(level_export *self, world_fields fields, world_value members, world_writer *writer)
{
    for (size_t i = 0; i < fields.count; i++) {
        if (!fields.items[i].read_only) {
            write_member(self, &fields.items[i], members, writer);
        }
    }
}

void export_row(level_export *self, world_fields fields, const world_schema *rows, size_t row, world_writer *writer)
{
    world_writer_clear(&self->described);
    schema_write_row(rows, row, &self->described, NULL);
    for (size_t i = 0; i < fields.count; i++) {
        write_member(self, &fields.items[i], world_writer_value(&self->described), writer);
    }
}

static void write_object(level_export *self, world_fields fields, world_value members, world_writer *writer,
                         const char *key)
{
    world_write_object(writer, key);
    write_settable(self, fields, members, writer);
    world_write_end(writer);
}

void export_unless_empty(world_writer *writer, const char *key, world_writer *part)
{
    if (world_value_first(world_writer_value(part)).value.bytes != NULL) {
        world_write_value(writer, key, world_writer_value(part));
    }
    world_writer_clear(part);
}

void export_definitions(const world_schema *rows, world_writer *writer)
{
    world_write_object(writer, NULL);
    EACH_ROW(rows, row) {
        world_write_value(writer, column_text(&rows->columns[0], row), column_value(&rows->columns[1], row));
    }
    world_write_end_sorted(writer);
}

static void write_behaviour(level_export *self, world_value described, world_writer *writer, const char *key)
{
    world_writer part = {0};
    const char *name = world_value_text(world_value_get(described, "name"));
    const world_behaviour_def *def = &behaviour_require_kind(self->world, name)->def;
    world_write_object(writer, key);
    world_write_text(writer, "name", name);
    if (!world_value_boolean(world_value_get(described, "enabled"))) {
        world_write_boolean(writer, "enabled", false);
    }
    write_object(self, def->params, world_value_get(described, "params"), &part, NULL);
    export_unless_empty(writer, "params", &part);
    write_object(self, def->state, world_value_get(described, "state"), &part, NULL);
    export_unless_empty(writer, "state", &part);
    world_write_end(writer);
    world_writer_free(&part);
}

void export_behaviours(level_export *self, world_value list, world_writer *writer, const char *key)
{
    if (world_value_shape(list) == WORLD_OBJECT) {
        write_behaviour(self, list, writer, key);
        return;
    }
    world_write_array(writer, key);
    WORLD_EACH_ITEM(list, item) {
        write_behaviour(self, item.value, writer, NULL);
    }
    world_write_end(writer);
}

// Entities

// A user that has changed its own copy must not name the resource, or loading would change it for all.
static void write_resource_use(level_export *self, resource_pool *pool, size_t slot, world_item component,
                               world_writer *writer)
{
    const char *name = resources_declared_name(pool, slot);
    world_write_object(writer, component.key);
    if (name != NULL) {
        world_write_text(writer, "name", name);
    } else {
        write_settable(self, resources_content_fields(pool), component.value, writer);
    }
    world_write_end(writer);
}

static void write_component(level_export *self, size_t slot, world_item component, world_writer *writer)
{
    scene *objects = scene_of(self->world);
    const world_schema *schema = store_find_component(&self->world->store, component.key);
    for (size_t i = 0; i < POOL_COUNT; i++) {
        if (schema == objects->pools[i].users) {
            write_resource_use(self, &objects->pools[i], slot, component, writer);
            return;
        }
    }
    bool is_declared = schema != NULL && schema->declaration != NULL;
    const world_component_factory_def *factory =
        is_declared ? NULL : registry_find(&objects->component_factories, component.key);
    if (factory != NULL && factory->fields.count > 0) {
        write_object(self, factory->fields, component.value, writer, component.key);
    } else if (schema != NULL && !schema->free_form && (factory == NULL || factory->describe == NULL)) {
        write_object(self, schema->def.fields, component.value, writer, component.key);
    } else if (factory != NULL && (text_equal(component.key, "behaviours") || text_equal(component.key, "script"))) {
        export_behaviours(self, component.value, writer, component.key);
    } else {
        world_write_value(writer, component.key, component.value);
    }
}

// Whether the entity's parent is a model that is loading, or one of its nodes. A level can say both.
static bool waits_for_model(world *w, size_t slot)
{
    const column *awaited = scene_of(w)->awaiting->columns;
    return world_exists(w, COLUMN_GET(&awaited[AWAITED_MODEL], world_entity, slot)) ||
           model_is_loading(w, model_named_by(w, column_text(&awaited[AWAITED_KEY], slot)));
}

static void write_parent(level_export *self, world_entity entity, world_writer *writer)
{
    const column *awaited = scene_of(self->world)->awaiting->columns;
    size_t slot = id_slot(entity);
    world_entity parent = world_get_parent(self->world, entity);
    if (waits_for_model(self->world, slot)) {
        parent = COLUMN_GET(&awaited[AWAITED_MODEL], world_entity, slot);
        if (parent == 0) {
            world_write_text(writer, "parent", column_text(&awaited[AWAITED_KEY], slot));
        }
    }
    if (parent != 0) {
        write_key(self, parent, writer, "parent");
    }
}

static void write_identity(level_export *self, world_entity entity, world_writer *writer)
{
    const world *w = self->world;
    if (world_get_key(w, entity)[0] != 0 || bitset_has(&self->needs_key, id_slot(entity))) {
        write_key(self, entity, writer, "key");
    }
    if (world_get_name(w, entity)[0] != 0) {
        world_write_text(writer, "name", world_get_name(w, entity));
    }
    write_parent(self, entity, writer);
    if (world_value_count(world_get_tags(w, entity)) > 0) {
        world_write_value(writer, "tags", world_get_tags(w, entity));
    }
    if (scene_is_persistent(w, id_slot(entity))) {
        world_write_boolean(writer, "persistent", true);
    }
}

static void write_entity(level_export *self, world_entity entity, world_writer *part, world_writer *writer)
{
    world_writer_clear(&self->described);
    describe_components(self->world, entity, &self->described, NULL);
    world_value components = world_writer_value(&self->described);

    world_write_object(writer, NULL);
    write_identity(self, entity, writer);
    write_object(self, transform_schema.fields, world_value_get(components, "transform"), part, NULL);
    export_unless_empty(writer, "transform", part);
    world_write_object(part, NULL);
    WORLD_EACH_ITEM(components, component) {
        if (!text_equal(component.key, "transform")) {
            write_component(self, id_slot(entity), component, part);
        }
    }
    world_write_end(part);
    export_unless_empty(writer, "components", part);
    world_write_end(writer);
}

// The level

static void write_settings(const world *w, world_writer *writer)
{
    world_write_object(writer, "settings");
    for (size_t i = GLOBAL_RATE; i <= GLOBAL_GRAVITY; i++) {
        const world_field *field = &w->globals->def.fields.items[i];
        world_datum datum = field_datum(&w->globals->columns[i], 0);
        field_write(field, &datum, writer, field->name);
    }
    world_write_end(writer);
}

static void write_level(level_export *self, world_writer *writer)
{
    world *w = self->world;
    world_writer part = {0};
    world_writer_clear(writer);
    world_write_object(writer, NULL);
    world_write_number(writer, "version", WORLD_LEVEL_VERSION);
    write_settings(w, writer);
    export_definitions(w->declarations, &part);
    export_unless_empty(writer, "schemas", &part);
    ARRAY_EACH(&scene_of(w)->sections, section) {
        if ((*section)->write != NULL) {
            (*section)->write(w, self, &part);
            export_unless_empty(writer, (*section)->name, &part);
        }
    }
    world_write_array(writer, "entities");
    for (world_entity entity = world_next_entity(w, 0); entity != 0; entity = world_next_entity(w, entity)) {
        write_entity(self, entity, &part, writer);
    }
    world_write_end(writer);
    world_write_end(writer);
    world_writer_free(&part);
}

static size_t count_lost(world *w, const world_schema *schema)
{
    size_t count = schema->count;
    if (schema == scene_of(w)->awaiting) {
        EACH_ROW(schema, slot) {
            count -= waits_for_model(w, slot);
        }
    } else if (schema == w->events.subscriptions && scene_of(w)->level_handler != NULL) {
        EACH_ROW(schema, slot) {
            count -= text_equal(column_text(&schema->columns[CALLBACK_HANDLER], slot), scene_of(w)->level_handler);
        }
    }
    return count;
}

static void warn_of_losses(world *w)
{
    static const struct {
        const char *schema, *what;
    } losses[] = {
        {"world:timers", "timers"},
        {"world:creations", "queued creations"},
        {"world:subscriptions", "subscriptions"},
        {"world:awaitedParents", "links to parents that do not exist yet"},
        {"world:players", "players, whose avatars stay as plain entities"},
        {"world:inputPlayers", "players' input"},
        {"world:nextLevel", "requests for another level"},
    };
    ARRAY_EACH(&w->store.schemas.entries, entry) {
        const world_schema *schema = entry->item;
        bool is_from_code = strchr(entry->name, ':') == NULL && (!schema_is_component(schema) || schema->def.internal);
        const char *what = is_from_code ? entry->name : NULL;
        for (size_t i = 0; i < WORLD_COUNT(losses); i++) {
            what = text_equal(entry->name, losses[i].schema) ? losses[i].what : what;
        }
        if (what != NULL && count_lost(w, schema) > 0) {
            world_log(w, WORLD_WARNING, "level", "a level cannot hold %s%s: %zu left out",
                      is_from_code ? "rows of " : "", what, count_lost(w, schema));
        }
    }
}

void world_describe_level(world *w, world_writer *writer)
{
    level_export self = {.world = w};
    write_level(&self, writer);
    if (self.found_more) { // some entities were written before they were known to need a key
        write_level(&self, writer);
    }
    warn_of_losses(w);
    array_free(&self.needs_key);
    world_writer_free(&self.described);
    world_writer_free(&self.initial);
}
