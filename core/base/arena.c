#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { FIRST_BLOCK_BYTES = 1 << 10, LARGEST_BLOCK_BYTES = 1 << 20, ALIGNMENT = _Alignof(max_align_t) };

struct arena_block {
    struct arena_block *older;
    size_t size_bytes;
    _Alignas(max_align_t) unsigned char bytes[];
};

static void *take(arena *memory, size_t size)
{
    INVARIANT(size <= SIZE_MAX / 2);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = memory->newest;
    if (block == NULL || size > block->size_bytes - memory->used_bytes) {
        size_t usual = block == NULL ? FIRST_BLOCK_BYTES : block->size_bytes * 2;
        usual = usual < LARGEST_BLOCK_BYTES ? usual : LARGEST_BLOCK_BYTES;
        size_t size_bytes = size > usual ? size : usual;
        block = memory_allocate(sizeof *block + size_bytes);
        block->older = memory->newest;
        block->size_bytes = size_bytes;
        *memory = (arena){.newest = block};
    }
    memory->used_bytes += size;
    return block->bytes + memory->used_bytes - size;
}

void *arena_allocate(arena *memory, size_t size)
{
    return memset(take(memory, size), 0, size);
}

void *arena_copy(arena *memory, const void *bytes, size_t size)
{
    void *copy = take(memory, size);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

const char *arena_copy_text(arena *memory, const char *text)
{
    return text != NULL ? arena_copy(memory, text, strlen(text) + 1) : NULL;
}

world_value arena_copy_value(arena *memory, world_value value)
{
    return value.bytes != NULL ? (world_value){arena_copy(memory, value.bytes, world_value_size(value))} : value;
}

static void free_blocks(struct arena_block *block)
{
    while (block != NULL) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_clear(arena *memory)
{
    if (memory->newest == NULL || memory->newest->size_bytes > LARGEST_BLOCK_BYTES) {
        arena_free(memory);
        return;
    }
    free_blocks(memory->newest->older);
    memory->newest->older = NULL;
    memory->used_bytes = 0;
}

void arena_free(arena *memory)
{
    free_blocks(memory->newest);
    *memory = (arena){0};
}
