// The commands that list, ask for and deliver assets.

#include "scene/assets.h"
#include "scene/loading.h"
#include "scene/scene.h"

static const char *choice_name(const world *w, size_t field, uint32_t choice)
{
    return scene_of(w)->assets->def.fields.items[field].choices[choice];
}

static void describe(const world *w, size_t slot, bool with_data, world_writer *writer)
{
    world_asset asset = assets_at(w, slot);
    world_write_object(writer, NULL);
    world_write_text(writer, "name", asset.name);
    world_write_text(writer, "type", asset.type);
    world_write_text(writer, "path", asset.path);
    world_write_text(writer, "priority", choice_name(w, ASSET_PRIORITY, asset.priority));
    world_write_text(writer, "status", choice_name(w, ASSET_STATUS, asset.status));
    if (asset.status == WORLD_ASSET_FAILED) {
        world_write_text(writer, "message", asset.failure);
    }
    if (with_data) {
        world_write_value(writer, "data", asset.data);
    }
    world_write_end(writer);
}

static const world_field list_params[] = {
    {.name = "asset", .type = WORLD_STRING, .description = "A name, for that asset alone, with its data."},
};

static bool run_list(world *w, const world_invocation *call)
{
    world_write_array(call->result, "assets");
    if (call->params[0].text[0] != 0) {
        size_t slot = assets_require(w, call->params[0].text);
        if (slot == NO_SLOT) {
            return false;
        }
        describe(w, slot, true, call->result);
    } else {
        EACH_ROW(scene_of(w)->assets, slot) {
            describe(w, slot, false, call->result);
        }
    }
    world_write_end(call->result);
    return true;
}

static const world_field load_params[] = {
    {.name = "asset", .type = WORLD_STRING, .required = true, .description = "Its name in the level."},
};

static bool run_load(world *w, const world_invocation *call)
{
    size_t slot = assets_require(w, call->params[0].text);
    if (slot == NO_SLOT) {
        return false;
    }
    world_asset_status status = assets_at(w, slot).status;
    if (status == WORLD_ASSET_UNUSED || status == WORLD_ASSET_FAILED) {
        assets_ask(w, slot);
    }
    world_write_text(call->result, "status", choice_name(w, ASSET_STATUS, assets_at(w, slot).status));
    return true;
}

static bool run_deliver(world *w, const world_invocation *call)
{
    size_t slot = delivery_find(w, scene_of(w)->assets, call, ASSET_STATUS, WORLD_ASSET_LOADING);
    if (slot == NO_SLOT) {
        return false;
    }
    const char *reason = call->params[DELIVERY_REASON].text;
    assets_settle(w, slot, call->params[DELIVERY_DATA].value, reason[0] != 0 ? reason : NULL,
                  call->params[DELIVERY_MESSAGE].text);
    return true;
}

void asset_commands_install(world *w)
{
    const world_command_def commands[] = {
        {"assets", "Lists the level's assets.", WORLD_FIELDS(list_params), WORLD_SPECTATOR, .run = run_list},
        {"loadAsset", "Asks for a lazy asset, or for a failed one again.", WORLD_FIELDS(load_params), .writes = true,
         .run = run_load},
        {"deliverAsset", "Ends the wait for an asset. The host calls it.", delivery_fields, .writes = true,
         .run = run_deliver},
    };
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
}
