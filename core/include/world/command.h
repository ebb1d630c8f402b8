// Commands: the one door for changes from outside. Sockets, files, replays and C all call the same table.

#ifndef WORLD_COMMAND_H
#define WORLD_COMMAND_H

#include <world/schema.h>

// Each role may do what the later ones may.
typedef enum world_role {
    WORLD_ADMIN,
    WORLD_PLAYER,
    WORLD_SPECTATOR,
} world_role;

// Who is looking. A zeroed one is an admin, and a spectator owns nothing.
typedef struct world_viewer {
    world_role role;
    const char *player; // or NULL
} world_viewer;

// A call of a command. One that writes, made from outside a tick, is an input: the first part of the next tick.
typedef struct world_request {
    const char *method;
    world_value params; // an object, or absent
    const char *player; // who sent it, or NULL
    world_role role;
    uint64_t session, seq; // for the host, to apply a resend once; recorded, and never seen by the simulation
} world_request;

// What a running command is handed.
typedef struct world_invocation {
    const world_datum *params; // checked, in the order declared
    world_value given;         // the same, as they came
    const char *player;        // "" if none
    world_writer *result;      // an open object; for a write it already holds `tick`
    void *context;
    world_role role; // the caller's
} world_invocation;

// What a prepare step is handed. It runs on any thread, and so has no world.
typedef struct world_preparation {
    world_value params;     // as they came: unchecked, and perhaps already prepared
    const char *folder;     // for world_read_file
    world_writer *prepared; // empty; gets the params that are recorded and run instead
    world_buffer *warnings; // lines for the log
    world_error *error;
    void *context;
} world_preparation;

typedef bool world_prepare_function(const world_preparation *job);

typedef struct world_command_def {
    const char *name;
    const char *description;
    world_fields params;
    world_role role; // the least that may call it
    bool writes;     // if false, the world is read-only while it runs

    // Fails with `return world_fail(w, …)`. What it changed until then stays, so check first.
    bool (*run)(world *w, const world_invocation *call);
    void *context;

    // For a command that needs files. The host runs it first, off its loop, to make the params self-contained, so that
    // a replay needs no file. If it fails, nothing is recorded. world_call does not run it.
    world_prepare_function *prepare;

    bool changes_commands; // scripts' commands come and go with it, so world_call_many begins a new batch after it
} world_command_def;

WORLD_API bool world_register_command(world *w, const world_command_def *def);

// NULL, with an error that suggests the nearest name, if there is none.
WORLD_API const world_command_def *world_find_command(world *w, const char *name);

// In order of registration; NULL past the last.
WORLD_API const world_command_def *world_command_at(const world *w, size_t index);

// Runs a command now. `result` is cleared and then holds an object; it may be NULL.
WORLD_API bool world_call(world *w, const world_request *request, world_writer *result);

// Told of each request in turn: `error` is NULL on success. Both last until it returns. It must not change the world.
typedef void world_reply_function(size_t index, world_value result, const world_error *error, void *context);

// Runs commands in order, after handing all their inputs to the journal at once. If the journal fails, so does each
// write, and none runs.
WORLD_API void world_call_many(world *w, const world_request *requests, size_t count, world_reply_function *reply,
                               void *context);

// Whatever records a world. While one is set, only commands and steps can change the world.
typedef struct world_journal {
    // Called before inputs run, with every permitted write among the requests, even one that will then fail.
    bool (*inputs)(world *w, const world_request *const *inputs, size_t count, world_error *error, void *context);

    // Called after each step, outside the tick, so it may take a snapshot.
    void (*seal)(world *w, uint64_t tick, uint64_t hash, void *context);
    void *context;
} world_journal;

// NULL removes it.
WORLD_API void world_set_journal(world *w, const world_journal *journal);

#endif
