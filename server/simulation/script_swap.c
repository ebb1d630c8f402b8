// The swap is a `reload`. Later inputs that carry scripts still run, but with the folder's sources in place of theirs.

#include "server/simulation/script_swap.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/levels/script_files.h"
#include "replays/playhead.h"
#include "server/simulation/moment.h"

const cli_option script_swap_options[] = {
    {.name = "scripts", .value = "DIR", .description = "Run the scripts in this folder in place of the recorded ones."},
    {.name = "scripts-from",
     .value = "TICK|TIME",
     .description = "Swap them in after this tick, the last whose hash is compared."},
    {0},
};

typedef struct swapped_file {
    char *path;
    bool exists;
    world_buffer text;
} swapped_file;

static const swapped_file *read_once(script_swap *swap, const char *path, world_error *error)
{
    ARRAY_EACH(&swap->files, known) {
        if (text_equal((*known)->path, path)) {
            return *known;
        }
    }
    folder_path resolved;
    world_buffer text = {0};
    bool named = folder_resolve("", path, &resolved, error);
    bool exists = named && script_files_read(swap->folder, &resolved, &text, error);
    if (named && !exists && error->reason != WORLD_NOT_FOUND) {
        world_buffer_free(&text);
        return NULL;
    }
    swapped_file *file = memory_allocate(sizeof *file);
    *file = (swapped_file){memory_copy_text(path), exists, text};
    array_push(&swap->files, file);
    return file;
}

// The folder may be the level's, or one with the scripts alone. Gives a file that does not exist if there is none.
static const swapped_file *find_file(script_swap *swap, world_item script, world_error *error)
{
    // A reload that gives only a source leaves the path as it was.
    world_value present = world_value_get(world_value_get(world_writer_value(&swap->listed), "scripts"), script.key);
    world_value holder = world_value_get(script.value, "path").bytes != NULL ? script.value : present;
    const char *path = text_or_empty(world_value_text(world_value_get(holder, "path")));
    const char *slash = strrchr(path, '/');
    char by_name[FOLDER_MAX_PATH_BYTES + 1];
    snprintf(by_name, sizeof by_name, "%s.lua", script.key);
    const char *const candidates[] = {path, slash != NULL ? slash + 1 : "", by_name};
    const swapped_file *file = NULL;
    for (size_t i = 0; i < WORLD_COUNT(candidates); i++) {
        if (candidates[i][0] != 0) {
            file = read_once(swap, candidates[i], error);
            if (file == NULL || file->exists) {
                break;
            }
        }
    }
    return file;
}

static bool write_scripts(script_swap *swap, world_value scripts, size_t *swapped, world_error *error)
{
    world_writer *out = &swap->params;
    world_write_object(out, "scripts");
    WORLD_EACH_ITEM(scripts, script) {
        const swapped_file *file = find_file(swap, script, error);
        if (file == NULL) {
            return world_error_at(error, "--scripts");
        }
        if (!file->exists) {
            world_write_value(out, script.key, script.value);
            continue;
        }
        world_write_object(out, script.key);
        world_write_value(out, "path", world_value_get(script.value, "path"));
        world_write_sized_text(out, "source", file->text.size > 0 ? (const char *)file->text.bytes : "",
                               file->text.size);
        world_write_end(out);
        ++*swapped;
    }
    world_write_end(out);
    return true;
}

// Copies an object that has `scripts`.
static bool write_holder(script_swap *swap, const char *key, world_value holder, size_t *swapped, world_error *error)
{
    world_write_object(&swap->params, key);
    WORLD_EACH_ITEM(holder, member) {
        if (!text_equal(member.key, "scripts")) {
            world_write_value(&swap->params, member.key, member.value);
        } else if (!write_scripts(swap, member.value, swapped, error)) {
            return false;
        }
    }
    world_write_end(&swap->params);
    return true;
}

static bool has_scripts(world_value holder)
{
    return world_value_shape(world_value_get(holder, "scripts")) == WORLD_OBJECT;
}

// Copies params in which a member is a level.
static bool write_with_level(script_swap *swap, world_value params, size_t *swapped, world_error *error)
{
    world_write_object(&swap->params, NULL);
    WORLD_EACH_ITEM(params, member) {
        if (!has_scripts(member.value)) {
            world_write_value(&swap->params, member.key, member.value);
        } else if (!write_holder(swap, member.key, member.value, swapped, error)) {
            return false;
        }
    }
    world_write_end(&swap->params);
    return true;
}

static bool amend(world *w, world_request *input, void *context, world_error *error)
{
    script_swap *swap = context;
    size_t swapped = 0;
    bool written = true;
    world_writer_clear(&swap->params);
    world_writer_clear(&swap->listed);
    if (text_equal(input->method, "reload") && has_scripts(input->params)) {
        world_call(w, &(world_request){.method = "scripts"}, &swap->listed);
        written = write_holder(swap, NULL, input->params, &swapped, error);
    } else if ((text_equal(input->method, "loadLevel") || text_equal(input->method, "deliverLevel")) &&
               world_value_shape(input->params) == WORLD_OBJECT) {
        written = write_with_level(swap, input->params, &swapped, error);
    }
    if (written && swapped > 0) {
        input->params = world_writer_value(&swap->params);
    }
    return written;
}

bool script_swap_apply(script_swap *swap, world *w, world_error *error)
{
    size_t swapped = 0;
    world_writer_clear(&swap->params);
    if (world_call(w, &(world_request){.method = "scripts"}, &swap->listed) &&
        !write_holder(swap, NULL, world_writer_value(&swap->listed), &swapped, error)) {
        return false;
    }
    if (swapped == 0) {
        return world_error_set(error, WORLD_NOT_FOUND,
                               "--scripts: %.300s has no file for any script that the world has at tick %" PRIu64,
                               swap->folder, world_tick(w));
    }
    if (!world_call(w, &(world_request){.method = "reload", .params = world_writer_value(&swap->params)}, NULL)) {
        *error = *world_last_error(w);
        return world_error_at(error, "--scripts");
    }
    return true;
}

static bool begin(world *w, void *context, world_error *error)
{
    return script_swap_apply(context, w, error);
}

bool script_swap_open(script_swap *swap, const cli_call *call, world_replay *replay, uint64_t tick, world_error *error)
{
    *swap = (script_swap){.folder = cli_text(call, "scripts"), .tick = tick};
    if (swap->folder == NULL) {
        return cli_refuse_given(call, (const char *const[]){"scripts-from", NULL}, "needs --scripts", error);
    }
    struct stat status;
    int failure = stat(swap->folder, &status) != 0 ? errno : 0;
    if (failure != 0 || !S_ISDIR(status.st_mode)) {
        world_error_set(error, WORLD_NOT_FOUND, "%.300s: %s", swap->folder, strerror(failure != 0 ? failure : ENOTDIR));
        return cli_blame(call, "scripts", error);
    }
    if (!moment_read(call, "scripts-from", replay, &swap->tick, error)) {
        return false;
    }
    replay_set_detour(replay, &(replay_detour){swap->tick, begin, amend, swap});
    cli_note("the scripts in %s apply after tick %" PRIu64 "; later hashes are not compared", swap->folder, swap->tick);
    return true;
}

void script_swap_free(script_swap *swap)
{
    ARRAY_EACH(&swap->files, file) {
        free((*file)->path);
        world_buffer_free(&(*file)->text);
        free(*file);
    }
    array_free(&swap->files);
    world_writer_free(&swap->listed);
    world_writer_free(&swap->params);
}
