// Assets are rows of a table. A row's id is never used again, so it also names the request for its data: an answer
// that outlives its level finds no row.

#include "scene/assets.h"

#include "base/value.h"
#include "scene/export.h"
#include "scene/level.h"
#include "scene/loading.h"
#include "scene/scene.h"
#include "store/field.h"
#include "store/index.h"

static const char *const priorities[] = {"critical", "background", "lazy", NULL};
static const char *const statuses[] = {"unused", "loading", "loaded", "failed", NULL};

static const world_field asset_fields[] = {
    [ASSET_NAME] = {.name = "name", .type = WORLD_STRING, .indexed = true, .read_only = true},
    [ASSET_TYPE] = {.name = "type", .type = WORLD_STRING, .read_only = true},
    [ASSET_PATH] = {.name = "path", .type = WORLD_STRING, .read_only = true},
    [ASSET_PRIORITY] = {.name = "priority", .type = WORLD_ENUM, .choices = priorities, .read_only = true},
    [ASSET_PERSISTENT] = {.name = "persistent", .type = WORLD_BOOL, .read_only = true},
    [ASSET_DATA] = {.name = "data", .type = WORLD_VALUE, .read_only = true},
    [ASSET_STATUS] = {.name = "status", .type = WORLD_ENUM, .choices = statuses, .read_only = true},
    [ASSET_FAILURE] = {.name = "failure", .type = WORLD_STRING, .read_only = true},
};

static const world_fields entry_fields = {&asset_fields[ASSET_TYPE], ASSET_DATA - ASSET_TYPE + 1};

size_t assets_find(const world *w, const char *name)
{
    return index_next_text(&scene_of(w)->assets->columns[ASSET_NAME], text_or_empty(name), 0);
}

size_t assets_require(world *w, const char *name)
{
    size_t found = assets_find(w, name);
    if (found == NO_SLOT) {
        text_guess guess = {text_or_empty(name)};
        EACH_ROW(scene_of(w)->assets, slot) {
            text_guess_offer(&guess, assets_at(w, slot).name);
        }
        world_fail(w, WORLD_NOT_FOUND, "the level lists no asset named \"%.100s\"", guess.wanted);
        text_guess_suggest(&guess, &w->error);
    }
    return found;
}

world_asset assets_at(const world *w, size_t slot)
{
    const column *fields = scene_of(w)->assets->columns;
    return (world_asset){
        .name = column_text(&fields[ASSET_NAME], slot),
        .type = column_text(&fields[ASSET_TYPE], slot),
        .path = column_text(&fields[ASSET_PATH], slot),
        .priority = (world_asset_priority)COLUMN_GET(&fields[ASSET_PRIORITY], uint32_t, slot),
        .status = (world_asset_status)COLUMN_GET(&fields[ASSET_STATUS], uint32_t, slot),
        .data = column_value(&fields[ASSET_DATA], slot),
        .failure = column_text(&fields[ASSET_FAILURE], slot),
    };
}

bool assets_check(world *w, const char *name, const char *type)
{
    size_t slot = assets_require(w, name);
    if (slot == NO_SLOT) {
        return false;
    }
    const char *actual = assets_at(w, slot).type;
    return type == NULL || actual[0] == 0 || text_equal(actual, type) ||
           world_fail(w, WORLD_INVALID, "asset \"%.100s\" is of type %.100s, not %s", name, actual, type);
}

static void set_status(world *w, size_t slot, world_asset_status status, const char *failure)
{
    world_schema *assets = scene_of(w)->assets;
    schema_write_field(assets, slot, ASSET_STATUS, &(world_datum){.choice = status});
    column_write_text(&assets->columns[ASSET_FAILURE], slot, failure);
}

// clang-format off
#define ANNOUNCED_FIELDS \
    {"asset", WORLD_STRING, "Its name in the level.", .required = true}, \
    {"type", WORLD_STRING, "As the level declares it.", .required = true}, \
    {"path", WORLD_STRING, "Its file.", .required = true}
// clang-format on

static const world_field asset_data[] = {ANNOUNCED_FIELDS};
static const world_field failure_data[] = {ANNOUNCED_FIELDS, EVENT_FAILURE_FIELDS};

static const event_def requested_event = {"asset:requested", "An asset is wanted, and the host should load it.",
                                          WORLD_FIELDS(asset_data)};
static const event_def loaded_event = {"asset:loaded", "An asset has arrived.", WORLD_FIELDS(asset_data)};
static const event_def failed_event = {"asset:failed", "An asset could not be loaded.", WORLD_FIELDS(failure_data)};

static void announce(world *w, const event_def *event, size_t slot, const char *reason)
{
    world_writer data = {0};
    if (events_begin(w, event, &data)) {
        world_asset asset = assets_at(w, slot);
        world_write_text(&data, "asset", asset.name);
        world_write_text(&data, "type", asset.type);
        world_write_text(&data, "path", asset.path);
        if (reason != NULL) {
            world_write_text(&data, "reason", reason);
            world_write_text(&data, "message", asset.failure);
        }
        events_finish(w, event, &data);
    }
}

