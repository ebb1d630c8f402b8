// Tells listeners when entities come to match a query, and when they stop.
//
// Each watched query keeps the set of entities last reported as members. That is a cache: whenever no change is under
// way, it equals the query's matches.

#ifndef RUNTIME_MEMBERSHIP_H
#define RUNTIME_MEMBERSHIP_H

#include <world/query.h>

#include "base/bits.h"

typedef struct watched_query {
    world_query *query;
    bitset members;
    uint64_t seen, epoch; // the store's clock and schema_epoch at the last sweep
} watched_query;

typedef struct membership {
    ARRAY(watched_query *) watched;
    uint32_t held; // while a component is half set, sweeps wait
} membership;

// Reports whatever the components that came and went since the last sweep have changed.
void membership_sweep_watched(world *w);

#define membership_sweep(w) ((w)->membership.watched.count > 0 ? membership_sweep_watched(w) : (void)0)

// For an entity whose creation has ended or whose deletion has begun. Sweeps pass over those in between.
void membership_report(world *w, size_t slot);

// Takes the matches as they are, reporting nothing: for after a restore.
void membership_reset(world *w);

void membership_free(membership *self);

#endif
