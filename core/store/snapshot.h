// A snapshot is the frozen columns that are not all zeroes. It finds its way into a store by the columns' names.
//
// A field in use whose default is not zero is listed even if it is all zeroes. So one that is not listed can always
// take its default, whether it was zero or did not exist yet.

#ifndef STORE_SNAPSHOT_H
#define STORE_SNAPSHOT_H

#include <world/snapshot.h>

#include "store/frozen.h"
#include "store/store.h"

struct world_snapshot {
    ARRAY(frozen_column *) columns;
    map places;   // a column's key to its index plus 1
    blob *origin; // the identity of the store that it was taken from; NULL if it was decoded
};

world_snapshot *snapshot_take(store *self);

// Takes over the caller's reference. False if the snapshot has such a column already.
bool snapshot_add(world_snapshot *snapshot, frozen_column *frozen);

frozen_column *snapshot_find(const world_snapshot *snapshot, uint64_t key);

// Whether the store has a column, of the right type, for each of the snapshot's.
bool snapshot_fits(const world_snapshot *snapshot, store *self, world_error *error);

// Whether a table holds just what it does in the snapshot. May say no when unsure.
bool snapshot_matches_table(const world_snapshot *snapshot, const table *rows);

// Columns that do not fit are left empty.
void snapshot_restore_table(const world_snapshot *snapshot, table *rows);
void snapshot_restore(const world_snapshot *snapshot, store *self);

#endif
