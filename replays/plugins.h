// What a recording's header says of plug-ins: their names and builds, and never where to find them.

#ifndef REPLAYS_PLUGINS_H
#define REPLAYS_PLUGINS_H

#include <world/world.h>

void plugins_describe(const world *w, world_writer *writer, const char *key);

// Fails, naming them all, if the world lacks any that were recorded.
bool plugins_require(const world *w, world_value recorded, world_error *error);

// Fails if the world has one that was not recorded.
bool plugins_refuse_others(const world *w, world_value recorded, world_error *error);

// Logs a warning for each of the world's that was not recorded, or is another build.
void plugins_warn(world *w, world_value recorded);

#endif
