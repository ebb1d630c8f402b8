// `worldd convert`: loads a level, or replays a recording, and writes the world as a level.

#include "server/commands.h"

#include <string.h>
#include <strings.h>
#include <world/json.h>
#include <world/level_file.h>

#include "protocol/file.h"
#include "protocol/folder.h"
#include "protocol/levels/format.h"
#include "protocol/levels/rig.h"
#include "replays/source.h"
#include "server/offline/files.h"
#include "server/simulation/ending.h"
#include "server/simulation/moment.h"
#include "server/simulation/simulation.h"

enum { FORMAT_NATIVE, FORMAT_RIG };

static const cli_option convert_options[] = {
    {.name = "format",
     .value = "native|rig",
     .description = "What to write. Without it, an OUT that ends in .rig or .rig.json is rig, and any other native."},
    {.name = "to", .value = "TICK|TIME", .description = "The tick of a recording to write, instead of its last."},
    {0},
};

static bool has_extension(const char *path, const char *extension)
{
    return strlen(path) >= strlen(extension) && strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

static bool choose_format(const cli_call *call, size_t *format, world_error *error)
{
    static const char *const only_read[] = {".gltf", ".glb", ".iwsdk.scene.json"};
    const char *path = call->arguments[1];
    for (size_t i = 0; i < WORLD_COUNT(only_read) && !cli_given(call, "format"); i++) {
        if (has_extension(path, only_read[i])) {
            return world_error_set(error, WORLD_UNSUPPORTED, "%s: %s files cannot be written; end it in .json or .rig",
                                   path, only_read[i]);
        }
    }
    bool is_named_rig = has_extension(path, ".rig") || has_extension(path, ".rig.json");
    bool is_rig = cli_given(call, "format") ? cli_chose(call, "format", "rig") : is_named_rig;
    *format = is_rig ? FORMAT_RIG : FORMAT_NATIVE;
    return true;
}

// These two return the exit status, and leave a world to destroy either way.
static int open_recording(const cli_call *call, world **w, world_error *error)
{
    world_replay *replay = world_replay_open(call->arguments[0], error);
    world_replay_status status = WORLD_REPLAY_FAILED;
    if (replay != NULL) {
        const world_replay_info *info = world_replay_describe(replay);
        uint64_t tick = info->last_tick;
        ending_warn(call->arguments[0], info);
        *w = moment_read(call, "to", replay, &tick, error) ? simulation_create(call, &info->settings, error) : NULL;
        status = *w != NULL ? world_replay_seek(replay, *w, tick, error) : status;
        if (status == WORLD_REPLAY_OK && tick == info->last_tick) {
            status = world_replay_step(replay, *w, error);
            ending_note_unsealed(call->arguments[0], info);
        }
    }
    world_replay_close(replay);
    if (status == WORLD_REPLAY_DIVERGED) {
        return CLI_DIFFERENCE;
    }
    return status == WORLD_REPLAY_FAILED ? CLI_FAILURE : CLI_SUCCESS;
}

static int open_level(const cli_call *call, world **w, world_error *error)
{
    *w = simulation_open(call, call->arguments[0], error);
    if (*w != NULL && cli_given(call, "to")) {
        world_error_set(error, WORLD_INVALID, "--to: %s is a level, and only a recording has ticks; see `run --record`",
                        file_name(call->arguments[0]));
        return CLI_FAILURE;
    }
    return *w != NULL ? CLI_SUCCESS : CLI_FAILURE;
}

static world_value as_rig(world *w, world_value native, world_writer *document)
{
    world_buffer warnings = {0};
    bool whole = rig_export(w, native, document, &warnings);
    level_log_warnings(w, &warnings);
    world_buffer_free(&warnings);
    return whole ? world_writer_value(document) : (world_value){0};
}

static bool write_world(world *w, const char *folder, size_t format, const char *path, world_error *error)
{
    world_writer native = {0};
    world_writer rig = {0};
    world_buffer text = {0};
    world_value level = world_export_level(w, folder, &native);
    if (level.bytes != NULL && format == FORMAT_RIG) {
        level = as_rig(w, level, &rig);
    }
    if (level.bytes == NULL) {
        *error = *world_last_error(w);
    }
    world_json_print_indented(level, &text);
    world_buffer_append(&text, "\n", 1);
    bool written = level.bytes != NULL &&
                   (text.size <= FILE_MAX_BYTES ||
                    world_error_set(error, WORLD_LIMIT, "%s: would be larger than the %zu MiB that a level may take",
                                    path, FILE_MAX_BYTES >> 20)) &&
                   files_replace(path, &text, error);
    world_buffer_free(&text);
    world_writer_free(&native);
    world_writer_free(&rig);
    return written;
}

static int convert(const cli_call *call)
{
    const files_entry files[] = {{.label = "IN", .path = call->arguments[0]},
                                 {.label = "OUT", .path = call->arguments[1], .written = true}};
    world_error error;
    size_t format = FORMAT_NATIVE;
    if (!choose_format(call, &format, &error) || !files_check(call, files, WORLD_COUNT(files), &error)) {
        return cli_report(&error);
    }
    world *w = NULL;
    bool is_recording =
        source_is_recording(files[0].path) || (files_is_standard(files[0].path) && cli_given(call, "to"));
    int status = is_recording ? open_recording(call, &w, &error) : open_level(call, &w, &error);
    char *folder = is_recording ? NULL : folder_of(files[0].path);
    if (status == CLI_SUCCESS && !write_world(w, folder, format, files[1].path, &error)) {
        status = CLI_FAILURE;
    }
    if (status != CLI_SUCCESS) {
        cli_report(&error);
    }
    free(folder);
    world_destroy(w);
    return status;
}

const cli_command convert_command = {
    .name = "convert",
    .summary = "Writes a level, or a moment of a recording, as a native level or a Rig document.",
    .description = "OUT is replaced whole or not at all. A warning names whatever it cannot hold. A file of - is "
                   "standard input or output; a recording on standard input needs --to.",
    .examples = "worldd convert hall.glb hall.json\n"
                "worldd convert match.replay moment.rig --to 5400",
    .arguments = {{.name = "IN", .description = "A level in any format, or a recording.", .is_file = true},
                  {.name = "OUT", .description = "The file to write.", .is_file = true}},
    .options = {convert_options, files_options, simulation_options, simulation_script_options},
    .run = convert,
};
