// Getters and setters for single properties.

#include <inttypes.h>
#include <math.h>

#include "base/value.h"
#include "runtime/runtime.h"
#include "store/field.h"
#include "store/query.h"

world_property world_find_property(world *w, const char *address)
{
    world_property property = store_find_property(&w->store, address, &w->error);
    return schema_pin(property.schema) != NULL ? property : missed_property_note(w, address);
}

static const world_field *field_of(world_property property)
{
    return &property.schema->def.fields.items[property.field];
}

static bool is_present(world_id id, world_property property)
{
    return property.schema != NULL && property.field < property.schema->def.fields.count &&
           property.lane <= type_infos[field_of(property)->type].float_lanes && schema_has_id(property.schema, id);
}

static world_datum datum_of(world_id id, world_property property)
{
    return field_datum(&property.schema->columns[property.field], id_slot(id));
}

// A row that lacks a component is no error to a getter, but a property that was not found is. The error is no part of
// the state, and no world is defined const, so a getter may set it.
static bool can_get(const world *w, world_id id, world_property property)
{
    return property.schema != NULL ? is_present(id, property) : missed_property_fail((world *)w, property);
}

// Zeroes unless the property is there, whole, and of this type.
static world_datum get(const world *w, world_id id, world_property property, world_type type)
{
    bool fits = can_get(w, id, property) && property.lane == 0 && field_of(property)->type == type;
    return fits ? datum_of(id, property) : (world_datum){.lanes = {0}};
}

static bool check_present(world *w, world_id id, world_property property)
{
    if (is_present(id, property)) {
        return true;
    }
    if (property.schema == NULL) {
        return missed_property_fail(w, property);
    }
    if (schema_has_id(property.schema, id)) {
        return world_fail(w, WORLD_INVALID, "%s has no such field or lane", property.schema->def.name);
    }
    if (!schema_is_component(property.schema)) {
        return world_fail(w, WORLD_NOT_FOUND, "%s has no row %" PRIu64, property.schema->def.name, id);
    }
    if (!entity_exists(&w->store, id)) {
        return entity_fail_missing(id, &w->error);
    }
    return world_fail(w, WORLD_NOT_FOUND, "%s has no %s", entity_label_of(&w->store, id).text,
                      property.schema->def.name);
}

static bool fail_within(world *w, world_property property)
{
    return world_error_within(&w->error, "%s", property.schema->columns[property.field].name);
}

static bool may_set(world *w, world_id id, world_property property)
{
    if (!runtime_may_write(w) || !check_present(w, id, property)) {
        return false;
    }
    return !field_of(property)->read_only || world_fail(w, WORLD_FORBIDDEN, "is read-only") || fail_within(w, property);
}

static bool fail_type(world *w, world_property property, const char *given)
{
    const char *held = type_infos[property.lane > 0 ? WORLD_F32 : field_of(property)->type].name;
    world_fail(w, WORLD_INVALID, "holds %s, not %s", held, given);
    return fail_within(w, property);
}

static bool may_set_whole(world *w, world_id id, world_property property, world_type type)
{
    return may_set(w, id, property) &&
           ((property.lane == 0 && field_of(property)->type == type) || fail_type(w, property, type_infos[type].name));
}

static bool put(world_id id, world_property property, world_datum datum)
{
    schema_write_field(property.schema, id_slot(id), property.field, &datum);
    return true;
}

static bool put_vector(world *w, world_id id, world_property property, world_datum datum)
{
    return field_check_vector(field_of(property), datum.lanes, &w->error) ? put(id, property, datum)
                                                                          : fail_within(w, property);
}

double world_get_number(const world *w, world_id id, world_property property)
{
    if (!can_get(w, id, property)) {
        return 0;
    }
    world_datum datum = datum_of(id, property);
    world_type type = field_of(property)->type;
    if (type_infos[type].float_lanes > 1) {
        return property.lane > 0 ? datum.lanes[property.lane - 1] : 0;
    }
    if (type == WORLD_BOOL || type == WORLD_ENUM) {
        return type == WORLD_BOOL ? datum.boolean : datum.choice;
    }
    return type == WORLD_ENTITY || type_infos[type].is_handle ? 0 : datum.number;
}

