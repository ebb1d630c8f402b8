// Levels from files. Every format is turned into a native level, so the core and recordings know only that one.

#ifndef WORLD_LEVEL_FILE_H
#define WORLD_LEVEL_FILE_H

#include <world/command.h>
#include <world/level.h>

// Reads a level in any supported format, told apart by content, and loads it. A path of "-" is standard input.
// Its critical assets are read too. Warnings go to the world's log.
// An error names the file, and the line or the path inside it.
WORLD_API bool world_load_level_file(world *w, const char *path);

// The same from memory. `name` stands for the file in messages, and assets are under the working folder.
WORLD_API bool world_load_level_text(world *w, const char *text, size_t size, const char *name);

// As world_describe_level, and reads into the level those assets that the world has not, so that it loads wherever it
// is put. `folder` is that of the world's level, or NULL. The result is in `level`, and absent if it passes a limit.
WORLD_API world_value world_export_level(world *w, const char *folder, world_writer *level);

// The rest is what a host does about files. No path can leave `folder`, by "..", by being absolute or through a link.

// As world_call, after running the command's prepare step if it has one: `loadLevel` with a `path` needs this.
WORLD_API bool world_call_with_files(world *w, const char *folder, const world_request *request, world_writer *result);

// Reads the assets and the level that the world waits for, and gives them to it as inputs. Call it before each step,
// with a `seen` that starts at 0. Returns how many loads it answered.
WORLD_API size_t world_deliver_loads(world *w, const char *folder, uint64_t *seen);

// For prepare steps. Replaces what `out` holds; the caller frees that either way.
WORLD_API bool world_read_file(const char *folder, const char *path, size_t limit_bytes, world_buffer *out,
                               world_error *error);

#endif
