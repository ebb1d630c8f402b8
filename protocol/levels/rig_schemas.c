// The Rig schemas that we act on. Each is a closed object, described by fields and read by one function.

#include "protocol/levels/rig.h"

#include <world/entity.h>

#include "base/text.h"
#include "base/value.h"

static bool check_name(world_value name, world_error *error)
{
    return value_expect(name, WORLD_TEXT, error) &&
           (strlen(world_value_text(name)) <= WORLD_MAX_NAME_BYTES ||
            world_error_set(error, WORLD_LIMIT, "may take %d bytes at most", WORLD_MAX_NAME_BYTES));
}

static const world_field named_fields[] = {
    {.name = "name", .type = WORLD_STRING, .required = true},
    {.name = "stableId", .type = WORLD_STRING},
};

static bool read_named(const rig_scene *scene, rig_entity *entity, world_value component, const world_datum *data,
                       world_error *error)
{
    (void)scene;
    (void)component;
    entity->name = data[0].given;
    return check_name(entity->name, error) || world_error_within(error, "name");
}

static const world_field tags_fields[] = {
    {.name = "tags", .type = WORLD_VALUE, .shape = WORLD_ARRAY, .required = true},
};

static bool read_tags(const rig_scene *scene, rig_entity *entity, world_value component, const world_datum *data,
                      world_error *error)
{
    (void)scene;
    (void)component;
    entity->tags = data[0].given;
    WORLD_EACH_ITEM(entity->tags, tag) {
        if (tag.index == WORLD_MAX_TAGS) {
            world_error_set(error, WORLD_LIMIT, "an entity may have %d tags at most", WORLD_MAX_TAGS);
            return world_error_within(error, "tags");
        }
        if (!check_name(tag.value, error)) {
            return world_error_within(error, "tags[%zu]", tag.index);
        }
    }
    return value_expect(entity->tags, WORLD_ARRAY, error) || world_error_within(error, "tags");
}

static const world_field relationship_fields[] = {
    {.name = "parent", .type = WORLD_VALUE},
    {.name = "order", .type = WORLD_I64},
};

static bool read_relationship(const rig_scene *scene, rig_entity *entity, world_value component,
                              const world_datum *data, world_error *error)
{
    (void)data;
    if (!rig_resolve(scene, world_value_get(component, "parent"), &entity->parent, error)) {
        return world_error_within(error, "parent");
    }
    if (entity->parent != NULL) {
        entity->parent->has_children = true;
    }
    return true;
}

static const world_field transform_fields[] = {
    {.name = "position", .type = WORLD_VEC3},
    {.name = "rotation", .type = WORLD_QUAT},
    {.name = "scale", .type = WORLD_VEC3},
};

static bool read_transform(const rig_scene *scene, rig_entity *entity, world_value component, const world_datum *data,
                           world_error *error)
{
    (void)scene;
    (void)data;
    entity->transform = component;
    WORLD_EACH_ITEM(component, vector) {
        // Rig has no {"x":…} form.
        if (!value_expect(vector.value, WORLD_ARRAY, error)) {
            return world_error_within(error, "%s", vector.key);
        }
    }
    return true;
}

static const rig_schema schemas[] = {
    {"rig.meta.named", WORLD_FIELDS(named_fields), read_named},
    {"rig.meta.tags", WORLD_FIELDS(tags_fields), read_tags},
    {"rig.spatial.relationship", WORLD_FIELDS(relationship_fields), read_relationship},
    {"rig.spatial.transform", WORLD_FIELDS(transform_fields), read_transform},
};

const rig_schema *rig_find_schema(const char *name)
{
    for (size_t i = 0; i < WORLD_COUNT(schemas); i++) {
        if (text_equal(schemas[i].name, name)) {
            return &schemas[i];
        }
    }
    return NULL;
}
