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
    bool parsed;           // `params` is as world_json_parse left it, so its encoding is not checked again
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

    // It loads a level or scripts, whose commands come and go with them, so a host looks up later requests after it.
    bool changes_commands;
    WORLD_RESERVED;
} world_command_def;

WORLD_API bool world_register_command(world *w, const world_command_def *def);

// NULL, with an error that suggests the nearest name, if there is none.
WORLD_API const world_command_def *world_find_command(world *w, const char *name);

// In order of registration; NULL past the last.
WORLD_API const world_command_def *world_command_at(const world *w, size_t index);

// Runs a command now. `result` is cleared and then holds an object; it may be NULL.
WORLD_API bool world_call(world *w, const world_request *request, world_writer *result);

#endif
