// Rollback: keep the last ticks, go back to one, and step on with other inputs.
//
//     world_rollback *kept = world_rollback_create(w, 8);
//     world_rollback_step(kept);              // in place of world_step
//     world_rollback_restore(kept, tick - 1); // an input for `tick` has come late
//
// Each tick is a snapshot, so keeping or restoring one costs what changed. Errors are the world's.

#ifndef WORLD_ROLLBACK_H
#define WORLD_ROLLBACK_H

#include <world/error.h>

#define WORLD_MAX_ROLLBACK_TICKS 1000000

typedef struct world_rollback world_rollback;

// Can go back `ticks` steps, from 1 up to the limit. The world's present state is the first that it keeps.
WORLD_API world_rollback *world_rollback_create(world *w, size_t ticks);

// Makes a tick and keeps it. If the world was stepped or restored some other way, the older ticks are forgotten.
WORLD_API bool world_rollback_step(world_rollback *rollback);

// Puts the world back to the end of a tick, before any input of the next, and forgets the later ones. As with
// world_restore, no hook or listener runs, and a world that is being recorded refuses.
WORLD_API bool world_rollback_restore(world_rollback *rollback, uint64_t tick);

WORLD_API uint64_t world_rollback_oldest(const world_rollback *rollback);

// Accepts NULL. The world is left as it is.
WORLD_API void world_rollback_destroy(world_rollback *rollback);

#endif
