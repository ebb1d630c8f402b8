#include "store/store.h"

#include "base/memory.h"
#include "store/frozen.h"
#include "store/query.h"

void store_init(store *self, const kernels *loops)
{
    *self = (store){.clock = 1, .kernels = loops, .schema_epoch = 1};
    self->entities = store_add_table(self, &entity_schema, NULL)->table;
}

static void free_schema(world_schema *schema)
{
    for (size_t field = 0; field < schema->def.fields.count; field++) {
        if (type_infos[schema->columns[field].type].is_handle) {
            blob_release(schema->initial[field].handle);
        }
    }
    blob_release(schema->declaration);
}

void store_free(store *self)
{
    ARRAY_EACH(&self->components, component) {
        free_schema(*component);
    }
    ARRAY_EACH(&self->tables, each) {
        free_schema((*each)->rows);
        array_free(&(*each)->waiting);
    }
    ARRAY_EACH(&self->columns, each) {
        frozen_release((*each)->frozen);
        column_free(*each);
    }
    array_free(&self->components);
    array_free(&self->tables);
    array_free(&self->columns);
    registry_free(&self->schemas);
    arena_free(&self->memory);
}

uint64_t store_observe(store *self)
{
    uint64_t seen = self->clock++;
    if (self->loops != NULL) {
        query_stamp_open_pages(self);
    }
    return seen;
}

void store_release_slots(store *self)
{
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
            }
        }
    }
    self->structure_epoch++;
}
