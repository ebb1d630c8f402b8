#include "store/index.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

// Most keys and many names belong to one slot, which the map then holds itself: an entry is either an odd number,
// 2 × slot + 1, or the address of a slot_set.
struct column_index {
    map entries;
};

static slot_set *set_of(uint64_t entry)
{
    return entry % 2 == 0 ? (slot_set *)(uintptr_t)entry : NULL; // NOLINT(performance-no-int-to-ptr)
}

static void free_set(slot_set *set)
{
    if (set != NULL) {
        free(set->items);
        free(set);
    }
}

static void add(map *entries, uint64_t digest, size_t slot)
{
    uint64_t entry = map_get(entries, digest);
    if (entry == 0) {
        map_set(entries, digest, 2 * (uint64_t)slot + 1);
        return;
    }
    slot_set *set = set_of(entry);
    if (set == NULL) {
        set = memory_zeroed(1, sizeof *set);
        slot_set_add(set, entry / 2);
        map_set(entries, digest, (uintptr_t)set);
    }
    slot_set_add(set, slot);
}

static void drop(map *entries, uint64_t digest, size_t slot)
{
    uint64_t entry = map_get(entries, digest);
    slot_set *set = set_of(entry);
    if (set != NULL) {
        slot_set_remove(set, slot);
    }
    if (set != NULL ? set->count == 0 : entry / 2 == slot) {
        free_set(set);
        map_set(entries, digest, 0);
    }
}

static void each_digest(column *self, size_t slot, void (*visit)(map *, uint64_t, size_t))
{
    map *entries = &self->index->entries;
    if (self->type == WORLD_ENTITY) {
        if (COLUMN_GET(self, world_entity, slot) != 0) {
            visit(entries, COLUMN_GET(self, world_entity, slot), slot);
        }
        return;
    }
    world_value value = column_value(self, slot);
    if (world_value_text(value) != NULL) {
        visit(entries, map_digest_text(world_value_text(value)), slot);
    }
    WORLD_EACH_ITEM(value, item) {
        if (world_value_text(item.value) != NULL) {
            visit(entries, map_digest_text(world_value_text(item.value)), slot);
        }
    }
}

void index_leave(column *self, size_t slot)
{
    if (self->index != NULL) {
        each_digest(self, slot, drop);
    }
}

void index_enter(column *self, size_t slot)
{
    if (self->index != NULL) {
        each_digest(self, slot, add);
    }
}

static map *entries_of(column *self)
{
    if (self->index == NULL) {
        self->index = memory_zeroed(1, sizeof *self->index);
        for (size_t page = 0; page < self->page_count; page++) {
            for (size_t i = 0; i < PAGE_SLOTS && !column_page_is_unused(self, page); i++) {
                index_enter(self, page * PAGE_SLOTS + i);
            }
        }
    }
    return &self->index->entries;
}

void index_reserve(column *self, size_t count)
{
    map_reserve(entries_of(self), count);
}

void index_prefetch_text(column *self, const char *text)
{
    map_prefetch(entries_of(self), map_digest_text(text));
}

static size_t next_with_digest(column *self, uint64_t digest, size_t from)
{
    uint64_t entry = map_get(entries_of(self), digest);
    if (set_of(entry) != NULL) {
        return slot_set_next(set_of(entry), from);
    }
    return entry != 0 && entry / 2 >= from ? entry / 2 : NO_SLOT;
}

bool index_value_holds(world_value value, const char *text)
{
    WORLD_EACH_ITEM(value, item) {
        if (world_value_text(item.value) != NULL && text_equal(world_value_text(item.value), text)) {
            return true;
        }
    }
    return world_value_text(value) != NULL && text_equal(world_value_text(value), text);
}

size_t index_next_text(column *self, const char *text, size_t from)
{
    uint64_t digest = map_digest_text(text);
    size_t slot = next_with_digest(self, digest, from);
    while (slot != NO_SLOT && !index_value_holds(column_value(self, slot), text)) {
        slot = next_with_digest(self, digest, slot + 1);
    }
    return slot;
}

size_t index_next_entity(column *self, world_entity entity, size_t from)
{
    return next_with_digest(self, entity, from);
}

void index_free(struct column_index *index)
{
    if (index == NULL) {
        return;
    }
    for (size_t i = 0; i < index->entries.capacity; i++) {
        free_set(set_of(index->entries.entries[i].value));
    }
    map_free(&index->entries);
    free(index);
}
