// Reading and writing state one row at a time. For many entities at once, see query.h.
//
// A property has one address everywhere: "component.field", with ".x" for a lane. Look it up once and keep it.
// A getter gives zero if the row lacks the component or the type is another. A setter then fails, as it does for a
// value out of range and wherever the world is read-only.

#ifndef WORLD_PROPERTY_H
#define WORLD_PROPERTY_H

#include <world/schema.h>

typedef struct world_property {
    world_schema *schema; // NULL: none
    uint16_t field;
    uint16_t lane; // 0 for the whole field, otherwise the lane's index plus 1
} world_property;

// If there is no such property, its `schema` is NULL, and each getter and setter that is handed it sets an error that
// names the address.
WORLD_API world_property world_find_property(world *w, const char *address);

// A field by its place in the definition.
static inline world_property world_field_of(world_schema *schema, size_t field)
{
    world_property property = {schema, (uint16_t)field, 0};
    return property;
}

// Whether an entity has a component, or a table a row.
WORLD_API bool world_has(const world *w, world_id id, const world_schema *schema);

// Adds a component with its defaults, unless it is there. To give values too, see world_create_component_now.
WORLD_API bool world_add(world *w, world_entity entity, world_schema *component);

// Removes a component from an entity, if it is there, or a row from a table.
WORLD_API bool world_remove(world *w, world_id id, world_schema *schema);

// Adds a row with its defaults to a table.
WORLD_API world_id world_add_row(world *w, world_schema *rows);

// The next row, or entity with the component, in slot order. Start from 0; `after` may be gone by now.
WORLD_API world_id world_next(const world *w, const world_schema *schema, world_id after);
WORLD_API size_t world_count(const world *w, const world_schema *schema);

// Any number, lane, bool (0 or 1) or enum (its index). Integers round half away from zero; a bool is `>= 0.5`.
WORLD_API double world_get_number(const world *w, world_id id, world_property property);
WORLD_API bool world_set_number(world *w, world_id id, world_property property, double number);

WORLD_API world_vec3 world_get_vec3(const world *w, world_id id, world_property property);
WORLD_API bool world_set_vec3(world *w, world_id id, world_property property, world_vec3 vector);

WORLD_API world_quat world_get_quat(const world *w, world_id id, world_property property);
WORLD_API bool world_set_quat(world *w, world_id id, world_property property, world_quat rotation);

// The id stays when its entity is deleted; world_exists tells.
WORLD_API world_entity world_get_entity(const world *w, world_id id, world_property property);
WORLD_API bool world_set_entity(world *w, world_id id, world_property property, world_entity entity);

// Never NULL. The text lasts until the property changes.
WORLD_API const char *world_get_text(const world *w, world_id id, world_property property);
WORLD_API bool world_set_text(world *w, world_id id, world_property property, const char *text);

// A string or a free-form field, absent if empty. The view lasts until the property changes.
WORLD_API world_value world_get_value(const world *w, world_id id, world_property property);

// A property of any type, as `set` would read it and `get` would write it.
WORLD_API bool world_set_value(world *w, world_id id, world_property property, world_value value);
WORLD_API bool world_describe_property(world *w, world_id id, world_property property, world_writer *writer,
                                       const char *key);

#endif
