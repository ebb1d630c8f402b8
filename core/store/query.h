// A query is an AND of masks. A loop copies the result when it begins, and narrows it whenever a mask changes.

#ifndef STORE_QUERY_H
#define STORE_QUERY_H

#include <world/property.h>
#include <world/query.h>

#include "store/store.h"

struct world_query {
    world_query_def def;
    uint64_t epoch;   // the store's schema_epoch when the names were resolved
    bool built_in;    // it means the built-in components, even where a level has taken their names
    bool usable;      // they all exist
    bool reported;    // the log has said that they don't
    uint32_t unknown; // a bit for each excluded name that is no component's, until the log has said so
    const world_schema *required[2 * WORLD_MAX_TERMS + 1];
    const world_schema *excluded[WORLD_MAX_TERMS];
    column *columns[WORLD_MAX_TERMS];
    size_t required_count, excluded_count, column_count;
    uint32_t writable; // a bit for each column that a batch may write
    bitset spare;      // kept from the last loop for the next
};

typedef struct query_loop {
    world_batch batch;
    world_query *query;
    store *store;
    size_t page;
    uint64_t matched; // in this page, when the loop began
    uint32_t writable, written;
    uint8_t *decoy; // copies of the pages that the batch function asked to write and may not
    struct query_loop *outer;
} query_loop;

// "component.field", or "component.field.x" for a lane. A table's name will do for the component.
world_property store_find_property(const store *self, const char *address, world_error *error);

// Looks the names up again if any schema has come or gone. False if the query cannot match.
bool query_resolve(store *self, world_query *query, world_error *error);

// These take a query that has been resolved.
uint64_t query_match(const world_query *query, size_t page);
void query_match_all(const world_query *query, bitset *matches);

// Returns false if `each` asked for a page that it may not write, and so was given a copy.
bool query_run(store *self, world_query *query, world_batch first, bool may_write, world *w,
               world_batch_function *each);

// A batch function may go on writing to its pages after something has looked at their stamps.
void query_stamp_open_pages(store *self);

// target += source × factor, for two whole columns of vec3. It needs no batches, which saves a fifth of the time.
void query_add_scaled(store *self, column *target, const column *source, float factor);

#endif
