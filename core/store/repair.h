// Code that writes a page directly may leave what state cannot hold. Repairing makes -0 and NaN 0, infinities the
// largest finite value, a bool or an enum one of its choices, and absent slots zeroes.

#ifndef STORE_REPAIR_H
#define STORE_REPAIR_H

#include "store/store.h"

// For a page that is in use. Huge numbers may raise a false alarm.
bool repair_is_needed(const store *self, const column *values, size_t page);

// Repairs a page, or a copy of it. Returns the index of the first element that held a NaN, or NO_SLOT.
size_t repair_bytes(const column *values, size_t page, void *bytes);

// Repairs a written page in place, if it needs it, and notes the column's first NaN.
void repair_page(const store *self, column *values, size_t page);

// The slots of a field's page that are absent but not empty, or hold no value of their bool or enum.
uint64_t repair_stray_slots(const column *values, size_t page);

#endif
