#include "base/array.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    INVARIANT(needed <= SIZE_MAX / 2 / item_size);
    size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = grown > needed ? grown : needed;
    return memory_resize(items, *capacity * item_size);
}

void array_zero_tail(void *items, size_t *count, size_t needed, size_t item_size)
{
    if (needed > *count) {
        memset((char *)items + *count * item_size, 0, (needed - *count) * item_size);
        *count = needed;
    }
}

void array_open_gap(void *items, size_t *count, size_t index, size_t item_size)
{
    INVARIANT(index <= *count);
    char *gap = (char *)items + index * item_size;
    memmove(gap + item_size, gap, (*count - index) * item_size);
    ++*count;
}

void array_close_gap(void *items, size_t *count, size_t index, size_t item_size)
{
    INVARIANT(index < *count);
    --*count;
    char *gap = (char *)items + index * item_size;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}
