// Changing the level of a running world. A command does it at once, since inputs come before everything else in a
// tick. Code inside a tick leaves a request, which the `levels` service takes up when no loop is running.

#include <world/service.h>

#include "base/value.h"
#include "scene/features.h"
#include "scene/level.h"
#include "scene/loading.h"
#include "scene/scene.h"

static const world_field request_fields[] = {
    [NEXT_LEVEL_STATUS] = {.name = "status",
                           .type = WORLD_ENUM,
                           .choices = (const char *const[]){"reading", "ready", NULL},
                           .read_only = true},
    [NEXT_LEVEL_PATH] = {.name = "path", .type = WORLD_STRING, .read_only = true},
    [NEXT_LEVEL_DOCUMENT] = {.name = "document", .type = WORLD_VALUE, .read_only = true},
};

void level_service_forget_request(world *w)
{
    world_schema *requests = scene_of(w)->next_level;
    EACH_ROW(requests, slot) {
        table_remove_slot(requests->table, slot);
    }
}

static void report_failure(world *w, const char *path, const char *reason, const char *message)
{
    world_log(w, WORLD_WARNING, "level", "the level stays, since the next one failed to load: %s", message);
    level_announce(w, &level_failed_event, path, reason, message);
}

static void make_ready(world_schema *requests, size_t slot, world_value document)
{
    column_write(&requests->columns[NEXT_LEVEL_STATUS], slot, &(uint32_t){NEXT_LEVEL_READY});
    column_write_value(&requests->columns[NEXT_LEVEL_DOCUMENT], slot, document);
}

static bool add_request(world *w, const char *path, world_value document)
{
    world_schema *requests = scene_of(w)->next_level;
    // The old request goes last, since the arguments may point into it.
    size_t old = schema_next(requests, 0);
    size_t slot = table_add(requests->table, &w->error);
    if (slot == NO_SLOT) {
        return false;
    }
    column_write_text(&requests->columns[NEXT_LEVEL_PATH], slot, path);
    if (path[0] == 0) {
        make_ready(requests, slot, document);
    }
    if (old != NO_SLOT) {
        table_remove_slot(requests->table, old);
    }
    level_announce(w, &level_requested_event, column_text(&requests->columns[NEXT_LEVEL_PATH], slot), NULL, NULL);
    return true;
}

bool world_request_level(world *w, const char *path, world_value document)
{
    path = text_or_empty(path);
    if ((path[0] == 0) == value_is_nothing(document)) {
        return world_fail(w, WORLD_INVALID, "give either a path or a document");
    }
    world_writer scratch = {0};
    bool requested = runtime_may_write(w) && runtime_accept_text(w, path) &&
                     runtime_accept_value(w, &document, &scratch) && add_request(w, path, document);
    world_writer_free(&scratch);
    return requested;
}

// The caller releases it.
static blob *keep(const world_schema *requests, size_t field, size_t slot)
{
    blob *kept = COLUMN_GET(&requests->columns[field], blob *, slot);
    blob_retain(kept);
    return kept;
}

static bool load(world *w, world_value document, const char *path)
{
    return level_load(w, document, path, false) || (path[0] != 0 && world_error_at(&w->error, "%.200s", path));
}

static void take_up_request(world *w, const world_self *self)
{
    const world_schema *requests = scene_of(w)->next_level;
    size_t slot = schema_next(requests, 0);
    if (slot == NO_SLOT || COLUMN_GET(&requests->columns[NEXT_LEVEL_STATUS], uint32_t, slot) != NEXT_LEVEL_READY) {
        return;
    }
    blob *path = keep(requests, NEXT_LEVEL_PATH, slot);
    blob *document = keep(requests, NEXT_LEVEL_DOCUMENT, slot);
    level_service_forget_request(w);
    if (!load(w, blob_value(document), blob_text(path))) {
        world_error error = w->error;
        report_failure(w, blob_text(path), world_reason_name(error.reason), error.message);
    }
    blob_release(document);
    blob_release(path);
}

// Commands

static bool run_deliver(world *w, const world_invocation *call)
{
    world_schema *requests = scene_of(w)->next_level;
    size_t slot = delivery_find(w, requests, call, NEXT_LEVEL_STATUS, NEXT_LEVEL_READING);
    if (slot == NO_SLOT) {
        return false;
    }
    if (call->params[DELIVERY_REASON].text[0] == 0) {
        make_ready(requests, slot, call->params[DELIVERY_DATA].value);
        return true;
    }
    blob *path = keep(requests, NEXT_LEVEL_PATH, slot);
    level_service_forget_request(w);
    report_failure(w, blob_text(path), call->params[DELIVERY_REASON].text, call->params[DELIVERY_MESSAGE].text);
    blob_release(path);
    return true;
}

enum { LOAD_DOCUMENT, LOAD_PATH };

static const world_field load_params[] = {
    [LOAD_DOCUMENT] = {.name = "document", .type = WORLD_VALUE, .shape = WORLD_OBJECT, .description = "The level."},
    [LOAD_PATH] = {.name = "path",
                   .type = WORLD_STRING,
                   .description = "Its file, under the served level's folder. Beside a document, only its name."},
};

static bool run_load(world *w, const world_invocation *call)
{
    const char *path = call->params[LOAD_PATH].text;
    if (w->depth > 1 || w->store.loops != NULL) {
        return world_fail(w, WORLD_FORBIDDEN, "the level cannot change under running code; call world_request_level");
    }
    if (value_is_nothing(call->params[LOAD_DOCUMENT].value)) {
        return world_fail(w, WORLD_INVALID, "%s",
                          path[0] == 0 ? "give `path` or `document`"
                                       : "path: the file has not been read; call world_call_with_files");
    }
    return load(w, call->params[LOAD_DOCUMENT].value, path);
}

void level_service_install(world *w)
{
    static const world_schema_def table_def = {.name = "world:nextLevel", .fields = WORLD_FIELDS(request_fields)};
    scene_of(w)->next_level = store_add_table(&w->store, &table_def, NULL);
    world_register_service(w, &(world_service_def){.name = "levels", .fixed_update = take_up_request});

    const world_command_def commands[] = {
        {"loadLevel", "Replaces the level, all or nothing. Persistent entities stay.", WORLD_FIELDS(load_params),
         .writes = true, .run = run_load, .changes_commands = true},
        {"deliverLevel", "Ends the wait for a level that game code asked for. The host calls it.", delivery_fields,
         .writes = true, .run = run_deliver},
    };
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
    events_declare(w, &level_requested_event);
    events_declare(w, &level_unloading_event);
    events_declare(w, &level_loaded_event);
    events_declare(w, &level_failed_event);
}
