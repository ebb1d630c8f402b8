#include "scene/describe.h"
#include "scene/transform.h"

#include <inttypes.h>
#include <stdio.h>

#include "scene/players/disclosure.h"
#include "store/field.h"

static void write_optional_text(world_writer *writer, const char *key, const char *text)
{
    world_write_text(writer, key, text[0] != 0 ? text : NULL);
}

void describe_identity(const world *w, world_entity entity, world_writer *writer)
{
    world_write_id(writer, "entity", entity);
    write_optional_text(writer, "key", world_get_key(w, entity));
    write_optional_text(writer, "name", world_get_name(w, entity));
}

void describe_definition(const char *name, const char *description, const world_fields *fields, world_writer *writer)
{
    world_write_object(writer, NULL);
    world_write_text(writer, "name", name);
    world_write_text(writer, "description", text_or_empty(description));
    world_write_object(writer, "params");
    if (fields != NULL) {
        fields_write_schema(*fields, writer);
    }
    world_write_end(writer);
    world_write_end(writer);
}

void describe_components(world *w, world_entity entity, world_writer *writer, const char *key)
{
    const registry *factories = &scene_of(w)->component_factories;
    world_write_object(writer, key);
    ARRAY_EACH(&w->store.components, each) {
        const world_schema *schema = *each;
        if (schema->count == 0 || schema->def.internal || !schema_has(schema, id_slot(entity))) {
            continue;
        }
        const world_component_factory_def *factory = registry_find(factories, schema->def.name);
        if (factory == NULL || factory->describe == NULL) {
            schema_write_row(schema, id_slot(entity), writer, schema->def.name);
        }
    }
    w->read_only++;
    ARRAY_EACH(&factories->entries, entry) {
        const world_component_factory_def *factory = entry->item;
        if (factory->describe != NULL) {
            factory->describe(w, entity, writer, entry->name, factory->context);
        }
    }
    w->read_only--;
    world_write_end_sorted(writer);
}

static void describe_components_for(world *w, world_viewer viewer, world_entity entity, world_writer *writer)
{
    world_writer all = {0};
    describe_components(w, entity, &all, NULL);
    world_write_object(writer, "components");
    WORLD_EACH_ITEM(world_writer_value(&all), component) {
        if (disclosure_shows(w, viewer, entity, disclosure_visibility(w, component.key))) {
            world_write_value(writer, component.key, component.value);
        }
    }
    world_write_end(writer);
    world_writer_free(&all);
}

void describe_own_members(world *w, world_entity entity, world_writer *writer)
{
    write_optional_text(writer, "key", world_get_key(w, entity));
    write_optional_text(writer, "name", world_get_name(w, entity));
    world_write_array(writer, "tags");
    WORLD_EACH_ITEM(world_get_tags(w, entity), tag) {
        world_write_value(writer, NULL, tag.value);
    }
    world_write_end(writer);
    world_write_id(writer, "parent", world_get_parent(w, entity));
    if (scene_is_persistent(w, id_slot(entity))) {
        world_write_boolean(writer, "persistent", true);
    }
}

void describe_entity_members(world *w, world_viewer viewer, world_entity entity, world_writer *writer)
{
    world_write_id(writer, "id", entity);
    describe_own_members(w, entity, writer);
    if (!world_is_visible(w, entity) && world_may_see_component(w, viewer, entity, "visibility")) {
        world_write_boolean(writer, "visible", false);
    }
    if (world_may_see_component(w, viewer, entity, "transform")) {
        world_transform pose = world_get_pose(w, entity);
        transform_describe(&pose, writer, "world");
    }
    if (viewer.role == WORLD_ADMIN) {
        describe_components(w, entity, writer, "components");
    } else {
        describe_components_for(w, viewer, entity, writer);
    }
}

bool world_describe_entity(world *w, world_entity entity, world_writer *writer, const char *key)
{
    return world_describe_entity_for(w, (world_viewer){WORLD_ADMIN}, entity, writer, key);
}

bool world_describe_entity_for(world *w, world_viewer viewer, world_entity entity, world_writer *writer,
                               const char *key)
{
    if (!world_may_see_entity(w, viewer, entity)) {
        return entity_fail_missing(entity, &w->error);
    }
    world_write_object(writer, key);
    describe_entity_members(w, viewer, entity, writer);
    world_write_end(writer);
    return true;
}

typedef struct digits {
    char text[24];
} digits;

static digits digits_of(uint64_t number)
{
    digits out;
    snprintf(out.text, sizeof out.text, "%" PRIu64, number);
    return out;
}

static void write_rows(const world_schema *schema, world_writer *writer)
{
    if (schema->count == 0) {
        return;
    }
    world_write_object(writer, schema->def.name);
    EACH_ROW(schema, slot) {
        schema_write_row(schema, slot, writer, digits_of(table_id(schema->table, slot)).text);
    }
    world_write_end(writer);
}

// What decides the ids that are given out next.
static void write_allocation(const table *rows, world_writer *writer)
{
    size_t open = writer->open;
    for (size_t page = 0; page < rows->generations.page_count; page++) {
        const uint32_t *generations = column_page(&rows->generations, page);
        for (size_t i = 0; i < PAGE_SLOTS && !column_page_is_unused(&rows->generations, page); i++) {
            if (generations[i] != 0 && writer->open == open) {
                world_write_object(writer, rows->generations.name);
            }
            if (generations[i] != 0) {
                world_write_number(writer, digits_of(page * PAGE_SLOTS + i).text, generations[i]);
            }
        }
    }
    if (writer->open != open) {
        world_write_end(writer);
    }
    if (rows->waiting.count > 0) {
        world_write_array(writer, rows->freed.name);
        for (size_t slot = mask_next(&rows->freed, 0); slot != NO_SLOT; slot = mask_next(&rows->freed, slot + 1)) {
            world_write_number(writer, NULL, (double)slot);
        }
        world_write_end(writer);
    }
}

void describe_tables(world *w, world_writer *writer, const char *key)
{
    world_write_object(writer, key);
    ARRAY_EACH(&w->store.tables, each) {
        if (*each != w->store.entities) {
            write_rows((*each)->rows, writer);
        }
        write_allocation(*each, writer);
    }
    ARRAY_EACH(&w->store.components, each) {
        if ((*each)->def.internal) {
            write_rows(*each, writer);
        }
    }
    world_write_end_sorted(writer);
}
