// A field's value in its three forms: plain data (world_value), checked (world_datum), and stored (element).

#ifndef STORE_FIELD_H
#define STORE_FIELD_H

#include "store/store.h"

// Definitions (field.c)

bool fields_check(world_fields fields, world_error *error);
world_fields fields_copy(world_fields fields, arena *memory);

// The same two, for a definition that is being registered: they do nothing while the store trusts it.
static inline bool fields_admit(const store *self, world_fields fields, world_error *error)
{
    return self->trusts_definitions || fields_check(fields, error);
}

static inline world_fields fields_keep(const store *self, world_fields fields, arena *memory)
{
    return self->trusts_definitions ? fields : fields_copy(fields, memory);
}

// NO_SLOT, with an error that suggests the nearest name, if there is none.
size_t fields_find(world_fields fields, const char *name, world_error *error);

// In place: copying a datum that has just been written in parts stalls the CPU.
static inline void field_set_initial(const world_field *field, world_datum *datum)
{
    const double *initial = field->initial;
    *datum = (world_datum){.lanes = {0}};
    if (type_infos[field->type].float_lanes > 1) {
        for (size_t lane = 0; lane < type_infos[field->type].float_lanes; lane++) {
            datum->lanes[lane] = (float)initial[lane];
        }
        if (field->type == WORLD_QUAT && initial[0] == 0 && initial[1] == 0 && initial[2] == 0 && initial[3] == 0) {
            datum->quat.w = 1;
        }
    } else if (field->type == WORLD_BOOL) {
        datum->boolean = initial[0] != 0;
    } else if (field->type == WORLD_ENUM) {
        datum->choice = (uint32_t)initial[0];
    } else if (field->type == WORLD_STRING) {
        datum->text = text_or_empty(field->initial_text);
    } else if (field->type == WORLD_VALUE) {
        datum->value = field->initial_value;
    } else if (field->type != WORLD_ENTITY) {
        datum->number = initial[0];
    }
}

world_datum field_initial(const world_field *field);
size_t field_choice_count(const world_field *field);

static inline bool field_has_range(const world_field *field)
{
    return field->min != 0 || field->max != 0;
}

// Values to data (field_read.c)

// Checks a number, or one lane, against the type and the range.
bool field_check_number(const world_field *field, double number, world_error *error);

// Checks what the lanes must be together, once each has passed alone.
bool field_check_vector(const world_field *field, const float *lanes, world_error *error);

// `self` resolves entities, and may be NULL if there are none.
bool field_read(store *self, const world_field *field, world_value value, world_datum *datum, world_error *error);

// The same, where `datum` holds the lanes that a vector may leave out.
bool field_read_over(store *self, const world_field *field, world_value value, world_datum *datum, world_error *error);

// As world_read_fields. For a change to something that exists, `required` is not enforced.
bool fields_read(store *self, world_fields fields, world_value object, bool is_change, world_datum *data,
                 world_error *error);

// Reads what is to be set on a row. If the row is there, that is a change, and a vector keeps the lanes that it leaves
// out. `schema` may be NULL.
bool fields_read_for(store *self, world_fields fields, world_value object, const world_schema *schema, world_id id,
                     world_datum *data, world_error *error);

// Data to elements and back (element.c)

// The caller releases a handle. A free-form value must be canonical.
element field_element(const world_field *field, const world_datum *datum);
world_datum field_datum_at(world_type type, const void *stored);

static inline world_datum field_datum(const column *values, size_t slot)
{
    return field_datum_at(values->type, column_at(values, slot));
}

void schema_write_field(world_schema *schema, size_t slot, size_t field, const world_datum *datum);

// Writes the fields that were given.
void schema_write_given(world_schema *schema, size_t slot, const world_datum *data);

// Data to values (field_write.c)

void field_write(const world_field *field, const world_datum *datum, world_writer *writer, const char *key);

// Writes each field into the open object.
void schema_write_members(const world_schema *schema, size_t slot, world_writer *writer);

// Writes an object with every field; or, for a free-form component, its data.
void schema_write_row(const world_schema *schema, size_t slot, world_writer *writer, const char *key);

// Writes the members of a JSON Schema for these fields into the open object.
void fields_write_schema(world_fields fields, world_writer *writer);

#endif
