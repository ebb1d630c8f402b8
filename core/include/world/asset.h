// Assets: named data that a level lists. They are state, so they are hashed and saved.
//
// The core opens no file. A critical asset comes inside the level; for the others it asks the host, and the answer is
// an input like any other. level_file.h has the host's side.

#ifndef WORLD_ASSET_H
#define WORLD_ASSET_H

#include <world/value.h>

#define WORLD_MAX_ASSETS 65536 // of one world

typedef enum world_asset_priority {
    WORLD_ASSET_CRITICAL,   // read with the level
    WORLD_ASSET_BACKGROUND, // asked for when the level loads
    WORLD_ASSET_LAZY,       // asked for at first use
} world_asset_priority;

typedef enum world_asset_status {
    WORLD_ASSET_UNUSED, // lazy, and not asked for yet
    WORLD_ASSET_LOADING,
    WORLD_ASSET_LOADED,
    WORLD_ASSET_FAILED,
} world_asset_status;

// A view, which lasts until the asset's status or the level changes.
typedef struct world_asset {
    const char *name; // NULL if there is no such asset
    const char *type;
    const char *path; // "" for inline data
    world_asset_priority priority;
    world_asset_status status;
    world_value data;    // once loaded
    const char *failure; // the message, once failed; otherwise ""
    WORLD_RESERVED;
} world_asset;

// Only looks, so it works where the world is read-only.
WORLD_API world_asset world_find_asset(world *w, const char *name);

// As world_find_asset, and asks for a lazy asset at its first use. asset:loaded or asset:failed follows in a later
// tick.
WORLD_API world_asset world_use_asset(world *w, const char *name);

#endif
