// Checks the store's invariants: for tests, and for snapshots that came from a file or another world.

#include "store/repair.h"
#include "store/store.h"

static bool fail(world_error *error, const column *where, size_t slot, const char *what)
{
    return world_error_set(error, WORLD_DAMAGED, "%s: slot %zu %s", where->name, slot, what);
}

static bool validate_page(const column *field, size_t page, world_error *error)
{
    // A running loop's pages are not repaired yet.
    uint64_t stray = field->schema->store->loops == NULL ? repair_stray_slots(field, page) : 0;
    if (stray != 0) {
        size_t slot = page * PAGE_SLOTS + bit_lowest(stray);
        return fail(error, field, slot,
                    schema_has(field->schema, slot) ? "holds none of the field's choices" : "is absent but not empty");
    }
    for (size_t slot = page * PAGE_SLOTS; field->type == WORLD_STRING && slot < (page + 1) * PAGE_SLOTS; slot++) {
        if (column_value(field, slot).bytes != NULL && column_text(field, slot)[0] == 0) {
            return fail(error, field, slot, "does not hold text");
        }
    }
    return true;
}

static bool validate_field(const column *field, world_error *error)
{
    for (size_t page = 0; page < field->page_count; page++) {
        if (!column_page_is_unused(field, page) && !validate_page(field, page, error)) {
            return false;
        }
    }
    return true;
}

static bool validate_schema(const world_schema *schema, world_error *error)
{
    const world_schema *rows = schema->table->rows;
    if (schema->count != mask_count(&schema->mask) || (schema->permanent && schema->count != rows->count) ||
        (schema_is_retired(schema) && schema->count > 0)) {
        return world_error_set(error, WORLD_DAMAGED, "%s has the wrong number of rows", schema->def.name);
    }
    for (size_t page = 0, end = mask_page_limit(&schema->mask) * PAGE_SLOTS; page < end; page++) {
        uint64_t stray = mask_word(&schema->mask, page) & ~mask_word(&rows->mask, page);
        if (stray != 0) {
            return fail(error, &schema->mask, page * PAGE_SLOTS + bit_lowest(stray), "belongs to no entity");
        }
    }
    for (size_t i = 0; i < schema->def.fields.count; i++) {
        if (!validate_field(&schema->columns[i], error)) {
            return false;
        }
    }
    return true;
}

static bool validate_table(const table *self, world_error *error)
{
    const column *masks[] = {&self->rows->mask, &self->freed};
    for (size_t i = 0; i < WORLD_COUNT(masks); i++) {
        size_t beyond = mask_next(masks[i], WORLD_MAX_ENTITIES);
        if (beyond != NO_SLOT) {
            return fail(error, masks[i], beyond, "is out of range");
        }
    }
    for (size_t page = 0, end = mask_page_limit(&self->rows->mask) * PAGE_SLOTS; page < end; page++) {
        uint64_t alive = mask_word(&self->rows->mask, page);
        uint64_t gone = alive & mask_word(&self->freed, page);
        EACH_BIT(column_page_is_unused(&self->generations, page) ? 0 : alive, i) {
            gone |= COLUMN_GET(&self->generations, uint32_t, page * PAGE_SLOTS + i) > LAST_GENERATION ? bit_of(i) : 0;
        }
        if (gone != 0) {
            return fail(error, &self->rows->mask, page * PAGE_SLOTS + bit_lowest(gone), "is both alive and gone");
        }
    }
    return validate_schema(self->rows, error);
}

static bool validate_keys(store *self, world_error *error)
{
    const column *keys = entity_column(self, ENTITY_KEY);
    for (size_t slot = 0; slot < keys->page_limit * PAGE_SLOTS; slot++) {
        const char *key = column_text(keys, slot);
        if (key[0] != 0 && entity_with_key(self, key) != table_id(self->entities, slot)) {
            return fail(error, keys, slot, "shares its key");
        }
    }
    return true;
}

bool store_validate(store *self, world_error *error)
{
    ARRAY_EACH(&self->tables, each) {
        if (!validate_table(*each, error)) {
            return false;
        }
    }
    ARRAY_EACH(&self->components, component) {
        if (!validate_schema(*component, error)) {
            return false;
        }
    }
    return validate_keys(self, error);
}
