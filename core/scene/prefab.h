// Prefabs: trees of entities that a level describes once, for `create` to copy. They are rows of a table.
//
// An instance is first planned, which changes nothing: nested prefabs and overrides are folded into one creation for
// each entity. It then goes through the stages that a single entity does.

#ifndef SCENE_PREFAB_H
#define SCENE_PREFAB_H

#include "scene/create.h"

enum { PREFAB_NAME, PREFAB_DEFINITION, PREFAB_ENTITIES };

typedef struct prefab_part {
    creation wanted;
    const char *local_key; // NULL if it has none
    size_t parent;
    size_t scope; // the part at the top of the prefab that lists this one

    // Arrays of what overrides set on its shared resources, in order. Merged, they would change them for every user.
    world_value restyles[POOL_COUNT];
    world_entity entity;
} prefab_part;

typedef struct prefab_instance {
    const char *name;
    ARRAY(prefab_part) parts; // the top one first, and parents before children
    ARRAY(struct prefab_key) keys;
    map places; // a digest of scope and key, to an index into `keys` plus 1
    arena memory;
    size_t steps, size_bytes; // what planning it has cost
} prefab_instance;

// prefab_table.c

void prefabs_install(world *w);

// The row of a prefab, or NO_SLOT. `name` may be NULL.
size_t prefab_find(const scene *self, const char *name);

// How many more entities a level's entries make, for being prefabs.
size_t prefabs_count_descendants(const scene *self, world_value entries);

// prefab_plan.c

// NULL if it fails. With `is_trial`, the names of kinds, components and fields are checked on the way.
prefab_instance *prefab_plan(world *w, const creation *wanted, bool is_trial);
void prefab_free(prefab_instance *self);

// The part with this path of local keys, such as "arm/hand", inside a prefab. NO_SLOT if there is none.
size_t prefab_find_part(const prefab_instance *self, size_t scope, const char *path);

// prefab.c: the stages. Whatever the first two leave behind if they fail is the caller's to undo.

// Returns the top entity.
world_entity prefab_begin(world *w, prefab_instance *self);
bool prefab_fit_out(world *w, prefab_instance *self);
bool prefab_check_references(world *w, prefab_instance *self);
void prefab_announce(world *w, const prefab_instance *self);

// As creation_run, once the parent has been looked up.
world_entity prefab_run(world *w, const creation *wanted, world_entity parent);

#endif
