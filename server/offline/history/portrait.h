// An entity at one moment, as plain data; and a quick way to tell that it has not changed since.

#ifndef SERVER_HISTORY_PORTRAIT_H
#define SERVER_HISTORY_PORTRAIT_H

#include "runtime/runtime.h"

typedef enum part_kind { PART_OWN, PART_COMPONENT, PART_BEHAVIOUR } part_kind;

typedef struct portrait_field {
    const char *address; // "parent", "transform.position", "guard.state.mood"
    world_value value;
    const char *label; // of the entity that it holds, if any
    bool is_default, is_free_form;
} portrait_field;

// The entity's own fields, a component, or an attached behaviour.
typedef struct portrait_part {
    part_kind kind;
    const char *name; // "" for its own fields
    world_id row;
    bool is_whole; // the property leaves out none of it
    portrait_field *fields;
    size_t field_count;
} portrait_part;

// A zeroed one is empty.
typedef struct portrait {
    ARRAY(portrait_part) parts;
    arena memory;
    world_writer scratch;
} portrait;

// Eight bytes of a page, or the digest of a handle.
typedef struct portrait_cell {
    const column *values;
    size_t page, offset;
    uint64_t contents;
} portrait_cell;

typedef struct portrait_sketch {
    ARRAY(portrait_cell) cells;
    uint64_t structure_epoch, schema_epoch;
    uint64_t settled_at; // the store's clock when it was last up to date and no code was running
} portrait_sketch;

// Whether the address `inner` is `whole` or lies inside it. Everything lies inside "".
bool portrait_is_within(const char *inner, const char *whole);

// Whether any entity could have the property. If not, the error suggests one.
bool portrait_check_property(world *w, const char *property, world_error *error);

// Holds only what `property` touches.
void portrait_take(portrait *self, world *w, world_entity entity, const char *property);
void portrait_free(portrait *self);

// Brings the sketch up to date. If it returns false, so is a portrait that was taken with the last call.
bool portrait_sketch_update(portrait_sketch *self, world *w, world_entity entity, const char *property);

#endif
