// The event bus.
//
// A listener from set-up is code, but whether it has been switched off since is state: a row of "world:silenced", at
// the slot of its number among such listeners.

#ifndef RUNTIME_EVENT_H
#define RUNTIME_EVENT_H

#include <world/event.h>
#include <world/schema.h>
#include <world/system.h>

#include "base/registry.h"

// One of the engine's own events, as `schemas` and the manual describe it. It is no part of the state.
typedef struct event_def {
    const char *name;
    const char *description;
    world_fields data; // a member that is not required may be null or absent
} event_def;

// clang-format off
#define EVENT_FAILURE_FIELDS \
    {"reason", WORLD_STRING, "A word for the cause, such as not_found.", .required = true}, \
    {"message", WORLD_STRING, "The cause, for people.", .required = true}
// clang-format on

typedef enum listener_kind {
    LISTENER_CODE,     // from set-up; may write
    LISTENER_LATE,     // runs in its turn, read-only
    LISTENER_OBSERVER, // runs before the others, read-only
} listener_kind;

typedef struct listener {
    world_listener_id id; // 0 once removed
    char *pattern;
    const void *topic; // NULL on the bus itself; otherwise it hears only what is emitted on this
    world_update_function *frame;
    world_listener *function;
    void *context;
    listener_kind kind;
    bool once;
    size_t number; // among code listeners
} listener;

typedef struct event_bus {
    ARRAY(const event_def *) declared;
    void (*audit)(const world *w, const event_def *def, world_value data); // tests hold emits to declarations with it
    ARRAY(listener) listeners;
    world_listener_id last_id;
    size_t code_listener_count;
    world_schema *silenced;
    registry handlers;
    world_schema *subscriptions;
    world_schema *turns; // counts the timers, subscriptions and later inputs made so far

    uint32_t emitting; // while not 0, removed listeners keep their places
    bool overflowed;   // emits fail until the outermost one returns
    bool has_removed;

    bool holding;
    world_writer held; // an array with an array for each event
} event_bus;

void events_install(world *w);
void events_free(event_bus *self);

// `def` is a constant, and is not copied.
void events_declare(world *w, const event_def *def);

// For declared events. If anything listens, opens an object in the zeroed `data` and returns true; the caller
// then writes the members and calls events_finish, which emits and frees it.
bool events_open(world *w, const event_def *def, world_writer *data);
void events_finish(world *w, const event_def *def, world_writer *data);

#define events_have_hearers(w) ((w)->events.listeners.count + (w)->events.subscriptions->count > 0)
#define events_begin(w, def, data) (events_have_hearers(w) && events_open(w, def, data))

// A topic is a private channel, such as one query's. Its listeners are added and removed like the bus's.
world_listener_id events_listen_to(world *w, const void *topic, const char *name, world_listener *function,
                                   void *context);
void events_emit_on(world *w, const void *topic, const char *name, world_value data);

void events_call_frames(world *w, float dt, double time);

// Around a change that may be rolled back: observers hear of its events afterwards, and only if it stood.
void events_hold(world *w);
void events_release(world *w, bool happened);

// An event of the tick being made.
world_event events_make(const world *w, const char *name, world_value data);

// Those of tick.c and behaviour_hooks.c.
extern const event_def step_event, behaviour_error_event;

// handler.c

bool events_check_handler(world *w, const char *name);

// Calls a handler by name; if there is none, logs that.
void events_call_handler(world *w, const char *handler, const char *name, world_value data, world_value argument);

// The same, for a caller that has counted the depth.
void events_tell_handler(world *w, const char *handler, const world_event *event);

#endif
