// Gives an entity the nodes of its model. What is to be done is read from the state alone, so it may be asked at any
// time and any number of times.

#include <inttypes.h>
#include <stdio.h>

#include "base/value.h"
#include "scene/assets.h"
#include "scene/create.h"
#include "scene/delete.h"
#include "scene/features.h"
#include "scene/kinds/kinds.h"
#include "scene/model/data.h"
#include "store/field.h"
#include "store/index.h"

enum { PROGRESS_ASSET, PROGRESS_STAGE, PROGRESS_DIGEST };
enum { STAGE_WAITING, STAGE_READY, STAGE_FAILED };

static const char *asset_name(const world_schema *schema, world_entity entity)
{
    return schema_has_id(schema, entity) ? column_text(&schema->columns[0], id_slot(entity)) : "";
}

static uint32_t stage_of(const models *self, world_entity entity)
{
    return COLUMN_GET(&self->progress->columns[PROGRESS_STAGE], uint32_t, id_slot(entity));
}

static size_t next_node(const models *self, world_entity entity, size_t from)
{
    return self->node->count > 0 ? index_next_entity(&self->node->columns[NODE_MODEL], entity, from) : NO_SLOT;
}

// An asset that the level does not list counts as failed. The digest is cut to what a field holds.
static world_asset_status asset_status(world *w, const char *name, uint64_t *digest)
{
    const column *assets = scene_of(w)->assets->columns;
    size_t slot = assets_find(w, name);
    const blob *data = slot != NO_SLOT ? COLUMN_GET(&assets[ASSET_DATA], blob *, slot) : NULL;
    *digest = data != NULL ? data->digest % WORLD_MAX_INTEGER : 0;
    return slot != NO_SLOT ? assets_at(w, slot).status : WORLD_ASSET_FAILED;
}

static void delete_all(world *w, entity_list *doomed)
{
    ARRAY_EACH(doomed, each) {
        delete_tree(w, *each);
    }
    array_free(doomed);
}

static void clear(world *w, models *self, world_entity entity)
{
    schema_remove(self->progress, id_slot(entity) / PAGE_SLOTS, bit_of(id_slot(entity)));
    entity_list nodes = {0};
    for (size_t slot = next_node(self, entity, 0); slot != NO_SLOT; slot = next_node(self, entity, slot + 1)) {
        array_push(&nodes, table_id(w->store.entities, slot));
    }
    delete_all(w, &nodes);
}

static world_entity begin_node(world *w, models *self, world_entity entity, const model_node *node, size_t place)
{
    char key[WORLD_MAX_NAME_BYTES + 32] = "";
    if (world_get_key(w, entity)[0] != 0) {
        snprintf(key, sizeof key, "%s/node%" PRIu32, world_get_key(w, entity), node->index);
    }
    bool persistent = scene_is_persistent(w, id_slot(entity));
    world_entity made = creation_begin(
        w, &(creation){.key = key, .name = node->name, .persistent = persistent, .transform = node->transform});
    if (made == 0) {
        return world_error_within(&w->error, "nodes[%zu]", place);
    }
    size_t slot = id_slot(made);
    schema_add(self->node, slot);
    schema_write_field(self->node, slot, NODE_ASSET, &(world_datum){.text = asset_name(self->model, entity)});
    schema_write_field(self->node, slot, NODE_PLACE, &(world_datum){.number = (double)place});
    schema_write_field(self->node, slot, NODE_MESH, &(world_datum){.number = node->mesh});
    schema_write_field(self->node, slot, NODE_MODEL, &(world_datum){.entity = entity});
    if (!value_is_nothing(node->extras)) {
        schema_add(self->extras, slot);
        column_write_value(&self->extras->columns[0], slot, node->extras);
    }
    return made;
}

// All or none. Nobody hears of them yet.
static bool begin_nodes(world *w, models *self, world_entity entity, const model_data *model, entity_list *made)
{
    array_extend(made, model->node_count);
    for (size_t i = 0; i < made->count; i++) {
        const model_node *node = &model->nodes[i];
        made->items[i] = begin_node(w, self, entity, node, i);
        if (made->items[i] == 0) {
            made->count = i;
            delete_all(w, made);
            return false;
        }
        parent_write(scene_of(w), id_slot(made->items[i]), node->parent >= 0 ? made->items[node->parent] : entity);
    }
    return true;
}

static const world_field loaded_data[] = {
    DESCRIBE_IDENTITY_FIELDS,
    {"asset", WORLD_STRING, "The model's asset.", .required = true},
};

static const world_field failure_data[] = {
    DESCRIBE_IDENTITY_FIELDS,
    {"asset", WORLD_STRING, "The model's asset.", .required = true},
    EVENT_FAILURE_FIELDS,
};

