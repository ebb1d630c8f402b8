// The command table.

#ifndef RUNTIME_COMMAND_H
#define RUNTIME_COMMAND_H

#include <world/command.h>

#include "base/registry.h"

typedef struct command_table {
    registry by_name;
    world_journal journal;
} command_table;

void commands_free(command_table *self);

#endif
