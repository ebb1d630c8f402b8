// What an entity is to a client, and how its geometry is drawn.

#include "base/value.h"
#include "scene/features.h"
#include "scene/kinds/kinds.h"
#include "scene/transform.h"
#include "store/field.h"

static const world_field type_fields[] = {{"type", WORLD_STRING, "The application's own word for it."}};

static const world_field object_fields[] = {
    {"layers", WORLD_U32, "A bit for each layer that it is in.", {1}},
    {"renderOrder", WORLD_I32, "Lower ones are drawn first."},
    {"frustumCulled", WORLD_BOOL, "Whether it is skipped when out of view.", {1}},
};

// Every default is zero, so a plain shape's mesh is one bit of state.
static const world_field mesh_fields[] = {
    {"castShadow", WORLD_BOOL, "Whether it casts shadows."},
    {"receiveShadow", WORLD_BOOL, "Whether shadows fall on it."},
};

enum { INSTANCES, COLORS };

static const world_field instanced_fields[] = {
    [INSTANCES] = {"instances", WORLD_VALUE, "A transform for each copy, in the entity's space.", .shape = WORLD_ARRAY},
    [COLORS] = {"colors", WORLD_VALUE, "A colour for each copy, or null.", .shape = WORLD_ARRAY},
    {"castShadow", WORLD_BOOL, "Whether the copies cast shadows."},
    {"receiveShadow", WORLD_BOOL, "Whether shadows fall on them."},
};

static bool check_instances(world *w, const world_datum *fields)
{
    static const world_field color = {.name = "color", .type = WORLD_COLOR};
    world_datum scratch[TRANSFORM_SCALE + 1];
    WORLD_EACH_ITEM(fields[INSTANCES].value, item) {
        if (!fields_read(NULL, transform_schema.fields, item.value, false, scratch, &w->error)) {
            return world_error_within(&w->error, "instances[%zu]", item.index);
        }
    }
    WORLD_EACH_ITEM(fields[COLORS].value, item) {
        if (!field_read(NULL, &color, item.value, scratch, &w->error)) {
            return world_error_within(&w->error, "colors[%zu]", item.index);
        }
    }
    size_t copies = world_value_count(fields[INSTANCES].value);
    size_t colors = world_value_count(fields[COLORS].value);
    return colors == 0 || colors == copies ||
           world_fail(w, WORLD_INVALID, "has %zu instances and %zu colors; give one for each", copies, colors);
}

void drawing_install(world *w)
{
    static const data_kind mesh = {{"mesh", "Draws the entity's geometry in its material.", WORLD_FIELDS(mesh_fields)}};
    static const data_kind others[] = {
        {{"entityType", "What sort of thing the entity is.", WORLD_FIELDS(type_fields)}},
        {{"object3DRef", "Settings of the object that stands for the entity in a client.",
          WORLD_FIELDS(object_fields)}},
        {{"instancedMesh", "Draws the entity's geometry many times.", WORLD_FIELDS(instanced_fields)},
         .check = check_instances},
    };
    scene_of(w)->mesh = kinds_add(w, &mesh);
    for (size_t i = 0; i < WORLD_COUNT(others); i++) {
        kinds_add(w, &others[i]);
    }
}
