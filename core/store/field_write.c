// Shows fields as plain data: their values, and their definitions as JSON Schema.

#include "store/field.h"
#include "store/json_schema.h"

void field_write(const world_field *field, const world_datum *datum, world_writer *writer, const char *key)
{
    size_t lanes = type_infos[field->type].float_lanes;
    if (lanes > 1) {
        world_write_floats(writer, key, datum->lanes, lanes);
    } else if (field->type == WORLD_F32) {
        world_write_float(writer, key, (float)datum->number);
    } else if (field->type == WORLD_BOOL) {
        world_write_boolean(writer, key, datum->boolean);
    } else if (field->type == WORLD_ENTITY) {
        world_write_id(writer, key, datum->entity);
    } else if (field->type == WORLD_ENUM) {
        world_write_text(writer, key, datum->choice < field_choice_count(field) ? field->choices[datum->choice] : NULL);
    } else if (field->type == WORLD_STRING) {
        world_write_text(writer, key, datum->text);
    } else if (field->type != WORLD_VALUE) {
        world_write_number(writer, key, datum->number);
    } else if (datum->value.bytes != NULL) {
        world_write_value(writer, key, datum->value);
    } else {
        world_write_null(writer, key);
    }
}

void schema_write_members(const world_schema *schema, size_t slot, world_writer *writer)
{
    for (size_t i = 0; i < schema->def.fields.count; i++) {
        world_datum datum = field_datum(&schema->columns[i], slot);
        field_write(&schema->def.fields.items[i], &datum, writer, schema->def.fields.items[i].name);
    }
}

void schema_write_row(const world_schema *schema, size_t slot, world_writer *writer, const char *key)
{
    if (schema->free_form) {
        world_datum datum = field_datum(&schema->columns[0], slot);
        field_write(&schema->def.fields.items[0], &datum, writer, key);
        return;
    }
    world_write_object(writer, key);
    schema_write_members(schema, slot, writer);
    world_write_end(writer);
}

static void write_types(world_writer *writer, const char *const *names, size_t count)
{
    if (count == 1) {
        world_write_text(writer, "type", names[0]);
        return;
    }
    world_write_array(writer, "type");
    for (size_t i = 0; i < count; i++) {
        world_write_text(writer, NULL, names[i]);
    }
    world_write_end(writer);
}

static void write_number_schema(const world_field *field, world_writer *writer)
{
    const type_info *type = &type_infos[field->type];
    double min = field_has_range(field) && field->min > type->min ? field->min : type->min;
    double max = field_has_range(field) && field->max < type->max ? field->max : type->max;
    world_write_text(writer, "type", type->is_integer ? "integer" : "number");
    if (type->is_integer || min > type->min) {
        world_write_number(writer, "minimum", min);
    }
    if (type->is_integer || max < type->max) {
        world_write_number(writer, "maximum", max);
    }
}

static void write_vector_schema(const world_field *field, world_writer *writer)
{
    size_t lanes = type_infos[field->type].float_lanes;
    write_types(writer, (const char *const[]){"array", "object", "string"}, field->type == WORLD_COLOR ? 3 : 2);
    world_write_object(writer, "items");
    write_number_schema(field, writer);
    world_write_end(writer);
    world_write_number(writer, "minItems", field->type == WORLD_COLOR ? 3 : (double)lanes);
    world_write_number(writer, "maxItems", (double)lanes);
}

static void write_type_schema(const world_field *field, world_writer *writer)
{
    static const char *const shapes[] = {
        [WORLD_NULL] = "null",   [WORLD_BOOLEAN] = "boolean", [WORLD_NUMBER] = "number",
        [WORLD_TEXT] = "string", [WORLD_ARRAY] = "array",     [WORLD_OBJECT] = "object",
    };
    if (type_infos[field->type].float_lanes > 1) {
        write_vector_schema(field, writer);
    } else if (field->type == WORLD_BOOL) {
        world_write_text(writer, "type", "boolean");
    } else if (field->type == WORLD_ENTITY) {
        write_types(writer, (const char *const[]){"integer", "string", "null"}, field->required ? 2 : 3);
    } else if (field->type == WORLD_ENUM) {
        world_write_text(writer, "type", "string");
        world_write_array(writer, "enum");
        for (size_t i = 0; field->choices[i] != NULL; i++) {
            world_write_text(writer, NULL, field->choices[i]);
        }
        world_write_end(writer);
    } else if (field->type == WORLD_STRING) {
        world_write_text(writer, "type", "string");
    } else if (field->type != WORLD_VALUE) {
        write_number_schema(field, writer);
    } else if (field->shape != WORLD_ABSENT) {
        write_types(writer, (const char *const[]){shapes[field->shape], "null"}, field->required ? 1 : 2);
    }
}

void fields_write_schema(world_fields fields, world_writer *writer)
{
    world_write_text(writer, "type", "object");
    world_write_object(writer, "properties");
    for (size_t i = 0; i < fields.count; i++) {
        const world_field *field = &fields.items[i];
        world_write_object(writer, field->name);
        write_type_schema(field, writer);
        world_write_text(writer, "x-type", type_infos[field->type].name);
        if (field->description != NULL) {
            world_write_text(writer, "description", field->description);
        }
        if (field->read_only) {
            world_write_boolean(writer, "readOnly", true);
        }
        if (!field->required) {
            world_datum initial = field_initial(field);
            field_write(field, &initial, writer, "default");
        }
        world_write_end(writer);
    }
    world_write_end(writer);

    world_write_array(writer, "required");
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i].required) {
            world_write_text(writer, NULL, fields.items[i].name);
        }
    }
    world_write_end(writer);
    world_write_boolean(writer, "additionalProperties", false);
}

void json_schema_write(world_fields fields, world_writer *writer, const char *key)
{
    world_write_object(writer, key);
    fields_write_schema(fields, writer);
    world_write_end(writer);
}
