// Adds and removes rows and components.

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

static inline size_t lowest_free_slot(table *self)
{
    for (; self->full_pages < COLUMN_MAX_PAGES; self->full_pages++) {
        size_t page = self->full_pages;
        EACH_BIT(~(mask_word(&self->rows->mask, page) | mask_word(&self->freed, page)), i) {
            // A slot whose generations are used up stays empty for good.
            size_t slot = page * PAGE_SLOTS + i;
            const uint32_t *generations = column_page(&self->generations, page);
            if (slot < WORLD_MAX_ENTITIES && generations[i] <= LAST_GENERATION) {
                return slot;
            }
        }
    }
    return NO_SLOT;
}

size_t table_add(table *self, world_error *error)
{
    size_t slot = lowest_free_slot(self);
    if (slot == NO_SLOT) {
        world_error_set(error, WORLD_LIMIT, "%s is full: a table holds %d rows at most", self->rows->def.name,
                        WORLD_MAX_ENTITIES);
    } else if (self == self->rows->store->entities) {
        // An entity's own fields start as zero, and no batch can have written them.
        schema_mark(self->rows, slot);
    } else {
        schema_add(self->rows, slot);
    }
    return slot;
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
