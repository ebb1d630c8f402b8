// Snapshots as bytes. docs/hash.md gives the format.

#include "base/bytes.h"
#include "base/memory.h"
#include "store/snapshot.h"

enum { FORMAT_VERSION = 1, MAGIC_BYTES = 4 };

static const char magic[MAGIC_BYTES] = {'W', 'S', 'N', 'P'};

// Only the elements that are not zero are written, after a mask that says which they are.
static void encode_page(world_type type, const uint8_t *elements, world_buffer *out)
{
    size_t size = type_infos[type].size_bytes;
    uint64_t used = 0;
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        used |= memcmp(elements + i * size, column_zero_page, size) != 0 ? bit_of(i) : 0;
    }
    bytes_put_u64(out, used);
    if (used == UINT64_MAX && !type_infos[type].is_handle) {
        world_buffer_append(out, elements, size * PAGE_SLOTS);
        return;
    }
    EACH_BIT(used, i) {
        if (type_infos[type].is_handle) {
            blob_encode(((blob *const *)elements)[i], out);
        } else {
            world_buffer_append(out, elements + i * size, size);
        }
    }
}

static void encode_column(const frozen_column *frozen, world_buffer *out)
{
    bytes_put_text(out, frozen->name);
    bytes_put_varint(out, frozen->type);
    size_t next = 0;
    for (size_t page = 0; page < frozen->groups.count * GROUP_PAGES; page++) {
        if (frozen_page_at(frozen, page) != NULL) {
            bytes_put_varint(out, page - next + 1);
            encode_page(frozen->type, frozen_page_at(frozen, page), out);
            next = page + 1;
        }
    }
    bytes_put_varint(out, 0);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(frozen_column *const *)a)->name, (*(frozen_column *const *)b)->name);
}

void world_snapshot_encode(const world_snapshot *snapshot, world_buffer *out)
{
    ARRAY(frozen_column *) sorted = {0};
    ARRAY_EACH(&snapshot->columns, frozen) {
        array_push(&sorted, *frozen);
    }
    array_sort(&sorted, compare_names);

    world_buffer_append(out, magic, sizeof magic);
    bytes_put_varint(out, FORMAT_VERSION);
    bytes_put_varint(out, sorted.count);
    ARRAY_EACH(&sorted, frozen) {
        encode_column(*frozen, out);
    }
    array_free(&sorted);
}

static void decode_page(bytes_reader *reader, frozen_column *frozen, size_t page)
{
    const type_info *type = &type_infos[frozen->type];
    union {
        uint8_t bytes[PAGE_LARGEST_BYTES];
        blob *handles[PAGE_SLOTS];
    } elements = {{0}};
    uint64_t used = bytes_take_u64(reader);
    const uint8_t *packed = type->is_handle ? NULL : bytes_take(reader, bit_count(used) * type->size_bytes);
    if (packed != NULL && used == UINT64_MAX) {
        frozen_add_page(frozen, page, packed);
        return;
    }
    EACH_BIT(used, i) {
        if (type->is_handle) {
            elements.handles[i] = blob_decode(reader);
            reader->failed |= elements.handles[i] == NULL;
        } else if (packed != NULL) {
            memcpy(elements.bytes + i * type->size_bytes, packed, type->size_bytes);
            packed += type->size_bytes;
        }
    }
    frozen_add_page(frozen, page, elements.bytes);
    for (size_t i = 0; type->is_handle && i < PAGE_SLOTS; i++) {
        blob_release(elements.handles[i]);
    }
}

static void decode_column(bytes_reader *reader, world_snapshot *snapshot)
{
    const char *name = bytes_take_text(reader);
    uint64_t type = bytes_take_varint(reader);
    if (!type_is_known(type)) {
        reader->failed = true;
        return;
    }
    frozen_column *frozen = frozen_create(name, (world_type)type);
    reader->failed |= !snapshot_add(snapshot, frozen);
    size_t next = 0;
    for (uint64_t step = bytes_take_varint(reader); step != 0; step = bytes_take_varint(reader)) {
        if (step > COLUMN_MAX_PAGES - next) {
            reader->failed = true;
            return;
        }
        next += step;
        decode_page(reader, frozen, next - 1);
    }
}

world_snapshot *world_snapshot_decode(const void *bytes, size_t size, world_error *error)
{
    bytes_reader reader = bytes_reader_of(bytes, size);
    const uint8_t *start = bytes_take(&reader, sizeof magic);
    if (start == NULL || memcmp(start, magic, sizeof magic) != 0) {
        world_error_set(error, WORLD_INVALID, "this is not a snapshot");
        return NULL;
    }
    uint64_t version = bytes_take_varint(&reader);
    if (version > FORMAT_VERSION) {
        world_error_set(error, WORLD_UNSUPPORTED, "the snapshot has format %llu, and this version reads up to %d",
                        (unsigned long long)version, FORMAT_VERSION);
        return NULL;
    }
    world_snapshot *snapshot = memory_zeroed(1, sizeof *snapshot);
    uint64_t count = bytes_take_varint(&reader);
    reader.failed |= version == 0 || count > (uint64_t)WORLD_MAX_SCHEMAS * (WORLD_MAX_FIELDS + 3);
    for (uint64_t i = 0; i < count && !reader.failed; i++) {
        decode_column(&reader, snapshot);
    }
    if (reader.failed || reader.at != reader.end) {
        world_error_set(error, WORLD_DAMAGED, "the snapshot is damaged near byte %zu", (size_t)(reader.at - start));
        world_snapshot_release(snapshot);
        return NULL;
    }
    return snapshot;
}
