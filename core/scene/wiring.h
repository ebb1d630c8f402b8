// Wiring behaviours without code: the `behaviours` and `script` components, the level's members of those names, and
// commands.

#ifndef SCENE_WIRING_H
#define SCENE_WIRING_H

#include "scene/scene.h"

// One behaviour to attach or to change. The values are canonical, and borrowed.
typedef struct wire {
    behaviour_kind *kind;
    world_instance instance; // none: attach a new one
    world_value params, state, enabled;
} wire;

// Checks the fields. With `coming`, a list of what is attached along with it, the needs too.
bool wire_check(world *w, const wire *wanted, world_entity entity, const world_value *coming);

// Adds the row if need be, and writes what was given. The attach hook is the caller's to run.
bool wire_write(world *w, wire *wanted, world_entity entity);

// Writes the list of an entity's behaviours, or the world's, unless it is empty.
void wiring_describe(world *w, world_entity entity, world_writer *writer, const char *key, void *context);

void wiring_commands_install(world *w);

#endif
