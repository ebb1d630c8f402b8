// The `character` component, and the body and collider that come with it.

#include "physics/physics.h"
#include "store/field.h"

#define MOST 1e6

static const world_field character_fields[] = {
    [CHARACTER_RADIUS] = {"radius", WORLD_F32, "Of the capsule.", {0.4}, .min = 0.01, .max = 1000},
    [CHARACTER_HEIGHT] = {"height", WORLD_F32, "The capsule's full extent.", {1.8}, .min = 0.02, .max = 2000},
    [CHARACTER_SPEED] = {"speed", WORLD_F32, "In metres per second, at a full stick.", {5}, .max = MOST},
    [CHARACTER_ACCELERATION] =
        {"acceleration", WORLD_F32, "On the ground, in metres per second squared; for braking too.", {40}, .max = MOST},
    [CHARACTER_AIR_ACCELERATION] =
        {"airAcceleration", WORLD_F32, "In the air, in metres per second squared.", {8}, .max = MOST},
    [CHARACTER_JUMP_SPEED] =
        {"jumpSpeed", WORLD_F32, "Upwards, in metres per second; with 0 it cannot jump.", {5}, .max = MOST},
    [CHARACTER_STEP_HEIGHT] = {"stepHeight", WORLD_F32, "The highest step that it walks up.", {0.3}, .max = 1000},
    [CHARACTER_SLOPE_LIMIT] = {"slopeLimit", WORLD_F32, "The steepest ground, in radians.", {0.8}, .max = 1.5},
    [CHARACTER_GRAVITY_SCALE] = {"gravityScale", WORLD_F32, "Of gravity along y.", {1}, .min = -MOST, .max = MOST},
    [CHARACTER_PUSH_FORCE] = {"pushForce", WORLD_F32, "The most that it pushes with, in newtons.", {500}, .max = 1e9},
    [CHARACTER_FACES_MOVE] = {"facesMove", WORLD_BOOL, "Whether it turns its -z to where it is steered.", {1}},
    [CHARACTER_PLAYER] = {"player", WORLD_VALUE, "Whose input drives it; null: `move` and `jump` do.",
                          .shape = WORLD_TEXT},
    [CHARACTER_MOVE_ACTION] = {"moveAction", WORLD_STRING, "The player's stick.", .initial_text = "move"},
    [CHARACTER_JUMP_ACTION] = {"jumpAction", WORLD_STRING, "The player's button.", .initial_text = "jump"},
    [CHARACTER_MOVE] = {"move", WORLD_VEC2, "A stick along the world's x and z, held until it is changed."},
    [CHARACTER_JUMP] = {"jump", WORLD_BOOL, "Asks for a jump, in the next tick only."},
    [CHARACTER_VELOCITY] = {"velocity", WORLD_VEC3, "In the world's axes; on the ground, relative to that."},
    [CHARACTER_GROUNDED] = {"grounded", WORLD_BOOL, "Whether it stands on something. For reading.", .read_only = true},
    [CHARACTER_GROUND] = {"ground", WORLD_ENTITY, "The collider that it stands on. For reading.", .read_only = true},
};

static const world_field footing_fields[] = {
    [FOOTING_OWN_POSITION] = {"ownPosition", WORLD_VEC3, .read_only = true},
    [FOOTING_GROUND_POSITION] = {"groundPosition", WORLD_VEC3, .read_only = true},
    [FOOTING_GROUND_ROTATION] = {"groundRotation", WORLD_QUAT, .read_only = true},
    [FOOTING_RISE] = {"rise", WORLD_F32, .read_only = true},
};

void character_fit(physics *self, size_t slot)
{
    const column *own = self->characters.schema->columns;
    world_schema *collider = self->mirror.solids[SOLID_COLLIDER];
    if (schema_has(collider, slot) && schema_has(self->mirror.bodies, slot)) {
        column_write_plain(&self->mirror.bodies->columns[BODY_TYPE], slot, &(uint32_t){BODY_KINEMATIC},
                           sizeof(uint32_t));
        column_write_plain(&collider->columns[FORM], slot, &(uint32_t){FORM_CAPSULE}, sizeof(uint32_t));
        column_write_plain(&collider->columns[FORM_RADIUS], slot, column_at(&own[CHARACTER_RADIUS], slot),
                           sizeof(float));
        column_write_plain(&collider->columns[FORM_HEIGHT], slot, column_at(&own[CHARACTER_HEIGHT], slot),
                           sizeof(float));
    }
}

static float size_after(const world_schema *schema, world_entity entity, const world_datum *given, size_t field)
{
    bool is_kept = given[field].given.bytes == NULL && schema_has_id(schema, entity);
    return is_kept ? COLUMN_GET(&schema->columns[field], float, id_slot(entity)) : (float)given[field].number;
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    const physics *self = context;
    float radius = size_after(self->characters.schema, entity, given, CHARACTER_RADIUS);
    float height = size_after(self->characters.schema, entity, given, CHARACTER_HEIGHT);
    if (height < 2 * radius) {
        world_fail(w, WORLD_INVALID, "must be at least twice the radius of %g, not %g", radius, height);
        return world_error_within(&w->error, "height");
    }
    return true;
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    physics *self = context;
    world_schema *parts[] = {self->characters.schema, self->marker, self->mirror.bodies,
                             self->mirror.solids[SOLID_COLLIDER]};
    for (size_t i = 0; i < WORLD_COUNT(parts); i++) {
        if (!world_add(w, entity, parts[i])) {
            return false;
        }
    }
    size_t slot = id_slot(entity);
    schema_write_given(self->characters.schema, slot, given);
    character_fit(self, slot);

    // A body that was falling when it became a character would go on at that speed for ever.
    column_write(&self->mirror.bodies->columns[BODY_VELOCITY], slot, &(vec3){0});
    column_write(&self->mirror.bodies->columns[BODY_SPIN], slot, &(vec3){0});
    return true;
}

static bool remove_all(world *w, world_entity entity, void *context)
{
    const physics *self = context;
    if (!schema_has_id(self->characters.schema, entity)) {
        return true;
    }
    schema_remove(self->characters.footings, id_slot(entity) / PAGE_SLOTS, bit_of(id_slot(entity)));
    return world_remove(w, entity, self->characters.schema) && world_remove_component_now(w, "physics", entity);
}

void characters_install(physics *self)
{
    static const world_schema_def footings = {"physics:footings", NULL, WORLD_FIELDS(footing_fields), .internal = true};
    static const world_schema_def def = {"character", "A capsule that walks, centred on the entity's origin.",
                                         WORLD_FIELDS(character_fields)};
    world *w = self->world;
    self->characters.footings = store_add_component(&w->store, &footings, NULL);
    self->characters.schema = world_register_component(w, &def);
    world_register_component_factory(w,
                                     &(world_component_factory_def){def.name, def.description, def.fields, check, apply,
                                                                    remove_all, .context = self, .last = true});
    events_declare(self->world, &character_jump_event);
    events_declare(self->world, &character_land_event);
}

void characters_free(character_set *self)
{
    array_free(&self->riders);
    array_free(&self->moved);
    array_free(&self->displaced);
    array_free(&self->rotations);
    array_free(&self->reports);
    array_free(&self->near.obstacles);
    array_free(&self->near.shifts);
}
