// What a world waits for is read from its state, not from events, so a restored world asks for the same files again.

#include "scene/loading.h"

#include "scene/assets.h"
#include "scene/scene.h"

static const world_field fields[] = {
    [DELIVERY_REQUEST] = {.name = "request",
                          .type = WORLD_U64,
                          .required = true,
                          .description = "The number of the load that this answers."},
    [DELIVERY_DATA] = {.name = "data", .type = WORLD_VALUE, .description = "What the file holds."},
    [DELIVERY_REASON] = {.name = "reason", .type = WORLD_STRING, .description = "Given if the load failed."},
    [DELIVERY_MESSAGE] = {.name = "message", .type = WORLD_STRING, .description = "Why it failed."},
};

const world_fields delivery_fields = WORLD_FIELDS(fields);

size_t delivery_find(world *w, const world_schema *rows, const world_invocation *call, size_t waiting, uint32_t choice)
{
    world_id id = (world_id)call->params[DELIVERY_REQUEST].number;
    if (!schema_has_id(rows, id) || COLUMN_GET(&rows->columns[waiting], uint32_t, id_slot(id)) != choice) {
        world_fail(w, WORLD_NOT_FOUND, "request: nothing waits for load %.0f", call->params[DELIVERY_REQUEST].number);
        return NO_SLOT;
    }
    return id_slot(id);
}

typedef struct lister {
    loading_function *each;
    void *context;
} lister;

static bool offer(const lister *to, const char *method, world_id request, const char *path, const char *type)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_text(&params, "path", path);
    world_write_number(&params, "request", (double)request);
    if (type != NULL) {
        world_write_text(&params, "type", type);
    }
    world_write_end(&params);
    bool wants_more = to->each(&(world_request){.method = method, .params = world_writer_value(&params)}, to->context);
    world_writer_free(&params);
    return wants_more;
}

static bool has_changed(const world_schema *rows, size_t status, uint64_t seen)
{
    return rows->mask.stamp > seen || rows->columns[status].stamp > seen;
}

void loading_each(world *w, uint64_t *seen, loading_function *each, void *context)
{
    const world_schema *levels = scene_of(w)->next_level;
    const world_schema *assets = scene_of(w)->assets;
    if (!has_changed(levels, NEXT_LEVEL_STATUS, *seen) && !has_changed(assets, ASSET_STATUS, *seen)) {
        return;
    }
    *seen = store_observe(&w->store);
    lister to = {each, context};
    EACH_ROW(levels, slot) {
        if (COLUMN_GET(&levels->columns[NEXT_LEVEL_STATUS], uint32_t, slot) == NEXT_LEVEL_READING &&
            !offer(&to, "deliverLevel", table_id(levels->table, slot),
                   column_text(&levels->columns[NEXT_LEVEL_PATH], slot), NULL)) {
            return;
        }
    }
    EACH_ROW(assets, slot) {
        world_asset asset = assets_at(w, slot);
        if (asset.status == WORLD_ASSET_LOADING &&
            !offer(&to, "deliverAsset", table_id(assets->table, slot), asset.path, asset.type)) {
            return;
        }
    }
}
