// A level format: how to know its documents, and how to turn one into a native level. level_file.c lists them.

#ifndef PROTOCOL_LEVEL_FORMAT_H
#define PROTOCOL_LEVEL_FORMAT_H

#include <world/value.h>

typedef struct level_source {
    const char *name;     // the file's path, or what stands for it in messages
    const char *folder;   // what the document's relative paths start from
    world_value document; // its JSON
    world *w;             // for warnings only: an importer changes no world
} level_source;

typedef struct level_format {
    bool (*recognises)(world_value document);

    // An error gives a path in the format's own document. The file's name is added later.
    bool (*import)(const level_source *source, world_writer *level, world_error *error);
} level_format;

extern const level_format rig_format;

void level_warn(const level_source *source, const char *format, ...) WORLD_PRINTF(2);

#endif