bool world_set_number(world *w, world_id id, world_property property, double number)
{
    if (!may_set(w, id, property)) {
        return false;
    }
    const world_field *field = field_of(property);
    const type_info *type = &type_infos[field->type];
    if (field->type == WORLD_ENTITY || type->is_handle || (type->float_lanes > 1 && property.lane == 0)) {
        return fail_type(w, property, "a number");
    }
    if (!isfinite(number)) {
        world_fail(w, WORLD_INVALID, "holds only finite numbers");
        return fail_within(w, property);
    }
    if (field->type == WORLD_BOOL) {
        return put(id, property, (world_datum){.boolean = number >= 0.5});
    }
    number = type->is_integer || field->type == WORLD_ENUM ? round(number) : number;
    if (field->type == WORLD_ENUM) {
        bool is_choice = number >= 0 && number < (double)field_choice_count(field);
        return is_choice ? put(id, property, (world_datum){.choice = (uint32_t)number})
                         : world_fail(w, WORLD_INVALID, "has no choice %g", number) || fail_within(w, property);
    }
    if (!field_check_number(field, number, &w->error)) {
        return fail_within(w, property);
    }
    if (type->float_lanes <= 1) {
        return put(id, property, (world_datum){.number = number});
    }
    world_datum datum = datum_of(id, property);
    datum.lanes[property.lane - 1] = (float)number;
    return put_vector(w, id, property, datum);
}

static bool set_lanes(world *w, world_id id, world_property property, world_type type, world_datum datum)
{
    if (!may_set_whole(w, id, property, type)) {
        return false;
    }
    for (size_t lane = 0; lane < type_infos[type].float_lanes; lane++) {
        if (!field_check_number(field_of(property), datum.lanes[lane], &w->error)) {
            return fail_within(w, property);
        }
    }
    return put_vector(w, id, property, datum);
}

world_vec3 world_get_vec3(const world *w, world_id id, world_property property)
{
    return get(w, id, property, WORLD_VEC3).vec3;
}

bool world_set_vec3(world *w, world_id id, world_property property, world_vec3 vector)
{
    return set_lanes(w, id, property, WORLD_VEC3, (world_datum){.vec3 = vector});
}

world_quat world_get_quat(const world *w, world_id id, world_property property)
{
    return get(w, id, property, WORLD_QUAT).quat;
}

bool world_set_quat(world *w, world_id id, world_property property, world_quat rotation)
{
    return set_lanes(w, id, property, WORLD_QUAT, (world_datum){.quat = rotation});
}

world_entity world_get_entity(const world *w, world_id id, world_property property)
{
    return get(w, id, property, WORLD_ENTITY).entity;
}

bool world_set_entity(world *w, world_id id, world_property property, world_entity entity)
{
    if (entity == 0) {
        return may_set_whole(w, id, property, WORLD_ENTITY) && world_set_value(w, id, property, (world_value){0});
    }
    return may_set_whole(w, id, property, WORLD_ENTITY) && runtime_may_change(w, entity) &&
           put(id, property, (world_datum){.entity = entity});
}

const char *world_get_text(const world *w, world_id id, world_property property)
{
    return text_or_empty(get(w, id, property, WORLD_STRING).text);
}

bool world_set_text(world *w, world_id id, world_property property, const char *text)
{
    return may_set_whole(w, id, property, WORLD_STRING) && runtime_accept_text(w, text) &&
           put(id, property, (world_datum){.text = text});
}

world_value world_get_value(const world *w, world_id id, world_property property)
{
    bool fits = can_get(w, id, property) && type_infos[field_of(property)->type].is_handle;
    return fits ? column_value(&property.schema->columns[property.field], id_slot(id)) : (world_value){0};
}

bool world_set_value(world *w, world_id id, world_property property, world_value value)
{
    if (!may_set(w, id, property)) {
        return false;
    }
    if (property.lane > 0) {
        return (value_expect(value, WORLD_NUMBER, &w->error) || fail_within(w, property)) &&
               world_set_number(w, id, property, world_value_number(value));
    }
    world_writer scratch = {0};
    world_datum datum = datum_of(id, property);
    bool read = runtime_accept_value(w, &value, &scratch) &&
                field_read_over(&w->store, field_of(property), value, &datum, &w->error);
    bool done = read ? put(id, property, datum) : fail_within(w, property);
    world_writer_free(&scratch);
    return done;
}

bool world_describe_property(world *w, world_id id, world_property property, world_writer *writer, const char *key)
{
    if (!check_present(w, id, property)) {
        return false;
    }
    world_datum datum = datum_of(id, property);
    if (property.lane > 0 && field_of(property)->type != WORLD_F32) {
        world_write_float(writer, key, datum.lanes[property.lane - 1]);
    } else {
        field_write(field_of(property), &datum, writer, key);
    }
    return true;
}
