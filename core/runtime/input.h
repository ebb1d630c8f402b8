// The `input` service.

#ifndef RUNTIME_INPUT_H
#define RUNTIME_INPUT_H

#include "runtime/runtime.h"

extern const runtime_module input_module;

// The actions of one input, checked. The names point into the value that they were read from.
typedef struct input_changes {
    size_t count;
    const char *names[WORLD_MAX_INPUT_ACTIONS];
    world_vec3 values[WORLD_MAX_INPUT_ACTIONS];
} input_changes;

// Sets actions now, or in `tick` if that is a later one. `actions` is canonical, and no listener can change it or
// `player`.
bool input_offer(world *w, const char *player, world_value actions, uint64_t tick);

// input_commands.c

bool input_read_changes(world_value actions, input_changes *wanted, world_error *error);
void input_commands_install(world *w);

#endif
