// A probe is told when each piece of code is entered and left. With it a host can say what changed a value, or what
// took the time.
//
// Causes nest, and each `enter` has its `leave`. Whatever changed between two calls to the probe was changed by the
// cause that was innermost meanwhile. The world is read-only to a probe, and no probe changes a hash.

#ifndef WORLD_PROBE_H
#define WORLD_PROBE_H

#include <world/entity.h>

typedef enum world_cause_kind {
    WORLD_CAUSE_COMMAND,    // `name` is the method, with `player`
    WORLD_CAUSE_TICK,       // around all of a tick but its inputs
    WORLD_CAUSE_MANAGEMENT, // queued creations, deferred parents, and the start of new behaviours
    WORLD_CAUSE_SERVICE,
    WORLD_CAUSE_SYSTEM,
    WORLD_CAUSE_BEHAVIOURS, // one kind's `hook`, over all its instances
    WORLD_CAUSE_REPAIR,     // the end of a tick: NaNs and infinities are replaced, and the state is hashed

    // Only for a detailed probe.
    WORLD_CAUSE_BEHAVIOUR, // one instance's `hook`, with its `entity`
    WORLD_CAUSE_SCRIPT,    // a call into the script `name`, for `entity`; inside a hook, a handler or a command
    WORLD_CAUSE_LISTENER,  // `name` is its pattern, with `event`
    WORLD_CAUSE_HANDLER,   // with `event`
    WORLD_CAUSE_TIMER,     // `name` is the event that it emits, or else its handler
    WORLD_CAUSE_FACTORY,   // with the new `entity`
    WORLD_CAUSE_DELETION,  // of `entity`, with its descendants
} world_cause_kind;

// What does not apply is NULL or 0. All of it lasts until `leave` returns.
typedef struct world_cause {
    world_cause_kind kind;
    const char *name;
    const char *hook;   // such as "update"
    const char *player; // "" for a caller that is none
    const char *event;
    world_entity entity; // 0 for a behaviour on the world
} world_cause;

// Each function is optional.
typedef struct world_probe_def {
    void (*enter)(world *w, const world_cause *cause, void *context);
    void (*leave)(world *w, const world_cause *cause, void *context);

    // For a detailed probe: a script's line has just changed the world, or may have.
    void (*script_wrote)(world *w, void *context);
    void *context;

    // Without this, the number of calls in a tick does not grow with the number of entities.
    bool detailed;
    WORLD_RESERVED;
} world_probe_def;

// A world has one probe at most; NULL removes it. Fails inside a tick, a command or a callback.
WORLD_API bool world_set_probe(world *w, const world_probe_def *probe);

// The line that the innermost script has reached. False if none is running. `path` lasts until the scripts change.
WORLD_API bool world_script_where(const world *w, const char **path, int *line);

// "command", "system" and so on.
WORLD_API const char *world_cause_kind_name(world_cause_kind kind);

#endif
