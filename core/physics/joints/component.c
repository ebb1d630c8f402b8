// The `joint` component: its fields, and what is refused.

#include "base/value.h"
#include "physics/physics.h"
#include "scene/scene.h"
#include "store/field.h"

#define EITHER_WAY .min = -JOINT_FARTHEST, .max = JOINT_FARTHEST

static const world_field fields[] = {
    [JOINT_TYPE] = {"type", WORLD_ENUM, "Which motions it forbids.",
                    .choices = (const char *const[]){"ball", "fixed", "distance", "hinge", NULL}},
    [JOINT_BODY] = {"body", WORLD_ENTITY, "Null is the nearest body, from this entity upwards."},
    [JOINT_OTHER] = {"other", WORLD_ENTITY, "A body or a static collider; null is the world."},
    [JOINT_ANCHOR] = {"anchor", WORLD_VEC3, "In the body's space.", EITHER_WAY},
    [JOINT_OTHER_ANCHOR] = {"otherAnchor", WORLD_VALUE, "A vector in the other's space; null: from the poses."},
    [JOINT_AXIS] = {"axis", WORLD_VEC3, "Of a hinge, in the body's space.", {0, 1, 0}},
    [JOINT_REST_ROTATION] = {"restRotation", WORLD_VALUE, "The body's, in the other's space; null: from the poses."},
    [JOINT_LENGTH] = {"length", WORLD_F32, "At rest; negative: from the poses.", {-1}, EITHER_WAY},
    [JOINT_MIN] = {"min", WORLD_F32, "The least angle or distance.", {-JOINT_FARTHEST}, EITHER_WAY},
    [JOINT_MAX] = {"max", WORLD_F32, "The greatest angle or distance.", {JOINT_FARTHEST}, EITHER_WAY},
    [JOINT_FREQUENCY] = {"frequency", WORLD_F32, "In hertz. Makes a distance joint a spring.", .max = 1000},
    [JOINT_DAMPING_RATIO] = {"dampingRatio", WORLD_F32, "Of the spring; at 1 it does not overshoot.", .max = 1000},
    [JOINT_MOTOR_SPEED] = {"motorSpeed", WORLD_F32, "Of a hinge, in radians per second.", EITHER_WAY},
    [JOINT_MOTOR_TORQUE] = {"motorTorque", WORLD_F32, "The most that the motor gives; 0 is no motor.", .max = 1e12},
    [JOINT_COLLIDE] = {"collide", WORLD_BOOL, "Whether the two bodies collide with each other."},
    [JOINT_ENABLED] = {"enabled", WORLD_BOOL, "A disabled joint holds nothing.", {1}},
    [JOINT_ANGLE] = {"angle", WORLD_F32, "How far a hinge has turned from its rest rotation.", EITHER_WAY},
};

static const world_field link_fields[] = {
    [LINK_JOINT] = {"joint", WORLD_ENTITY, .indexed = true, .read_only = true},
    [LINK_BODY] = {"body", WORLD_ENTITY, .indexed = true, .read_only = true},
    [LINK_OTHER] = {"other", WORLD_ENTITY, .indexed = true, .read_only = true},
    [LINK_TYPE] = {"type", WORLD_U32, .read_only = true},
    [LINK_DIGEST] = {"digest", WORLD_U64, .read_only = true},
    [LINK_IMPULSES] = {"firstImpulses", WORLD_VEC3, .read_only = true},
    {"secondImpulses", WORLD_VEC3, .read_only = true},
    {"freeImpulses", WORLD_VEC3, .read_only = true},
};

static const world_field vector_form = {.name = "otherAnchor", .type = WORLD_VEC3};
static const world_field rotation_form = {.name = "restRotation", .type = WORLD_QUAT};

static bool read_form(const world_field *form, world_value value, world_datum *datum)
{
    return !value_is_nothing(value) && field_read(NULL, form, value, datum, NULL);
}

bool joints_other_anchor(const joint_set *self, size_t slot, vec3 *anchor)
{
    world_datum datum = {0};
    bool is_known = read_form(&vector_form, column_value(&self->components->columns[JOINT_OTHER_ANCHOR], slot), &datum);
    *anchor = datum.vec3;
    return is_known;
}

