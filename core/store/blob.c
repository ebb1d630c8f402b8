#include "store/blob.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"

static blob *finish(blob *handle, size_t size)
{
    atomic_init(&handle->references, 1);
    handle->digest = map_digest(handle->bytes, size);
    return handle;
}

blob *blob_of_value(world_value value)
{
    if (value_is_nothing(value)) {
        return NULL;
    }
    size_t size = world_value_size(value);
    blob *handle = memory_allocate(sizeof *handle + size);
    memcpy(handle->bytes, value.bytes, size);
    return finish(handle, size);
}

blob *blob_of_text(const char *text)
{
    if (text == NULL || text[0] == 0) {
        return NULL;
    }
    size_t size = strlen(text);
    blob *handle = memory_allocate(sizeof *handle + 1 + BYTES_MAX_VARINT + size + 1);
    handle->bytes[0] = VALUE_TEXT;
    uint8_t *letters = bytes_store_varint(handle->bytes + 1, size);
    memcpy(letters, text, size + 1);
    return finish(handle, (size_t)(letters - handle->bytes) + size + 1);
}

void blob_retain(blob *handle)
{
    if (handle != NULL) {
        atomic_fetch_add_explicit(&handle->references, 1, memory_order_relaxed);
    }
}

void blob_release(blob *handle)
{
    if (handle != NULL && atomic_fetch_sub_explicit(&handle->references, 1, memory_order_acq_rel) == 1) {
        free(handle);
    }
}

const char *blob_text(const blob *handle)
{
    return text_or_empty(world_value_text(blob_value(handle)));
}

bool blob_equal(const blob *a, const blob *b)
{
    return a == b ||
           (a != NULL && b != NULL && a->digest == b->digest && world_value_equal(blob_value(a), blob_value(b)));
}

void blob_encode(const blob *handle, world_buffer *out)
{
    size_t size = world_value_size(blob_value(handle));
    bytes_put_varint(out, size);
    world_buffer_append(out, blob_value(handle).bytes, size);
}

blob *blob_decode(bytes_reader *reader)
{
    uint64_t size = bytes_take_varint(reader);
    const uint8_t *bytes = bytes_take(reader, size);
    bool canonical = false;
    reader->failed |= size > 0 && (bytes == NULL || !value_check(bytes, size, &canonical, NULL) || !canonical);
    return size > 0 && !reader->failed ? blob_of_value((world_value){bytes}) : NULL;
}
