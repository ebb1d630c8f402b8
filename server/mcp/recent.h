// The latest events or lines of the log. An agent cannot listen, so it asks for them.

#ifndef SERVER_MCP_RECENT_H
#define SERVER_MCP_RECENT_H

#include <world/schema.h>

enum { RECENT_KEPT = 4096, RECENT_MAX_ITEM_BYTES = 8 << 10 };

// A zeroed one is empty.
typedef struct recent {
    world_writer items[RECENT_KEPT]; // a ring; the first item ever has the number 1
    uint64_t last_number;
} recent;

extern const world_fields recent_params;

void recent_add(recent *self, world_value item);

// Writes an object with a list under `list_key`. The pattern in the params is for each item's `name_key`.
bool recent_list(const recent *self, const char *list_key, const char *name_key, world_value params,
                 world_writer *result, world_error *error);

void recent_free(recent *self);

#endif