bool joints_rest_rotation(const joint_set *self, size_t slot, world_quat *rotation)
{
    world_datum datum = {0};
    bool is_known =
        read_form(&rotation_form, column_value(&self->components->columns[JOINT_REST_ROTATION], slot), &datum);
    *rotation = world_quat_normalize(datum.quat);
    return is_known;
}

world_entity joints_body_at(const world *w, world_entity entity)
{
    const mirror *view = &physics_of(w)->mirror;
    if (!entity_exists(&w->store, entity)) {
        return 0;
    }
    for (size_t slot = id_slot(entity); slot != NO_SLOT; slot = scene_parent_slot(scene_of(w), slot)) {
        if (schema_has(view->bodies, slot)) {
            return table_id(w->store.entities, slot);
        }
    }
    return schema_has(view->solids[SOLID_COLLIDER], id_slot(entity)) ? entity : 0;
}

// Checking

static bool refuse(world *w, size_t field, const char *cause)
{
    world_fail(w, WORLD_INVALID, "%s", cause);
    return world_error_within(&w->error, "%s", fields[field].name);
}

static bool check_form(world *w, const world_field *form, world_value value)
{
    world_datum unused = {0};
    return value_is_nothing(value) || field_read(NULL, form, value, &unused, &w->error) ||
           world_error_within(&w->error, "%s", form->name);
}

// An entity of a level or a prefab may get its components, or its parent, after the joint does.
static bool is_unfinished(const world *w, world_entity entity, world_entity holder, bool are_all_fitted)
{
    const scene *objects = scene_of(w);
    for (size_t slot = id_slot(entity); slot != NO_SLOT; slot = scene_parent_slot(objects, slot)) {
        bool may_get_more = !are_all_fitted && slot != id_slot(holder) && bitset_has(&w->unborn, slot);
        if (may_get_more || schema_has(objects->awaiting, slot)) {
            return true;
        }
    }
    return false;
}

static bool check_bodies(world *w, world_entity holder, const world_datum *after, bool are_all_fitted)
{
    world_entity named[] = {after[JOINT_BODY].entity != 0 ? after[JOINT_BODY].entity : holder,
                            after[JOINT_OTHER].entity};
    world_entity found[JOINT_ENDS];
    for (size_t end = 0; end < JOINT_ENDS; end++) {
        bool is_judged = entity_exists(&w->store, named[end]) && !is_unfinished(w, named[end], holder, are_all_fitted);
        found[end] = is_judged ? joints_body_at(w, named[end]) : named[end];
        if (is_judged && found[end] == 0) {
            world_fail(w, WORLD_INVALID, "%s has no rigid body or collider",
                       entity_label_of(&w->store, named[end]).text);
            return world_error_within(&w->error, "%s", fields[JOINT_BODY + end].name);
        }
    }
    return found[0] == 0 || found[0] != found[1] || refuse(w, JOINT_OTHER, "a body cannot be joined to itself");
}

static bool check(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    const world_schema *schema = context;
    world_datum after[JOINT_FIELD_COUNT];
    for (size_t i = 0; i < JOINT_FIELD_COUNT; i++) {
        bool is_kept = schema_has_id(schema, entity) && given[i].given.bytes == NULL;
        after[i] = is_kept ? field_datum(&schema->columns[i], id_slot(entity)) : given[i];
    }
    scene_of(w)->has_doubt |= entity == 0;
    if (is_zero(after[JOINT_AXIS].vec3)) {
        return refuse(w, JOINT_AXIS, "must not be zero");
    }
    if ((float)after[JOINT_MIN].number > (float)after[JOINT_MAX].number) {
        return refuse(w, JOINT_MIN, "must not be more than `max`");
    }
    if (after[JOINT_TYPE].choice == JOINT_DISTANCE && after[JOINT_MAX].number < 0) {
        return refuse(w, JOINT_MAX, "a distance cannot be negative");
    }
    return check_form(w, &vector_form, given[JOINT_OTHER_ANCHOR].given) &&
           check_form(w, &rotation_form, given[JOINT_REST_ROTATION].given) &&
           (!after[JOINT_ENABLED].boolean || check_bodies(w, entity, after, false));
}

