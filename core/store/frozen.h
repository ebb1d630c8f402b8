// A column at one moment, immutable: a tree of counted groups and pages. Freezing a column copies the pages written
// since it was last frozen or thawed, and shares the others with that copy.
//
// NULL stands for a page, a group or a column of zeroes.

#ifndef STORE_FROZEN_H
#define STORE_FROZEN_H

#include "store/column.h"

typedef struct frozen_page {
    atomic_size_t references;
    _Alignas(8) uint8_t bytes[];
} frozen_page;

// Counting a shared page is a cache miss. So a group in which few pages changed counts only those, and borrows the rest
// from an earlier group, which it keeps alive.
typedef struct frozen_group {
    atomic_size_t references;
    uint64_t present;            // a bit for each page that is not all zeroes
    uint64_t counted;            // and for each of those that it holds a reference to
    struct frozen_group *lender; // has the other pages, and borrows none itself; or NULL
    frozen_page *pages[];        // the counted ones, in order
} frozen_group;

// A group that has a lender is always of one size, so it can be used again as a page can.
enum { SPARE_PAGES, SPARE_BORROWERS, SPARE_KINDS };

typedef struct frozen_column {
    atomic_size_t references;
    char *name;
    uint64_t key;
    world_type type;
    ARRAY(frozen_group *) groups;
    struct spares *spares[SPARE_KINDS]; // take what goes with it; NULL if it was decoded
} frozen_column;

// Brings `values->frozen` up to date. `seen` is from a store_observe after the last write.
void frozen_update(column *values, uint64_t seen);

// Makes the column hold `target`, writing only the pages that differ. Afterwards, set its frozen_stamp from
// store_observe.
void frozen_thaw(column *values, frozen_column *target);

frozen_column *frozen_create(const char *name, world_type type);

// Adds a page, after those that it has, to a column from frozen_create that is not shared yet. Handles are retained.
void frozen_add_page(frozen_column *self, size_t page, const void *elements);

// Likewise gives it the pages of another from `page` up to `end`, without copying them.
void frozen_share_pages(frozen_column *self, const frozen_column *from, size_t page, size_t end);

const void *frozen_page_at(const frozen_column *self, size_t page);

frozen_column *frozen_retain(frozen_column *self);
void frozen_release(frozen_column *self);

#endif
