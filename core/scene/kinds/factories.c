// The kinds of entity that are a plain shape. The others come with their components.

#include "scene/features.h"
#include "scene/kinds/kinds.h"
#include "scene/resources.h"

// A shape's params are these two, and then fields of its geometry.
enum { COLOR, MATERIAL, DIMENSIONS };

// clang-format off
#define LOOK_PARAMS \
    {"color", WORLD_COLOR, "Gives it a material of this colour.", WHITE, RANGE_UNIT}, \
    {"material", WORLD_STRING, "The name of a shared material."}
#define RADIUS_PARAM {"radius", WORLD_F32, "In metres.", {0.5}, RANGE_POSITIVE}
// clang-format on

static const world_field box_params[] = {
    LOOK_PARAMS,
    {"size", WORLD_VEC3, "The full extent, in metres.", {1, 1, 1}, RANGE_POSITIVE},
};
static const world_field sphere_params[] = {LOOK_PARAMS, RADIUS_PARAM};
static const world_field upright_params[] = {
    LOOK_PARAMS,
    RADIUS_PARAM,
    {"height", WORLD_F32, "The full extent along y, in metres.", {1}, RANGE_POSITIVE},
};

typedef struct shape {
    const char *kind, *description;
    world_fields params;
    const char *geometry; // the name of the one with default dimensions: '#' and the shape's
} shape;

static const shape shapes[] = {
    {"cube", "A box, of side 1 by default.", WORLD_FIELDS(box_params), "#box"},
    {"sphere", "A sphere, of diameter 1 by default.", WORLD_FIELDS(sphere_params), "#sphere"},
    {"plane", "A rectangle in x and z, facing up.", WORLD_FIELDS(box_params), "#plane"},
    {"cylinder", "A cylinder along y.", WORLD_FIELDS(upright_params), "#cylinder"},
    {"cone", "A cone that points up.", WORLD_FIELDS(upright_params), "#cone"},
    {"capsule", "A capsule along y.", WORLD_FIELDS(upright_params), "#capsule"},
};

// Closes the object, sets the component from it, and frees it.
static bool finish(world *w, const char *component, world_entity entity, world_writer *value)
{
    world_write_end_sorted(value);
    bool done = component_set(w, component, entity, world_writer_value(value));
    world_writer_free(value);
    return done;
}

static bool add_geometry(world *w, world_entity entity, const shape *self, const world_datum *params)
{
    bool is_default = true;
    for (size_t i = DIMENSIONS; i < self->params.count; i++) {
        is_default = is_default && params[i].given.bytes == NULL;
    }
    if (is_default && resources_share(&scene_of(w)->pools[POOL_GEOMETRIES], id_slot(entity), self->geometry)) {
        return true;
    }
    world_writer value = {0};
    world_write_object(&value, NULL);
    world_write_text(&value, "shape", self->geometry + 1);
    for (size_t i = DIMENSIONS; i < self->params.count; i++) {
        world_write_value(&value, self->params.items[i].name, params[i].given);
    }
    return finish(w, "meshGeometry", entity, &value);
}

static bool add_material(world *w, world_entity entity, const char *field, world_value given)
{
    if (given.bytes == NULL) {
        return true;
    }
    world_writer value = {0};
    world_write_object(&value, NULL);
    world_write_value(&value, field, given);
    return finish(w, "material", entity, &value);
}

// The colour comes in a step of its own, so that it tints this entity and not all that share the material.
static bool create_shape(world *w, world_entity entity, const world_datum *params, void *context)
{
    return add_material(w, entity, "name", params[MATERIAL].given) &&
           add_material(w, entity, "color", params[COLOR].given) && add_geometry(w, entity, context, params) &&
           world_add(w, entity, scene_of(w)->mesh);
}

static bool check_shape(world *w, const world_datum *params, void *context)
{
    return params[MATERIAL].text[0] == 0 ||
           resources_require(w, &scene_of(w)->pools[POOL_MATERIALS], params[MATERIAL].text) ||
           world_error_within(&w->error, "material");
}

void factories_install(world *w)
{
    world_register_factory(w, &(world_factory_def){.name = "empty", .description = "A transform and nothing else."});
    for (const shape *each = shapes; each < shapes + WORLD_COUNT(shapes); each++) {
        world_register_factory(w, &(world_factory_def){each->kind, each->description, each->params, create_shape,
                                                       (void *)each, check_shape});
    }
}
