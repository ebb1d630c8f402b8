#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void memory_panic(const char *file, int line, const char *what)
{
    fprintf(stderr, "world: fatal: %s:%d: %s\n", file, line, what);
    abort();
}

static void *checked(void *memory)
{
    if (memory == NULL) {
        memory_panic(__FILE__, __LINE__, "out of memory");
    }
    return memory;
}

void *memory_allocate(size_t size)
{
    return checked(malloc(size > 0 ? size : 1));
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count > 0 ? count : 1, size > 0 ? size : 1));
}

void *memory_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size > 0 ? size : 1));
}

void *memory_cache_aligned(size_t size)
{
    return checked(aligned_alloc(CACHE_LINE_BYTES, (size / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES));
}

char *memory_copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_allocate(size), text, size);
}
