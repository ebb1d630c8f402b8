// Memory that the last released copy of a column no longer needs, for its next copy to use. A world that is snapshotted
// often would otherwise spend a quarter of that time in the allocator.
//
// A snapshot may be released on any thread, and after its world. So this is counted, and changes hands in one piece.

#ifndef STORE_SPARES_H
#define STORE_SPARES_H

#include "base/array.h"

typedef struct spares spares;

// Allocations of one size. A zeroed list is empty.
typedef ARRAY(void *) spare_list;

spares *spares_create(void);

// These accept NULL, which keeps nothing.
spares *spares_retain(spares *self);
void spares_release(spares *self);

// Empties the list, and frees what was kept before.
void spares_keep(spares *self, spare_list *list);

// The caller owns the list, and ends by giving it to spare_list_free.
spare_list spares_take(spares *self);

// Frees the allocation instead, once the list is long.
void spare_list_add(spare_list *list, void *memory);

// Frees the list, and what it holds after the first `used`.
void spare_list_free(spare_list *list, size_t used);

#endif
