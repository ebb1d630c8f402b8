// The arena: many small allocations that never move and are all freed together. A zeroed one is empty.

#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <world/value.h>

typedef struct arena {
    struct arena_block *newest;
    size_t used_bytes; // of the newest block
} arena;

// Zeroed, and aligned for any ordinary type.
__attribute__((returns_nonnull)) void *arena_allocate(arena *memory, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(arena *memory, const void *bytes, size_t size);

// NULL stays NULL, and absent stays absent.
const char *arena_copy_text(arena *memory, const char *text);
world_value arena_copy_value(arena *memory, world_value value);

// Forgets every allocation, and keeps the newest block for the next ones.
void arena_clear(arena *memory);
void arena_free(arena *memory);

#endif
