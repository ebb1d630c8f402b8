#include "protocol/gltf/container.h"

#include "base/bytes.h"

enum { MAGIC = 0x46546C67, JSON_CHUNK = 0x4E4F534A, BINARY_CHUNK = 0x004E4942 };

bool gltf_unpack(world_buffer *file, world_buffer *binary, world_error *error)
{
    bytes_reader reader = bytes_reader_of(file->bytes, file->size);
    if (bytes_take_u32(&reader) != MAGIC) {
        return true;
    }
    uint32_t version = bytes_take_u32(&reader);
    uint32_t size = bytes_take_u32(&reader);
    if (reader.failed || size > file->size) {
        return world_error_set(error, WORLD_DAMAGED, "the GLB is cut short, after %zu bytes", file->size);
    }
    if (version != 2) {
        return world_error_set(error, WORLD_UNSUPPORTED, "is a GLB of version %u; export it as glTF 2.0", version);
    }
    const uint8_t *json = NULL;
    size_t json_size = 0;
    for (size_t chunk = 0; chunk == 0 || reader.at < file->bytes + size; chunk++) {
        uint32_t chunk_size = bytes_take_u32(&reader);
        uint32_t type = bytes_take_u32(&reader);
        const uint8_t *bytes = bytes_take(&reader, chunk_size);
        if (reader.failed || reader.at > file->bytes + size) {
            return world_error_set(error, WORLD_DAMAGED, "chunk %zu runs past the end of the GLB", chunk);
        }
        if (chunk == 0 && type == JSON_CHUNK) {
            json = bytes;
            json_size = chunk_size;
        } else if (chunk == 1 && type == BINARY_CHUNK) {
            world_buffer_append(binary, bytes, chunk_size);
        }
    }
    if (json == NULL) {
        return world_error_set(error, WORLD_DAMAGED, "the first chunk of a GLB must be its JSON");
    }
    // The padding should be spaces, but some exporters write zeroes.
    while (json_size > 0 && json[json_size - 1] == 0) {
        json_size--;
    }
    memmove(file->bytes, json, json_size);
    file->size = json_size;
    return true;
}
