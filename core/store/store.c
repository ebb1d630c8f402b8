#include "store/store.h"

#include "store/frozen.h"
#include "store/query.h"

void store_init(store *self, const kernels *loops)
{
    *self = (store){.clock = 1, .kernels = loops, .schema_epoch = 1, .identity = blob_of_text("store")};
    self->entities = store_add_table(self, &entity_schema, NULL)->table;
}

void store_free_column(column *values)
{
    frozen_release(values->frozen);
    column_free(values);
}

void store_free(store *self)
{
    ARRAY_EACH(&self->columns, each) {
        store_free_column(*each);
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
