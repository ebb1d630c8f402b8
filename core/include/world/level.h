// Levels, as values. To read one from a file, see level_file.h.

#ifndef WORLD_LEVEL_H
#define WORLD_LEVEL_H

#include <world/value.h>

#define WORLD_LEVEL_VERSION 1

// Loads a native level, all or nothing, in place of the current one. Its rate, seed and rules count only before the
// first step, and only where world_create was given none. It fails inside a tick, a command or a listener.
WORLD_API bool world_load_level(world *w, world_value document);

// For code inside a tick. Give a path under the host's level folder, or else a native level whose critical assets are
// inline. The `levels` service loads it at its next turn, once the host has read the file, and level:loaded or
// level:failed follows. A later request, or a level loaded meanwhile, takes its place.
WORLD_API bool world_request_level(world *w, const char *path, world_value document);

// Replaces what `writer` holds with a native level that makes the world's entities as they are now. What a level cannot
// hold, such as timers, is named in the log. An asset that has not been read stays a path; see world_export_level.
WORLD_API void world_describe_level(world *w, world_writer *writer);

#endif
