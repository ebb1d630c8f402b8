// Checks plain data against fields. Every value that enters the world by a command or a level passes here.

#include <float.h>
#include <math.h>

#include "base/value.h"
#include "store/field.h"

// Anything less rounds to FLT_MAX at most, as the shortest digits of FLT_MAX itself do.
#define FLOAT_OVERFLOW 0x1.ffffffp127

bool field_check_number(const world_field *field, double number, world_error *error)
{
    const type_info *type = &type_infos[field->type];
    bool is_float = type->float_lanes > 0;
    if (is_float ? !(fabs(number) < FLOAT_OVERFLOW) : !(number >= type->min && number <= type->max)) {
        return world_error_set(error, WORLD_INVALID, "%.9g does not fit %s, which holds %.*g to %.*g", number,
                               is_float ? "f32" : type->name, is_float ? 8 : 17, type->min, is_float ? 8 : 17,
                               type->max);
    }
    if (type->is_integer && number != (double)(int64_t)number) {
        return world_error_set(error, WORLD_INVALID, "expected a whole number, not %.15g", number);
    }
    // A float that was stored at the edge of the range must be accepted when it comes back.
    bool inside = (number >= field->min && number <= field->max) ||
                  (is_float && ((float)number == (float)field->min || (float)number == (float)field->max));
    if (!inside && field_has_range(field)) {
        bool low = number < field->min;
        return world_error_set(error, WORLD_INVALID, "must be at %s %.15g, not %.15g", low ? "least" : "most",
                               low ? field->min : field->max, number);
    }
    return true;
}

bool field_check_vector(const world_field *field, const float *lanes, world_error *error)
{
    return field->type != WORLD_QUAT || lanes[0] != 0 || lanes[1] != 0 || lanes[2] != 0 || lanes[3] != 0 ||
           world_error_set(error, WORLD_INVALID, "all zeroes is no rotation; the identity is [0,0,0,1]");
}

static bool read_number(const world_field *field, world_value value, double *number, world_error *error)
{
    *number = world_value_number(value);
    return value_expect(value, WORLD_NUMBER, error) && field_check_number(field, *number, error);
}

static bool read_hex_color(const char *text, float *lanes, world_error *error)
{
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6 && digits != 8) || text[digits + 1] != 0) {
        return world_error_set(error, WORLD_INVALID, "expected a colour such as \"#ff8800\", not \"%.40s\"", text);
    }
    unsigned long bits = strtoul(text + 1, NULL, 16);
    unsigned lane_bits = digits == 3 ? 4 : 8;
    unsigned long full = (1UL << lane_bits) - 1;
    lanes[3] = 1;
    for (size_t lane = digits == 8 ? 4 : 3; lane > 0; lane--, bits >>= lane_bits) {
        lanes[lane - 1] = (float)(bits & full) / (float)full;
    }
    return true;
}

// Reads [x, y, z] or {"x": …}. A lane that an object leaves out stays as it is in `lanes`.
static bool read_lanes(const world_field *field, world_value value, float *lanes, world_error *error)
{
    const char *names = type_lane_names(field->type);
    size_t count = type_infos[field->type].float_lanes;
    world_shape shape = world_value_shape(value);
    size_t given = 0;
    if (field->type == WORLD_COLOR && shape == WORLD_TEXT) {
        return read_hex_color(world_value_text(value), lanes, error);
    }
    WORLD_EACH_ITEM(value, item) {
        const char *letter = item.key != NULL && strlen(item.key) == 1 ? strchr(names, item.key[0]) : NULL;
        if (item.key != NULL && letter == NULL) {
            world_error_set(error, WORLD_INVALID, "unknown field; the lanes are %s", names);
            return world_error_within(error, "%.100s", item.key);
        }
        size_t lane = letter != NULL ? (size_t)(letter - names) : item.index;
        double number;
        if (!read_number(field, item.value, &number, error)) {
            return letter != NULL ? world_error_within(error, "%c", *letter) : world_error_within(error, "[%zu]", lane);
        }
        if (lane < count) {
            lanes[lane] = (float)number;
        }
        given++;
    }
    if (field->type == WORLD_COLOR && shape == WORLD_ARRAY && given == 3) {
        lanes[given++] = 1;
    }
    if (shape == WORLD_ARRAY && given != count) {
        return world_error_set(error, WORLD_INVALID, "expected %zu numbers, not %zu", count, given);
    }
    if (shape != WORLD_ARRAY && shape != WORLD_OBJECT) {
        return world_error_set(error, WORLD_INVALID, "expected an array of %zu numbers, not %s", count,
                               value_shape_name(shape));
    }
    return field_check_vector(field, lanes, error);
}

