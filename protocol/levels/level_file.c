// From a file to a loaded level: read, decode, parse, import if the document is in another format, read its critical
// assets, and load. All but the last need no world.

#include <world/level_file.h>

#include <stdlib.h>
#include <world/json.h>

#include "base/value.h"
#include "protocol/assets/asset_file.h"
#include "protocol/decode.h"
#include "protocol/file.h"
#include "protocol/folder.h"
#include "protocol/gltf/container.h"
#include "protocol/levels/format.h"
#include "protocol/levels/script_files.h"

#define LIST_FORMAT(name) &name##_format,
static const level_format *const formats[] = {LEVEL_FORMATS(LIST_FORMAT)};

static void replace(world_writer *old, world_writer *fresh)
{
    world_writer_free(old);
    *old = *fresh;
}

typedef bool inliner(const level_source *source, world_value level, world_writer *inlined, world_error *error);

static world_value read_files(inliner *read, const level_source *source, world_value level, world_writer *scratch,
                              world_error *error)
{
    world_writer inlined = {0};
    bool done = read(source, level, &inlined, error);
    replace(scratch, &inlined);
    return done ? world_writer_value(scratch) : (world_value){0};
}

world_value level_make_native(const level_source *source, world_writer *scratch, world_error *error)
{
    world_value level = source->document;
    for (size_t i = 0; i < WORLD_COUNT(formats); i++) {
        if (formats[i]->recognises(source->document)) {
            level = formats[i]->import(source, scratch, error) ? world_writer_value(scratch) : (world_value){0};
            break;
        }
    }
    if (asset_file_is_named(world_value_get(level, "assets"))) {
        level = read_files(asset_file_inline, source, level, scratch, error);
    }
    if (world_value_shape(world_value_get(level, "scripts")) == WORLD_OBJECT) {
        level = read_files(script_files_inline, source, level, scratch, error);
    }
    return level;
}

// Each form is freed as soon as the next exists, since a large level needs the room.
bool level_read(level_source source, world_buffer *bytes, world_writer *level, world_error *error)
{
    if (gltf_unpack(bytes, &source.binary, error) && decode_text(bytes, error)) {
        source.document = world_json_parse((const char *)bytes->bytes, bytes->size, level, error);
    }
    world_buffer_free(bytes);
    world_writer converted = {0};
    bool is_object = source.document.bytes != NULL && value_expect(source.document, WORLD_OBJECT, error);
    world_value native = is_object ? level_make_native(&source, &converted, error) : (world_value){0};
    world_buffer_free(&source.binary);
    if (native.bytes != source.document.bytes) {
        replace(level, &converted);
    }
    return native.bytes != NULL || world_error_at(error, "%s", source.name);
}

static bool load_bytes(world *w, world_buffer *bytes, const char *name, const char *folder)
{
    world_error *error = world_last_error(w);
    world_writer level = {0};
    world_buffer warnings = {0};
    level_source source = {.name = name, .folder = folder, .path = "", .warnings = &warnings};
    bool loaded = level_read(source, bytes, &level, error);
    level_log_warnings(w, &warnings);
    loaded = loaded && (world_load_level(w, world_writer_value(&level)) || world_error_at(error, "%s", name));
    world_buffer_free(&warnings);
    world_writer_free(&level);
    return loaded;
}

bool world_load_level_file(world *w, const char *path)
{
    char *folder = folder_of(path);
    world_buffer bytes = {0};
    bool loaded =
        file_read(path, FILE_MAX_BYTES, &bytes, world_last_error(w)) && load_bytes(w, &bytes, file_name(path), folder);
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
