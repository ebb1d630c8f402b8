// What differs between two states, field by field. <world/difference_text.h> shows a difference to people.

#ifndef WORLD_DIFF_H
#define WORLD_DIFF_H

#include <world/snapshot.h>
#include <world/value.h>

// Its text and values last until the visitor returns.
typedef struct world_difference {
    world_entity entity;    // 0 if it belongs to none
    const char *key, *name; // the entity's; NULL if it has none
    const char *behaviour;  // the kind, if the property is a behaviour's
    const char *table;      // NULL for an entity and its components
    world_id row;           // of that table
    const char *property;   // "transform.position.y", "state.phase", "bag.items[2]"; "" for a whole entity or row
    world_value a, b;       // absent on the side that lacks the entity, component, row or member
} world_difference;

// Returns whether to go on.
typedef bool world_difference_visitor(const world_difference *difference, void *context);

typedef struct world_diff_def {
    world_difference_visitor *visit;
    void *context;
    world_entity entity; // unless 0, only this one's own fields, components and behaviours
    WORLD_RESERVED;
} world_diff_def;

// Visits the differences, the most telling first: entities that one side lacks, then entities' own fields, components,
// behaviours, other tables, the engine's private state, and what decides the next ids. Within each, the order is by
// schema name, slot and field name. An entity or a row that one side lacks is one difference, whose
// value has the fields that are not zero or empty.
//
// Pages that the snapshots share are skipped. `w` is any world with the same code; it is only asked for definitions,
// and an enum of a schema that it no longer declares is shown as a number. False if the visitor stopped.
WORLD_API bool world_diff(const world *w, const world_snapshot *a, const world_snapshot *b, const world_diff_def *def);

#endif
