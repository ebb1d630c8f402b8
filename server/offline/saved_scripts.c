#include "server/offline/saved_scripts.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/text.h"
#include "protocol/levels/script_files.h"
#include "server/cli/cli.h"
#include "server/offline/files.h"

typedef struct saved_script {
    folder_path path;
    const char *source;
    bool is_there;
} saved_script;

typedef ARRAY(saved_script) saved_script_list;

// The names come from the recording, so they must not lead out of the folder.
static bool choose_path(world_item script, folder_path *path, world_error *error)
{
    const char *recorded = text_or_empty(world_value_text(world_value_get(script.value, "path")));
    char by_name[FOLDER_MAX_PATH_BYTES + 1];
    snprintf(by_name, sizeof by_name, "%s.lua", script.key);
    return (recorded[0] != 0 && folder_resolve("", recorded, path, error)) || folder_resolve("", by_name, path, error);
}

static bool plan(const char *folder, world_item script, saved_script_list *planned, world_error *error)
{
    saved_script next = {.source = text_or_empty(world_value_text(world_value_get(script.value, "source")))};
    if (!choose_path(script, &next.path, error)) {
        return false;
    }
    ARRAY_EACH(planned, other) {
        if (text_equal(other->path.text, next.path.text)) {
            return text_equal(other->source, next.source) ||
                   world_error_set(error, WORLD_EXISTS, "two scripts with different sources have the path %.300s",
                                   next.path.text);
        }
    }
    world_buffer present = {0};
    next.is_there = script_files_read(folder, &next.path, &present, error);
    bool is_same = text_equal(world_buffer_text(&present), next.source);
    world_buffer_free(&present);
    array_push(planned, next);
    if (!next.is_there) {
        return error->reason == WORLD_NOT_FOUND;
    }
    return is_same ||
           world_error_set(error, WORLD_EXISTS, "%.200s/%.200s is not as recorded; remove it, or name another folder",
                           folder, next.path.text);
}

static bool make_folders_above(char *path, world_error *error)
{
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(path, 0777) != 0 && errno != EEXIST) {
            return world_error_set(error, WORLD_UNAVAILABLE, "%.300s: cannot make it: %s", path, strerror(errno));
        }
        *slash = '/';
    }
    return true;
}

static bool save(const char *folder, const saved_script *script, world_error *error)
{
    world_buffer path = {0};
    world_buffer source = {0};
    world_buffer_print(&path, "%s/%s", folder, script->path.text);
    world_buffer_append(&path, "", 1);
    world_buffer_print(&source, "%s", script->source);
    bool saved = script->is_there || (make_folders_above((char *)path.bytes, error) &&
                                      files_replace((const char *)path.bytes, &source, error));
    if (saved) {
        cli_note("saved %s", (const char *)path.bytes);
    }
    world_buffer_free(&source);
    world_buffer_free(&path);
    return saved;
}

bool saved_scripts_write(world *w, const char *folder, world_error *error)
{
    world_writer listed = {0};
    saved_script_list planned = {0};
    bool good = folder[0] != 0 || world_error_set(error, WORLD_INVALID, "cannot be empty");
    if (world_call(w, &(world_request){.method = "scripts"}, &listed)) {
        WORLD_EACH_ITEM(world_value_get(world_writer_value(&listed), "scripts"), script) {
            good = good && plan(folder, script, &planned, error);
        }
    }
    if (good && planned.count == 0) {
        good = world_error_set(error, WORLD_NOT_FOUND, "the world has no scripts at tick %" PRIu64, world_tick(w));
    }
    ARRAY_EACH(&planned, script) {
        good = good && save(folder, script, error);
    }
    array_free(&planned);
    world_writer_free(&listed);
    return good || world_error_at(error, "--save-scripts");
}
