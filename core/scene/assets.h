// The table of a level's assets. A component that names one checks it first, and uses it once it is applied.

#ifndef SCENE_ASSETS_H
#define SCENE_ASSETS_H

#include <world/asset.h>
#include <world/schema.h>

enum { ASSET_NAME, ASSET_TYPE, ASSET_PATH, ASSET_PRIORITY, ASSET_PERSISTENT, ASSET_DATA, ASSET_STATUS, ASSET_FAILURE };

void assets_install(world *w);

// Whether the level lists `name`, as an asset of `type` unless that is NULL. Changes nothing. To ask for a lazy one,
// and to read its status and data, call world_use_asset.
bool assets_check(world *w, const char *name, const char *type);

// NO_SLOT if there is none. The second then sets an error that suggests the nearest name.
size_t assets_find(const world *w, const char *name);
size_t assets_require(world *w, const char *name);

world_asset assets_at(const world *w, size_t slot);

// Marks the asset as loading, which is what the host looks for, and tells listeners.
void assets_ask(world *w, size_t slot);

// Ends the wait, with `data` or else with a failure, and tells listeners.
void assets_settle(world *w, size_t slot, world_value data, const char *reason, const char *failure);

#endif
