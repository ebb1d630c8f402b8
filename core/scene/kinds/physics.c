// A body and its collider, as data.

#include "base/value.h"
#include "scene/kinds/kinds.h"
#include "store/field.h"

static const world_field rigidbody_fields[] = {
    {"type", WORLD_ENUM, CHOICES("dynamic", "kinematic", "static")},
    {"mass", WORLD_F32, .initial = {1}, RANGE_POSITIVE},
    {"gravityScale", WORLD_F32, .initial = {1}},
    {"linearVelocity", WORLD_VEC3},
    {"angularVelocity", WORLD_VEC3},
    {"linearDamping", WORLD_F32, RANGE_NOT_NEGATIVE},
    {"angularDamping", WORLD_F32, RANGE_NOT_NEGATIVE},
    {"centerOfMass", WORLD_VEC3},
    {"force", WORLD_VEC3},
};

static const world_field collider_fields[] = {
    {"shape", WORLD_ENUM, CHOICES("box", "sphere", "capsule", "cylinder", "plane", "hull", "mesh")},
    {"size", WORLD_VEC3, .initial = {1, 1, 1}, RANGE_POSITIVE},
    {"radius", WORLD_F32, .initial = {0.5}, RANGE_POSITIVE},
    {"height", WORLD_F32, .initial = {1}, RANGE_POSITIVE},
    {"density", WORLD_F32, .initial = {1}, RANGE_POSITIVE},
    {"friction", WORLD_F32, .initial = {0.5}, RANGE_NOT_NEGATIVE},
    {"restitution", WORLD_F32, RANGE_UNIT},
};

static const world_field parts[] = {
    {"rigidbody", WORLD_VALUE,
     "type, mass, gravityScale, linearVelocity, angularVelocity, linearDamping, angularDamping, centerOfMass and "
     "force.",
     .shape = WORLD_OBJECT},
    {"collider", WORLD_VALUE, "shape, size, radius, height, density, friction and restitution.", .shape = WORLD_OBJECT},
};

static bool check(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    static const world_fields members[] = {WORLD_FIELDS(rigidbody_fields), WORLD_FIELDS(collider_fields)};
    world_datum data[WORLD_MAX_FIELDS];
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        if (!fields_read(NULL, members[i], given[i].value, false, data, &w->error)) {
            return world_error_within(&w->error, "%s", parts[i].name);
        }
    }
    return true;
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    world_schema *schema = context;
    if (!world_add(w, entity, schema)) {
        return false;
    }
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        component_write_merged(&schema->columns[i], id_slot(entity), given[i].given);
    }
    return true;
}

void physics_install(world *w)
{
    static const world_schema_def def = {"physics", "A rigid body and its collider.", WORLD_FIELDS(parts)};
    world_schema *schema = world_register_component(w, &def);
    world_register_component_factory(
        w, &(world_component_factory_def){def.name, def.description, def.fields, check, apply, .context = schema});
}
