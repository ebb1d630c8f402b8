#include "store/store.h"

#include "base/memory.h"
#include "store/frozen.h"
#include "store/query.h"

void store_init(store *self, const kernels *loops)
{
    *self = (store){.clock = 1, .kernels = loops, .schema_epoch = 1, .identity = blob_of_text("store")};
    self->entities = store_add_table(self, &entity_schema, NULL)->table;
}

static void free_column(column *values)
{
    frozen_release(values->frozen);
    column_free(values);
}

void store_free(store *self)
{
    ARRAY_EACH(&self->columns, each) {
        free_column(*each);
    }
    ARRAY_EACH(&self->components, component) {
        schema_free(*component);
    }
    ARRAY_EACH(&self->dormant, component) {
        schema_free(*component);
    }
    ARRAY_EACH(&self->tables, each) {
        array_free(&(*each)->waiting);
        schema_free((*each)->rows);
    }
    array_free(&self->components);
    array_free(&self->dormant);
    array_free(&self->tables);
    array_free(&self->columns);
    array_free(&self->columns_in_use);
    array_free(&self->components_in_use);
    registry_free(&self->schemas);
    blob_release(self->identity);
}

// Leaves it as new, but for being retired, and marks it for store_sweep by having no clock.
static void empty_column(column *values)
{
    column old = *values;
    column_init(values, old.name, old.type, NULL);
    values->schema = old.schema;
    values->came_into_use = old.came_into_use;
    values->retired = true;
    free_column(&old);
}

static bool is_spent(const world_schema *schema)
{
    return schema_is_retired(schema) && schema->declaration != NULL;
}

void store_sweep(store *self)
{
    if (!self->needs_sweep || self->loops != NULL) {
        return;
    }
    self->needs_sweep = false;
    self->use_has_changed = true;
    ARRAY_EACH(&self->components, each) {
        if (is_spent(*each)) {
            (*each)->count = 0;
            empty_column(&(*each)->mask);
            for (size_t i = 0; i < (*each)->def.fields.count; i++) {
                empty_column(&(*each)->columns[i]);
            }
        }
    }
    size_t kept = 0;
    ARRAY_EACH(&self->columns, each) {
        self->columns.items[kept] = *each;
        kept += (*each)->clock != NULL;
    }
    self->columns.count = kept;

    kept = 0;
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
    array_push(&self->components, schema);
    for (size_t i = 0; i <= schema->def.fields.count; i++) {
        column *values = i == 0 ? &schema->mask : &schema->columns[i - 1];
        values->clock = &self->clock;
        array_push(&self->columns, values);
    }
}

bool store_revive(store *self, const char *name, const blob *declaration)
{
    for (size_t i = 0; i < self->dormant.count; i++) {
        if (is_declared_as(self->dormant.items[i], name, declaration)) {
            wake(self, i);
            break;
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

uint64_t store_observe(store *self)
{
    uint64_t seen = self->clock++;
    if (self->loops != NULL) {
        query_stamp_open_pages(self);
    }
    return seen;
}

void store_list_what_is_in_use(store *self)
{
    self->use_has_changed = false;
    self->columns_in_use.count = self->components_in_use.count = 0;
    ARRAY_EACH(&self->columns, each) {
        if ((*each)->page_count > 0 || ((*each)->schema != NULL && (*each)->schema->mask.page_count > 0)) {
            array_push(&self->columns_in_use, *each);
        }
    }
    ARRAY_EACH(&self->components, each) {
        if ((*each)->mask.page_count > 0) {
            array_push(&self->components_in_use, *each);
        }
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
