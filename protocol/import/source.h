// What the readers of levels and of assets share: where a file came from, its warnings, and canonical numbers.

#ifndef PROTOCOL_IMPORT_SOURCE_H
#define PROTOCOL_IMPORT_SOURCE_H

#include <world/value.h>

#define ASSET_MAX_FILE_BYTES ((size_t)256 << 20)

// A level or an asset that is being read. That happens on any thread, so no world is within reach.
typedef struct level_source {
    const char *name;       // the file's path, or what stands for it in messages
    const char *folder;     // which no path may leave; NULL if there is none
    const char *path;       // its own in that folder, for folder_resolve; "" will do at the top
    world_value document;   // a level's JSON
    world_buffer binary;    // the buffer that a GLB packs beside its JSON
    world_buffer *warnings; // a line each
} level_source;

void level_warn(const level_source *source, const char *format, ...) WORLD_PRINTF(2);

// Hands the lines to a world's log.
void level_log_warnings(world *w, const world_buffer *warnings);

// Copies an object, but has `write` write each entry of its member `section`, if that is an object.
typedef bool level_entry_writer(const level_source *source, world_item entry, world_writer *out, world_error *error);
bool level_rewrite_section(const level_source *source, world_value object, const char *section,
                           level_entry_writer *write, world_writer *out, world_error *error);

typedef struct level_pose {
    float position[3], rotation[4], scale[3];
} level_pose;

// As world_write_floats, but canonical.
void level_write_floats(world_writer *out, const char *key, const float *numbers, size_t count);

// Writes into the open object those members of a transform that are not at their defaults.
void level_write_pose(world_writer *out, const level_pose *pose);

#endif