void assets_ask(world *w, size_t slot)
{
    set_status(w, slot, WORLD_ASSET_LOADING, NULL);
    announce(w, &requested_event, slot, NULL);
}

void assets_settle(world *w, size_t slot, world_value data, const char *reason, const char *failure)
{
    if (reason != NULL) {
        set_status(w, slot, WORLD_ASSET_FAILED, failure);
        world_log(w, WORLD_WARNING, "assets", "\"%s\" failed to load: %s", assets_at(w, slot).name, failure);
    } else {
        set_status(w, slot, WORLD_ASSET_LOADED, NULL);
        column_write_value(&scene_of(w)->assets->columns[ASSET_DATA], slot, data);
    }
    announce(w, reason != NULL ? &failed_event : &loaded_event, slot, reason);
}

world_asset world_find_asset(world *w, const char *name)
{
    size_t slot = assets_require(w, name);
    return slot != NO_SLOT ? assets_at(w, slot) : (world_asset){0};
}

world_asset world_use_asset(world *w, const char *name)
{
    size_t slot = assets_require(w, name);
    if (slot == NO_SLOT) {
        return (world_asset){0};
    }
    if (assets_at(w, slot).status == WORLD_ASSET_UNUSED && runtime_is_writable(w)) {
        assets_ask(w, slot);
    }
    return assets_at(w, slot);
}

static bool check_entry(world *w, const world_datum *data, bool has_data)
{
    if (!has_data && data[ASSET_PATH].text[0] == 0) {
        return world_fail(w, WORLD_INVALID, "needs a path, or inline data");
    }
    if (!has_data && data[ASSET_PRIORITY].choice == WORLD_ASSET_CRITICAL) {
        return world_fail(w, WORLD_INVALID,
                          "is critical, and its file has not been read; load the level by its path, or give `data`");
    }
    return scene_of(w)->assets->count < WORLD_MAX_ASSETS ||
           world_fail(w, WORLD_LIMIT, "a world holds %d assets at most", WORLD_MAX_ASSETS);
}

static bool add(world *w, const char *name, world_value entry)
{
    world_schema *assets = scene_of(w)->assets;
    world_datum data[WORLD_COUNT(asset_fields)] = {0};
    bool has_data = world_value_get(entry, "data").bytes != NULL;
    if (!entity_check_name(name, &w->error) || !value_expect(entry, WORLD_OBJECT, &w->error) ||
        !fields_read(NULL, entry_fields, entry, false, &data[ASSET_TYPE], &w->error)) {
        return false;
    }
    size_t slot = assets_find(w, name);
    if (slot != NO_SLOT) {
        table_remove_slot(assets->table, slot);
    }
    slot = check_entry(w, data, has_data) ? table_add(assets->table, &w->error) : NO_SLOT;
    if (slot == NO_SLOT) {
        return false;
    }
    schema_write_given(assets, slot, data);
    column_write_text(&assets->columns[ASSET_NAME], slot, name);
    set_status(w, slot, has_data ? WORLD_ASSET_LOADED : WORLD_ASSET_UNUSED, NULL);
    return true;
}

static void ask_for_background(world *w)
{
    EACH_ROW(scene_of(w)->assets, slot) {
        world_asset asset = assets_at(w, slot);
        if (asset.priority == WORLD_ASSET_BACKGROUND && asset.status == WORLD_ASSET_UNUSED) {
            assets_ask(w, slot);
        }
    }
}

static bool replace(world *w, world_value listed)
{
    world_schema *assets = scene_of(w)->assets;
    EACH_ROW(assets, slot) {
        if (!field_datum(&assets->columns[ASSET_PERSISTENT], slot).boolean) {
            table_remove_slot(assets->table, slot);
        }
    }
    WORLD_EACH_ITEM(listed, item) {
        if (!add(w, item.key, item.value)) {
            return world_error_within(&w->error, "%.100s", item.key);
        }
    }
    ask_for_background(w);
    return true;
}

static void write_section(world *w, level_export *export, world_writer *member)
{
    static const world_fields before_data = {&asset_fields[ASSET_TYPE], ASSET_DATA - ASSET_TYPE};
    const world_schema *assets = scene_of(w)->assets;
    world_write_object(member, NULL);
    EACH_ROW(assets, slot) {
        world_asset asset = assets_at(w, slot);
        world_write_object(member, asset.name);
        export_row(export, before_data, assets, slot, member);
        if (asset.status == WORLD_ASSET_LOADED) {
            field_write(&asset_fields[ASSET_DATA], &(world_datum){.value = asset.data}, member, "data");
        }
        world_write_end(member);
    }
    world_write_end_sorted(member);
}

void assets_install(world *w)
{
    static const world_schema_def def = {.name = "world:assets", .fields = WORLD_FIELDS(asset_fields)};
    static const level_section section = {"assets", WORLD_OBJECT, .before = replace, .write = write_section};
    scene_of(w)->assets = store_add_table(&w->store, &def, NULL);
    level_add_section(w, &section);
    asset_commands_install(w);
    events_declare(w, &requested_event);
    events_declare(w, &loaded_event);
    events_declare(w, &failed_event);
}
