// The core writes a world as a level. This adds the assets that the world has not read, so that it needs no file.

#include <world/level_file.h>

#include <world/world.h>

#include "base/text.h"
#include "protocol/assets/asset_file.h"

static void write_asset(world *w, const char *folder, world_item asset, world_writer *out)
{
    world_write_object(out, asset.key);
    WORLD_EACH_ITEM(asset.value, member) {
        world_write_value(out, member.key, member.value);
    }
    if (world_value_get(asset.value, "data").bytes == NULL) {
        world_asset known = world_find_asset(w, asset.key);
        world_buffer warnings = {0};
        level_source source = {.name = known.path, .folder = folder, .path = known.path, .warnings = &warnings};
        world_writer data = {0};
        world_error error;
        if (folder != NULL && asset_file_read(&source, known.type, &data, &error)) {
            world_write_value(out, "data", world_writer_value(&data));
        } else {
            level_warn(&source, "the asset \"%.100s\" stays a path, so put its file beside the level: %s", asset.key,
                       folder != NULL ? error.message : "the world has not read it");
        }
        level_log_warnings(w, &warnings);
        world_buffer_free(&warnings);
        world_writer_free(&data);
    }
    world_write_end(out);
}

world_value world_export_level(world *w, const char *folder, world_writer *level)
{
    world_writer described = {0};
    world_describe_level(w, &described);
    world_writer_clear(level);
    world_write_object(level, NULL);
    WORLD_EACH_ITEM(world_writer_value(&described), member) {
        if (!text_equal(member.key, "assets")) {
            world_write_value(level, member.key, member.value);
            continue;
        }
        world_write_object(level, member.key);
        WORLD_EACH_ITEM(member.value, asset) {
            write_asset(w, folder, asset, level);
        }
        world_write_end(level);
    }
    world_write_end(level);
    world_writer_free(&described);
    return world_value_from_bytes(level->buffer.bytes, level->buffer.size, world_last_error(w));
}
