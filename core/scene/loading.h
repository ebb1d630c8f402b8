// The commands and the service through which levels and assets reach a running world.

#ifndef SCENE_LOADING_H
#define SCENE_LOADING_H

#include <world/command.h>

// The parameters of deliverAsset and deliverLevel: the host's answer to a load.
enum { DELIVERY_REQUEST, DELIVERY_DATA, DELIVERY_REASON, DELIVERY_MESSAGE };

extern const world_fields delivery_fields;

// The slot of the row that the answer is for. NO_SLOT, with an error, unless that row's field `waiting` is `choice`.
size_t delivery_find(world *w, const world_schema *rows, const world_invocation *call, size_t waiting, uint32_t choice);

// level_service.c

enum { NEXT_LEVEL_STATUS, NEXT_LEVEL_PATH, NEXT_LEVEL_DOCUMENT };
enum { NEXT_LEVEL_READING, NEXT_LEVEL_READY };

void level_service_forget_request(world *w);

// asset_commands.c

void asset_commands_install(world *w);

// loading.c

// A load is a request whose prepare step reads the file; calling the result ends the wait. The params last
// until the function returns, and the method for good. Return false to stop. It must not change the world.
typedef bool loading_function(const world_request *load, void *context);

// Lists all that the world waits for: a requested level, then assets. It lists nothing, at no cost, unless a load has
// begun or ended since the call that last set `seen`, which starts at 0.
void loading_each(world *w, uint64_t *seen, loading_function *each, void *context);

#endif
