// Checked data to the elements that columns hold, and back.

#include "base/finite.h"
#include "store/field.h"

#define ELEMENT_OF(type, number) memcpy(stored.bytes, &(type){(type)(number)}, sizeof(type))

element field_element(const world_field *field, const world_datum *datum)
{
    element stored = {{0}};
    switch (field->type) {
    case WORLD_BOOL:
        stored.bytes[0] = datum->boolean;
        break;
    case WORLD_I32:
        ELEMENT_OF(int32_t, datum->number);
        break;
    case WORLD_U32:
        ELEMENT_OF(uint32_t, datum->number);
        break;
    case WORLD_I64:
    case WORLD_U64:
        ELEMENT_OF(int64_t, datum->number);
        break;
    case WORLD_F32:
        ELEMENT_OF(float, finite_float((float)datum->number));
        break;
    case WORLD_F64:
        ELEMENT_OF(double, finite_double(datum->number));
        break;
    case WORLD_ENTITY:
        stored.word = datum->entity;
        break;
    case WORLD_ENUM:
        ELEMENT_OF(uint32_t, datum->choice);
        break;
    case WORLD_STRING:
        stored.handle = blob_of_text(datum->text);
        break;
    case WORLD_VALUE:
        stored.handle = blob_of_value(datum->value);
        break;
    default:
        for (size_t lane = 0; lane < type_infos[field->type].float_lanes; lane++) {
            memcpy(stored.bytes + lane * sizeof(float), &(float){finite_float(datum->lanes[lane])}, sizeof(float));
        }
    }
    return stored;
}

world_datum field_datum_at(world_type type, const void *stored)
{
    world_datum datum = {.lanes = {0}};
    switch (type) {
    case WORLD_BOOL:
        datum.boolean = *(const uint8_t *)stored != 0;
        break;
    case WORLD_I32:
        datum.number = *(const int32_t *)stored;
        break;
    case WORLD_U32:
        datum.number = *(const uint32_t *)stored;
        break;
    case WORLD_I64:
        datum.number = (double)*(const int64_t *)stored;
        break;
    case WORLD_U64:
        datum.number = (double)*(const uint64_t *)stored;
        break;
    case WORLD_F32:
        datum.number = *(const float *)stored;
        break;
    case WORLD_STRING:
        datum.text = blob_text(*(blob *const *)stored);
        break;
    case WORLD_VALUE:
        datum.value = blob_value(*(blob *const *)stored);
        break;
    default:
        memcpy(datum.lanes, stored, type_infos[type].size_bytes);
    }
    return datum;
}

void schema_write_field(world_schema *schema, size_t slot, size_t field, const world_datum *datum)
{
    // Neighbours often have the same text, such as an asset's name, and then share it.
    column *values = &schema->columns[field];
    if (values->type == WORLD_STRING && slot > 0 &&
        text_equal(column_text(values, slot - 1), text_or_empty(datum->text))) {
        blob *shared = COLUMN_GET(values, blob *, slot - 1);
        column_write(values, slot, &shared);
        return;
    }
    element stored = field_element(&schema->def.fields.items[field], datum);
    column_write(values, slot, &stored);
    if (type_infos[values->type].is_handle) {
        blob_release(stored.handle);
    }
}

void schema_write_given(world_schema *schema, size_t slot, const world_datum *data)
{
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        if (data[field].given.bytes != NULL) {
            schema_write_field(schema, slot, field, &data[field]);
        }
    }
}
