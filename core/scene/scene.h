// The scene: entities as objects with a place in a hierarchy, made by factories and described by levels.

#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "runtime/runtime.h"
#include "scene/links.h"
#include "scene/matrices.h"
#include "scene/model/model.h"
#include "scene/sight.h"

enum { TRANSFORM_POSITION, TRANSFORM_ROTATION, TRANSFORM_SCALE };

typedef ARRAY(world_entity) entity_list;

enum { POOL_GEOMETRIES, POOL_MATERIALS, POOL_COUNT };

// One kind of shared resource.
typedef struct resource_pool {
    const struct resource_kind *kind;
    world_schema *rows, *users;
} resource_pool;

// A cache of what the drivers' addresses mean, as of the store's schema epoch.
typedef struct driver_aims {
    ARRAY(struct known_aim) known;
    map places; // an address's digest to its index plus 1
    uint64_t epoch;
    world_writer changed; // room for a free-form value
} driver_aims;

typedef struct scene {
    store *store;
    world_schema *transform;
    world_schema *awaiting; // entities whose parent does not exist yet
    world_schema *queue;    // of creations
    world_schema *assets;
    world_schema *prefabs;
    world_schema *next_level; // at most one row: the level that has been asked for

    world_schema *mesh, *camera, *audio, *listener, *visibility;
    resource_pool pools[POOL_COUNT];
    sight sight;
    models models;
    driver_aims aims;

    registry factories;
    registry component_factories;
    ARRAY(const struct level_section *) sections;
    bool clearing;              // the last level's entities are being deleted
    uint32_t listener_attempts; // 0 outside scene_provide_listener

    // A check of a creation sets it, on meeting something that can only be judged once the entity exists.
    bool has_doubt;

    // Physics sets it. It judges what an entity of a level or a prefab refers to, once all have their components.
    bool (*check_references)(world *w, world_entity entity);

    // NULL, or the handler of subscriptions that follow from a level's own members, and so come back with it.
    const char *level_handler;

    links links;
    matrices matrices;

    bitset marks; // empty between calls
    ARRAY(uint32_t) walk;
} scene;

extern const runtime_module scene_module;

static inline scene *scene_of(const world *w)
{
    return runtime_state_of(w, &scene_module);
}

// The parent's slot, or NO_SLOT under the scene root.
static inline size_t scene_parent_slot(const scene *self, size_t slot)
{
    world_entity parent = COLUMN_GET(entity_column(self->store, ENTITY_PARENT), world_entity, slot);
    return parent != 0 ? id_slot(parent) : NO_SLOT;
}

static inline bool scene_is_persistent(const world *w, size_t slot)
{
    return COLUMN_GET(entity_column(&w->store, ENTITY_PERSISTENT), uint8_t, slot) != 0;
}

static inline world_transform scene_transform(const scene *self, size_t slot)
{
    const column *fields = self->transform->columns;
    return (world_transform){COLUMN_GET(&fields[TRANSFORM_POSITION], world_vec3, slot),
                             COLUMN_GET(&fields[TRANSFORM_ROTATION], world_quat, slot),
                             COLUMN_GET(&fields[TRANSFORM_SCALE], world_vec3, slot)};
}

// While there is a sound, there is a listener. Announcing the camera that is made for it comes back here, and would
// without end if game code deleted each one.
static inline void scene_provide_listener(world *w, scene *self)
{
    if (self->audio->count > 0 && self->listener->count == 0 && self->listener_attempts < WORLD_MAX_EMIT_DEPTH) {
        bool is_outermost = self->listener_attempts++ == 0;
        world_get_audio_listener(w);
        self->listener_attempts = is_outermost ? 0 : self->listener_attempts;
    }
}

// parent.c

typedef enum parent_mode { PARENT_KEEP_LOCAL, PARENT_KEEP_WORLD, PARENT_RESET } parent_mode;

bool parent_set(world *w, world_entity entity, world_entity parent, parent_mode mode);

// Writes the parent and mends the caches, with no checks and no event.
void parent_write(scene *self, size_t slot, world_entity parent);

bool parents_check_state(world *w, scene *self);

// parent_wait.c

enum { AWAITED_KEY, AWAITED_MODEL };

void parents_install(world *w, scene *self);
void parent_await(scene *self, size_t slot, const char *key);

// Keeps the entity at the scene root until that model has loaded.
void parent_await_model(scene *self, size_t slot, world_entity model);

// Does that for a new entity, if its parent has turned out to be a model that is loading.
void parent_wait_if_loading(world *w, world_entity entity);

void parents_attach_awaited(world *w, scene *self);

// components.c: each takes a canonical value

bool component_check(world *w, const char *kind, world_entity entity, world_value value);

// Checks only that the kind exists and has the fields that the value names.
bool component_check_names(world *w, const char *kind, world_value value);

bool component_apply(world *w, const char *kind, world_entity entity, world_value value);

bool component_comes_last(const world *w, const char *kind);

// As component_apply, with the kind in the path of an error.
bool component_set(world *w, const char *kind, world_entity entity, world_value value);

// Writes a free-form field. As with typed fields, the members that an object does not name stay as they are.
void component_write_merged(column *values, size_t slot, world_value value);

// describe.c

// Writes `entity`, `key` and `name` into an event's open object.
void describe_identity(const world *w, world_entity entity, world_writer *writer);

// clang-format off
#define DESCRIBE_IDENTITY_FIELDS \
    {"entity", WORLD_ENTITY, "Its id.", .required = true}, \
    {"key", WORLD_VALUE, "Its key, if it has one.", .shape = WORLD_TEXT}, \
    {"name", WORLD_VALUE, "Its name, if it has one.", .shape = WORLD_TEXT}
// clang-format on

// Those of create.c, delete.c and parent.c.
extern const event_def entity_created_event, entity_deleted_event, entity_reparented_event;

// drivers/drivers.c

void driver_aims_free(driver_aims *self);

#endif
