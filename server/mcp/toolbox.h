// The daemon's `commands`, as tools.

#ifndef SERVER_MCP_TOOLBOX_H
#define SERVER_MCP_TOOLBOX_H

#include <world/value.h>

#include "base/array.h"

#define TOOL_RECENT_EVENTS "recentEvents"
#define TOOL_RECENT_LOG "recentLog"

enum { TOOL_MAX_NAME_BYTES = 64 };

typedef struct tool {
    char name[TOOL_MAX_NAME_BYTES + 1]; // the method's, in the characters that agents' hosts accept
    char *method;                       // NULL for one that is answered without the daemon
    bool only_reads;
} tool;

// A zeroed one is empty.
typedef struct toolbox {
    ARRAY(tool) tools;
    world_writer listing; // the result of tools/list
} toolbox;

// `commands` is the daemon's list, or absent if none has been reached. Returns whether the listing has changed.
bool toolbox_fill(toolbox *self, world_value commands);

// NULL if there is none, and then sets the error, which may be NULL.
const tool *toolbox_find(const toolbox *self, const char *name, world_error *error);

void toolbox_free(toolbox *self);

#endif
