// An entity's name, tags and parent are its own, but they can be set and removed as components are.

#include "scene/features.h"
#include "scene/scene.h"

static const world_field name_fields[] = {
    {.name = "name", .type = WORLD_STRING, .required = true, .description = "A label, which need not be unique."},
};

static bool check_name(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return fields[0].text[0] == 0 || entity_check_name(fields[0].text, &w->error) ||
           world_error_within(&w->error, "name");
}

static bool apply_name(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return world_set_name(w, entity, fields[0].text);
}

static bool remove_name(world *w, world_entity entity, void *context)
{
    return world_set_name(w, entity, NULL);
}

static const world_field tags_fields[] = {
    {.name = "tags", .type = WORLD_VALUE, .shape = WORLD_ARRAY, .required = true, .description = "Replaces them all."},
};

// With no entity, only checks.
static bool write_tags(world *w, world_entity entity, world_value tags)
{
    world_writer sorted = {0};
    bool sound = entity_write_tags(tags, &sorted, &w->error) || world_error_within(&w->error, "tags");
    if (sound && entity != 0) {
        column_write_value(entity_column(&w->store, ENTITY_TAGS), id_slot(entity), world_writer_value(&sorted));
    }
    world_writer_free(&sorted);
    return sound;
}

static bool check_tags(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return write_tags(w, 0, fields[0].value);
}

static bool apply_tags(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return write_tags(w, entity, fields[0].value);
}

static bool remove_tags(world *w, world_entity entity, void *context)
{
    return write_tags(w, entity, (world_value){0});
}

static const world_field parent_fields[] = {
    {.name = "parentId", .type = WORLD_ENTITY, .description = "The parent, or null for the scene root."},
};

static bool check_parent(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    bool names_itself = entity == 0 && fields[0].entity == 0 && world_value_text(fields[0].given) != NULL;
    return !names_itself || world_fail(w, WORLD_CYCLE, "an entity cannot be its own parent");
}

static bool apply_parent(world *w, world_entity entity, world_value value, const world_datum *fields, void *context)
{
    return fields[0].given.bytes == NULL || parent_set(w, entity, fields[0].entity, PARENT_KEEP_LOCAL);
}

static bool remove_parent(world *w, world_entity entity, void *context)
{
    return parent_set(w, entity, 0, PARENT_KEEP_LOCAL);
}

static const world_component_factory_def factories[] = {
    {"name", "The entity's name.", WORLD_FIELDS(name_fields), check_name, apply_name, remove_name},
    {"tags", "The entity's tags.", WORLD_FIELDS(tags_fields), check_tags, apply_tags, remove_tags},
    {"parentId", "The entity's parent. Setting it keeps the local transform; setParent can keep the world pose.",
     WORLD_FIELDS(parent_fields), check_parent, apply_parent, remove_parent},
};

void identity_install(world *w)
{
    for (size_t i = 0; i < WORLD_COUNT(factories); i++) {
        world_register_component_factory(w, &factories[i]);
    }
}
