// What becomes of the components and tables that a level declared, once it is gone or comes back.

#include "store/store.h"

void schema_retire(world_schema *schema, bool retired)
{
    if (retired) {
        registry_remove(&schema->store->schemas, schema->def.name);
    } else {
        registry_add(&schema->store->schemas, schema->def.name, schema);
    }
    schema->mask.retired = retired;
    for (size_t i = 0; i < schema->def.fields.count; i++) {
        schema->columns[i].retired = retired;
    }
    schema->store->needs_sweep |= retired;
    schema->store->schema_epoch++;
}

// Leaves it as new, but for being retired, and marks it for store_sweep by having no clock.
static void empty_column(column *values)
{
    column old = *values;
    column_init(values, old.name, old.type, NULL);
    values->schema = old.schema;
    values->came_into_use = old.came_into_use;
    values->retired = true;
    store_free_column(&old);
}

static bool is_spent(const world_schema *schema)
{
    return schema_is_retired(schema) && schema->declaration != NULL;
}

// The mask, the fields, and then a table's own two. NULL past the last.
static column *column_of(world_schema *schema, size_t index)
{
    size_t fields = schema->def.fields.count;
    if (index <= fields) {
        return index == 0 ? &schema->mask : &schema->columns[index - 1];
    }
    if (schema_is_component(schema) || index > fields + 2) {
        return NULL;
    }
    return index == fields + 1 ? &schema->table->generations : &schema->table->freed;
}

static void empty_schema(world_schema *schema)
{
    schema->count = 0;
    for (size_t i = 0; column_of(schema, i) != NULL; i++) {
        empty_column(column_of(schema, i));
    }
}

static void forget_emptied_columns(store *self)
{
    size_t kept = 0;
    ARRAY_EACH(&self->columns, each) {
        self->columns.items[kept] = *each;
        kept += (*each)->clock != NULL;
    }
    self->columns.count = kept;
    self->use_has_changed = true;
}

static void unlist_table(store *self, const table *rows)
{
    size_t place = 0;
    while (self->tables.items[place] != rows) {
        place++;
    }
    array_remove(&self->tables, place);
}

void store_list_table_last(store *self, table *rows)
{
    unlist_table(self, rows);
    array_push(&self->tables, rows);
}

void store_shelve_table(store *self, table *rows)
{
    empty_schema(rows->rows);
    forget_emptied_columns(self);
    array_free(&rows->waiting);
    rows->full_pages = 0;
    unlist_table(self, rows);
    array_push(&self->dormant, rows->rows);
}

void store_sweep(store *self)
{
    if (!self->needs_sweep || self->loops != NULL) {
        return;
    }
    self->needs_sweep = false;
    ARRAY_EACH(&self->components, each) {
        if (is_spent(*each)) {
            empty_schema(*each);
        }
    }
    forget_emptied_columns(self);

    size_t kept = 0;
    ARRAY_EACH(&self->components, each) {
        if (!is_spent(*each)) {
            self->components.items[kept++] = *each;
        } else if ((*each)->pinned) {
            array_push(&self->dormant, *each);
        } else {
            schema_free(*each);
        }
    }
    self->components.count = kept;
}

static bool is_declared_as(const world_schema *schema, const char *name, const blob *declaration)
{
    return is_spent(schema) && blob_equal(schema->declaration, declaration) && text_equal(schema->def.name, name);
}

static void wake(store *self, size_t place)
{
    world_schema *schema = self->dormant.items[place];
    array_remove(&self->dormant, place);
    for (size_t i = 0; column_of(schema, i) != NULL; i++) {
        column *values = column_of(schema, i);
        values->clock = &self->clock;
        values->retired = false;
        array_push(&self->columns, values);
    }
    if (schema_is_component(schema)) {
        array_push(&self->components, schema);
    } else {
        array_push(&self->tables, schema->table);
    }
    schema_retire(schema, false);
}

bool store_revive(store *self, const char *name, const blob *declaration)
{
    for (size_t i = 0; i < self->dormant.count; i++) {
        if (is_declared_as(self->dormant.items[i], name, declaration)) {
            wake(self, i);
            return true;
        }
    }
    ARRAY_EACH(&self->components, each) {
        if (is_declared_as(*each, name, declaration)) {
            schema_retire(*each, false);
            return true;
        }
    }
    return false;
}
