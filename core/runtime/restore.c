// Snapshots of a world: the store's, plus the schemas that come with them and the caches that follow them.

#include "base/memory.h"
#include "runtime/runtime.h"
#include "runtime/validate.h"
#include "store/snapshot.h"

world_snapshot *world_snapshot_take(world *w)
{
    return runtime_is_idle(w, "take a snapshot") ? snapshot_take(&w->store) : NULL;
}

// NULL if it is zero.
static const void *find_global(const world_snapshot *snapshot, const char *name, world_type type)
{
    const frozen_column *found = snapshot_find(snapshot, map_digest_text(name));
    return found != NULL && found->type == type ? frozen_page_at(found, 0) : NULL;
}

uint64_t world_snapshot_tick(const world_snapshot *snapshot)
{
    const uint64_t *tick = find_global(snapshot, "world:globals.tick", WORLD_U64);
    return tick != NULL ? *tick : 0;
}

static bool admit_rules(world *w, const world_snapshot *snapshot)
{
    const uint32_t *rules = find_global(snapshot, "world:globals.rules", WORLD_U32);
    return rules == NULL || globals_admit_rules(w, *rules) || world_error_at(&w->error, "the state");
}

// Components go before the modules' tables change and come afterwards, so that the two never pass the limit together.
static bool write_over(world *w, const world_snapshot *snapshot)
{
    snapshot_restore_table(snapshot, w->declarations->table);
    declarations_retire_outdated(w);
    for (size_t i = 0; i < w->module_count; i++) {
        const runtime_module *module = w->modules[i].module;
        if (module->declare != NULL && !module->declare(w, w->modules[i].state, snapshot)) {
            return false;
        }
    }
    if (!declarations_add_missing(w)) {
        return world_error_within(&w->error, "schemas");
    }
    if (!snapshot_fits(snapshot, &w->store, &w->error)) {
        return false;
    }
    snapshot_restore(snapshot, &w->store);
    return snapshot->origin == w->store.identity || runtime_check_state(w);
}

static void tell_modules(world *w, uint64_t seen)
{
    membership_reset(w);
    for (size_t i = 0; i < w->module_count; i++) {
        if (w->modules[i].module->restored != NULL) {
            w->modules[i].module->restored(w, w->modules[i].state, seen);
        }
    }
}

void runtime_roll_back(world *w, const world_snapshot *snapshot)
{
    uint64_t seen = store_observe(&w->store);
    bool restored = write_over(w, snapshot);
    INVARIANT(restored);
    tell_modules(w, seen);
}

world_snapshot *runtime_begin_attempt(world *w)
{
    events_hold(w);
    return snapshot_take(&w->store);
}

void runtime_end_attempt(world *w, world_snapshot *before, bool succeeded)
{
    if (!succeeded) {
        w->unborn.count = 0;
        runtime_roll_back(w, before);
    }
    events_release(w, succeeded);
    world_snapshot_release(before);
}

bool world_restore(world *w, const world_snapshot *snapshot)
{
    if (!runtime_is_idle(w, "restore a snapshot") || !runtime_may_write(w) || !admit_rules(w, snapshot)) {
        return false;
    }
    uint64_t seen = store_observe(&w->store);
    bool certain = snapshot->origin == w->store.identity && snapshot_matches_table(snapshot, w->declarations->table) &&
                   snapshot_fits(snapshot, &w->store, NULL);
    world_snapshot *before = certain ? NULL : snapshot_take(&w->store);
    bool restored = write_over(w, snapshot);
    if (!restored) {
        bool undone = before != NULL && write_over(w, before);
        INVARIANT(undone);
    }
    world_snapshot_release(before);
    tell_modules(w, seen);
    w->started |= restored;
    w->input_round += restored;
    w->watchdog.is_spoilt &= !restored;
    return restored;
}
