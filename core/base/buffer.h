// Appending to a buffer in a hot loop. Nearly always there is room, which then costs no call.

#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <string.h>
#include <world/buffer.h>

// As world_buffer_reserve. Write there, and then call buffer_end_at.
static inline void *buffer_room(world_buffer *buffer, size_t size)
{
    return size < buffer->capacity - buffer->size ? buffer->bytes + buffer->size : world_buffer_reserve(buffer, size);
}

static inline void buffer_end_at(world_buffer *buffer, const void *end)
{
    buffer->size = (size_t)((const uint8_t *)end - buffer->bytes);
}

static inline void buffer_put(world_buffer *buffer, const void *bytes, size_t size)
{
    memcpy(buffer_room(buffer, size), bytes, size);
    buffer->size += size;
}

static inline void buffer_put_byte(world_buffer *buffer, uint8_t byte)
{
    buffer_put(buffer, &byte, 1);
}

// Without its NUL.
static inline void buffer_put_text(world_buffer *buffer, const char *text)
{
    buffer_put(buffer, text, strlen(text));
}

#endif
