// Runs a batch function over the pages that a query matches, and lends it their elements.

#include "base/memory.h"
#include "store/hash.h"
#include "store/query.h"
#include "store/repair.h"

// Pages are repaired at once, so that no other code, and no snapshot, meets what the hash does not count.
//
// Whatever was the last to write a column in one tick is most likely the last in the next, so it hashes each page
// straight away. A wrong guess costs time and nothing else: the later write marks the page again.
static inline void close_page(store *self, column *values, size_t page, const void *writer, bool is_outermost)
{
    values->writer = writer;
    if (values->last_writer == writer && is_outermost) {
        hash_written_page(self, values, page);
    } else {
        repair_page(self, values, page);
    }
}

static inline void close_pages(query_loop *loop)
{
    EACH_BIT(loop->written, i) {
        column *values = loop->query->columns[i];
        column_edit(values, loop->page);
        close_page(loop->store, values, loop->page, loop->query, loop->outer == NULL);
    }
    loop->written = 0;
}

static inline bool page_is_zero(const column *values, size_t page)
{
    if (column_page_is_unused(values, page)) {
        return true;
    }
    // A page's term is 0 just when the page is all zeroes.
    if ((values->groups[page / GROUP_PAGES].unhashed & bit_of(page)) == 0) {
        return values->terms[page] == 0;
    }
    return memcmp(values->pages[page], column_zero_page, column_page_bytes(values)) == 0;
}

void query_add_scaled(store *self, column *target, const column *source, float factor)
{
    for (size_t page = 0; page < source->page_limit; page++) {
        if (!page_is_zero(source, page)) {
            self->kernels->add_scaled(column_edit(target, page), column_page(source, page), factor);
            close_page(self, target, page, source, self->loops == NULL);
        }
    }
}

bool query_run(store *self, world_query *query, world_batch first, bool may_write, world *w, world_batch_function *each)
{
    bitset matches = query->spare;
    query->spare = (bitset){0};
    query_match_all(query, &matches);

    uint64_t epoch = self->structure_epoch;
    query_loop loop = {first, query, self, .writable = may_write ? query->writable : 0, .outer = self->loops};
    self->loops = &loop;
    for (size_t page = 0; page < matches.count; page++) {
        uint64_t mask = matches.items[page];
        mask &= mask != 0 && epoch != self->structure_epoch ? query_match(query, page) : mask;
        if (mask != 0) {
            loop.page = page;
            loop.matched = matches.items[page];
            loop.batch.mask = mask;
            each(w, &loop.batch);
            close_pages(&loop);
        }
    }
    self->loops = loop.outer;
    bool refused = loop.decoy != NULL;
    free(loop.decoy);
    array_free(&query->spare);
    query->spare = matches;
    return !refused;
}

void query_narrow_batches(store *self)
{
    for (query_loop *loop = self->loops; loop != NULL; loop = loop->outer) {
        loop->batch.mask = loop->matched & query_match(loop->query, loop->page);
    }
}

void query_stamp_open_pages(store *self)
{
    for (query_loop *loop = self->loops; loop != NULL; loop = loop->outer) {
        EACH_BIT(loop->written, i) {
            column_edit(loop->query->columns[i], loop->page);
        }
    }
}

static column *column_of(const query_loop *loop, size_t property)
{
    INVARIANT(property < loop->query->column_count);
    return loop->query->columns[property];
}

const void *world_batch_read(world_batch *batch, size_t property)
{
    const query_loop *loop = (query_loop *)batch;
    return column_page(column_of(loop, property), loop->page);
}

void *world_batch_write(world_batch *batch, size_t property)
{
    query_loop *loop = (query_loop *)batch;
    column *values = column_of(loop, property);
    if ((loop->writable >> property & 1) == 0) {
        loop->decoy = loop->decoy != NULL ? loop->decoy : memory_allocate((size_t)WORLD_MAX_TERMS * PAGE_LARGEST_BYTES);
        return memcpy(loop->decoy + property * PAGE_LARGEST_BYTES, column_page(values, loop->page),
                      column_page_bytes(values));
    }
    loop->written |= 1U << property;
    return column_edit(values, loop->page);
}

bool world_batch_is_zero(world_batch *batch, size_t property)
{
    const query_loop *loop = (query_loop *)batch;
    return page_is_zero(column_of(loop, property), loop->page);
}

world_entity world_batch_entity(const world_batch *batch, size_t slot)
{
    const query_loop *loop = (const query_loop *)batch;
    return table_id(loop->store->entities, loop->page * PAGE_SLOTS + slot);
}
