// Begins a recording's next part in its world's folder, off the loop, and removes the parts that are no longer kept.

#ifndef SERVER_ROLLOVER_H
#define SERVER_ROLLOVER_H

#include <uv.h>

#include "replays/succession.h"
#include "server/sessions/session_table.h"
#include "server/storage/data_folder.h"

typedef struct rollover_rules {
    const data_folder *folder;
    uint64_t part_bytes;
    uint64_t kept_parts; // 0 for all
} rollover_rules;

// Set the first four, and zero the rest.
typedef struct rollover {
    const rollover_rules *rules;
    const char *world_name;
    void (*done)(void *context, const world_error *failure); // NULL on success
    void *context;

    world_recorder *recorder;
    succession *job; // NULL unless it is out
    bool succeeded;
    world_error error;
} rollover;

// Under the conditions of succession_begin. If it cannot begin, `done` is called at once.
void rollover_start(rollover *self, uv_loop_t *loop, world_recorder *recorder, const session_table *sessions);

#endif
