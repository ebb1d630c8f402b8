// Levels, as values. To read one from a file, see level_file.h.

#ifndef WORLD_LEVEL_H
#define WORLD_LEVEL_H

#include <world/value.h>

#define WORLD_LEVEL_VERSION 1

// Loads a native level, all or nothing, in place of the current one. Its rate, seed and rules count only before the
// first step, and only where world_create was given none.
WORLD_API bool world_load_level(world *w, world_value document);

#endif
