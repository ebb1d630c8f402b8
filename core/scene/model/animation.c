// Plays a model's clips on its nodes.

#include "scene/assets.h"
#include "scene/features.h"
#include "scene/kinds/kinds.h"
#include "scene/model/data.h"
#include "store/field.h"
#include "store/index.h"

enum { ASSET, CLIP, PLAYING, LOOP, SPEED, TIME };

// A duration was a float in its file, and a sum of ticks may fall short of it by that much.
#define END_FRACTION (1 - 1e-7)

static const world_field fields[] = {
    [ASSET] = {"asset", WORLD_STRING, "Plays on a glTF level's nodes from this asset, not on the entity's model."},
    [CLIP] = {"clip", WORLD_VALUE, "The clip's name or index; without one, the first."},
    [PLAYING] = {"playing", WORLD_BOOL, "Whether its time runs.", {1}},
    [LOOP] = {"loop", WORLD_BOOL, "Whether it starts again at its end.", {1}},
    [SPEED] = {"speed", WORLD_F32, "1 is as authored; a negative one plays backwards.", {1}},
    [TIME] = {"time", WORLD_F64, "Seconds into the clip.", RANGE_NOT_NEGATIVE},
};

// `targets` maps an owner and a node's place to its slot plus 1. The owner is a model's slot, or for a level's nodes
// their asset's, with this bit.
enum { OWNED_BY_LEVEL = 1 << ID_SLOT_BITS };

static uint64_t target_key(size_t owner, uint32_t place)
{
    return (uint64_t)owner << 32 | place;
}

static void list_targets(world *w, scene *self)
{
    models *all = &self->models;
    const column *nodes = all->node->columns;
    uint64_t seen = all->targets_seen;
    if (all->node->mask.stamp <= seen && nodes[NODE_ASSET].stamp <= seen && nodes[NODE_PLACE].stamp <= seen &&
        nodes[NODE_MODEL].stamp <= seen && all->model->mask.stamp <= seen &&
        self->assets->columns[ASSET_NAME].stamp <= seen) {
        return;
    }
    all->targets_seen = store_observe(&w->store);
    map_free(&all->targets);
    EACH_ROW(all->node, slot) {
        world_entity model = COLUMN_GET(&nodes[NODE_MODEL], world_entity, slot);
        size_t owner = schema_has_id(all->model, model) ? id_slot(model) : NO_SLOT;
        if (model == 0) {
            owner = assets_find(w, column_text(&nodes[NODE_ASSET], slot)) | OWNED_BY_LEVEL;
        }
        if (owner != NO_SLOT) {
            map_set(&all->targets, target_key(owner, COLUMN_GET(&nodes[NODE_PLACE], uint32_t, slot)), slot + 1);
        }
    }
}

static const model_clip *find_clip(world *w, const model_data *model, world_value wanted)
{
    const char *name = text_or_empty(world_value_text(wanted));
    if (name[0] == 0) {
        double index = world_value_number(wanted);
        if (index >= 0 && index < (double)model->clip_count) {
            return &model->clips[(size_t)index];
        }
        world_fail(w, WORLD_NOT_FOUND, "there is no clip %g: the model has %zu", index, model->clip_count);
        return NULL;
    }
    for (size_t i = 0; i < model->clip_count; i++) {
        if (text_equal(model->clips[i].name, name)) {
            return &model->clips[i];
        }
    }
    text_guess guess = {.wanted = name};
    for (size_t i = 0; i < model->clip_count; i++) {
        text_guess_offer(&guess, model->clips[i].name);
    }
    world_fail(w, WORLD_NOT_FOUND, "the model has no clip named \"%.100s\"", name);
    text_guess_suggest(&guess, &w->error);
    return NULL;
}

static double wrap(double time, double duration, bool forwards)
{
    double turns = duration > 0 ? time / duration : 0;
    if (duration == 0 || turns > (double)WORLD_MAX_INTEGER || turns < -(double)WORLD_MAX_INTEGER) {
        return 0;
    }
    time -= (double)(int64_t)turns * duration;
    time = time < 0 ? time + duration : time;
    return time < 0 || time >= (forwards ? duration * END_FRACTION : duration) ? 0 : time;
}

