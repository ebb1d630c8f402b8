// Components that a level declares. They are state: each is a row of "world:schemas", and the store's components are
// made to agree with those rows, so a snapshot brings its schemas along.

#include "base/value.h"
#include "runtime/runtime.h"
#include "store/field.h"
#include "store/index.h"

enum { DECLARATION_NAME, DECLARATION_FIELDS };

static const world_field declaration_fields[] = {
    [DECLARATION_NAME] = {.name = "name", .type = WORLD_STRING, .indexed = true, .read_only = true},
    [DECLARATION_FIELDS] = {.name = "fields", .type = WORLD_VALUE, .read_only = true},
};

enum { MEMBER_TYPE, MEMBER_DEFAULT, MEMBER_MIN, MEMBER_MAX, MEMBER_VALUES, MEMBER_DESCRIPTION, MEMBER_COUNT };

void declarations_install(world *w)
{
    static const world_schema_def def = {.name = "world:schemas", .fields = WORLD_FIELDS(declaration_fields)};
    w->declarations = store_add_table(&w->store, &def, NULL);
}

static bool read_members(world_value value, world_datum *members, world_error *error)
{
    const char *types[WORLD_VALUE + 1] = {0};
    for (size_t type = WORLD_BOOL; type <= WORLD_VALUE; type++) {
        types[type - WORLD_BOOL] = type_infos[type].name;
    }
    const world_field fields[MEMBER_COUNT] = {
        [MEMBER_TYPE] = {.name = "type", .type = WORLD_ENUM, .choices = types, .required = true},
        [MEMBER_DEFAULT] = {.name = "default", .type = WORLD_VALUE},
        [MEMBER_MIN] = {.name = "min", .type = WORLD_F64},
        [MEMBER_MAX] = {.name = "max", .type = WORLD_F64},
        [MEMBER_VALUES] = {.name = "values", .type = WORLD_VALUE, .shape = WORLD_ARRAY},
        [MEMBER_DESCRIPTION] = {.name = "description", .type = WORLD_STRING},
    };
    return fields_read(NULL, (world_fields)WORLD_FIELDS(fields), value, false, members, error);
}

static bool read_choices(world_field *field, world_value values, arena *memory, world_error *error)
{
    size_t count = world_value_count(values);
    if ((field->type == WORLD_ENUM) != (count > 0)) {
        return world_error_set(error, WORLD_INVALID, "an enum lists its names here, and no other type does");
    }
    const char **choices = arena_allocate(memory, (count + 1) * sizeof *choices);
    WORLD_EACH_ITEM(values, item) {
        choices[item.index] = world_value_text(item.value);
        if (!value_expect(item.value, WORLD_TEXT, error) || !entity_check_name(choices[item.index], error)) {
            return world_error_within(error, "[%zu]", item.index);
        }
    }
    field->choices = choices;
    return true;
}

static bool read_range(world_field *field, const world_datum *members, world_error *error)
{
    const type_info *type = &type_infos[field->type];
    bool has_min = members[MEMBER_MIN].given.bytes != NULL;
    bool has_max = members[MEMBER_MAX].given.bytes != NULL;
    if (!has_min && !has_max) {
        return true;
    }
    if (type->min >= type->max || field->type == WORLD_BOOL) {
        return world_error_set(error, WORLD_INVALID, "min and max are for numbers and vectors, not %s", type->name);
    }
    field->min = has_min ? members[MEMBER_MIN].number : type->min;
    field->max = has_max ? members[MEMBER_MAX].number : type->max;
    return field->min < field->max || world_error_set(error, WORLD_INVALID, "min must be less than max");
}

static bool read_initial(world_field *field, world_value value, world_error *error)
{
    const type_info *type = &type_infos[field->type];
    if (value.bytes == NULL) {
        // Zero, or as near to it as the range allows.
        for (size_t lane = 0; lane < WORLD_COUNT(field->initial); lane++) {
            field->initial[lane] = field->min > 0 ? field->min : field->max < 0 ? field->max : 0;
        }
        return true;
    }
    world_datum datum;
    if (!field_read(NULL, field, value, &datum, error)) {
        return false;
    }
    for (size_t lane = 0; type->float_lanes > 1 && lane < type->float_lanes; lane++) {
        field->initial[lane] = datum.lanes[lane];
    }
    if (field->type == WORLD_BOOL || field->type == WORLD_ENUM) {
        field->initial[0] = field->type == WORLD_BOOL ? datum.boolean : datum.choice;
    } else if (world_value_shape(value) == WORLD_NUMBER && !type->is_handle) {
        field->initial[0] = datum.number;
    }
    field->initial_text = field->type == WORLD_STRING ? datum.text : NULL;
    field->initial_value = field->type == WORLD_VALUE ? value : (world_value){0};
    return true;
}

