// Rig documents, in and out. rig.c reads the document, rig_schemas.c each component and rig_keys.c the property keys;
// rig_level.c writes the native level, and rig_export.c goes the other way.

#ifndef PROTOCOL_RIG_H
#define PROTOCOL_RIG_H

#include <world/schema.h>

#include "base/array.h"
#include "base/map.h"
#include "protocol/levels/format.h"

#define RIG_ORIGIN "rig.origin"          // the component with what a file said that has no other place
#define RIG_HEADER "rig.document"        // the asset that holds `document`
#define RIG_LEVEL "x.worldd"             // in `document`: the level's other members
#define RIG_NATIVE "x.worldd.components" // native components that Rig has no schema for
#define RIG_AWAITED "x.worldd.awaited"   // a parent that is a node of a model that is yet to load
#define RIG_PERSISTENT "x.worldd.persistent"

// Writes a world as a Rig document, and a line in `warnings` for what it cannot hold. Changes no state.
// `native` is the same world from world_export_level, which supplies whatever Rig has no schema for.
bool rig_export(world *w, world_value native, world_writer *document, world_buffer *warnings);

// Its text and values point into the document.
typedef struct rig_entity {
    const char *id;
    world_value components;
    world_value surveyed; // the same, or absent if they only name and place it, which spares most entities every walk
    world_value name, tags, transform;
    struct rig_entity *parent;
    bool has_children;
    bool is_cut;                           // from its parent, by the rule for a missing transform
    bool has_euler;                        // something drives an angle of its rotation
    const struct rig_entity *reached_from; // in the search for cycles
} rig_entity;

typedef struct rig_scene {
    ARRAY(rig_entity) entities; // complete before any component is read, so pointers into it last
    map number_of_id;           // from a digest to one more than an index
    bool has_origins;           // some entity has been written with one
} rig_scene;

typedef struct rig_schema {
    const char *name;
    world_fields fields;

    // Optional. `data` has been checked against `fields`. An error's path starts inside the component.
    bool (*read)(const rig_scene *scene, rig_entity *entity, world_value component, const world_datum *data,
                 world_error *error);

    const char *native; // the component that it becomes; "" for a part of the entity itself, NULL to stay as data
} rig_schema;

// NULL for a component that is kept unchecked.
const rig_schema *rig_find_schema(const char *name);

// Fails if the component names an entity that the file does not have.
bool rig_check_references(const rig_scene *scene, const world_item *component, world_error *error);

// The schema that becomes this native component, or NULL.
const rig_schema *rig_find_native(const char *native);

// Whether it has the form rig.GROUP.NAME or x.VENDOR.NAME.
bool rig_is_component_key(const char *key);

// Whether such a component is kept under its own name, as free-form data.
bool rig_is_data(const char *key);

// Appends the native address of the number that a property key means on `target`. False if there is none.
bool rig_find_address(const rig_entity *target, const char *key, world_buffer *address);

// The angles with which an `euler` component gives this rotation.
world_vec3 rig_euler_angles(world_quat rotation);

void rig_write_level(rig_scene *scene, const level_source *source, world_writer *level);

// Follows a reference: an id, or null for none.
bool rig_resolve(const rig_scene *scene, world_value reference, rig_entity **found, world_error *error);

#endif
