// An asset type: how to turn a file into plain data.

#ifndef PROTOCOL_ASSET_TYPE_H
#define PROTOCOL_ASSET_TYPE_H

#include "protocol/import/source.h"

typedef struct asset_type {
    const char *name;
    const char *const *extensions; // that imply it, without the dot, ending with NULL

    // Writes one value into the empty `data`, and may change `bytes`. It runs on any thread. The file's name is added
    // to an error later. NULL for what only clients present: the file must exist, but is not read.
    bool (*read)(const level_source *source, world_buffer *bytes, world_writer *data, world_error *error);
} asset_type;

// The one list of types that are read, each of which defines NAME_asset.
#define ASSET_TYPES(TYPE) TYPE(json) TYPE(text) TYPE(model)

#define DECLARE_TYPE(name) extern const asset_type name##_asset;
ASSET_TYPES(DECLARE_TYPE)
#undef DECLARE_TYPE

#endif