static bool check_references(world *w, world_entity entity)
{
    const world_schema *schema = physics_of(w)->joints.components;
    if (!schema_has_id(schema, entity) || !COLUMN_GET(&schema->columns[JOINT_ENABLED], bool, id_slot(entity))) {
        return true;
    }
    world_datum ends[JOINT_OTHER + 1] = {0};
    for (size_t field = JOINT_BODY; field <= JOINT_OTHER; field++) {
        ends[field] = field_datum(&schema->columns[field], id_slot(entity));
    }
    return check_bodies(w, entity, ends, true) || world_error_within(&w->error, "components.joint");
}

// Changing

static bool comes_from_poses(size_t field)
{
    return field == JOINT_OTHER_ANCHOR || field == JOINT_REST_ROTATION || field == JOINT_LENGTH || field == JOINT_ANGLE;
}

static void reset(world_schema *schema, size_t slot, size_t field)
{
    world_datum initial = field_initial(&fields[field]);
    schema_write_field(schema, slot, field, &initial);
}

static void forget_poses(world_schema *schema, size_t slot)
{
    for (size_t field = 0; field < JOINT_FIELD_COUNT; field++) {
        if (comes_from_poses(field)) {
            reset(schema, slot, field);
        }
    }
}

static bool apply(world *w, world_entity entity, world_value value, const world_datum *given, void *context)
{
    world_schema *schema = context;
    size_t slot = id_slot(entity);
    if (!world_add(w, entity, schema)) {
        return false;
    }
    for (size_t field = JOINT_BODY; field <= JOINT_OTHER; field++) {
        if (given[field].given.bytes != NULL &&
            given[field].entity != COLUMN_GET(&schema->columns[field], world_entity, slot)) {
            forget_poses(schema, slot);
        }
    }
    schema_write_given(schema, slot, given);
    return true;
}

static bool names_the_dead(const world_schema *schema, size_t slot, size_t field)
{
    world_entity entity = COLUMN_GET(&schema->columns[field], world_entity, slot);
    return entity != 0 && !entity_exists(schema->store, entity);
}

void joints_drop_the_dead(const joint_set *self, size_t slot)
{
    for (size_t field = JOINT_BODY; field <= JOINT_OTHER; field++) {
        if (names_the_dead(self->components, slot, field)) {
            reset(self->components, slot, field);
            forget_poses(self->components, slot);
            column_write(&self->components->columns[JOINT_ENABLED], slot, &(bool){false});
        }
    }
}

// A level that is written just after a deletion must not join the survivor to the world.
static void describe(world *w, world_entity entity, world_writer *writer, const char *key, void *context)
{
    const world_schema *schema = context;
    size_t slot = id_slot(entity);
    if (!schema_has(schema, slot)) {
        return;
    }
    bool is_broken = names_the_dead(schema, slot, JOINT_BODY) || names_the_dead(schema, slot, JOINT_OTHER);
    world_write_object(writer, key);
    for (size_t field = 0; field < JOINT_FIELD_COUNT; field++) {
        bool is_lost = (is_broken && comes_from_poses(field)) ||
                       (fields[field].type == WORLD_ENTITY && names_the_dead(schema, slot, field));
        world_datum datum = is_lost ? field_initial(&fields[field]) : field_datum(&schema->columns[field], slot);
        if (is_broken && field == JOINT_ENABLED) {
            datum.boolean = false;
        }
        field_write(&fields[field], &datum, writer, fields[field].name);
    }
    world_write_end(writer);
}

void joints_install(world *w, joint_set *self)
{
    static const world_schema_def joint = {"joint", "Holds a body to another, or to the world.", WORLD_FIELDS(fields)};
    static const world_schema_def rows = {"physics:jointLinks", NULL, WORLD_FIELDS(link_fields), .internal = true};
    scene_of(w)->check_references = check_references;
    self->links = store_add_table(&w->store, &rows, NULL);
    self->components = world_register_component(w, &joint);
    world_register_component_factory(w, &(world_component_factory_def){joint.name, joint.description, joint.fields,
                                                                       check, apply, .describe = describe,
                                                                       .context = self->components, .last = true});
}

void joints_free(joint_set *self)
{
    array_free(&self->suspects);
    array_free(&self->chosen_links);
    array_free(&self->constraints);
}
