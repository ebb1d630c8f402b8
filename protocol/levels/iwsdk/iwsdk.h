// What the parts of the IWSDK importer share. document.c reads the envelope, nodes.c the authored trees, expand.c turns
// those into entities, pattern.c places copies, and components.c and physics.c write what each entity has.

#ifndef PROTOCOL_IWSDK_H
#define PROTOCOL_IWSDK_H

#include <world/schema.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"
#include "base/registry.h"
#include "protocol/levels/format.h"
#include "protocol/levels/iwsdk/pose.h"

enum {
    IWSDK_MAX_PATTERN_COPIES = 10000,
    IWSDK_MAX_COPIED_NODES = 100000,
    IWSDK_MAX_DISTRIBUTION_MIB = 32, // counting each copy of a pattern, which reads its distribution anew
    IWSDK_MAX_DEPTH = 256,
    IWSDK_MAX_LEVEL_MIB = 256,
    IWSDK_MOST_NAMED = 16, // in warnings
};

// The entities that are not nodes: the level root, then the player's origin and what hangs on it.
enum { IWSDK_LEVEL_ROOT, IWSDK_PLAYER, IWSDK_FIXTURE_COUNT = 8 };

typedef struct iwsdk_fixture {
    const char *key;
    const char *member; // of the document's `player`
} iwsdk_fixture;

extern const iwsdk_fixture iwsdk_fixtures[IWSDK_FIXTURE_COUNT];

// What a node has of its own, and an override may change.
typedef struct iwsdk_traits {
    world_value transform, components, visible;
} iwsdk_traits;

// As authored. Text and values point into the document.
typedef struct iwsdk_node {
    const char *id, *name;
    iwsdk_traits traits;
    world_value asset, metadata, look_at, distribution;
    struct iwsdk_prefab *prefab; // of an instance or a pattern
    size_t copies;               // of that prefab
    registry *overrides;         // of iwsdk_traits, by local id
    size_t space;                // the fixture that it hangs on, or 0
    struct iwsdk_node *first_child, *next;
} iwsdk_node;

// What expanding a tree takes.
typedef struct iwsdk_cost {
    size_t nodes, distribution_bytes;
} iwsdk_cost;

typedef struct iwsdk_prefab {
    const char *id;
    iwsdk_node root;
    registry nodes;
    bool is_open;    // is being measured
    iwsdk_cost cost; // of one copy, once measured
} iwsdk_prefab;

// One copy of a prefab.
typedef struct iwsdk_scope {
    const char *prefix; // of its keys
    const iwsdk_node *maker;
    const struct iwsdk_scope *outer;
} iwsdk_scope;

typedef struct iwsdk_entity {
    const char *key, *parent;
    const iwsdk_node *node;
    const iwsdk_traits *over; // never NULL
    const iwsdk_scope *scope; // NULL outside prefabs
    iwsdk_pose pose;
    struct iwsdk_entity *above; // whose frame `pose` is in; NULL for the world's
    const iwsdk_frame *frame;   // in the world, once it has been asked for
} iwsdk_entity;

typedef struct iwsdk_scene {
    const level_source *source;
    world_error *error;
    arena memory;
    registry prefabs, nodes;
    ARRAY(iwsdk_node *) makers; // every instance and pattern
    iwsdk_node top;             // its children are the document's nodes
    iwsdk_node fixtures[IWSDK_FIXTURE_COUNT];
    bool needs_fixture[IWSDK_FIXTURE_COUNT];
    ARRAY(iwsdk_entity *) entities; // in the order of the level
    registry made;                  // those of them that are not in `nodes`, by key
    registry kinds;                 // of component, by the name without its prefix
    bool has_assets, has_metadata, has_skipping;
    size_t stand_ins;
} iwsdk_scene;

// nodes.c
bool iwsdk_read_nodes(iwsdk_scene *scene, world_value prefabs, world_value nodes);
bool iwsdk_read_space(world_value reference, size_t *fixture, world_error *error);

// Finds a required member among names that end with NULL.
bool iwsdk_choose(world_value object, const char *key, const char *const *names, size_t *index, world_error *error);

// expand.c
bool iwsdk_expand(iwsdk_scene *scene);

// NULL if the key is taken or too long.
iwsdk_entity *iwsdk_add_entity(iwsdk_scene *scene, const iwsdk_entity *entity);

// For an expanded scene.
const iwsdk_frame *iwsdk_frame_in_world(iwsdk_scene *scene, iwsdk_entity *entity);

// The key as the level has it, or NULL if no entity has it.
const char *iwsdk_find_key(const iwsdk_scene *scene, const char *key);

const char *iwsdk_join(iwsdk_scene *scene, const char *prefix, const char *id);

// pattern.c
bool iwsdk_check_pattern(world_value distribution, size_t *count, world_error *error);

// Fills a placement for each copy of a checked distribution. `key` is the pattern node's, and seeds its variation.
void iwsdk_place_pattern(world_value distribution, const char *key, iwsdk_pose *placements, size_t count);

// components.c
bool iwsdk_write_components(iwsdk_scene *scene, iwsdk_entity *entity, world_writer *level);

// Declares the components that were kept as data, and warns of them.
void iwsdk_write_schemas(iwsdk_scene *scene, world_writer *level);

// physics.c
typedef struct iwsdk_physics {
    world_value body, shape, manipulation;
    bool is_walkable;
} iwsdk_physics;

bool iwsdk_write_physics(iwsdk_scene *scene, iwsdk_entity *entity, const iwsdk_physics *given, world_writer *level);

#endif
