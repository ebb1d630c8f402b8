// Rows that belong to an entity or to an attached behaviour, and go when it does.

#ifndef RUNTIME_OWNER_H
#define RUNTIME_OWNER_H

#include <world/behaviour.h>

#include "base/array.h"

// For an entity, the schema is NULL. The owner can still be read.
typedef void owner_gone_function(world *w, world_instance owner);

typedef struct owner_watcher {
    const world_schema *rows;
    owner_gone_function *function;
} owner_watcher;

typedef ARRAY(owner_watcher) owner_watchers;

// Calls `function` for each entity that is deleted and each behaviour that is detached, but only while `rows` has any,
// so that a feature which is not in use costs a deletion nothing.
void runtime_on_owner_gone(world *w, const world_schema *rows, owner_gone_function *function);

// Whether an entity, a behaviour or a service exists and is not on its way out, and so can be given something to own.
bool owner_check(world *w, world_instance owner);

bool owners_are_watched(const world *w);
void owner_announce_gone(world *w, world_instance owner);

#endif
