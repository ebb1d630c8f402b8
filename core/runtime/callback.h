// What timers and subscriptions share: each is a row that names a handler, has a place in line, and may have an owner.

#ifndef RUNTIME_CALLBACK_H
#define RUNTIME_CALLBACK_H

#include "runtime/runtime.h"

enum {
    CALLBACK_ORDER,
    CALLBACK_HANDLER,
    CALLBACK_ARGUMENT,
    CALLBACK_OWNER,
    CALLBACK_OWNER_TABLE,
    CALLBACK_FIELD_COUNT
};

// The first fields of such a table. The owner is a row of `ownerTable`, or an entity if that is empty.
// clang-format off
#define CALLBACK_FIELDS                                                                                                \
    {.name = "order", .type = WORLD_U64, .read_only = true},                                                           \
    {.name = "handler", .type = WORLD_STRING, .read_only = true},                                                      \
    {.name = "argument", .type = WORLD_VALUE, .read_only = true},                                                      \
    {.name = "owner", .type = WORLD_ENTITY, .read_only = true},                                                        \
    {.name = "ownerTable", .type = WORLD_STRING, .read_only = true}
// clang-format on

// Checks everything, then adds a row; NO_SLOT on failure. `handler` may be NULL.
size_t callback_add(world *w, world_schema *rows, const char *handler, world_value argument, world_instance owner);

// Fails if there is no such row. `what` is for the message: "timer".
bool callback_remove(world *w, world_schema *rows, world_id id, const char *what);

void callback_remove_owned(world_schema *rows, world_instance owner);

// Tells a row's handler of the event; a row without one emits it, with its argument. `last` removes the row first.
// The caller counts the depth.
void callback_run(world *w, world_schema *rows, size_t slot, world_event event, bool last);

// A row's place in line.
typedef struct callback_turn {
    uint64_t order;
    world_id id;
} callback_turn;

typedef ARRAY(callback_turn) callback_turns;

// For a table whose first field is the order.
static inline callback_turn callback_turn_of(const world_schema *rows, size_t slot)
{
    return (callback_turn){COLUMN_GET(&rows->columns[CALLBACK_ORDER], uint64_t, slot), table_id(rows->table, slot)};
}

// A total order, whatever a snapshot holds.
int callback_compare_turns(const void *a, const void *b);

// Puts a row behind every earlier one. Slots are reused, so theirs is not the order of creation.
void callback_take_turn(world *w, world_schema *rows, size_t slot);

#endif
