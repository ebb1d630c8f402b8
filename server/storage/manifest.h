// What a world's folder says beside its recordings, in world.json: whether to bring the world back, and what `worlds`
// tells of it. It names neither the world nor any path, so the folder can be moved.

#ifndef SERVER_MANIFEST_H
#define SERVER_MANIFEST_H

#include <world/value.h>

#include "server/storage/data_folder.h"

#define MANIFEST_MAX_EMPTY_SECONDS 1e9

typedef enum manifest_status { MANIFEST_RUNNING, MANIFEST_FINISHED, MANIFEST_DELETED } manifest_status;

// A zeroed one is of a running world.
typedef struct manifest {
    manifest_status status;
    uint64_t created_ms; // since 1970, UTC
    world_writer params;
    uint32_t max_players; // 0 for no limit
    bool has_empty_seconds;
    double empty_seconds;

    // Once it has finished
    uint64_t tick, hash;
    world_writer result;
} manifest;

void manifest_print(const manifest *self, world_buffer *text);

// Replaces the file with what was printed: wholly or not at all, and on the disk when this returns.
bool manifest_save(const data_folder *folder, const char *world_name, const world_buffer *text, world_error *error);

// WORLD_NOT_FOUND if the world has none. Free it either way.
bool manifest_read(const data_folder *folder, const char *world_name, manifest *self, world_error *error);

void manifest_free(manifest *self);

#endif
