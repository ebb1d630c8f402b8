// What a string or free-form field holds: a counted handle to an immutable, canonical value. NULL is the empty one.
// The count is atomic because snapshots share blobs with other threads.

#ifndef STORE_BLOB_H
#define STORE_BLOB_H

#include <stdatomic.h>
#include <world/value.h>

#include "base/bytes.h"

typedef struct blob {
    atomic_size_t references;
    uint64_t digest; // of the bytes; the state hash takes it in their place
    uint8_t bytes[];
} blob;

// The value must be canonical. Absent and null give NULL.
blob *blob_of_value(world_value value);

// The text must be UTF-8. NULL and "" give NULL.
blob *blob_of_text(const char *text);

void blob_retain(blob *handle);
void blob_release(blob *handle);

static inline world_value blob_value(const blob *handle)
{
    return (world_value){handle != NULL ? handle->bytes : NULL};
}

// "" unless it holds text.
const char *blob_text(const blob *handle);

bool blob_equal(const blob *a, const blob *b);

// As snapshots hold one: a varint length, which is 0 for NULL, and the value's bytes.
void blob_encode(const blob *handle, world_buffer *out);

// The reader fails unless the value is canonical.
blob *blob_decode(bytes_reader *reader);

#endif
