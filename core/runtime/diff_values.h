// Differences inside plain data.

#ifndef RUNTIME_DIFF_VALUES_H
#define RUNTIME_DIFF_VALUES_H

#include <world/diff.h>

// Visits the innermost parts in which `whole->a` and `whole->b` differ, with their paths added to the property.
// Objects must have their keys sorted, as parsed and stored ones do.
bool diff_values(const world_difference *whole, world_difference_visitor *visit, void *context);

#endif
