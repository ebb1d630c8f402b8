// Entities that wait at the scene root for a parent that does not exist yet, or a model that is still loading.

#include "scene/delete.h"
#include "scene/scene.h"

static const world_field awaiting_fields[] = {
    {.name = "key", .type = WORLD_STRING, .read_only = true},
    {.name = "model", .type = WORLD_ENTITY, .read_only = true},
};

void parents_install(world *w, scene *self)
{
    static const world_schema_def def = {
        .name = "world:awaitedParents",
        .fields = WORLD_FIELDS(awaiting_fields),
        .internal = true,
    };
    self->awaiting = store_add_component(&w->store, &def, NULL);
}

void parent_await(scene *self, size_t slot, const char *key)
{
    schema_add(self->awaiting, slot);
    column_write_text(&self->awaiting->columns[AWAITED_KEY], slot, key);
}

void parent_await_model(scene *self, size_t slot, world_entity model)
{
    schema_add(self->awaiting, slot);
    column_write(&self->awaiting->columns[AWAITED_MODEL], slot, &model);
}

void parent_wait_if_loading(world *w, world_entity entity)
{
    world_entity parent = world_get_parent(w, entity);
    if (parent != 0 && model_is_loading(w, parent)) {
        parent_write(scene_of(w), id_slot(entity), 0);
        parent_await_model(scene_of(w), id_slot(entity), parent);
    }
}

// 0 while the wait goes on. What waits for a model goes with it, as a child would.
static world_entity find_awaited(world *w, const scene *self, world_entity entity)
{
    world_entity model = COLUMN_GET(&self->awaiting->columns[AWAITED_MODEL], world_entity, id_slot(entity));
    if (model == 0) {
        return entity_lookup(&w->store, column_text(&self->awaiting->columns[AWAITED_KEY], id_slot(entity)), NULL);
    }
    if (!world_exists(w, model)) {
        if (!scene_is_persistent(w, id_slot(entity))) {
            delete_tree(w, entity);
        }
        return 0;
    }
    return model_is_loading(w, model) ? 0 : model;
}

void parents_attach_awaited(world *w, scene *self)
{
    if (self->awaiting->count == 0) {
        return;
    }
    // Listeners may create more that wait; those are for the next tick.
    entity_list waiting = {0};
    EACH_ROW(self->awaiting, slot) {
        array_push(&waiting, table_id(w->store.entities, slot));
    }
    ARRAY_EACH(&waiting, entity) {
        size_t slot = id_slot(*entity);
        world_entity parent = schema_has_id(self->awaiting, *entity) ? find_awaited(w, self, *entity) : 0;
        if (parent != 0 && !parent_set(w, *entity, parent, PARENT_KEEP_LOCAL)) {
            schema_remove(self->awaiting, slot / PAGE_SLOTS, bit_of(slot));
            world_log(w, WORLD_WARNING, "scene", "%s, so it stays at the scene root", w->error.message);
        }
    }
    array_free(&waiting);
}
