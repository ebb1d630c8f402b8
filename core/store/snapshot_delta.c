// A changed number is written XORed with the old one. Most changes leave the high bytes alone, so those compress away.

#include "store/snapshot_delta.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "store/snapshot.h"

enum { COLUMN_GONE = 0 }; // in place of a type

static const uint8_t *page_or_zeroes(const frozen_column *frozen, size_t page)
{
    const uint8_t *elements = frozen_page_at(frozen, page);
    return elements != NULL ? elements : column_zero_page;
}

static size_t page_limit(const frozen_column *frozen)
{
    return frozen != NULL ? frozen->groups.count * GROUP_PAGES : 0;
}

static const frozen_column *find_alike(const world_snapshot *snapshot, const frozen_column *frozen)
{
    const frozen_column *found = snapshot_find(snapshot, frozen->key);
    return found != NULL && found->type == frozen->type ? found : NULL;
}

static uint64_t changed_slots(const type_info *type, const uint8_t *old, const uint8_t *fresh)
{
    size_t size = type->size_bytes;
    if (old == fresh || memcmp(old, fresh, size * PAGE_SLOTS) == 0) {
        return 0;
    }
    uint64_t changed = 0;
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        bool same = type->is_handle ? blob_equal(((blob *const *)old)[i], ((blob *const *)fresh)[i])
                                    : memcmp(old + i * size, fresh + i * size, size) == 0;
        changed |= same ? 0 : bit_of(i);
    }
    return changed;
}

static void encode_element(const type_info *type, const uint8_t *old, const uint8_t *fresh, world_buffer *out)
{
    if (type->is_handle) {
        blob_encode(*(blob *const *)fresh, out);
        return;
    }
    uint8_t *at = world_buffer_reserve(out, type->size_bytes);
    for (size_t i = 0; i < type->size_bytes; i++) {
        at[i] = old[i] ^ fresh[i];
    }
    out->size += type->size_bytes;
}

static void encode_column(const frozen_column *old, const frozen_column *fresh, world_buffer *out)
{
    const type_info *type = &type_infos[fresh->type];
    size_t start = out->size;
    bytes_put_text(out, fresh->name);
    bytes_put_varint(out, fresh->type);
    size_t next = 0;
    for (size_t page = 0; page < page_limit(old) || page < page_limit(fresh); page++) {
        const uint8_t *before = page_or_zeroes(old, page);
        const uint8_t *after = page_or_zeroes(fresh, page);
        uint64_t changed = changed_slots(type, before, after);
        if (changed != 0) {
            bytes_put_varint(out, page - next + 1);
            bytes_put_u64(out, changed);
            next = page + 1;
        }
        EACH_BIT(changed, i) {
            encode_element(type, before + i * type->size_bytes, after + i * type->size_bytes, out);
        }
    }
    bytes_put_varint(out, 0);
    if (next == 0 && old != NULL) {
        out->size = start;
    }
}

void snapshot_delta_encode(const world_snapshot *from, const world_snapshot *to, world_buffer *out)
{
    ARRAY_EACH(&from->columns, old) {
        if (snapshot_find(to, (*old)->key) == NULL) {
            bytes_put_text(out, (*old)->name);
            bytes_put_varint(out, COLUMN_GONE);
        }
    }
    ARRAY_EACH(&to->columns, fresh) {
        if (find_alike(from, *fresh) != *fresh) {
            encode_column(find_alike(from, *fresh), *fresh, out);
        }
    }
}

static void apply_page(bytes_reader *reader, const frozen_column *old, frozen_column *fresh, size_t page)
{
    const type_info *type = &type_infos[fresh->type];
    union {
        uint8_t bytes[PAGE_LARGEST_BYTES];
        blob *handles[PAGE_SLOTS];
    } elements;
    memcpy(elements.bytes, page_or_zeroes(old, page), (size_t)type->size_bytes * PAGE_SLOTS);
    uint64_t changed = bytes_take_u64(reader);
    EACH_BIT(changed, i) {
        if (type->is_handle) {
            elements.handles[i] = blob_decode(reader);
        }
        for (size_t byte = 0; !type->is_handle && byte < type->size_bytes; byte++) {
            elements.bytes[i * type->size_bytes + byte] ^= bytes_take_u8(reader);
        }
    }
    frozen_add_page(fresh, page, elements.bytes);
    EACH_BIT(type->is_handle ? changed : 0, i) {
        blob_release(elements.handles[i]);
    }
}

static void apply_column(bytes_reader *reader, const frozen_column *old, frozen_column *fresh)
{
    size_t next = 0;
    for (uint64_t step = bytes_take_varint(reader); step != 0; step = bytes_take_varint(reader)) {
        if (step > COLUMN_MAX_PAGES - next) {
            reader->failed = true;
            return;
        }
        frozen_share_pages(fresh, old, next, next + step - 1);
        next += step;
        apply_page(reader, old, fresh, next - 1);
    }
    frozen_share_pages(fresh, old, next, page_limit(old));
}

world_snapshot *snapshot_delta_apply(const world_snapshot *from, const void *bytes, size_t size)
{
    world_snapshot *to = memory_zeroed(1, sizeof *to);
    map named = {0};
    bytes_reader reader = bytes_reader_of(bytes, size);
    while (!reader.failed && reader.at < reader.end) {
        const char *name = bytes_take_text(&reader);
        uint64_t type = bytes_take_varint(&reader);
        map_set(&named, map_digest_text(name), 1);
        if (type_is_known(type)) {
            frozen_column *fresh = frozen_create(name, (world_type)type);
            reader.failed |= !snapshot_add(to, fresh);
            apply_column(&reader, find_alike(from, fresh), fresh);
        } else {
            reader.failed |= type != COLUMN_GONE;
        }
    }
    ARRAY_EACH(&from->columns, old) {
        if (map_get(&named, (*old)->key) == 0) {
            snapshot_add(to, frozen_retain(*old));
        }
    }
    map_free(&named);
    if (reader.failed) {
        world_snapshot_release(to);
        return NULL;
    }
    return to;
}
