// Components that change other values as time passes.

#ifndef SCENE_DRIVERS_DRIVERS_H
#define SCENE_DRIVERS_DRIVERS_H

#include "scene/kinds/kinds.h"
#include "store/field.h"

// The first two fields of a component that drives a number.
enum { DRIVER_TARGET, DRIVER_PROPERTY };

// clang-format off
#define DRIVER_FIELDS \
    {"target", WORLD_ENTITY, "Whose number it drives; null is its own entity."}, \
    {"property", WORLD_STRING, "The number's address, such as transform.position.x; empty drives nothing."}
// clang-format on

bool driver_check(world *w, const world_datum *fields);

// Sets the number that a row aims at, or adds to it, as far as its range allows. Does nothing if it is not there.
void driver_write(world *w, const world_schema *driver, size_t slot, double number, bool adds);

static inline world_datum driver_field(const world_schema *driver, size_t slot, size_t field)
{
    return field_datum(&driver->columns[field], slot);
}

// Registers the component, and an update system of the same name whose context is the schema.
void driver_add(world *w, const data_kind *kind, world_update_function *update);

#endif
