// A level format: how to know its documents, and how to turn one into a native level. level_file.c lists them.

#ifndef PROTOCOL_LEVEL_FORMAT_H
#define PROTOCOL_LEVEL_FORMAT_H

#include <world/value.h>

// A level or an asset that is being read. That happens on any thread, so no world is within reach.
typedef struct level_source {
    const char *name;       // the file's path, or what stands for it in messages
    const char *folder;     // which no path may leave; NULL if there is none
    const char *path;       // its own in that folder, for folder_resolve; "" will do at the top
    world_value document;   // a level's JSON
    world_buffer binary;    // the buffer that a GLB packs beside its JSON
    world_buffer *warnings; // a line each
} level_source;

typedef struct level_format {
    bool (*recognises)(world_value document);

    // An error gives a path in the format's own document. The file's name is added later.
    bool (*import)(const level_source *source, world_writer *level, world_error *error);
} level_format;

extern const level_format gltf_format, iwsdk_format, rig_format;

void level_warn(const level_source *source, const char *format, ...) WORLD_PRINTF(2);

// Hands the lines to a world's log.
void level_log_warnings(world *w, const world_buffer *warnings);

typedef struct level_pose {
    float position[3], rotation[4], scale[3];
} level_pose;

// As world_write_floats, but canonical.
void level_write_floats(world_writer *out, const char *key, const float *numbers, size_t count);

// Writes into the open object those members of a transform that are not at their defaults.
void level_write_pose(world_writer *out, const level_pose *pose);

// Makes the source's document a native level that needs no file to load. The result is the document itself, or is in
// `scratch`, which must not hold the document; it is absent on failure.
world_value level_make_native(const level_source *source, world_writer *scratch, world_error *error);

// The same from a file's bytes, which it frees, into `level`. An error begins with the source's name.
bool level_read(level_source source, world_buffer *bytes, world_writer *level, world_error *error);

#endif
