// A growable run of bytes. A zeroed buffer is empty; set `size` to 0 to use one again.

#ifndef WORLD_BUFFER_H
#define WORLD_BUFFER_H

#include <world/api.h>

typedef struct world_buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
} world_buffer;

// Makes room for `extra` more bytes and returns where they go. The caller adds what it writes to `size`.
WORLD_API uint8_t *world_buffer_reserve(world_buffer *buffer, size_t extra);

WORLD_API void world_buffer_append(world_buffer *buffer, const void *bytes, size_t size);
WORLD_API void world_buffer_print(world_buffer *buffer, const char *format, ...) WORLD_PRINTF(2);

// The contents as a C string, valid until the buffer changes. The NUL is not counted in `size`.
WORLD_API const char *world_buffer_text(world_buffer *buffer);

WORLD_API void world_buffer_free(world_buffer *buffer);

#endif
