// Keeps each asset's decoded form, or the reason why it has none, for as long as its data has the same digest.

#include "base/memory.h"
#include "scene/assets.h"
#include "scene/model/data.h"
#include "scene/scene.h"

typedef struct decoded_model {
    blob *source;
    arena memory;
    model_data data;
    world_error error;
    bool sound;
} decoded_model;

static void drop(decoded_model *entry)
{
    if (entry != NULL) {
        blob_release(entry->source);
        arena_free(&entry->memory);
        free(entry);
    }
}

static uint64_t digest_of(const blob *source)
{
    return source != NULL ? source->digest : 0;
}

static const decoded_model *decoded_at(scene *self, size_t slot)
{
    blob *source = COLUMN_GET(&self->assets->columns[ASSET_DATA], blob *, slot);
    array_extend(&self->models.decoded, slot + 1);
    decoded_model *entry = self->models.decoded.items[slot];
    if (entry == NULL || digest_of(entry->source) != digest_of(source)) {
        drop(entry);
        entry = self->models.decoded.items[slot] = memory_zeroed(1, sizeof *entry);
        blob_retain(source);
        entry->source = source;
        entry->sound = model_decode(blob_value(source), &entry->memory, &entry->data, &entry->error);
        if (!entry->sound) {
            arena_free(&entry->memory);
        }
    }
    return entry;
}

const model_data *model_data_of(world *w, const char *asset)
{
    scene *self = scene_of(w);
    size_t slot = assets_require(w, asset);
    if (slot == NO_SLOT) {
        return NULL;
    }
    if (COLUMN_GET(&self->assets->columns[ASSET_STATUS], uint32_t, slot) != WORLD_ASSET_LOADED) {
        const char *failure = assets_at(w, slot).failure;
        world_fail(w, WORLD_UNAVAILABLE, "asset \"%.100s\" is not loaded%s%s", asset, failure[0] != 0 ? ": " : "",
                   failure);
        return NULL;
    }
    const decoded_model *entry = decoded_at(self, slot);
    if (!entry->sound) {
        w->error = entry->error;
        world_error_at(&w->error, "asset \"%.100s\" is not a model", asset);
        return NULL;
    }
    return &entry->data;
}

void models_free(models *self)
{
    ARRAY_EACH(&self->decoded, entry) {
        drop(*entry);
    }
    array_free(&self->decoded);
    map_free(&self->targets);
}
