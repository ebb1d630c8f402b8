// One error type carries a reason and a message from where it arose to whoever reports it.
//
// A call that fails returns false or zero. If it takes a world, the error is world_last_error(); otherwise it fills
// the world_error that it was given. Running out of memory and a broken invariant abort the process.

#ifndef WORLD_ERROR_H
#define WORLD_ERROR_H

#include <world/api.h>

typedef enum world_reason {
    WORLD_OK,
    WORLD_INVALID,     // a wrong type, an unknown field, a number out of range
    WORLD_SYNTAX,      // text that does not parse
    WORLD_NO_COMMAND,  // no command has that name
    WORLD_NOT_FOUND,   // no such entity, component or file
    WORLD_AMBIGUOUS,   // several entities have that name
    WORLD_EXISTS,      // the key or name is taken
    WORLD_CYCLE,       // something would contain itself
    WORLD_SINGULAR,    // the parent has a scale of zero, so no local pose keeps the world pose
    WORLD_FORBIDDEN,   // not for this caller, or not at this moment
    WORLD_LIMIT,       // past a stated limit
    WORLD_UNAVAILABLE, // the system failed: a disk, a socket
    WORLD_DAMAGED,     // stored bytes are not what was written
    WORLD_UNSUPPORTED, // written by a newer version, or needs code that is not registered
} world_reason;

typedef struct world_error {
    world_reason reason;
    bool has_path;     // the message begins with a path into a value
    char message[512]; // UTF-8: where, what, and what would be right
} world_error;

// The reason as the protocol spells it, such as "not_found".
WORLD_API const char *world_reason_name(world_reason reason);

// These return false, so that `return world_error_set(…)` fails the caller too.
WORLD_API bool world_error_set(world_error *error, world_reason reason, const char *format, ...) WORLD_PRINTF(3);

// Puts a step in front of the error's path: "entities[3]" and "key: …" give "entities[3].key: …".
WORLD_API bool world_error_within(world_error *error, const char *format, ...) WORLD_PRINTF(2);

// Puts a place in front of the whole message: "arena.json" gives "arena.json: entities[3].key: …".
WORLD_API bool world_error_at(world_error *error, const char *format, ...) WORLD_PRINTF(2);

// Why the last call on this world failed. Successful calls leave it alone.
WORLD_API world_error *world_last_error(world *w);

// Sets the world's error. Commands and factories fail with `return world_fail(w, …)`.
WORLD_API bool world_fail(world *w, world_reason reason, const char *format, ...) WORLD_PRINTF(3);

#endif
