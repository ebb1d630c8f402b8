// Snapshots: the whole state at one moment, immutable.
//
// Taking or restoring one costs what changed since the last; the rest is shared. Any thread may encode, restore from
// or release a snapshot, which can outlive its world.

#ifndef WORLD_SNAPSHOT_H
#define WORLD_SNAPSHOT_H

#include <world/buffer.h>
#include <world/error.h>

typedef struct world_snapshot world_snapshot;

// Fails inside a tick, a command or a listener.
WORLD_API world_snapshot *world_snapshot_take(world *w);

// Puts the state into this world or any other with the same code registered. No hook or listener runs.
// If it fails, the world is as it was.
WORLD_API bool world_restore(world *w, const world_snapshot *snapshot);

WORLD_API uint64_t world_snapshot_tick(const world_snapshot *snapshot);

// Appends bytes that depend on the state alone.
WORLD_API void world_snapshot_encode(const world_snapshot *snapshot, world_buffer *out);
WORLD_API world_snapshot *world_snapshot_decode(const void *bytes, size_t size, world_error *error);

// Accepts NULL.
WORLD_API void world_snapshot_release(world_snapshot *snapshot);

#endif
