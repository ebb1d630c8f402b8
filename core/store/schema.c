// Registers components and tables.

#include "base/memory.h"
#include "store/field.h"
#include "store/store.h"

// A column's name is its schema's, then '.' and a field's, or '#' and a word of ours. Fields have neither character
// and schemas no '#', so no two columns share a name.
static void add_column(world_schema *schema, column *fresh, char joint, const char *name, world_type type)
{
    store *self = schema->store;
    size_t head = strlen(schema->def.name);
    size_t tail = strlen(name) + 1;
    char *full = arena_allocate(&schema->memory, head + 1 + tail);
    memcpy(full, schema->def.name, head);
    full[head] = joint;
    memcpy(full + head + 1, name, tail);
    column_init(fresh, full, type, &self->clock);
    fresh->came_into_use = &self->use_has_changed;
    array_push(&self->columns, fresh);
}

static bool check_definition(const store *self, const world_schema_def *def, world_error *error)
{
    if (!entity_check_name(def->name, error)) {
        return world_error_within(error, "name");
    }
    if (strchr(def->name, '#') != NULL) {
        return world_error_set(error, WORLD_INVALID, "a schema's name cannot have a '#'");
    }
    if (registry_find(&self->schemas, def->name) != NULL) {
        return world_error_set(error, WORLD_EXISTS, "\"%s\" is already declared", def->name);
    }
    if (self->schemas.entries.count == WORLD_MAX_SCHEMAS) {
        return world_error_set(error, WORLD_LIMIT, "a world may have %d components and tables at most",
                               WORLD_MAX_SCHEMAS);
    }
    return fields_admit(self, def->fields, error);
}

static world_schema *add_schema(store *self, const world_schema_def *def, world_error *error)
{
    if (!check_definition(self, def, error)) {
        return NULL;
    }
    world_schema *schema = memory_zeroed(1, sizeof *schema);
    schema->store = self;
    schema->def = *def;
    schema->def.name = arena_copy_text(&schema->memory, def->name);
    schema->def.description = arena_copy_text(&schema->memory, def->description);
    schema->def.fields = fields_keep(self, def->fields, &schema->memory);
    schema->columns = arena_allocate(&schema->memory, def->fields.count * sizeof *schema->columns);
    schema->initial = arena_allocate(&schema->memory, def->fields.count * sizeof *schema->initial);

    add_column(schema, &schema->mask, '#', "present", WORLD_U64);
    for (size_t i = 0; i < def->fields.count; i++) {
        const world_field *field = &schema->def.fields.items[i];
        add_column(schema, &schema->columns[i], '.', field->name, field->type);
        schema->columns[i].schema = schema;
        world_datum initial = field_initial(field);
        schema->initial[i] = field_element(field, &initial);
        if (memcmp(schema->initial[i].bytes, column_zero_page, TYPE_LARGEST_BYTES) != 0) {
            schema->nonzero_initial |= bit_of(i);
            schema->mask.discounted = field->added_later ? schema : schema->mask.discounted;
        }
    }
    schema_retire(schema, false);
    return schema;
}

world_schema *store_add_component(store *self, const world_schema_def *def, world_error *error)
{
    world_schema *schema = add_schema(self, def, error);
    if (schema != NULL) {
        schema->table = self->entities;
        array_push(&self->components, schema);
    }
    return schema;
}

world_schema *store_add_table(store *self, const world_schema_def *def, world_error *error)
{
    world_schema *schema = add_schema(self, def, error);
    if (schema != NULL) {
        schema->table = arena_allocate(&schema->memory, sizeof *schema->table);
        schema->table->rows = schema;
        add_column(schema, &schema->table->generations, '#', "generation", WORLD_U32);
        add_column(schema, &schema->table->freed, '#', "freed", WORLD_U64);
        array_push(&self->tables, schema->table);
    }
    return schema;
}

world_schema *store_find_component(const store *self, const char *name)
{
    world_schema *schema = registry_find(&self->schemas, name);
    return schema != NULL && schema_is_component(schema) ? schema : NULL;
}

world_schema *store_require_component(const store *self, const char *name, world_error *error)
{
    world_schema *schema = store_find_component(self, name);
    if (schema == NULL) {
        text_guess guess = {.wanted = name};
        store_offer_components(self, &guess);
        world_error_set(error, WORLD_INVALID, "unknown component \"%.100s\"", name);
        text_guess_suggest(&guess, error);
    }
    return schema;
}

void store_offer_components(const store *self, text_guess *guess)
{
    ARRAY_EACH(&self->components, component) {
        if (!schema_is_retired(*component) && !(*component)->def.internal) {
            text_guess_offer(guess, (*component)->def.name);
        }
    }
}

void schema_free(world_schema *schema)
{
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        if (type_infos[schema->columns[field].type].is_handle) {
            blob_release(schema->initial[field].handle);
        }
    }
    blob_release(schema->declaration);
    arena_free(&schema->memory);
    free(schema);
}
