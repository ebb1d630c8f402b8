// A level format: how to know its documents, and how to turn one into a native level.

#ifndef PROTOCOL_LEVEL_FORMAT_H
#define PROTOCOL_LEVEL_FORMAT_H

#include "protocol/import/source.h"

typedef struct level_format {
    bool (*recognises)(world_value document);

    // An error gives a path in the format's own document. The file's name is added later.
    bool (*import)(const level_source *source, world_writer *level, world_error *error);
} level_format;

// The one list of formats, each of which defines NAME_format. A document that none recognises is a native level.
#define LEVEL_FORMATS(FORMAT) FORMAT(gltf) FORMAT(rig) FORMAT(iwsdk)

#define DECLARE_FORMAT(name) extern const level_format name##_format;
LEVEL_FORMATS(DECLARE_FORMAT)
#undef DECLARE_FORMAT

// Makes the source's document a native level that needs no file to load. The result is the document itself, or is in
// `scratch`, which must not hold the document; it is absent on failure.
world_value level_make_native(const level_source *source, world_writer *scratch, world_error *error);

// The same from a file's bytes, which it frees, into `level`. An error begins with the source's name.
bool level_read(level_source source, world_buffer *bytes, world_writer *level, world_error *error);

#endif
