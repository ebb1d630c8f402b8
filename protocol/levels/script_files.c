#include "protocol/levels/script_files.h"

#include <world/command.h>

#include "base/text.h"
#include "protocol/decode.h"
#include "protocol/folder.h"
#include "script/bounds.h"

static bool decode(world_buffer *text, world_error *error)
{
    if (!decode_text(text, error)) {
        return false;
    }
    size_t valid = text_valid_prefix(world_buffer_text(text), text->size);
    if (valid < text->size) {
        world_error_set(error, WORLD_SYNTAX, "is not UTF-8 text");
        return decode_blame(world_buffer_text(text), valid, error);
    }
    return true;
}

bool script_files_read(const char *folder, const folder_path *path, world_buffer *text, world_error *error)
{
    return folder_read(folder, path, SCRIPT_MAX_SOURCE_BYTES, text, error) &&
           (decode(text, error) || world_error_at(error, "%.200s", path->text));
}

static bool write_script(const level_source *source, world_item script, world_writer *out, world_error *error)
{
    const char *given = world_value_text(script.value);
    if (given == NULL && world_value_count(script.value) == 1) {
        given = world_value_text(world_value_get(script.value, "path"));
    }
    if (given == NULL) {
        world_write_value(out, script.key, script.value);
        return true;
    }
    folder_path path;
    world_buffer text = {0};
    bool done =
        folder_resolve(source->path, given, &path, error) && script_files_read(source->folder, &path, &text, error);
    if (done) {
        world_write_object(out, script.key);
        world_write_text(out, "path", path.text);
        world_write_text(out, "source", world_buffer_text(&text));
        world_write_end(out);
    }
    world_buffer_free(&text);
    return done;
}

bool script_files_inline(const level_source *source, world_value document, world_writer *inlined, world_error *error)
{
    if (world_value_count(world_value_get(document, "scripts")) > SCRIPT_MAX_COUNT) {
        world_error_set(error, WORLD_LIMIT, "a world may have %d scripts at most", SCRIPT_MAX_COUNT);
        return world_error_within(error, "scripts");
    }
    return level_rewrite_section(source, document, "scripts", write_script, inlined, error);
}

void script_files_list(world *w, world_writer *params)
{
    world_writer listed = {0};
    world_call(w, &(world_request){.method = "scripts"}, &listed);
    world_write_object(params, NULL);
    world_write_object(params, "scripts");
    WORLD_EACH_ITEM(world_value_get(world_writer_value(&listed), "scripts"), script) {
        world_write_value(params, script.key, world_value_get(script.value, "path"));
    }
    world_write_end(params);
    world_write_end(params);
    world_writer_free(&listed);
}
