// Geometries and materials, which entities share. Each is a row of a table, and a user's component holds its name.
//
// One that was given no name is named for its contents, so equal ones are the same one, and it never changes. Users
// are found through the index of the component's names, so there is no count to keep true.

#ifndef SCENE_RESOURCES_H
#define SCENE_RESOURCES_H

#include "scene/scene.h"

typedef struct resource_kind {
    world_schema_def def; // the first field is the name, and the second an enum
    const char *table, *plural;
    bool is_copied; // users hold every field, so that each is a property that a system can drive

    // Gets every field as it would be after the change.
    bool (*check)(world *w, const world_datum *fields);

    // Optional. An entity has been given these fields.
    void (*used)(world *w, const world_datum *given);
} resource_kind;

extern const resource_kind resource_kinds[POOL_COUNT];

// Whether there is one with this name. If not, the error suggests the nearest.
bool resources_require(world *w, resource_pool *pool, const char *name);

// Makes an entity a user of the resource with this name. False, with no error, if there is none.
bool resources_share(resource_pool *pool, size_t slot, const char *name);

// Creates a named resource, or replaces all its fields.
bool resources_declare(world *w, resource_pool *pool, const char *name, world_value value);

// NO_SLOT if the entity uses none.
size_t resources_row_of(resource_pool *pool, size_t slot);

// Whether a name was given, and not derived from the contents.
bool resources_is_authored(const char *name);

// All but the name.
world_fields resources_content_fields(const resource_pool *pool);

// The given name of the resource that an entity uses. NULL if it has none, or if the entity's copy differs from it.
const char *resources_declared_name(resource_pool *pool, size_t slot);

// Frees a resource if it exists and has no user, and tells whether it did.
bool resources_release(resource_pool *pool, size_t row);

// resource_upkeep.c

void resource_upkeep_install(world *w);

// As delete_tree, and frees the resources that only the tree used.
size_t resources_delete_tree(world *w, world_entity entity);

#endif
