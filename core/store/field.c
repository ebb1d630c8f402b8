#include "store/field.h"

#include "base/value.h"

size_t field_choice_count(const world_field *field)
{
    size_t count = 0;
    while (field->choices != NULL && field->choices[count] != NULL) {
        count++;
    }
    return count;
}

static bool check_initial(const world_field *field, world_error *error)
{
    const type_info *type = &type_infos[field->type];
    if (field->type == WORLD_ENUM) {
        return (field->initial[0] >= 0 && field->initial[0] < (double)field_choice_count(field)) ||
               world_error_set(error, WORLD_INVALID, "an enum needs choices, and its default is one of them");
    }
    if (field->type == WORLD_STRING && field->initial_text != NULL) {
        size_t size = strlen(field->initial_text);
        return text_valid_prefix(field->initial_text, size) == size ||
               world_error_set(error, WORLD_INVALID, "the default is not UTF-8");
    }
    if (field->type == WORLD_VALUE && field->initial_value.bytes != NULL) {
        bool canonical = false;
        return value_check(field->initial_value.bytes, world_value_size(field->initial_value), &canonical, error) &&
               (canonical || world_error_set(error, WORLD_INVALID, "the default needs sorted keys, and no floats"));
    }
    size_t lanes = type->float_lanes > 0 ? type->float_lanes : type->is_integer || field->type == WORLD_F64;
    for (size_t lane = 0; lane < lanes; lane++) {
        bool unused = field->required && field->initial[lane] == 0;
        if (!unused && !field_check_number(field, field->initial[lane], error)) {
            return world_error_within(error, "default");
        }
    }
    return true;
}

static bool check_field(const world_field *field, world_error *error)
{
    if (strpbrk(field->name, ".#") != NULL) {
        return world_error_set(error, WORLD_INVALID, "a field's name cannot have a '.' or a '#'");
    }
    if (!type_is_known(field->type)) {
        return world_error_set(error, WORLD_INVALID, "has no type");
    }
    if (!(field->min <= field->max)) {
        return world_error_set(error, WORLD_INVALID, "min is greater than max");
    }
    if (field->indexed && field->type != WORLD_ENTITY && !type_infos[field->type].is_handle) {
        return world_error_set(error, WORLD_INVALID, "only strings, entities and values can be indexed");
    }
    return check_initial(field, error);
}

bool fields_check(world_fields fields, world_error *error)
{
    if (fields.count > WORLD_MAX_FIELDS) {
        return world_error_set(error, WORLD_LIMIT, "has %zu fields; the limit is %d", fields.count, WORLD_MAX_FIELDS);
    }
    for (size_t i = 0; i < fields.count; i++) {
        const world_field *field = &fields.items[i];
        if (!entity_check_name(field->name, error)) {
            return world_error_at(error, "the name of field %zu", i);
        }
        if (fields_find((world_fields){fields.items, i}, field->name, NULL) != NO_SLOT) {
            return world_error_set(error, WORLD_EXISTS, "two fields are named \"%s\"", field->name);
        }
        if (!check_field(field, error)) {
            return world_error_within(error, "%s", field->name);
        }
    }
    return true;
}

world_fields fields_copy(world_fields fields, arena *memory)
{
    world_field *copies = arena_copy(memory, fields.items, fields.count * sizeof *fields.items);
    for (world_field *field = copies; field < copies + fields.count; field++) {
        field->name = arena_copy_text(memory, field->name);
        field->description = arena_copy_text(memory, field->description);
        field->initial_text = arena_copy_text(memory, field->initial_text);
        field->initial_value = arena_copy_value(memory, field->initial_value);
        size_t count = field_choice_count(field);
        const char **choices = count > 0 ? arena_allocate(memory, (count + 1) * sizeof *choices) : NULL;
        for (size_t i = 0; i < count; i++) {
            choices[i] = arena_copy_text(memory, field->choices[i]);
        }
        field->choices = choices;
    }
    return (world_fields){copies, fields.count};
}

size_t fields_find(world_fields fields, const char *name, world_error *error)
{
    for (size_t i = 0; i < fields.count; i++) {
        if (text_equal(fields.items[i].name, name)) {
            return i;
        }
    }
    if (error != NULL) {
        text_guess guess = {.wanted = name};
        world_buffer names = {0};
        for (size_t i = 0; i < fields.count; i++) {
            text_guess_offer(&guess, fields.items[i].name);
            world_buffer_print(&names, "%s%s", i == 0 ? "; the fields are " : ", ", fields.items[i].name);
        }
        world_error_set(error, WORLD_INVALID, "unknown field%.200s", guess.nearest ? "" : world_buffer_text(&names));
        world_buffer_free(&names);
        text_guess_suggest(&guess, error);
        world_error_within(error, "%.100s", name);
    }
    return NO_SLOT;
}

world_datum field_initial(const world_field *field)
{
    world_datum datum;
    field_set_initial(field, &datum);
    return datum;
}
