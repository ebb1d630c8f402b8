#include "store/weigh.h"

// Each holder counts its share of a value. One other holder is taken to be the latest snapshot, which counts nothing.
static uint64_t weigh_values(blob *const *handles)
{
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        if (handles[i] != NULL) {
            size_t holders = atomic_load_explicit(&handles[i]->references, memory_order_relaxed);
            size_bytes += (sizeof(blob) + world_value_size(blob_value(handles[i]))) / (holders > 1 ? holders - 1 : 1);
        }
    }
    return size_bytes;
}

static uint64_t weigh_column(const column *field)
{
    uint64_t size_bytes = 0;
    for (size_t page = 0; page < field->page_limit; page++) {
        if (!column_page_is_unused(field, page)) {
            size_bytes += column_page_bytes(field);
            size_bytes += type_infos[field->type].is_handle ? weigh_values((blob *const *)column_page(field, page)) : 0;
        }
    }
    return size_bytes;
}

uint64_t store_weigh(store *self)
{
    uint64_t size_bytes = 0;
    ARRAY_EACH(store_columns_in_use(self), field) {
        size_bytes += weigh_column(*field);
    }
    return size_bytes;
}
