// The state as plain data, for people and tools.

#ifndef SCENE_DESCRIBE_H
#define SCENE_DESCRIBE_H

#include "scene/scene.h"

// Writes the members of an existing entity into the open object.
void describe_entity_members(world *w, world_viewer viewer, world_entity entity, world_writer *writer);

// Of those, the ones that depend on no component and no ancestor, but for the id.
void describe_own_members(world *w, world_entity entity, world_writer *writer);

// Writes an object with each of its components.
void describe_components(world *w, world_entity entity, world_writer *writer, const char *key);

// Writes {name, description, params} into the open array. Without fields, any value is allowed.
void describe_definition(const char *name, const char *description, const world_fields *fields, world_writer *writer);

// Writes all the state that world_describe_entity leaves out: an object with the rows of each table in use.
void describe_tables(world *w, world_writer *writer, const char *key);

#endif
