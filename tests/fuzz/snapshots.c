// A snapshot is decoded and restored. One that is refused must change nothing, and any other must play and export.

#include <float.h>
#include <math.h>
#include <world/json.h>

#include "store/snapshot.h"
#include "tests/dice.h"
#include "tests/fuzz/fuzz.h"

enum { JSON_ROOM_BYTES = 32 << 10 };

// The value is put in an array, so that the whole of it may be what changes.
static void mutate_handle(dice *d, blob **handle)
{
    world_buffer text = {0};
    world_buffer_print(&text, "[");
    world_json_print(blob_value(*handle), &text);
    world_buffer_print(&text, "]");
    world_buffer_reserve(&text, JSON_ROOM_BYTES);
    text.size = fuzz_mutate_json(text.bytes, text.size, text.size + JSON_ROOM_BYTES, (unsigned)dice_bits(d));

    world_writer parsed = {0};
    world_error error;
    world_value array = world_json_parse((const char *)text.bytes, text.size, &parsed, &error);
    blob_release(*handle);
    *handle = blob_of_value(world_value_at(array, 0));
    world_writer_free(&parsed);
    world_buffer_free(&text);
}

static void mutate_element(dice *d, const type_info *type, uint8_t *stored)
{
    static const float floats[] = {0, -1, 1e-45F, 1e-20F, 1e10F, 1e20F, FLT_MAX, -FLT_MAX, INFINITY, NAN};
    if (type->is_handle) {
        mutate_handle(d, (blob **)stored);
    } else if (type->float_lanes > 0) {
        float *lane = (float *)stored + dice_below(d, type->float_lanes);
        *lane = floats[dice_below(d, WORLD_COUNT(floats))];
    } else {
        const uint64_t words[] = {0, dice_below(d, PAGE_SLOTS), dice_bits(d), UINT64_MAX, INT32_MAX, WORLD_MAX_INTEGER};
        memcpy(stored, &words[dice_below(d, WORLD_COUNT(words))], type->size_bytes);
    }
}

// A slot that is in use is likelier to pass for one that is present.
static uint8_t *pick_element(dice *d, uint8_t *page, size_t size_bytes)
{
    size_t slot = dice_below(d, PAGE_SLOTS);
    while (memcmp(page + slot * size_bytes, column_zero_page, size_bytes) == 0) {
        slot = (slot + 1) % PAGE_SLOTS;
    }
    return page + slot * size_bytes;
}

// Mostly changes one field of one row. Nothing shares a decoded snapshot's pages, so they can be written.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    dice d = {seed};
    world_error error;
    world_buffer encoded = {0};
    world_snapshot *snapshot = dice_below(&d, 4) != 0 ? world_snapshot_decode(bytes, size, &error) : NULL;
    if (snapshot != NULL && snapshot->columns.count > 0) {
        const frozen_column *frozen = snapshot->columns.items[dice_below(&d, snapshot->columns.count)];
        const type_info *type = &type_infos[frozen->type];
        uint8_t *page = (uint8_t *)frozen_page_at(frozen, 0);
        if (page != NULL) {
            mutate_element(&d, type, pick_element(&d, page, type->size_bytes));
            world_snapshot_encode(snapshot, &encoded);
        }
    }
    world_snapshot_release(snapshot);
    return fuzz_take_mutant(&encoded, bytes, size, room);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    world_error error;
    world_snapshot *snapshot = world_snapshot_decode(bytes, size, &error);
    if (snapshot == NULL) {
        return;
    }
    world *w = fuzz_world();
    uint64_t hash = world_hash(w);
    if (world_restore(w, snapshot)) {
        fuzz_play(w);
        world_writer level = {0};
        world_describe_level(w, &level);
        world_writer_free(&level);
    } else {
        INVARIANT(world_hash(w) == hash);
    }
    world_snapshot_release(snapshot);
    world_destroy(w);
}
