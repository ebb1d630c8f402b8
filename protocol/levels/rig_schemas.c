// The Rig schemas that we know. Each is a closed object, described by fields; a function reads what they cannot state.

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
    (void)error;
    entity->transform = component;
    return true;
}

// For a tween or a binding.
static bool read_driver(const rig_scene *scene, rig_entity *entity, world_value component, const world_datum *data,
                        world_error *error)
{
    (void)entity;
    (void)data;
    WORLD_EACH_ITEM(component, member) {
        rig_entity *found;
        bool refers = text_equal(member.key, "target") || text_equal(member.key, "source");
        if (refers && !rig_resolve(scene, member.value, &found, error)) {
            return world_error_within(error, "%s", member.key);
        }
    }
    return true;
}

#define ONE_OF(...)                                                                                                    \
    .choices = (const char *const[])                                                                                   \
    {                                                                                                                  \
        __VA_ARGS__, NULL                                                                                              \
    }

static const world_field tween_fields[] = {
    {"target", WORLD_VALUE, .required = true},
    {"propertyKey", WORLD_STRING, .required = true},
    {"from", WORLD_F32, .required = true},
    {"to", WORLD_F32, .required = true},
    {"duration", WORLD_F32, .required = true},
    {"elapsed", WORLD_F32},
    {"easing", WORLD_ENUM, ONE_OF("linear", "ease-in", "ease-out", "ease-in-out")},
    {"loop", WORLD_BOOL},
    {"playing", WORLD_BOOL},
};

static const world_field lfo_fields[] = {
    {"waveform", WORLD_ENUM, ONE_OF("sine", "tri", "saw", "square"), .required = true},
    {"frequency", WORLD_F32, .required = true},
    {"amplitude", WORLD_F32},
    {"offset", WORLD_F32},
    {"phase", WORLD_F32},
};

static const world_field binding_fields[] = {
    {"source", WORLD_VALUE, .required = true},
    {"target", WORLD_VALUE, .required = true},
    {"propertyKey", WORLD_STRING, .required = true},
    {"depth", WORLD_F32},
    {"min", WORLD_F32},
    {"max", WORLD_F32},
    {"additive", WORLD_BOOL},
};

static const world_field body_fields[] = {
    {"velocity", WORLD_VEC3},
    {"mass", WORLD_F32},
    {"drag", WORLD_F32, .max = 1},
    {"gravity", WORLD_VEC3},
};

static const world_field visibility_fields[] = {{"visible", WORLD_BOOL, .required = true}};

static const world_field anchor_fields[] = {
    {"point", WORLD_ENUM,
     ONE_OF("top-left", "top-center", "top-right", "middle-left", "center", "middle-right", "bottom-left",
            "bottom-center", "bottom-right"),
     .required = true},
    {"height", WORLD_ENUM, ONE_OF("min", "center", "max")},
    {"offset", WORLD_VEC2},
};

static const world_field asset_fields[] = {
    {"kind", WORLD_ENUM, ONE_OF("image", "audio", "video", "model", "font", "document", "other"), .required = true},
    {"path", WORLD_STRING, .required = true},
    {"loop", WORLD_BOOL},
};

static const rig_schema schemas[] = {
    {"rig.meta.named", WORLD_FIELDS(named_fields), read_named, ""},
    {"rig.meta.tags", WORLD_FIELDS(tags_fields), read_tags, ""},
    {"rig.spatial.relationship", WORLD_FIELDS(relationship_fields), read_relationship, ""},
    {"rig.spatial.transform", WORLD_FIELDS(transform_fields), read_transform, ""},
    {"rig.mod.lfo", WORLD_FIELDS(lfo_fields), NULL, "lfo"},
    {"rig.mod.binding", WORLD_FIELDS(binding_fields), read_driver, "binding"},
    {"rig.anim.tween", WORLD_FIELDS(tween_fields), read_driver, "tween"},
    {"rig.sim.rigidbody", WORLD_FIELDS(body_fields), NULL, "pointMass"},
    {"rig.render.visibility", WORLD_FIELDS(visibility_fields), NULL, "visibility"},
    {"rig.media.asset_ref", WORLD_FIELDS(asset_fields)},
    {"rig.spatial.anchor", WORLD_FIELDS(anchor_fields)},
    {"rig.spatial.group"},
    {"rig.spatial.vertex"},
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

const rig_schema *rig_find_native(const char *native)
{
    for (size_t i = 0; i < WORLD_COUNT(schemas); i++) {
        if (schemas[i].native != NULL && text_equal(schemas[i].native, native)) {
            return &schemas[i];
        }
    }
    return NULL;
}

bool rig_is_data(const char *key)
{
    const rig_schema *schema = rig_find_schema(key);
    return schema != NULL ? schema->native == NULL : !text_equal(key, RIG_NATIVE) && !text_equal(key, RIG_PERSISTENT);
}
