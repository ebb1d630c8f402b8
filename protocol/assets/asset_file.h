// Assets from files. Nothing here touches a world, so it runs on any thread.

#ifndef PROTOCOL_ASSET_FILE_H
#define PROTOCOL_ASSET_FILE_H

#include "protocol/import/source.h"

// Reads the file that `source` names by its `path` into the empty `data`. A `type` of "" goes by the extension.
bool asset_file_read(const level_source *source, const char *type, world_writer *data, world_error *error);

// Whether any of a level's `assets` names a file.
bool asset_file_is_named(world_value entries);

// Copies a native level, giving each of its `assets` a type and a resolved path, and each critical one its data.
bool asset_file_inline(const level_source *source, world_value level, world_writer *out, world_error *error);

#endif
