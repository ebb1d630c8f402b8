// The command table.

#ifndef RUNTIME_COMMAND_H
#define RUNTIME_COMMAND_H

#include <world/command.h>

#include "base/registry.h"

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
    world_journal journal;
} command_table;

void commands_free(command_table *self);

#endif
