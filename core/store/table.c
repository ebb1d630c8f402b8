// Adds and removes rows and components, and keeps count of them and of the free slots.

#include "store/store.h"

void schema_add(world_schema *schema, size_t slot)
{
    schema_mark(schema, slot);
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        // A batch may have left numbers in the slot while it was absent, so a default of zero is written too.
        column *values = &schema->columns[field];
        if ((schema->nonzero_initial & bit_of(field)) != 0 || !column_page_is_unused(values, slot / PAGE_SLOTS)) {
            column_write(values, slot, &schema->initial[field]);
        }
    }
}

void schema_remove(world_schema *schema, size_t page, uint64_t slots)
{
    slots &= mask_word(&schema->mask, page);
    if (slots == 0) {
        return;
    }
    COLUMN_EDIT(&schema->mask, uint64_t, page) &= ~slots;
    schema->count -= bit_count(slots);
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        column_clear(&schema->columns[field], page, slots);
    }
    store_note_structure(schema->store);
}

size_t table_fail_full(const table *self, world_error *error)
{
    world_error_set(error, WORLD_LIMIT, "%s is full: a table holds %d rows at most", self->rows->def.name,
                    WORLD_MAX_ENTITIES);
    return NO_SLOT;
}

size_t table_add(table *self, world_error *error)
{
    size_t slot = table_lowest_free_slot(self, error);
    if (slot != NO_SLOT) {
        schema_add(self->rows, slot);
    }
    return slot;
}

void table_take_back(table *self, size_t slot)
{
    schema_remove(self->rows, slot / PAGE_SLOTS, bit_of(slot));
    self->full_pages = 0;
}

static void free_rows(table *self, size_t page, uint64_t slots)
{
    schema_remove(self->rows, page, slots);
    uint32_t *generations = column_edit(&self->generations, page);
    EACH_BIT(slots, i) {
        generations[i]++;
    }
    uint64_t *freed = &COLUMN_EDIT(&self->freed, uint64_t, page);
    if (*freed == 0) {
        array_push(&self->waiting, (page_bits){.page = page});
        self->rows->store->any_waiting = true;
    }
    *freed |= slots;
}

void table_remove(table *self, const page_bits *words, size_t count)
{
    store *owner = self->rows->store;
    if (self == owner->entities) {
        store_columns_in_use(owner);
        ARRAY_EACH(&owner->components_in_use, component) {
            for (size_t i = 0; (*component)->count > 0 && i < count; i++) {
                schema_remove(*component, words[i].page, words[i].mask);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        free_rows(self, words[i].page, words[i].mask);
    }
}

void store_release_slots(store *self)
{
    if (!self->any_waiting) {
        return;
    }
    self->any_waiting = false;
    ARRAY_EACH(&self->tables, each) {
        table *rows = *each;
        ARRAY_EACH(&rows->waiting, word) {
            COLUMN_EDIT(&rows->freed, uint64_t, word->page) = 0;
            rows->full_pages = word->page < rows->full_pages ? word->page : rows->full_pages;
        }
        rows->waiting.count = 0;
    }
}

static void recount_schema(world_schema *schema, uint64_t seen)
{
    if (schema->mask.stamp > seen) {
        schema->count = mask_count(&schema->mask);
    }
}

void store_recount(store *self, uint64_t seen)
{
    ARRAY_EACH(&self->components, component) {
        recount_schema(*component, seen);
    }
    ARRAY_EACH(&self->tables, each) {
        table *rows = *each;
        recount_schema(rows->rows, seen);
        rows->full_pages = 0;
        if (rows->freed.stamp <= seen) {
            continue;
        }
        rows->waiting.count = 0;
        for (size_t page = 0, end = mask_page_limit(&rows->freed) * PAGE_SLOTS; page < end; page++) {
            if (mask_word(&rows->freed, page) != 0) {
                array_push(&rows->waiting, (page_bits){.page = page});
                self->any_waiting = true;
            }
        }
    }
    self->structure_epoch++;
}
