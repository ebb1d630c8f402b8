// Frames of the state stream go into one replica: a JSON array of them, or else binary ones, each after a varint size.

#include <world/json.h>

#include "base/bytes.h"
#include "tests/fuzz/fuzz.h"
#include "tests/replica/replica.h"

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    return fuzz_mutate_json(bytes, size, room, seed);
}

static void check_value(const world_writer *writer)
{
    world_error error;
    INVARIANT(writer->buffer.size == 0 ||
              world_value_from_bytes(writer->buffer.bytes, writer->buffer.size, &error).bytes != NULL ||
              error.reason == WORLD_LIMIT);
}

static void check(const replica *mirror, bool applied)
{
    INVARIANT(applied || mirror->entities.count == 0);
    ARRAY_EACH(&mirror->entities, entity) {
        INVARIANT(entity->id == 0 || replica_find(mirror, entity->id) == entity);
        check_value(&entity->identity);
        ARRAY_EACH(&entity->components, component) {
            check_value(&component->value);
        }
    }
}

// Each frame gets an allocation of its own, so that reading past it is caught.
static bool apply_binary(replica *mirror, const uint8_t *bytes, size_t size)
{
    world_error error;
    uint8_t *frame = memcpy(memory_allocate(size), bytes, size);
    bool applied = replica_apply_binary(mirror, frame, size, &error);
    free(frame);
    return applied;
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    replica mirror = {0};
    world_writer parsed = {0};
    world_error error;
    WORLD_EACH_ITEM(world_json_parse((const char *)bytes, size, &parsed, &error), frame) {
        check(&mirror, replica_apply_json(&mirror, frame.value, &error));
    }
    for (bytes_reader reader = bytes_reader_of(bytes, size); !reader.failed;) {
        uint64_t frame_bytes = bytes_take_varint(&reader);
        const uint8_t *frame = bytes_take(&reader, frame_bytes);
        if (frame != NULL) {
            check(&mirror, apply_binary(&mirror, frame, frame_bytes));
        }
    }
    world_writer_free(&parsed);
    replica_free(&mirror);
}
