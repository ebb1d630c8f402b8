// What changed from one snapshot to another, as bytes. docs/recordings.md gives the format.

#ifndef STORE_SNAPSHOT_DELTA_H
#define STORE_SNAPSHOT_DELTA_H

#include <world/snapshot.h>

// Appends to `out`. Pages that the two share are skipped.
void snapshot_delta_encode(const world_snapshot *from, const world_snapshot *to, world_buffer *out);

// A new snapshot, which shares with `from` what did not change. NULL if the bytes are malformed.
world_snapshot *snapshot_delta_apply(const world_snapshot *from, const void *bytes, size_t size);

#endif
