// Models: the tree of nodes that an asset gives an entity, and the playing of its clips.

#ifndef SCENE_MODEL_MODEL_H
#define SCENE_MODEL_MODEL_H

#include <world/schema.h>

#include "base/array.h"
#include "base/map.h"

enum { NODE_ASSET, NODE_PLACE, NODE_MESH, NODE_MODEL };

typedef struct models {
    world_schema *model, *node, *extras, *animation;
    world_schema *progress; // how far each model has got with which asset

    // Caches
    ARRAY(struct decoded_model *) decoded; // by the asset's slot
    map targets;                           // see animation.c
    uint64_t targets_seen, seen;
} models;

// cache.c
void models_free(models *self);

// model.c

// Makes, replaces or removes the entity's nodes, so that they agree with its `model` and that asset.
void model_refresh(world *w, world_entity entity);

// The same for every model, if any of them or any asset has changed.
void models_refresh(world *w);
void models_restored(models *self, uint64_t seen);

// Whether the entity has a model whose nodes are yet to come.
bool model_is_loading(world *w, world_entity entity);

// For a key such as "ship/node3", the entity "ship"; otherwise 0.
world_entity model_named_by(world *w, const char *node_key);

// Whether a model has, or once loaded may have, the node with this key.
bool model_check_node_key(world *w, const char *node_key);

// geometry.c
void model_bounds_install(world *w);

#endif
