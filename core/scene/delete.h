// Deleting entities.

#ifndef SCENE_DELETE_H
#define SCENE_DELETE_H

#include "scene/scene.h"

// Deletes an entity with its descendants, and returns how many went: 0 if it is gone or going already.
size_t delete_tree(world *w, world_entity entity);

// Moves an entity's children to the scene root, where they keep their world poses.
void delete_detach_children(world *w, world_entity entity);

#endif
