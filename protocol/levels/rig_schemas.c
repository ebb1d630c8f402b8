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
    {"rig.mod.binding", WORLD_FIELDS(binding_fields), NULL, "binding"},
    {"rig.anim.tween", WORLD_FIELDS(tween_fields), NULL, "tween"},
    {"rig.sim.rigidbody", WORLD_FIELDS(body_fields), NULL, "pointMass"},
    {"rig.render.visibility", WORLD_FIELDS(visibility_fields), NULL, "visibility"},
    {"rig.media.asset_ref", WORLD_FIELDS(asset_fields)},
    {"rig.spatial.anchor", WORLD_FIELDS(anchor_fields)},
    {"rig.spatial.group"},
    {"rig.spatial.vertex"},
};

// The members that hold an id, or a list of ids. Most of these components are otherwise unchecked, since their fields
// differ between Rig's versions and nothing here acts on them.
static const struct {
    const char *component;
    const char *members[3];
} references[] = {
    {"rig.anim.tween", {"target"}},
    {"rig.cad.boolean", {"operands"}},
    {"rig.cad.dimension", {"a", "b"}},
    {"rig.cad.extrude", {"profile"}},
    {"rig.cad.revolve", {"profile"}},
    {"rig.mod.binding", {"source", "target"}},
    {"rig.mod.trigger", {"source", "calendar", "samples"}},
    {"rig.ui.control", {"target"}},
};

static bool check_reference(const rig_scene *scene, world_value reference, bool may_be_list, world_error *error)
{
    rig_entity *found;
    if (!may_be_list || world_value_shape(reference) != WORLD_ARRAY) {
        return reference.bytes == NULL || rig_resolve(scene, reference, &found, error);
    }
    WORLD_EACH_ITEM(reference, item) {
        if (!rig_resolve(scene, item.value, &found, error)) {
            return world_error_within(error, "[%zu]", item.index);
        }
    }
    return true;
}

bool rig_check_references(const rig_scene *scene, const world_item *component, world_error *error)
{
    for (size_t i = 0; i < WORLD_COUNT(references); i++) {
        if (!text_equal(references[i].component, component->key)) {
            continue;
        }
        for (size_t k = 0; k < WORLD_COUNT(references[i].members) && references[i].members[k] != NULL; k++) {
            const char *member = references[i].members[k];
            if (!check_reference(scene, world_value_get(component->value, member), rig_is_data(component->key),
                                 error)) {
                return world_error_within(error, "%s", member);
            }
        }
    }
    return true;
}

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
    if (schema != NULL) {
        return schema->native == NULL;
    }
    return !text_equal(key, RIG_NATIVE) && !text_equal(key, RIG_AWAITED) && !text_equal(key, RIG_PERSISTENT);
}
