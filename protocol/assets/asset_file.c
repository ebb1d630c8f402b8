#include "protocol/assets/asset_file.h"

#include <strings.h>
#include <world/asset.h>

#include "base/text.h"
#include "base/value.h"
#include "protocol/assets/type.h"
#include "protocol/folder.h"

#define LIST_TYPE(name) &name##_asset,

static const asset_type *const types[] = {
    ASSET_TYPES(LIST_TYPE) // and those that only clients read:
        & (const asset_type){"image", (const char *const[]){"png", "jpg", "jpeg", "webp", "ktx2", "hdr", "exr", NULL}},
    &(const asset_type){"audio", (const char *const[]){"wav", "mp3", "ogg", "opus", "flac", "m4a", NULL}},
    &(const asset_type){"file", (const char *const[]){NULL}},
};

static bool implies(const asset_type *type, const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const char *const *extension = type->extensions; dot != NULL && *extension != NULL; extension++) {
        if (strcasecmp(dot + 1, *extension) == 0) {
            return true;
        }
    }
    return false;
}

static const asset_type *find_type(const char *name, const char *path, world_error *error)
{
    for (size_t i = 0; i < WORLD_COUNT(types); i++) {
        if (name[0] != 0 ? text_equal(types[i]->name, name) : implies(types[i], path)) {
            return types[i];
        }
    }
    world_buffer names = {0};
    for (size_t i = 0; i < WORLD_COUNT(types); i++) {
        world_buffer_print(&names, "%s%s", i > 0 ? ", " : "", types[i]->name);
    }
    world_error_set(error, WORLD_INVALID, "%s \"%.200s\"; give one of %s",
                    name[0] != 0 ? "there is no type" : "cannot be told from the name", name[0] != 0 ? name : path,
                    world_buffer_text(&names));
    world_error_within(error, "type");
    world_buffer_free(&names);
    return NULL;
}

bool asset_file_read(const level_source *source, const char *type, world_writer *data, world_error *error)
{
    folder_path path;
    const asset_type *reader = find_type(type, source->path, error);
    if (reader == NULL || !folder_resolve("", source->path, &path, error)) {
        return false;
    }
    if (reader->read == NULL) {
        world_write_null(data, NULL);
        return folder_read(source->folder, &path, 0, NULL, error);
    }
    world_buffer bytes = {0};
    bool done = folder_read(source->folder, &path, ASSET_MAX_FILE_BYTES, &bytes, error) &&
                (reader->read(source, &bytes, data, error) || world_error_at(error, "%.200s", path.text));
    world_buffer_free(&bytes);
    return done;
}

static bool write_data(const level_source *level, const char *path, const char *type, world_writer *out,
                       world_error *error)
{
    level_source source = {.name = path, .folder = level->folder, .path = path, .warnings = level->warnings};
    world_writer data = {0};
    bool done = asset_file_read(&source, type, &data, error) &&
                (out->buffer.size + data.buffer.size <= WORLD_MAX_VALUE_BYTES ||
                 world_error_set(error, WORLD_LIMIT, "a level with its critical assets has %d MiB at most",
                                 WORLD_MAX_VALUE_BYTES >> 20));
    if (done) {
        world_write_value(out, "data", world_writer_value(&data));
    }
    world_writer_free(&data);
    return done;
}

// NULL for an entry that names no file, or is malformed: the core has the one check of entries.
static const char *path_of(world_value entry)
{
    world_value type = world_value_get(entry, "type");
    if (world_value_get(entry, "data").bytes != NULL ||
        (!value_is_nothing(type) && world_value_shape(type) != WORLD_TEXT)) {
        return NULL;
    }
    return world_value_text(world_value_shape(entry) == WORLD_TEXT ? entry : world_value_get(entry, "path"));
}

bool asset_file_is_named(world_value entries)
{
    WORLD_EACH_ITEM(entries, entry) {
        if (entry.key != NULL && path_of(entry.value) != NULL) {
            return true;
        }
    }
    return false;
}

static bool write_entry(const level_source *source, world_item entry, world_writer *out, world_error *error)
{
    const char *given = path_of(entry.value);
    if (given == NULL) {
        world_write_value(out, entry.key, entry.value);
        return true;
    }
    world_value named_type = world_value_get(entry.value, "type");
    folder_path path;
    if (!folder_resolve(source->path, given, &path, error)) {
        return false;
    }
    const asset_type *type = find_type(text_or_empty(world_value_text(named_type)), path.text, error);
    if (type == NULL) {
        return false;
    }
    world_write_object(out, entry.key);
    WORLD_EACH_ITEM(entry.value, member) {
        if (!text_equal(member.key, "path") && !text_equal(member.key, "type")) {
            world_write_value(out, member.key, member.value);
        }
    }
    world_write_text(out, "path", path.text);
    world_write_text(out, "type", type->name);
    world_value priority = world_value_get(entry.value, "priority");
    bool is_critical = value_is_nothing(priority) || text_equal(text_or_empty(world_value_text(priority)), "critical");
    bool done = !is_critical || write_data(source, path.text, type->name, out, error);
    world_write_end_sorted(out);
    return done;
}

bool asset_file_inline(const level_source *source, world_value level, world_writer *out, world_error *error)
{
    if (world_value_count(world_value_get(level, "assets")) > WORLD_MAX_ASSETS) {
        world_error_set(error, WORLD_LIMIT, "a world holds %d assets at most", WORLD_MAX_ASSETS);
        return world_error_within(error, "assets");
    }
    return level_rewrite_section(source, level, "assets", write_entry, out, error);
}