static bool read_choice(const world_field *field, world_value value, uint32_t *choice, world_error *error)
{
    const char *text = text_or_empty(world_value_text(value));
    for (*choice = 0; field->choices[*choice] != NULL; ++*choice) {
        if (text_equal(field->choices[*choice], text) && world_value_shape(value) == WORLD_TEXT) {
            return true;
        }
    }
    text_guess guess = {.wanted = text};
    world_buffer names = {0};
    for (size_t i = 0; field->choices[i] != NULL; i++) {
        text_guess_offer(&guess, field->choices[i]);
        world_buffer_print(&names, "%s\"%s\"", i > 0 ? ", " : "", field->choices[i]);
    }
    world_error_set(error, WORLD_INVALID, "expected one of %.250s", world_buffer_text(&names));
    world_buffer_free(&names);
    return text_guess_suggest(&guess, error);
}

static bool read_entity(store *self, const world_field *field, world_value value, world_entity *entity,
                        world_error *error)
{
    const char *text = world_value_text(value);
    if (text != NULL && self != NULL && self->locals.find != NULL &&
        self->locals.find(self->locals.context, text, entity)) {
        return true;
    }
    bool awaited = text != NULL && self != NULL && self->awaited_key != NULL && text_equal(self->awaited_key, text);
    if (awaited || (value_is_nothing(value) && !field->required)) {
        *entity = 0;
        return true;
    }
    if (self == NULL) {
        return world_error_set(error, WORLD_INVALID, "cannot name an entity here");
    }
    *entity = entity_resolve(self, value, error);
    return *entity != 0;
}

bool field_read_over(store *self, const world_field *field, world_value value, world_datum *datum, world_error *error)
{
    datum->given = value;
    switch (field->type) {
    case WORLD_BOOL:
        datum->boolean = world_value_boolean(value);
        return value_expect(value, WORLD_BOOLEAN, error);
    case WORLD_ENTITY:
        return read_entity(self, field, value, &datum->entity, error);
    case WORLD_ENUM:
        return read_choice(field, value, &datum->choice, error);
    case WORLD_STRING:
        datum->text = text_or_empty(world_value_text(value));
        return (value_is_nothing(value) && !field->required) || value_expect(value, WORLD_TEXT, error);
    case WORLD_VALUE:
        datum->value = value;
        return field->shape == WORLD_ABSENT || (value_is_nothing(value) && !field->required) ||
               value_expect(value, field->shape, error);
    default:
        if (type_infos[field->type].float_lanes <= 1) {
            return read_number(field, value, &datum->number, error);
        }
        return read_lanes(field, value, datum->lanes, error);
    }
}

bool field_read(store *self, const world_field *field, world_value value, world_datum *datum, world_error *error)
{
    field_set_initial(field, datum);
    return field_read_over(self, field, value, datum, error);
}

// A component factory's fields need not be its component's, so they are paired by name and type.
static void set_held_or_initial(const world_field *field, const world_schema *schema, size_t slot, world_datum *datum)
{
    bool has_lanes = schema != NULL && type_infos[field->type].float_lanes > 1;
    size_t place = has_lanes ? fields_find(schema->def.fields, field->name, NULL) : NO_SLOT;
    if (place != NO_SLOT && schema->columns[place].type == field->type) {
        *datum = field_datum(&schema->columns[place], slot);
    } else {
        field_set_initial(field, datum);
    }
}

static bool read_object(store *self, world_fields fields, world_value object, bool is_change,
                        const world_schema *schema, size_t slot, world_datum *data, world_error *error)
{
    if (!value_is_nothing(object) && !value_expect(object, WORLD_OBJECT, error)) {
        return false;
    }
    uint64_t given = 0;
    world_value values[WORLD_MAX_FIELDS];

    // Names first: a misspelt one explains more than whatever else is wrong.
    WORLD_EACH_ITEM(object, member) {
        size_t field = fields_find(fields, member.key, error);
        if (field == NO_SLOT) {
            return false;
        }
        values[field] = member.value;
        given |= bit_of(field);
    }
    for (size_t i = 0; i < fields.count; i++) {
        const world_field *field = &fields.items[i];
        if ((given & bit_of(i)) != 0) {
            bool may_omit_lanes = values[i].bytes[0] == VALUE_OBJECT;
            set_held_or_initial(field, may_omit_lanes ? schema : NULL, slot, &data[i]);
            if (!field_read_over(self, field, values[i], &data[i], error)) {
                return world_error_within(error, "%s", field->name);
            }
        } else if (field->required && !is_change) {
            world_error_set(error, WORLD_INVALID, "is required");
            return world_error_within(error, "%s", field->name);
        } else {
            field_set_initial(field, &data[i]);
        }
    }
    return true;
}

bool fields_read(store *self, world_fields fields, world_value object, bool is_change, world_datum *data,
                 world_error *error)
{
    return read_object(self, fields, object, is_change, NULL, 0, data, error);
}

bool fields_read_for(store *self, world_fields fields, world_value object, const world_schema *schema, world_id id,
                     world_datum *data, world_error *error)
{
    bool is_change = schema != NULL && schema_has_id(schema, id);
    return read_object(self, fields, object, is_change, is_change ? schema : NULL, id_slot(id), data, error);
}
