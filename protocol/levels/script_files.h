// Reads the files that a level or a reload names under `scripts`.

#ifndef PROTOCOL_SCRIPT_FILES_H
#define PROTOCOL_SCRIPT_FILES_H

#include "protocol/folder.h"
#include "protocol/levels/format.h"

// Reads one script's source, as UTF-8.
bool script_files_read(const char *folder, const folder_path *path, world_buffer *text, world_error *error);

// Copies an object, with each of its `scripts` that is only a path as {path, source}. What is ill formed is left for
// the world to refuse.
bool script_files_inline(const level_source *source, world_value document, world_writer *inlined, world_error *error);

// Writes the params of a reload of every script that came from a file.
void script_files_list(world *w, world_writer *params);

#endif