static const event_def loaded_event = {"model:loaded", "A model's nodes are there.", WORLD_FIELDS(loaded_data)};
static const event_def failed_event = {
    "model:failed", "A model's asset has failed or is no model, or a node's key is taken.", WORLD_FIELDS(failure_data)};

static void announce(world *w, const models *self, world_entity entity, const world_error *failure)
{
    const event_def *event = failure != NULL ? &failed_event : &loaded_event;
    world_writer data = {0};
    if (world_exists(w, entity) && events_begin(w, event, &data)) {
        describe_identity(w, entity, &data);
        world_write_text(&data, "asset", asset_name(self->model, entity));
        if (failure != NULL) {
            world_write_text(&data, "reason", world_reason_name(failure->reason));
            world_write_text(&data, "message", failure->message);
        }
        events_finish(w, event, &data);
    }
}

// Nodes that are there already came with the model in a level, and are kept as they are.
static void settle(world *w, models *self, world_entity entity, uint64_t digest)
{
    const model_data *model = model_data_of(w, asset_name(self->model, entity));
    entity_list made = {0};
    bool ready = model != NULL && (next_node(self, entity, 0) != NO_SLOT || begin_nodes(w, self, entity, model, &made));
    world_error failure = w->error;
    COLUMN_EDIT(&self->progress->columns[PROGRESS_STAGE], uint32_t, id_slot(entity)) =
        ready ? STAGE_READY : STAGE_FAILED;
    COLUMN_EDIT(&self->progress->columns[PROGRESS_DIGEST], uint64_t, id_slot(entity)) = digest;
    if (!ready) {
        world_log(w, WORLD_WARNING, "models", "%s: %s", entity_label_of(&w->store, entity).text, failure.message);
    }
    ARRAY_EACH(&made, node) {
        if (world_exists(w, *node)) {
            creation_announce(w, *node, NULL);
        }
    }
    array_free(&made);
    announce(w, self, entity, ready ? NULL : &failure);
}

// A persistent model keeps its nodes in a level that lacks its asset, or has not loaded it.
static bool is_outdated(world *w, const models *self, world_entity entity)
{
    const char *wanted = asset_name(self->model, entity);
    if (!text_equal(wanted, asset_name(self->progress, entity))) {
        return true;
    }
    uint64_t digest = 0;
    world_asset_status status = asset_status(w, wanted, &digest);
    if (status == WORLD_ASSET_LOADED && stage_of(self, entity) != STAGE_WAITING) {
        return digest != COLUMN_GET(&self->progress->columns[PROGRESS_DIGEST], uint64_t, id_slot(entity));
    }
    return status == WORLD_ASSET_LOADING && stage_of(self, entity) == STAGE_FAILED;
}

void model_refresh(world *w, world_entity entity)
{
    models *self = &scene_of(w)->models;
    size_t slot = id_slot(entity);
    if (schema_has_id(self->progress, entity) && is_outdated(w, self, entity)) {
        clear(w, self, entity);
    }
    const char *wanted = asset_name(self->model, entity);
    if (wanted[0] == 0 || !runtime_is_alive(w, entity) || bitset_has(&w->unborn, slot)) {
        return;
    }
    if (!schema_has(self->progress, slot)) {
        schema_add(self->progress, slot);
        column_write_text(&self->progress->columns[PROGRESS_ASSET], slot, wanted);
    }
    if (stage_of(self, entity) != STAGE_WAITING) {
        return;
    }
    uint64_t digest = 0;
    world_asset_status status = asset_status(w, wanted, &digest);
    if (status == WORLD_ASSET_UNUSED) {
        world_use_asset(w, wanted);
    } else if (status != WORLD_ASSET_LOADING) {
        settle(w, self, entity, digest);
    }
}

void models_refresh(world *w)
{
    const world_schema *assets = scene_of(w)->assets;
    models *self = &scene_of(w)->models;
    if (self->model->mask.stamp <= self->seen && self->model->columns[0].stamp <= self->seen &&
        assets->mask.stamp <= self->seen && assets->columns[ASSET_STATUS].stamp <= self->seen) {
        return;
    }
    self->seen = store_observe(&w->store);
    entity_list due = {0};
    EACH_ROW(self->progress, slot) {
        if (!schema_has(self->model, slot)) {
            array_push(&due, table_id(w->store.entities, slot));
        }
    }
    EACH_ROW(self->model, slot) {
        array_push(&due, table_id(w->store.entities, slot));
    }
    ARRAY_EACH(&due, entity) {
        model_refresh(w, *entity);
    }
    array_free(&due);
}

// A restore can take back what was done about a change and leave the change itself, whose stamp has been seen.
void models_restored(models *self, uint64_t seen)
{
    bool has_changed = self->progress->mask.stamp > seen;
    for (size_t field = PROGRESS_ASSET; field <= PROGRESS_DIGEST; field++) {
        has_changed |= self->progress->columns[field].stamp > seen;
    }
    self->seen = has_changed ? 0 : self->seen;

    // It can also put one model in another's slot, and leave every mask as it was.
    self->targets_seen = self->model->table->generations.stamp > seen ? 0 : self->targets_seen;
}

