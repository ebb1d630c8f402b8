// Levels from files. Every format is turned into a native level, so the core and recordings know only that one.

#ifndef WORLD_LEVEL_FILE_H
#define WORLD_LEVEL_FILE_H

#include <world/level.h>

// Reads a level in any supported format, told apart by content, and loads it. A path of "-" is standard input.
// Warnings go to the world's log. An error names the file, and the line or the path inside it.
WORLD_API bool world_load_level_file(world *w, const char *path);

// The same from memory. `name` stands for the file in messages.
WORLD_API bool world_load_level_text(world *w, const char *text, size_t size, const char *name);

#endif
