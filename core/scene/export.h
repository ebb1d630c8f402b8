// Writes a world as a native level. Each of the level's sections writes its own member, with the help of these.

#ifndef SCENE_EXPORT_H
#define SCENE_EXPORT_H

#include "scene/scene.h"

typedef struct level_export level_export;

// Writes an entity's key, or else one that is made up for it and is no other's.
void export_key(world *w, world_entity entity, world_writer *writer, const char *member);

// Whether a described value is its field's default, so that a level may leave it out.
bool export_is_initial(const world_field *field, world_value value, world_writer *scratch);

// Moves what `part` holds, unless that is an empty array or object.
void export_unless_empty(world_writer *writer, const char *key, world_writer *part);

// Writes into the open object those of these fields of a row that differ from their defaults. An entity becomes its
// key.
void export_row(level_export *self, world_fields fields, const world_schema *rows, size_t row, world_writer *writer);

// Writes an object with a member for each row of a table, which is named by the row's first field and holds its second.
void export_definitions(const world_schema *rows, world_writer *writer);

// Writes a list as wiring_describe gives it, or one of its items.
void export_behaviours(level_export *self, world_value list, world_writer *writer, const char *key);

#endif