// Returns whether the clip has come to its end.
static bool advance(const world *w, column *player, size_t slot, double duration)
{
    double step = (double)COLUMN_GET(&player[SPEED], float, slot) / world_rate(w);
    double time = COLUMN_GET(&player[TIME], double, slot);
    if (step == 0) {
        return false;
    }
    bool finished = false;
    if (COLUMN_GET(&player[LOOP], uint8_t, slot) != 0) {
        time = wrap(time + step, duration, step > 0);
    } else if (step > 0) {
        time = (time == duration ? 0 : time) + step;
        finished = time >= duration * END_FRACTION;
        time = finished ? duration : time;
    } else {
        time = (time == 0 || time > duration ? duration : time) + step;
        finished = time <= duration * (1 - END_FRACTION);
        time = finished ? 0 : time;
    }
    COLUMN_EDIT(&player[TIME], double, slot) = time + 0.0;
    return finished;
}

static void pose(scene *self, size_t owner, const model_clip *clip, double time)
{
    for (const model_channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
        uint64_t target = map_get(&self->models.targets, target_key(owner, channel->node));
        if (target != 0) {
            float lanes[4];
            model_sample(channel, time, lanes);
            column_write_plain(&self->transform->columns[channel->field], target - 1, lanes,
                               channel->lanes * sizeof *lanes);
        }
    }
}

// Returns whether it has finished in this tick. Time stands still until the asset has arrived.
static bool play(world *w, scene *self, size_t slot)
{
    column *player = self->models.animation->columns;
    const char *own = column_text(&player[ASSET], slot);
    const char *name = own[0] != 0 ? own : column_text(&self->models.model->columns[0], slot);
    size_t asset = assets_find(w, name);
    if (asset == NO_SLOT || COLUMN_GET(&self->assets->columns[ASSET_STATUS], uint32_t, asset) != WORLD_ASSET_LOADED) {
        return false;
    }
    const model_data *model = model_data_of(w, name);
    const model_clip *clip = model != NULL ? find_clip(w, model, column_value(&player[CLIP], slot)) : NULL;
    bool playing = COLUMN_GET(&player[PLAYING], uint8_t, slot) != 0;
    bool stops = playing && (clip == NULL || advance(w, player, slot, clip->duration));
    if (stops) {
        COLUMN_EDIT(&player[PLAYING], bool, slot) = false;
    }
    if (clip != NULL) {
        pose(self, own[0] != 0 ? asset | OWNED_BY_LEVEL : slot, clip, COLUMN_GET(&player[TIME], double, slot));
    } else if (stops) {
        world_log(w, WORLD_WARNING, "animation", "%s has stopped: %s",
                  entity_label_of(&w->store, table_id(w->store.entities, slot)).text, w->error.message);
    }
    return stops && clip != NULL;
}

static const world_field finished_data[] = {
    DESCRIBE_IDENTITY_FIELDS,
    {"clip", WORLD_VALUE, "As it was given."},
};

static const event_def finished_event = {"animation:finished", "A clip that does not loop has reached its end.",
                                         WORLD_FIELDS(finished_data)};

static void announce(world *w, const world_schema *animation, world_entity entity)
{
    world_writer data = {0};
    if (schema_has_id(animation, entity) && events_begin(w, &finished_event, &data)) {
        describe_identity(w, entity, &data);
        field_write(&fields[CLIP], &(world_datum){.value = column_value(&animation->columns[CLIP], id_slot(entity))},
                    &data, "clip");
        events_finish(w, &finished_event, &data);
    }
}

static void update(world *w, float dt, double time, void *context)
{
    scene *self = context;
    if (self->models.animation->count == 0) {
        return;
    }
    list_targets(w, self);
    entity_list finished = {0};
    EACH_ROW(self->models.animation, slot) {
        if (play(w, self, slot)) {
            array_push(&finished, table_id(w->store.entities, slot));
        }
    }
    ARRAY_EACH(&finished, entity) {
        announce(w, self->models.animation, *entity);
    }
    array_free(&finished);
}

static bool check(world *w, const world_datum *given)
{
    static const world_field index = {.name = "clip", .type = WORLD_U32};
    world_shape shape = world_value_shape(given[CLIP].value);
    if (shape == WORLD_NUMBER) {
        return field_check_number(&index, world_value_number(given[CLIP].value), &w->error) ||
               world_error_within(&w->error, "clip");
    }
    return shape == WORLD_ABSENT || shape == WORLD_NULL || shape == WORLD_TEXT ||
           world_fail(w, WORLD_INVALID, "expected a name or an index") || world_error_within(&w->error, "clip");
}

void animation_install(world *w)
{
    static const data_kind kind = {
        {"animation", "Plays a clip on a model's nodes.", WORLD_FIELDS(fields)}, .has_source = true, .check = check};
    scene_of(w)->models.animation = kinds_add(w, &kind);
    world_register_system(w, &(world_system_def){.name = "animation", .update = update, .context = scene_of(w)});
    events_declare(w, &finished_event);
}