bool model_is_loading(world *w, world_entity entity)
{
    const models *self = &scene_of(w)->models;
    const char *asset = asset_name(self->model, entity);
    uint64_t digest = 0;
    world_asset_status status = asset[0] != 0 ? asset_status(w, asset, &digest) : WORLD_ASSET_FAILED;
    return (status == WORLD_ASSET_UNUSED || status == WORLD_ASSET_LOADING) && next_node(self, entity, 0) == NO_SLOT;
}

world_entity model_named_by(world *w, const char *node_key)
{
    const char *tail = strrchr(node_key, '/');
    if (tail == NULL || tail == node_key || tail - node_key > WORLD_MAX_NAME_BYTES || strncmp(tail, "/node", 5) != 0 ||
        tail[5] == 0 || tail[5 + strspn(tail + 5, "0123456789")] != 0) {
        return 0;
    }
    char key[WORLD_MAX_NAME_BYTES + 1];
    snprintf(key, sizeof key, "%.*s", (int)(tail - node_key), node_key);
    return entity_with_key(&w->store, key);
}

bool model_check_node_key(world *w, const char *node_key)
{
    world_entity entity = model_named_by(w, node_key);
    if (model_is_loading(w, entity)) {
        return true;
    }
    const char *asset = asset_name(scene_of(w)->models.model, entity);
    const model_data *model = asset[0] != 0 ? model_data_of(w, asset) : NULL;
    const char *digits = model != NULL ? strrchr(node_key, '/') + 5 : "";
    uint64_t index = digits[0] != '0' || digits[1] == 0 ? strtoull(digits, NULL, 10) : UINT64_MAX;
    for (size_t i = 0; model != NULL && i < model->node_count; i++) {
        if (model->nodes[i].index == index) {
            return true;
        }
    }
    return world_fail(w, WORLD_NOT_FOUND, "no entity has the key \"%.100s\", and no model has such a node", node_key);
}

static bool check(world *w, const world_datum *fields)
{
    uint64_t digest = 0;
    return asset_status(w, fields[0].text, &digest) != WORLD_ASSET_LOADED || model_data_of(w, fields[0].text) != NULL;
}

static bool changed(world *w, world_entity entity)
{
    model_refresh(w, entity);
    return true;
}

static const world_field model_fields[] = {
    SOURCE_FIELDS,
    {"castShadow", WORLD_BOOL, "Whether it casts shadows."},
    {"receiveShadow", WORLD_BOOL, "Whether shadows fall on it."},
};

static const world_field node_fields[] = {
    [NODE_ASSET] = {"asset", WORLD_STRING, "The model asset that has the node."},
    [NODE_PLACE] = {"node", WORLD_U32, "Its place among the asset's nodes."},
    [NODE_MESH] = {"mesh", WORLD_I32, "Its place among the asset's meshes, or -1.", {-1}, .min = -1, .max = INT32_MAX},
    [NODE_MODEL] = {"model", WORLD_ENTITY, "The entity whose model it is part of; null in a glTF level.",
                    .indexed = true},
};

static const world_field extras_fields[] = {{"value", WORLD_VALUE, "Any data."}};

static const world_field progress_fields[] = {
    [PROGRESS_ASSET] = {"asset", WORLD_STRING, .read_only = true},
    [PROGRESS_STAGE] = {"stage", WORLD_ENUM, CHOICES("waiting", "ready", "failed"), .read_only = true},
    [PROGRESS_DIGEST] = {"digest", WORLD_U64, .read_only = true},
};

void model_install(world *w)
{
    static const data_kind model = {
        {"model", "A 3D model, whose nodes become entities under this one.", WORLD_FIELDS(model_fields)},
        .has_source = true,
        .is_factory = true,
        .check = check,
        .applied = changed,
        .removed = changed,
    };
    static const data_kind node = {{"modelNode", "One node of a model.", WORLD_FIELDS(node_fields)}};
    static const data_kind extras = {{"extras", "What the author attached to a node.", WORLD_FIELDS(extras_fields)}};
    static const world_schema_def progress = {"world:models", .fields = WORLD_FIELDS(progress_fields),
                                              .internal = true};
    models *self = &scene_of(w)->models;
    self->model = kinds_add(w, &model);
    self->node = kinds_add(w, &node);
    self->extras = kinds_add(w, &extras);
    self->extras->free_form = true;
    self->progress = store_add_component(&w->store, &progress, NULL);
    model_bounds_install(w);
    events_declare(w, &loaded_event);
    events_declare(w, &failed_event);
}
