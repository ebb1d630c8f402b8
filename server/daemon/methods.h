// Host methods: what the daemon does itself, as opposed to the world's commands. They are never recorded.

#ifndef SERVER_METHODS_H
#define SERVER_METHODS_H

#include "server/daemon/call.h"

typedef enum host_outcome {
    HOST_FAILED,
    HOST_DONE,
    HOST_LATER, // whoever has taken the call over will answer it
} host_outcome;

typedef struct host_invocation {
    struct room *room;
    const call *call;
    const world_datum *params; // checked, in the order declared
    world_writer *result;      // an open object
    world_error *error;
} host_invocation;

typedef struct host_method {
    const char *name;
    const char *description;
    world_fields params;
    world_role role;    // the least that may call it
    bool between_ticks; // waits until its caller's earlier requests have been answered, and their tick is over
    bool writes;        // waits for a tick, as a command that writes does
    bool only_reads;    // it changes nothing, so an agent may call it unasked
    bool anywhere;      // needs no world, so it also works in a lobby, and in a room that has closed
    host_outcome (*run)(const host_invocation *invoked);
} host_method;

typedef struct host_methods {
    const host_method *items;
    size_t count;
} host_methods;

// Those of every room. A new method is a function and a row in one of these.
extern const host_methods report_methods, subscription_methods, clock_methods, standing_methods, player_methods;

// NULL if the room has none.
const host_method *methods_find(const struct room *place, const char *name);

// Fails, suggesting the nearest host method or world command that the role may call.
bool methods_refuse_unknown(const struct room *place, world_role role, const char *name, world_error *error);

// Checks the call's params and runs its method. `result` must be empty.
host_outcome methods_run(struct room *place, const call *running, world_writer *result, world_error *error);

#endif
