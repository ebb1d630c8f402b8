// The state hash: the sum of one term for each page that is not all zeroes. docs/hash.md defines it.
//
// Each page's term is kept, so a new hash costs the pages written since the last. A term is always that of the page as
// repaired.

#ifndef STORE_HASH_H
#define STORE_HASH_H

#include "store/store.h"

// Told of the first NaN that was repaired in each column since the last seal.
typedef void hash_nan_report(const column *where, world_id id, void *context);

// Repairs the pages written since the last seal in place, and returns the hash.
uint64_t hash_seal(store *self, hash_nan_report *report, void *context);

// The hash that a seal would return now. Changes no state. While code that may still hold a page is running, pass
// `settled` as false.
uint64_t hash_peek(store *self, bool settled);

// The same again, from every page.
uint64_t hash_from_scratch(const store *self);

// Repairs a page and takes its term, as while it is still in the CPU's cache.
void hash_written_page(const store *self, column *values, size_t page);

#endif
