// The event bus. Emitting is synchronous: listeners run in the order added, before world_emit returns.
// One that is removed during an emit does not run; one that is added during it waits for the next.
//
// A pattern is an event's name in which `*` stands for any text: "trigger:*".

#ifndef WORLD_EVENT_H
#define WORLD_EVENT_H

#include <world/behaviour.h>

#define WORLD_MAX_EMIT_DEPTH 32 // listeners, hooks and factories running inside one another

// What world_may_hear goes by. Listeners inside the world hear everything.
typedef struct world_reach {
    bool from_engine;
    bool is_private;    // for admins, and for `player`
    const char *player; // or NULL
} world_reach;

// Everything in it lasts until the listener returns.
typedef struct world_event {
    const char *name;
    uint64_t tick;        // the tick that it is part of
    world_value data;     // absent if there is none
    world_entity entity;  // the `entity` member of the data, or 0
    world_value argument; // for a handler: what was stored with its name
    world_id source;      // for a handler: the timer or subscription that calls it, or 0
    world_instance owner; // of that timer or subscription
    world_reach reach;
} world_event;

typedef void world_listener(world *w, const world_event *event, void *context);

// Zero is none.
typedef uint64_t world_listener_id;

// A listener added while the world is being set up, before its first step, is part of its code and may change it.
// One added later would be missing after a restore, so for it the world is read-only: see subscription.h.
WORLD_API world_listener_id world_on(world *w, const char *pattern, world_listener *listener, void *context);
WORLD_API world_listener_id world_once(world *w, const char *pattern, world_listener *listener, void *context);

// An observer can read the world but not write it, so adding or removing one never changes a hash. Observers hear
// of an event before the other listeners, and so in the order in which things happened.
WORLD_API world_listener_id world_observe(world *w, const char *pattern, world_listener *listener, void *context);

WORLD_API bool world_off(world *w, world_listener_id id);

WORLD_API bool world_emit(world *w, const char *name, world_value data);

// As world_emit, but of the clients only admins and this player hear it. With NULL, only admins do.
WORLD_API bool world_emit_to(world *w, const char *player, const char *name, world_value data);

// Whether anything listens, so that a payload nobody would read need not be built.
WORLD_API bool world_is_heard(world *w, const char *name);

WORLD_API bool world_pattern_matches(const char *pattern, const char *name);

// State cannot hold a function pointer, so whatever is arranged during a run to happen later names a handler.
WORLD_API bool world_register_handler(world *w, const char *name, world_listener *handler, void *context);

#endif
