#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"
#include "base/memory.h"

enum { SMALLEST_BYTES = 128 };

uint8_t *world_buffer_reserve(world_buffer *buffer, size_t extra)
{
    if (buffer->bytes == NULL || extra > buffer->capacity - buffer->size) {
        INVARIANT(extra <= SIZE_MAX / 4);
        size_t needed = buffer->size + extra;
        buffer->bytes =
            array_grow(buffer->bytes, &buffer->capacity, needed > SMALLEST_BYTES ? needed : SMALLEST_BYTES, 1);
    }
    return buffer->bytes + buffer->size;
}

void world_buffer_append(world_buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0) {
        buffer_put(buffer, bytes, size);
    }
}

void world_buffer_print(world_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    INVARIANT(size >= 0);

    va_start(arguments, format);
    vsnprintf((char *)world_buffer_reserve(buffer, (size_t)size + 1), (size_t)size + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)size;
}

const char *world_buffer_text(world_buffer *buffer)
{
    *(char *)buffer_room(buffer, 1) = 0;
    return (const char *)buffer->bytes;
}

void world_buffer_free(world_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (world_buffer){0};
}
