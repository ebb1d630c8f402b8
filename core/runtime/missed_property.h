// Why properties were not found. A look-up and its use are often far apart, so a property that has no schema carries a
// tag in place of its field and lane, by which a getter or a setter finds the look-up's error again.

#ifndef RUNTIME_MISSED_PROPERTY_H
#define RUNTIME_MISSED_PROPERTY_H

#include <world/world.h>

#include "base/array.h"

typedef struct missed_property {
    world_property tagged;
    world_error error;
} missed_property;

typedef ARRAY(missed_property) missed_properties;

// For a look-up that has failed with the world's error: the property to give for it.
world_property missed_property_note(world *w, const char *address);

// Sets the world's error for a property that has no schema. Returns false.
bool missed_property_fail(world *w, world_property property);

#endif
