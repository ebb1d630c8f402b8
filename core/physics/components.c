// The components of physics. Users see one `physics` with two parts; each part is a component of its own, so that a
// property such as "physics.rigidbody.mass" has its own column.

#include "base/value.h"
#include "physics/physics.h"
#include "store/field.h"

#define AXES                                                                                                           \
    .choices = (const char *const[])                                                                                   \
    {                                                                                                                  \
        "none", "x", "y", "xy", "z", "xz", "yz", "xyz", NULL                                                           \
    }
#define MOST 1e9

static const world_field body_fields[] = {
    [BODY_TYPE] = {"type", WORLD_ENUM, "A kinematic body moves only as it is told, and a static one not at all.",
                   .choices = (const char *const[]){"dynamic", "kinematic", "static", NULL}},
    [BODY_MASS] = {"mass", WORLD_F32, "In kilograms. Until it is given, it follows from the colliders.", .max = MOST},
    [BODY_GRAVITY_SCALE] = {"gravityScale", WORLD_F32, "How much of the world's gravity it feels.", {1}},
    [BODY_VELOCITY] = {"linearVelocity", WORLD_VEC3, "Of the centre of mass, in the world's space."},
    [BODY_SPIN] = {"angularVelocity", WORLD_VEC3, "In radians per second, about this axis of the world's."},
    [BODY_LINEAR_DAMPING] = {"linearDamping", WORLD_F32, "The rate at which it slows, per second.", .max = MOST},
    [BODY_ANGULAR_DAMPING] = {"angularDamping", WORLD_F32, "The rate at which its turning slows, per second.",
                              .max = MOST},
    [BODY_CENTER_OF_MASS] = {"centerOfMass", WORLD_VALUE, "A vector in the entity's space; null: the colliders'."},
    [BODY_FORCE] = {"force", WORLD_VEC3, "In newtons, for the next tick only."},
    [BODY_TORQUE] = {"torque", WORLD_VEC3, "In newton metres, for the next tick only."},
    [BODY_LOCK_POSITION] = {"lockPosition", WORLD_ENUM, "The world's axes along which it cannot move.", AXES},
    [BODY_LOCK_ROTATION] = {"lockRotation", WORLD_ENUM, "The world's axes about which it cannot turn.", AXES},
    [BODY_CAN_SLEEP] = {"canSleep", WORLD_BOOL, "Whether it stops being simulated while it rests.", {1}},
};

static const world_field collider_fields[] = {
    FORM_FIELDS,
    [COLLIDER_DENSITY] = {"density", WORLD_F32, "In kilograms per cubic metre.", {1}, .min = 1e-6, .max = MOST},
    [COLLIDER_FRICTION] = {"friction", WORLD_F32, "Two colliders use the geometric mean.", {0.5}, .max = MOST},
    [COLLIDER_RESTITUTION] = {"restitution", WORLD_F32, "Two colliders use the greater.", .max = 1},
    [COLLIDER_LAYER] = {"layer", WORLD_U32, "A bit for each layer that it is on.", {1}},
    [COLLIDER_MASK] = {"mask", WORLD_U32, "A bit for each layer that it collides with.", {UINT32_MAX}},
    [COLLIDER_REPORTS] = {"reportContacts", WORLD_BOOL, "Whether its contacts emit physics:contact."},
};

static const world_field zone_fields[] = {
    FORM_FIELDS,
    [ZONE_MASK] = {"mask", WORLD_U32, "A bit for each layer that it notices.", {UINT32_MAX}},
    [ZONE_ENABLED] = {"enabled", WORLD_BOOL, "Nothing is inside a disabled zone.", {1}},
    [ZONE_STATICS] = {"statics", WORLD_BOOL, "Whether it notices static colliders too."},
};

enum { PART_BODY, PART_COLLIDER, PART_COUNT };

static const world_field part_fields[] = {
    [PART_BODY] = {"rigidbody", WORLD_VALUE, "As physics.rigidbody; null removes it.", .shape = WORLD_OBJECT},
    [PART_COLLIDER] = {"collider", WORLD_VALUE, "As physics.collider; null removes it.", .shape = WORLD_OBJECT},
};

// One part, or a zone: `context` is its schema

static bool check_body(world *w, const world_datum *given)
{
    static const world_field centre = {.name = "centerOfMass", .type = WORLD_VEC3, .min = -1e6, .max = 1e6};
    world_datum unused;
    if (given[BODY_MASS].given.bytes != NULL && !((float)given[BODY_MASS].number > 0)) {
        world_fail(w, WORLD_INVALID, "must be more than 0; for a body that nothing can move, set `type`");
        return world_error_within(&w->error, "mass");
    }
    return value_is_nothing(given[BODY_CENTER_OF_MASS].given) ||
           field_read(NULL, &centre, given[BODY_CENTER_OF_MASS].given, &unused, &w->error) ||
           world_error_within(&w->error, "%s", centre.name);
}

