// The command table, and the two doors to it that only hosts need: batches and the journal.

#ifndef RUNTIME_COMMAND_H
#define RUNTIME_COMMAND_H

#include <world/command.h>

#include "base/registry.h"

// Told of each request in turn: `error` is NULL on success. Both last until it returns. It must not change the world.
typedef void command_reply_function(size_t index, world_value result, const world_error *error, void *context);

// Runs commands in order, after handing all their inputs to the journal at once. If the journal fails, so does each
// write, and none runs.
void commands_call_many(world *w, const world_request *requests, size_t count, command_reply_function *reply,
                        void *context);

// Whatever records a world. While one is set, only commands and steps can change the world.
typedef struct command_journal {
    // Called before inputs run, with every permitted write among the requests, even one that will then fail.
    bool (*inputs)(world *w, const world_request *const *inputs, size_t count, world_error *error, void *context);

    // Called after each step, outside the tick, so it may take a snapshot.
    void (*seal)(world *w, uint64_t tick, uint64_t hash, void *context);
    void *context;
} command_journal;

// NULL removes it.
void commands_set_journal(world *w, const command_journal *journal);

// Stands between the table and every caller who is not an admin.
typedef struct command_guard {
    bool (*allows)(const world *w, world_role role, const world_command_def *command);

    // The last step in admitting an input. What it refuses is not recorded.
    bool (*charge)(world *w, const world_request *request);

    bool (*read_params)(world *w, const world_command_def *command, const world_invocation *call, world_datum *data);
    bool (*run)(world *w, const world_command_def *command, const world_invocation *call);
} command_guard;

typedef struct command_table {
    const command_guard *guard;
    registry by_name;
    command_journal journal;
} command_table;

void commands_free(command_table *self);

// A daemon answers these itself, so no client could reach a command of such a name. Scripts and plug-ins are refused
// them without a daemon too, so that what runs can be served.
bool commands_is_host_method(const char *name);

#endif