static bool read_field(world_item item, world_field *field, arena *memory, world_error *error)
{
    world_datum members[MEMBER_COUNT];
    if (!value_expect(item.value, WORLD_OBJECT, error) || !read_members(item.value, members, error)) {
        return false;
    }
    *field = (world_field){
        .name = item.key,
        .type = WORLD_BOOL + members[MEMBER_TYPE].choice,
        .description = world_value_text(members[MEMBER_DESCRIPTION].given),
    };
    return (read_choices(field, members[MEMBER_VALUES].value, memory, error) || world_error_within(error, "values")) &&
           read_range(field, members, error) &&
           (read_initial(field, members[MEMBER_DEFAULT].value, error) || world_error_within(error, "default"));
}

bool declarations_read_visibility(world_value word, world_visibility *visibility)
{
    static const char *const words[] = {
        [WORLD_PUBLIC] = "public", [WORLD_OWNER_ONLY] = "owner", [WORLD_SERVER_ONLY] = "server"};
    for (world_visibility each = WORLD_PUBLIC; each <= WORLD_SERVER_ONLY; each++) {
        if (text_equal(text_or_empty(world_value_text(word)), words[each])) {
            *visibility = each;
            return true;
        }
    }
    return false;
}

// A field is an object, so one may have this name too.
static bool is_visibility(world_item member)
{
    return text_equal(member.key, "visibility") && world_value_shape(member.value) == WORLD_TEXT;
}

static bool check_visibility(world_value word, world_error *error)
{
    return declarations_read_visibility(word, &(world_visibility){0}) ||
           world_error_set(error, WORLD_INVALID, "expected \"public\", \"owner\" or \"server\"");
}

// A declaration is an object of fields, or the word "value" for a component that holds any data.
bool declarations_read_fields(world_value declaration, world_fields *fields, arena *memory, world_error *error)
{
    static const world_field free_form[] = {{.name = "value", .type = WORLD_VALUE}};
    if (text_equal(text_or_empty(world_value_text(declaration)), "value")) {
        *fields = (world_fields)WORLD_FIELDS(free_form);
        return true;
    }
    if (world_value_shape(declaration) != WORLD_OBJECT) {
        return world_error_set(error, WORLD_INVALID, "expected an object of fields, or \"value\"");
    }
    size_t count = 0;
    WORLD_EACH_ITEM(declaration, item) {
        count += !is_visibility(item);
    }
    if (count > WORLD_MAX_FIELDS) {
        return world_error_set(error, WORLD_LIMIT, "has %zu fields; the limit is %d", count, WORLD_MAX_FIELDS);
    }
    world_field *items = arena_allocate(memory, count * sizeof *items);
    world_field *next = items;
    WORLD_EACH_ITEM(declaration, item) {
        if (is_visibility(item) ? !check_visibility(item.value, error) : !read_field(item, next++, memory, error)) {
            return world_error_within(error, "%s", item.key);
        }
    }
    *fields = (world_fields){items, count};
    return true;
}