static bool check_one(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    const world_schema *schema = context;
    if (schema == physics_of(w)->mirror.bodies) {
        return check_body(w, given);
    }
    world_datum after[FORM_FIELD_COUNT];
    bool is_change = schema_has_id(schema, entity);
    bool is_reshaped = !is_change;
    for (size_t i = 0; i < FORM_FIELD_COUNT; i++) {
        bool is_kept = is_change && given[i].given.bytes == NULL;
        after[i] = is_kept ? field_datum(&schema->columns[i], id_slot(entity)) : given[i];
        is_reshaped |= !is_kept;
    }
    return !is_reshaped || shapes_check(w, &physics_of(w)->mirror.shapes, after, entity);
}

static bool apply_one(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    world_schema *schema = context;
    const physics *self = physics_of(w);
    if (!world_add(w, entity, schema) ||
        (schema != self->mirror.solids[SOLID_ZONE] && !world_add(w, entity, self->marker))) {
        return false;
    }
    schema_write_given(schema, id_slot(entity), given);
    if (schema != self->mirror.bodies) {
        shapes_ask(w, given);
    }
    return true;
}

static void describe_elsewhere(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
}

// Both parts: `context` is the module

static world_schema *schema_of_part(const physics *self, size_t part)
{
    return part == PART_BODY ? self->mirror.bodies : self->mirror.solids[SOLID_COLLIDER];
}

static bool read_part(world *w, const world_schema *schema, world_entity entity, world_value value, world_datum *data)
{
    return fields_read_for(&w->store, schema->def.fields, value, schema, entity, data, &w->error);
}

static bool check_both(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    for (size_t part = 0; part < PART_COUNT; part++) {
        world_schema *schema = schema_of_part(context, part);
        world_datum data[WORLD_MAX_FIELDS];
        if (!value_is_nothing(given[part].given) && !(read_part(w, schema, entity, given[part].given, data) &&
                                                      check_one(w, entity, given[part].given, data, schema))) {
            return world_error_within(&w->error, "%s", part_fields[part].name);
        }
    }
    return true;
}

static bool apply_both(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    const physics *self = context;
    bool applied = world_add(w, entity, self->marker);
    for (size_t part = 0; applied && part < PART_COUNT; part++) {
        world_schema *schema = schema_of_part(self, part);
        world_value own = given[part].given;
        world_datum data[WORLD_MAX_FIELDS];
        if (world_value_shape(own) == WORLD_NULL) {
            applied = world_remove(w, entity, schema);
        } else if (own.bytes != NULL) {
            applied = read_part(w, schema, entity, own, data) && apply_one(w, entity, own, data, schema);
        }
    }
    return applied;
}

static bool remove_both(world *w, world_entity entity, void *context)
{
    const physics *self = context;
    return world_remove(w, entity, self->marker) && world_remove(w, entity, self->mirror.bodies) &&
           world_remove(w, entity, self->mirror.solids[SOLID_COLLIDER]);
}

// A mass of 0 is left out, so that what is written can be set again.
static void describe_part(const world_schema *schema, size_t slot, size_t part, world_writer *writer)
{
    world_write_object(writer, part_fields[part].name);
    for (size_t i = 0; i < schema->def.fields.count; i++) {
        const world_field *field = &schema->def.fields.items[i];
        world_datum datum = field_datum(&schema->columns[i], slot);
        if (part != PART_BODY || i != BODY_MASS || datum.number > 0) {
            field_write(field, &datum, writer, field->name);
        }
    }
    world_write_end(writer);
}

static void describe_both(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    const physics *self = context;
    size_t slot = id_slot(entity);
    if (!schema_has(self->marker, slot) && !schema_has(schema_of_part(self, PART_BODY), slot) &&
        !schema_has(schema_of_part(self, PART_COLLIDER), slot)) {
        return;
    }
    world_write_object(writer, key);
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (schema_has(schema_of_part(self, part), slot)) {
            describe_part(schema_of_part(self, part), slot, part, writer);
        }
    }
    world_write_end(writer);
}

static world_schema *add_one(world *w, const world_schema_def *def, bool is_part)
{
    world_schema *schema = world_register_component(w, def);
    world_register_component_factory(
        w, &(world_component_factory_def){def->name, def->description, def->fields, check_one, apply_one,
                                          .describe = is_part ? describe_elsewhere : NULL, .context = schema});
    return schema;
}

void components_install(world *w, physics *self)
{
    static const world_schema_def both = {"physics", "A rigid body, a collider, or both."};
    static const world_schema_def body = {"physics.rigidbody", "Makes a body of the colliders here and below.",
                                          WORLD_FIELDS(body_fields)};
    static const world_schema_def collider = {"physics.collider", "A solid shape. With no body, it is static.",
                                              WORLD_FIELDS(collider_fields)};
    static const world_schema_def zone = {"zone", "A region that tells when bodies enter and leave it.",
                                          WORLD_FIELDS(zone_fields)};
    self->marker = world_register_component(w, &both);
    self->mirror.bodies = add_one(w, &body, true);
    self->mirror.solids[SOLID_COLLIDER] = add_one(w, &collider, true);
    self->mirror.solids[SOLID_ZONE] = add_one(w, &zone, false);
    world_register_component_factory(w, &(world_component_factory_def){both.name, both.description,
                                                                       WORLD_FIELDS(part_fields), check_both,
                                                                       apply_both, remove_both, describe_both, self});
}
