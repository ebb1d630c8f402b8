// Each step leaves a request that is already self-contained as it is, so that a recording's inputs can be run again.

#include "protocol/levels/steps.h"

#include "base/text.h"
#include "base/value.h"
#include "protocol/assets/asset_file.h"
#include "protocol/file.h"
#include "protocol/folder.h"
#include "protocol/levels/format.h"
#include "protocol/levels/script_files.h"

static const char *text_param(const world_preparation *job, const char *name)
{
    return text_or_empty(world_value_text(world_value_get(job->params, name)));
}

static level_source source_of(const world_preparation *job, const char *name, const char *path)
{
    return (level_source){.name = name, .folder = job->folder, .path = path, .warnings = job->warnings};
}

static bool read_level(const world_preparation *job, world_writer *level)
{
    folder_path path;
    world_buffer bytes = {0};
    bool done = folder_resolve("", text_param(job, "path"), &path, job->error) &&
                folder_read(job->folder, &path, FILE_MAX_BYTES, &bytes, job->error) &&
                level_read(source_of(job, path.text, path.text), &bytes, level, job->error);
    world_buffer_free(&bytes);
    return done;
}

static bool read_asset(const world_preparation *job, world_writer *data)
{
    level_source source = source_of(job, text_param(job, "path"), text_param(job, "path"));
    return asset_file_read(&source, text_param(job, "type"), data, job->error);
}

static bool prepare_load(const world_preparation *job)
{
    world_writer scratch = {0};
    level_source source = source_of(job, "document", "");
    source.document = world_value_get(job->params, "document");
    world_value level = {0};
    if (!value_is_nothing(source.document)) {
        level = level_make_native(&source, &scratch, job->error);
    } else if (text_param(job, "path")[0] == 0) {
        world_write_value(job->prepared, NULL, job->params); // for the command to refuse
        return true;
    } else if (read_level(job, &scratch)) {
        level = world_writer_value(&scratch);
    }
    world_write_object(job->prepared, NULL);
    world_write_value(job->prepared, "document", level);
    WORLD_EACH_ITEM(job->params, member) {
        if (!text_equal(member.key, "document")) {
            world_write_value(job->prepared, member.key, member.value);
        }
    }
    world_write_end(job->prepared);
    world_writer_free(&scratch);
    return level.bytes != NULL;
}

// Data can be too deep or too large only once it is inside the params, so those are checked as a whole.
static bool write_success(const world_preparation *job, world_value data)
{
    world_write_object(job->prepared, NULL);
    world_write_value(job->prepared, "data", data);
    world_write_value(job->prepared, "request", world_value_get(job->params, "request"));
    world_write_end(job->prepared);
    const world_buffer *written = &job->prepared->buffer;
    return world_value_from_bytes(written->bytes, written->size, job->error).bytes != NULL ||
           world_error_at(job->error, "%.200s", text_param(job, "path"));
}

// The world waits for an answer, so a failure is delivered too.
static bool prepare_delivery(const world_preparation *job, bool (*read)(const world_preparation *, world_writer *))
{
    if (world_value_get(job->params, "path").bytes == NULL) {
        world_write_value(job->prepared, NULL, job->params);
        return true;
    }
    world_writer data = {0};
    if (!read(job, &data) || !write_success(job, world_writer_value(&data))) {
        world_writer_clear(job->prepared);
        world_write_object(job->prepared, NULL);
        world_write_text(job->prepared, "message", job->error->message);
        world_write_text(job->prepared, "reason", world_reason_name(job->error->reason));
        world_write_value(job->prepared, "request", world_value_get(job->params, "request"));
        world_write_end(job->prepared);
    }
    world_writer_free(&data);
    return true;
}

static bool prepare_level_delivery(const world_preparation *job)
{
    return prepare_delivery(job, read_level);
}

static bool prepare_asset_delivery(const world_preparation *job)
{
    return prepare_delivery(job, read_asset);
}

static bool prepare_reload(const world_preparation *job)
{
    level_source source = source_of(job, "reload", "");
    return script_files_inline(&source, job->params, job->prepared, job->error);
}

void steps_complete(world *w, const world_request *request, world_writer *params)
{
    if (steps_find(request->method) == prepare_reload && world_value_count(request->params) == 0) {
        script_files_list(w, params);
    }
}

world_prepare_function *steps_find(const char *method)
{
    static const struct {
        const char *method;
        world_prepare_function *prepare;
    } steps[] = {
        {"loadLevel", prepare_load},
        {"deliverLevel", prepare_level_delivery},
        {"deliverAsset", prepare_asset_delivery},
        {"reload", prepare_reload},
    };
    for (size_t i = 0; i < WORLD_COUNT(steps); i++) {
        if (text_equal(steps[i].method, method)) {
            return steps[i].prepare;
        }
    }
    return NULL;
}

bool steps_is_delivery(const char *method)
{
    world_prepare_function *step = steps_find(method);
    return step == prepare_level_delivery || step == prepare_asset_delivery;
}
