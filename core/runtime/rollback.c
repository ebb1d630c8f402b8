// A ring of snapshots, in which a tick's place is its number modulo the size.

#include <inttypes.h>
#include <stdlib.h>
#include <world/rollback.h>
#include <world/world.h>

#include "base/memory.h"

struct world_rollback {
    world *world;
    uint64_t oldest, end; // it keeps the ticks from the one up to, but without, the other
    size_t size;
    world_snapshot *ring[];
};

static void forget_from(world_rollback *rollback, uint64_t tick)
{
    while (rollback->end > tick) {
        world_snapshot_release(rollback->ring[--rollback->end % rollback->size]);
    }
}

static bool keep(world_rollback *rollback)
{
    world_snapshot *snapshot = world_snapshot_take(rollback->world);
    if (snapshot == NULL) {
        return false;
    }
    if (world_tick(rollback->world) != rollback->end) {
        forget_from(rollback, rollback->oldest);
        rollback->oldest = rollback->end = world_tick(rollback->world);
    } else if (rollback->end - rollback->oldest == rollback->size) {
        world_snapshot_release(rollback->ring[rollback->oldest++ % rollback->size]);
    }
    rollback->ring[rollback->end++ % rollback->size] = snapshot;
    return true;
}

world_rollback *world_rollback_create(world *w, size_t ticks)
{
    if (ticks < 1 || ticks > WORLD_MAX_ROLLBACK_TICKS) {
        world_fail(w, WORLD_LIMIT, "a rollback keeps from 1 to %d ticks, not %zu", WORLD_MAX_ROLLBACK_TICKS, ticks);
        return NULL;
    }
    world_rollback *rollback = memory_zeroed(1, sizeof *rollback + (ticks + 1) * sizeof(world_snapshot *));
    rollback->world = w;
    rollback->size = ticks + 1;
    if (!keep(rollback)) {
        free(rollback);
        return NULL;
    }
    return rollback;
}

bool world_rollback_step(world_rollback *rollback)
{
    return world_step(rollback->world) && keep(rollback);
}

bool world_rollback_restore(world_rollback *rollback, uint64_t tick)
{
    if (tick < rollback->oldest || tick >= rollback->end) {
        return world_fail(rollback->world, WORLD_NOT_FOUND,
                          "cannot roll back to tick %" PRIu64 "; ticks %" PRIu64 " to %" PRIu64 " are kept", tick,
                          rollback->oldest, rollback->end - 1);
    }
    if (!world_restore(rollback->world, rollback->ring[tick % rollback->size])) {
        return false;
    }
    forget_from(rollback, tick + 1);
    return true;
}

uint64_t world_rollback_oldest(const world_rollback *rollback)
{
    return rollback->oldest;
}

void world_rollback_destroy(world_rollback *rollback)
{
    if (rollback != NULL) {
        forget_from(rollback, rollback->oldest);
        free(rollback);
    }
}
