// From a file to a loaded level: read, decode, parse, import if the document is in another format, and load.

#include <world/level_file.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <world/json.h>
#include <world/log.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/decode.h"
#include "protocol/file.h"
#include "protocol/levels/format.h"

enum { LONGEST_WARNING_BYTES = 1024 };

// A document that none of them recognises is a native level.
static const level_format *const formats[] = {&rig_format};

void level_warn(const level_source *source, const char *format, ...)
{
    char message[LONGEST_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_mend(message);
    world_log(source->w, WORLD_WARNING, "level", "%s: %s", source->name, message);
}

static bool load_document(const level_source *source)
{
    for (size_t i = 0; i < WORLD_COUNT(formats); i++) {
        if (formats[i]->recognises(source->document)) {
            world_writer level = {0};
            bool loaded = formats[i]->import(source, &level, world_last_error(source->w)) &&
                          world_load_level(source->w, world_writer_value(&level));
            world_writer_free(&level);
            return loaded;
        }
    }
    return world_load_level(source->w, source->document);
}

// Frees `bytes` as soon as they are parsed, since a large level needs the room.
static bool load_bytes(world *w, world_buffer *bytes, const char *name, const char *folder)
{
    world_error *error = world_last_error(w);
    world_writer parsed = {0};
    level_source source = {.name = name, .folder = folder, .w = w};
    if (decode_text(bytes, error)) {
        source.document = world_json_parse((const char *)bytes->bytes, bytes->size, &parsed, error);
    }
    world_buffer_free(bytes);
    bool loaded = source.document.bytes != NULL && load_document(&source);
    world_writer_free(&parsed);
    return loaded || world_error_at(error, "%s", name);
}

bool world_load_level_file(world *w, const char *path)
{
    char *folder = memory_copy_text(path);
    char *slash = strrchr(folder, '/');
    if (slash != NULL) {
        slash[1] = 0;
    }
    world_buffer bytes = {0};
    bool loaded = file_read(path, FILE_MAX_BYTES, &bytes, world_last_error(w)) &&
                  load_bytes(w, &bytes, file_name(path), slash != NULL ? folder : "./");
    world_buffer_free(&bytes);
    free(folder);
    return loaded;
}

bool world_load_level_text(world *w, const char *text, size_t size, const char *name)
{
    name = name != NULL ? name : "level";
    if (size > FILE_MAX_BYTES) {
        return world_fail(w, WORLD_LIMIT, "%s: is larger than the limit of %zu MiB", name, FILE_MAX_BYTES >> 20);
    }
    world_buffer bytes = {0};
    world_buffer_append(&bytes, text, size);
    return load_bytes(w, &bytes, name, "./");
}
