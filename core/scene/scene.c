#include "scene/scene.h"

#include "scene/assets.h"
#include "scene/create.h"
#include "scene/features.h"
#include "scene/prefab.h"
#include "scene/transform.h"

static void install(world *w, void *state)
{
    scene *self = state;
    self->store = &w->store;
    self->transform = world_register_component(w, &transform_schema);
    self->transform->permanent = true;
    events_declare(w, &entity_created_event);
    events_declare(w, &entity_deleted_event);
    events_declare(w, &entity_reparented_event);
    parents_install(w, self);
    creation_queue_install(w, self);
    assets_install(w);
    prefabs_install(w);

    w->store.trusts_definitions = true;
#define INSTALL_FEATURE(name) name##_install(w);
    SCENE_FEATURES(INSTALL_FEATURE)
    w->store.trusts_definitions = false;
}

static void destroy(void *state)
{
    scene *self = state;
    registry_free(&self->factories);
    registry_free(&self->component_factories);
    array_free(&self->sections);
    array_free(&self->links);
    matrices_free(&self->matrices);
    models_free(&self->models);
    driver_aims_free(&self->aims);
    array_free(&self->marks);
    array_free(&self->walk);
    sight_free(&self->sight);
}

static void begin_tick(world *w, void *state)
{
    creation_queue_flush(w, state);
    models_refresh(w);
    parents_attach_awaited(w, state);
    scene_provide_listener(w, state);
}

static bool check_state(world *w, void *state)
{
    return parents_check_state(w, state);
}

static void restored(world *w, void *state, uint64_t seen)
{
    scene *self = state;
    if (entity_column(&w->store, ENTITY_PARENT)->stamp > seen || w->store.entities->rows->mask.stamp > seen) {
        links_rebuild(self);
        matrices_forget_all(&self->matrices);
    }
    models_restored(&self->models, seen);
}

static bool check_caches(world *w, void *state)
{
    return (links_are_true(state) || world_fail(w, WORLD_DAMAGED, "the child lists disagree with the parents")) &&
           (matrices_are_true(state) || world_fail(w, WORLD_DAMAGED, "a cached world matrix is out of date"));
}

const runtime_module scene_module = {
    .state_bytes = sizeof(scene),
    .install = install,
    .destroy = destroy,
    .begin_tick = begin_tick,
    .check_state = check_state,
    .restored = restored,
    .check_caches = check_caches,
};
