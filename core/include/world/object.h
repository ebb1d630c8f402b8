// Object management: making entities and their components through factories, the hierarchy, and deleting.

#ifndef WORLD_OBJECT_H
#define WORLD_OBJECT_H

#include <world/schema.h>

#define WORLD_MAX_PREFAB_ENTITIES 10000   // in one copy
#define WORLD_MAX_PREFAB_DEPTH 64         // children and prefabs inside one another
#define WORLD_MAX_PREFAB_NODES 500000     // nodes and overrides read to make one copy of each of a level's prefabs
#define WORLD_MAX_PREFAB_BYTES (64 << 20) // of the components, params and tags of one copy

// Creating

typedef struct world_entity_def {
    const char *kind; // a factory or a prefab; NULL is "empty"
    const char *key;
    const char *name;
    const char *const *tags; // ending with NULL
    world_entity parent;
    const char *parent_key;    // instead of `parent`: attached as soon as such an entity exists
    bool persistent;           // outlives the level
    world_transform transform; // relative to the parent; a rotation or scale of all zeroes is the default
    world_value components;    // an object: for each component, its fields
    world_value params;        // for the factory
    world_value overrides;     // for a prefab: an object with what differs in each of its parts
    WORLD_RESERVED;
} world_entity_def;

// Creates an entity at once. NULL makes an empty one.
WORLD_API world_entity world_spawn(world *w, const world_entity_def *def);

// Queues a creation for the start of the next tick. `handler`, unless NULL, then gets `argument` and the event:
// entity:created, or entity:failed with the reason.
WORLD_API bool world_request_create(world *w, const world_entity_def *def, const char *handler, world_value argument);

// Makes one kind of entity.
typedef struct world_factory_def {
    const char *name;
    const char *description;
    world_fields params;

    // Fits out an entity that already has its key, name, parent and transform; the creator's own components follow.
    // If it fails, the entity is deleted.
    bool (*create)(world *w, world_entity entity, const world_datum *params, void *context);
    void *context;

    // Optional. Refuses params that the fields alone cannot, before anything changes. The world is read-only.
    bool (*check)(world *w, const world_datum *params, void *context);
    WORLD_RESERVED;
} world_factory_def;

WORLD_API bool world_register_factory(world *w, const world_factory_def *def);

// Components

// Sets a component from a value, where storing its fields is not enough. A registered component needs none.
typedef struct world_component_factory_def {
    const char *name;
    const char *description;
    world_fields fields; // what the value may hold; with none, `check` and `apply` take any value

    // Optional. Runs before anything changes, with an entity of 0 if that does not exist yet.
    bool (*check)(world *w, world_entity entity, world_value value, const world_datum *fields, void *context);
    bool (*apply)(world *w, world_entity entity, world_value value, const world_datum *fields, void *context);

    // Optional: for the `remove` command.
    bool (*remove)(world *w, world_entity entity, void *context);

    // Optional: writes the component under `key` for `get`, or nothing if the entity lacks it.
    void (*describe)(world *w, world_entity entity, world_writer *writer, const char *key, void *context);
    void *context;
    bool last;                   // a new entity gets it after its other components
    world_visibility visibility; // unless a component of the same name gives it
    WORLD_RESERVED;
} world_component_factory_def;

WORLD_API bool world_register_component_factory(world *w, const world_component_factory_def *def);

// Adds a component if it is absent, and sets the fields that `value` names, as the `set` command does.
WORLD_API bool world_create_component_now(world *w, const char *kind, world_entity entity, world_value value);

// As the `remove` command does.
WORLD_API bool world_remove_component_now(world *w, const char *kind, world_entity entity);

// Deleting

// Deletes an entity and its descendants, and returns how many went. `dispose` also frees the shared resources that
// only they used. Listeners hear of each while it can still be read.
WORLD_API size_t world_delete_entity(world *w, world_entity entity, bool dispose);

// The hierarchy

// Moves an entity under another, or under the scene root (0). It keeps its world pose, or else has its local
// transform reset. False on a cycle, a missing entity, or a parent flattened by a scale of zero.
WORLD_API bool world_set_parent(world *w, world_entity entity, world_entity parent, bool preserve_world_transform);
WORLD_API world_entity world_get_parent(const world *w, world_entity entity);

// The local transform. A missing entity has the identity.
WORLD_API world_transform world_get_transform(const world *w, world_entity entity);
WORLD_API bool world_set_transform(world *w, world_entity entity, const world_transform *transform);
WORLD_API bool world_set_position(world *w, world_entity entity, world_vec3 position);
WORLD_API bool world_set_rotation(world *w, world_entity entity, world_quat rotation);
WORLD_API bool world_set_scale(world *w, world_entity entity, world_vec3 scale);

// The map from the entity's space to the world's. Always up to date; computed when asked for, and cached.
WORLD_API world_matrix world_get_matrix(world *w, world_entity entity);

// The same as a transform. Position and rotation are exact. The scale is too, unless an ancestor's uneven scale
// shears the entity.
WORLD_API world_transform world_get_pose(world *w, world_entity entity);

// Computes every stale matrix in one pass, which is quicker than asking for each.
WORLD_API void world_update_matrices(world *w);

#endif