static bool declare(world *w, const char *name, blob *declaration)
{
    world_schema *schema = registry_find(&w->store.schemas, name);
    if (schema != NULL && schema->yields) {
        schema_retire(schema, true);
        schema = NULL;
    }
    if (schema != NULL || strchr(name, ':') != NULL) {
        return (schema != NULL && schema->declaration != NULL && blob_equal(schema->declaration, declaration)) ||
               world_fail(w, WORLD_EXISTS, "the name is built in, reserved or declared by a plug-in");
    }
    // Whether one is still kept depends on what has been read, so it must not get past the limit that way.
    if (w->store.schemas.entries.count < WORLD_MAX_SCHEMAS && store_revive(&w->store, name, declaration)) {
        return true;
    }
    arena memory = {0};
    world_schema_def def = {.name = name};
    declarations_read_visibility(world_value_get(blob_value(declaration), "visibility"), &def.visibility);
    if (declarations_read_fields(blob_value(declaration), &def.fields, &memory, &w->error)) {
        schema = store_add_component(&w->store, &def, &w->error);
    }
    arena_free(&memory);
    if (schema != NULL) {
        blob_retain(declaration);
        schema->declaration = declaration;
        schema->free_form = world_value_shape(blob_value(declaration)) == WORLD_TEXT;
    }
    return schema != NULL;
}

// `get` and state files list components in this order, so it must follow from the state and not from its history.
static void order_by_row(world *w)
{
    store *self = &w->store;
    size_t kept = 0;
    ARRAY_EACH(&self->components, each) {
        self->components.items[kept] = *each;
        kept += (*each)->declaration == NULL || schema_is_retired(*each);
    }
    self->components.count = kept;
    EACH_ROW(w->declarations, slot) {
        const char *name = column_text(&w->declarations->columns[DECLARATION_NAME], slot);
        if (index_next_text(&w->declarations->columns[DECLARATION_NAME], name, 0) == slot) {
            array_push(&self->components, store_find_component(self, name));
        }
    }
}

void declarations_retire_outdated(world *w)
{
    column *names = &w->declarations->columns[DECLARATION_NAME];
    const column *fields = &w->declarations->columns[DECLARATION_FIELDS];
    ARRAY_EACH(&w->store.components, each) {
        if ((*each)->declaration == NULL || schema_is_retired(*each)) {
            continue;
        }
        size_t slot = index_next_text(names, (*each)->def.name, 0);
        if (slot == NO_SLOT || !blob_equal(COLUMN_GET(fields, blob *, slot), (*each)->declaration)) {
            schema_retire(*each, true);
        }
    }
    store_sweep(&w->store);
    ARRAY_EACH(&w->store.components, each) {
        if ((*each)->yields && store_find_component(&w->store, (*each)->def.name) == NULL) {
            schema_retire(*each, false);
        }
    }
}

bool declarations_add_missing(world *w)
{
    const column *names = &w->declarations->columns[DECLARATION_NAME];
    const column *fields = &w->declarations->columns[DECLARATION_FIELDS];
    EACH_ROW(w->declarations, slot) {
        if (!declare(w, column_text(names, slot), COLUMN_GET(fields, blob *, slot))) {
            return world_error_within(&w->error, "%.100s", column_text(names, slot));
        }
    }
    order_by_row(w);
    return true;
}

bool declarations_replace(world *w, world_value schemas)
{
    column *names = &w->declarations->columns[DECLARATION_NAME];
    column *fields = &w->declarations->columns[DECLARATION_FIELDS];
    if (world_value_count(schemas) > WORLD_MAX_SCHEMAS) {
        return world_fail(w, WORLD_LIMIT, "a world may have %d components and tables at most", WORLD_MAX_SCHEMAS);
    }
    EACH_ROW(w->declarations, slot) {
        if (world_count(w, store_find_component(&w->store, column_text(names, slot))) == 0) {
            table_remove_slot(w->declarations->table, slot);
        }
    }
    WORLD_EACH_ITEM(schemas, item) {
        size_t slot = index_next_text(names, item.key, 0);
        if (slot != NO_SLOT && !world_value_equal(column_value(fields, slot), item.value)) {
            world_fail(w, WORLD_EXISTS, "differs from the component of that name which persistent entities have");
            return world_error_within(&w->error, "%.100s", item.key);
        }
        const world_schema *holder = store_find_component(&w->store, item.key);
        if (holder != NULL && holder->yields && holder->count > 0) {
            world_fail(w, WORLD_EXISTS, "persistent entities have the built-in component of that name");
            return world_error_within(&w->error, "%.100s", item.key);
        }
        slot = slot != NO_SLOT ? slot : table_add(w->declarations->table, NULL);
        column_write_text(names, slot, item.key);
        column_write_value(fields, slot, item.value);
    }
    declarations_retire_outdated(w);
    return declarations_add_missing(w);
}
