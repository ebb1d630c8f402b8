// Subscriptions: listeners that are state. One can be made at any time, may change the world, and survives a snapshot.
//
// They hear an event after the listeners of event.h, in order of creation. One that is ended during an emit does not
// run; one that is made during it waits for the next.

#ifndef WORLD_SUBSCRIPTION_H
#define WORLD_SUBSCRIPTION_H

#include <world/event.h>

// Zero is none. An id is never reused.
typedef world_id world_subscription;

typedef struct world_subscription_def {
    const char *pattern;
    const char *handler; // from world_register_handler
    world_value argument;
    bool once; // it ends just before its handler runs

    // The subscription ends when its owner goes: a hook's `instance`, or {.id = entity}. Zeroes are no owner.
    world_instance owner;
    WORLD_RESERVED;
} world_subscription_def;

WORLD_API world_subscription world_subscribe(world *w, const world_subscription_def *def);
WORLD_API bool world_unsubscribe(world *w, world_subscription subscription);

#endif
