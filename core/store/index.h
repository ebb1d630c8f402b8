// Finds the slots of a column that hold some text or entity. An array of text counts as holding each of its items.
//
// An index is a cache. The first search builds it, and column_write keeps it true from then on.

#ifndef STORE_INDEX_H
#define STORE_INDEX_H

#include "store/column.h"

// The first such slot at or after `from`, or NO_SLOT.
size_t index_next_text(column *self, const char *text, size_t from);
size_t index_next_entity(column *self, world_entity entity, size_t from);

// For adding many texts: room for this many in all, and a hint that one is about to be searched for.
void index_reserve(column *self, size_t count);
void index_prefetch_text(column *self, const char *text);

// Whether a string is, or an array has, this text.
bool index_value_holds(world_value value, const char *text);

// Called before and after a slot changes.
void index_leave(column *self, size_t slot);
void index_enter(column *self, size_t slot);

void index_free(struct column_index *index);

#endif
