#include "replays/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

static bool check_size(uint64_t state_bytes, world_error *error)
{
    return state_bytes <= FORMAT_MAX_STATE_BYTES ||
           world_error_set(error, WORLD_LIMIT, "a state of %" PRIu64 " bytes is over a keyframe's limit of 4 GiB",
                           state_bytes);
}

static bool compress(const world_buffer *plain, world_buffer *payload, world_error *error)
{
    size_t room = ZSTD_compressBound(plain->size);
    size_t size = ZSTD_compress(world_buffer_reserve(payload, room), room, plain->bytes, plain->size, 1);
    if (ZSTD_isError(size)) {
        return world_error_set(error, WORLD_UNAVAILABLE, "cannot compress a keyframe: %s", ZSTD_getErrorName(size));
    }
    payload->size += size;
    return size <= FORMAT_MAX_PAYLOAD_BYTES ||
           world_error_set(error, WORLD_LIMIT, "a keyframe of %zu bytes is over the limit of 2 GiB", size);
}

bool state_pack(const world_snapshot *snapshot, world_value host_value, world_buffer *payload, uint64_t *state_bytes,
                world_error *error)
{
    world_buffer plain = {0};
    size_t host_bytes = world_value_size(host_value);
    bytes_put_varint(&plain, host_bytes);
    world_buffer_append(&plain, host_value.bytes, host_bytes);
    world_snapshot_encode(snapshot, &plain);
    *state_bytes = plain.size;
    bool packed = check_size(plain.size, error) && compress(&plain, payload, error);
    world_buffer_free(&plain);
    return packed;
}

static world_snapshot *decode(bytes_reader plain, world_writer *host_value, world_error *error)
{
    uint64_t host_bytes = bytes_take_varint(&plain);
    const uint8_t *host = bytes_take(&plain, host_bytes);
    world_value value =
        host != NULL && host_bytes > 0 ? world_value_from_bytes(host, host_bytes, error) : (world_value){0};
    if (plain.failed || world_value_size(value) != host_bytes) {
        world_error_set(error, WORLD_DAMAGED, "the host's value is malformed");
        return NULL;
    }
    world_write_value(host_value, NULL, value);
    return world_snapshot_decode(plain.at, (size_t)(plain.end - plain.at), error);
}

uint64_t state_claimed_bytes(bytes_reader payload)
{
    return ZSTD_getFrameContentSize(payload.at, (size_t)(payload.end - payload.at));
}

world_snapshot *state_unpack(bytes_reader payload, uint64_t state_bytes, world_writer *host_value, world_error *error)
{
    if (!check_size(state_bytes, error)) {
        return NULL;
    }
    // The size is only the file's claim so far, so a lack of memory is an error here and not an abort.
    uint8_t *plain = malloc(state_bytes + 1);
    world_snapshot *snapshot = NULL;
    if (plain == NULL) {
        world_error_set(error, WORLD_LIMIT, "there is no memory for a state of %" PRIu64 " bytes", state_bytes);
    } else if (ZSTD_decompress(plain, state_bytes, payload.at, (size_t)(payload.end - payload.at)) != state_bytes) {
        world_error_set(error, WORLD_DAMAGED, "it does not decompress to its stated %" PRIu64 " bytes", state_bytes);
    } else {
        snapshot = decode(bytes_reader_of(plain, state_bytes), host_value, error);
    }
    free(plain);
    return snapshot;
}
