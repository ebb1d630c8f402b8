// What the two halves of the Rig importer share: rig.c reads the document, and rig_schemas.c each component.

#ifndef PROTOCOL_RIG_H
#define PROTOCOL_RIG_H

#include <world/schema.h>

#include "base/array.h"
#include "base/map.h"

// Its text and values point into the document.
typedef struct rig_entity {
    const char *id;
    world_value components;
    world_value name, tags, transform;
    struct rig_entity *parent;
    bool has_children;
    const struct rig_entity *reached_from; // in the search for cycles
} rig_entity;

typedef struct rig_scene {
    ARRAY(rig_entity) entities; // complete before any component is read, so pointers into it last
    map number_of_id;           // from a digest to one more than an index
} rig_scene;

typedef struct rig_schema {
    const char *name;
    world_fields fields;

    // `data` has been checked against `fields`. An error's path starts inside the component.
    bool (*read)(const rig_scene *scene, rig_entity *entity, world_value component, const world_datum *data,
                 world_error *error);
} rig_schema;

// NULL for a component that is passed over.
const rig_schema *rig_find_schema(const char *name);

// Follows a reference: an id, or null for none.
bool rig_resolve(const rig_scene *scene, world_value reference, rig_entity **found, world_error *error);

#endif
