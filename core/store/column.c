#include "store/column.h"

#include "base/map.h"
#include "base/memory.h"
#include "store/index.h"

enum { LARGEST_SLAB_PAGES = 1024 };

_Alignas(64) const uint8_t column_zero_page[PAGE_LARGEST_BYTES] = {0};

void column_init(column *self, const char *name, world_type type, uint64_t *clock)
{
    *self = (column){
        .name = name,
        .key = map_digest_text(name),
        .type = type,
        .element_bytes = type_infos[type].size_bytes,
        .clock = clock,
    };
}

void column_free(column *self)
{
    for (size_t page = 0; type_infos[self->type].is_handle && page < self->page_count; page++) {
        for (size_t i = 0; i < PAGE_SLOTS && !column_page_is_unused(self, page); i++) {
            blob_release(((blob **)self->pages[page])[i]);
        }
    }
    ARRAY_EACH(&self->slabs, slab) {
        free(*slab);
    }
    array_free(&self->slabs);
    index_free(self->index);
    free(self->pages);
    free(self->stamps);
    free(self->terms);
    free(self->groups);
}

static void *lengthen(void *items, size_t count, size_t needed, size_t item_size)
{
    items = memory_resize(items, needed * item_size);
    array_zero_tail(items, &count, needed, item_size);
    return items;
}

static void grow_directory(column *self, size_t page)
{
    INVARIANT(page < COLUMN_MAX_PAGES);
    size_t old = self->page_count;
    size_t count = ((page + page / 4) / GROUP_PAGES + 1) * GROUP_PAGES;
    self->pages = memory_resize(self->pages, count * sizeof *self->pages);
    for (size_t i = old; i < count; i++) {
        self->pages[i] = (uint8_t *)column_zero_page;
    }
    self->stamps = lengthen(self->stamps, old, count, sizeof *self->stamps);
    self->terms = lengthen(self->terms, old, count, sizeof *self->terms);
    self->groups = lengthen(self->groups, old / GROUP_PAGES, count / GROUP_PAGES, sizeof *self->groups);
    self->page_count = count;
    if (old == 0 && self->came_into_use != NULL) {
        *self->came_into_use = true;
    }
}

__attribute__((noinline)) static void allocate_page(column *self, size_t page)
{
    if (page >= self->page_count) {
        grow_directory(self, page);
    }
    size_t page_bytes = column_page_bytes(self);
    if (self->slab_used == self->slab_pages) {
        self->slab_pages = self->slab_pages == 0 ? 1 : self->slab_pages * 2;
        self->slab_pages = self->slab_pages < LARGEST_SLAB_PAGES ? self->slab_pages : LARGEST_SLAB_PAGES;
        self->slab_used = 0;
        array_push(&self->slabs, memory_cache_aligned(self->slab_pages * page_bytes));
    }
    uint8_t *slab = self->slabs.items[self->slabs.count - 1];
    self->pages[page] = memset(slab + self->slab_used++ * page_bytes, 0, page_bytes);
    self->page_limit = page < self->page_limit ? self->page_limit : page + 1;
}

void column_stamp(column *self, size_t page)
{
    if (column_page_is_unused(self, page)) {
        allocate_page(self, page);
    }
    column_group *group = &self->groups[page / GROUP_PAGES];
    self->stamp = group->stamp = self->stamps[page] = *self->clock;
    group->unhashed |= bit_of(page);
    group->unfrozen |= bit_of(page);
    self->unhashed = true;
}

static void write_followed(column *self, size_t slot, const void *element)
{
    bool is_handle = type_infos[self->type].is_handle;
    const void *old = column_at(self, slot);
    if (is_handle ? blob_equal(*(blob *const *)old, *(blob *const *)element)
                  : memcmp(old, element, self->element_bytes) == 0) {
        return;
    }
    index_leave(self, slot);
    uint8_t *place = (uint8_t *)column_edit(self, slot / PAGE_SLOTS) + slot % PAGE_SLOTS * self->element_bytes;
    if (is_handle) {
        blob_retain(*(blob *const *)element);
        blob_release(*(blob **)place);
    }
    memcpy(place, element, self->element_bytes);
    index_enter(self, slot);
}

static bool is_followed(const column *self)
{
    return self->index != NULL || type_infos[self->type].is_handle;
}

// Calls `function` with the size of an element as a constant, so that its copies become plain moves.
#define WITH_ELEMENT_BYTES(self, function, ...)                                                                        \
    ((self)->element_bytes == 12   ? function(__VA_ARGS__, 12)                                                         \
     : (self)->element_bytes == 16 ? function(__VA_ARGS__, 16)                                                         \
     : (self)->element_bytes == 8  ? function(__VA_ARGS__, 8)                                                          \
     : (self)->element_bytes == 4  ? function(__VA_ARGS__, 4)                                                          \
                                   : function(__VA_ARGS__, 1))

void column_write(column *self, size_t slot, const void *element)
{
    if (is_followed(self)) {
        write_followed(self, slot, element);
    } else {
        WITH_ELEMENT_BYTES(self, column_write_plain, self, slot, element);
    }
}

void column_write_text(column *self, size_t slot, const char *text)
{
    blob *handle = blob_of_text(text);
    write_followed(self, slot, &handle);
    blob_release(handle);
}

void column_write_value(column *self, size_t slot, world_value value)
{
    blob *handle = blob_of_value(value);
    write_followed(self, slot, &handle);
    blob_release(handle);
}

void column_write_page(column *self, size_t page, const void *elements)
{
    if (memcmp(column_page(self, page), elements, column_page_bytes(self)) == 0) {
        return;
    }
    if (!is_followed(self)) {
        memcpy(column_edit(self, page), elements, column_page_bytes(self));
        return;
    }
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        write_followed(self, page * PAGE_SLOTS + i, (const uint8_t *)elements + i * self->element_bytes);
    }
}

static inline void clear_plain(uint8_t *elements, uint64_t slots, size_t size)
{
    // Entities that go together were mostly made together, so their slots come in runs.
    uint64_t lasts = slots & ~(slots >> 1);
    EACH_BIT(slots & ~(slots << 1), first) {
        size_t last = bit_lowest(lasts);
        lasts &= lasts - 1;
        if (first == last) {
            memset(elements + first * size, 0, size);
        } else {
            memset(elements + first * size, 0, (last - first + 1) * size);
        }
    }
}

void column_clear(column *self, size_t page, uint64_t slots)
{
    if (column_page_is_unused(self, page)) {
        return;
    }
    if (!is_followed(self)) {
        WITH_ELEMENT_BYTES(self, clear_plain, column_edit(self, page), slots);
        return;
    }
    EACH_BIT(slots, i) {
        write_followed(self, page * PAGE_SLOTS + i, column_zero_page);
    }
}

size_t column_next_changed(const column *self, uint64_t seen, size_t from)
{
    for (size_t page = from; page < self->page_count && self->stamp > seen; page++) {
        if (self->groups[page / GROUP_PAGES].stamp <= seen) {
            page |= GROUP_PAGES - 1;
        } else if (self->stamps[page] > seen) {
            return page;
        }
    }
    return NO_SLOT;
}

size_t mask_page_limit(const column *mask)
{
    size_t limit = mask->page_limit;
    while (limit > 0 && column_page_is_unused(mask, limit - 1)) {
        limit--;
    }
    return limit;
}

size_t mask_next(const column *mask, size_t from)
{
    uint64_t wanted = ~(bit_of(from) - 1);
    for (size_t page = from / PAGE_SLOTS; page / PAGE_SLOTS < mask->page_limit; page++, wanted = UINT64_MAX) {
        uint64_t word = mask_word(mask, page) & wanted;
        if (word != 0) {
            return page * PAGE_SLOTS + bit_lowest(word);
        }
        if (column_page_is_unused(mask, page / PAGE_SLOTS)) {
            page |= PAGE_SLOTS - 1;
        }
    }
    return NO_SLOT;
}

size_t mask_count(const column *mask)
{
    size_t count = 0;
    for (size_t page = 0, end = mask_page_limit(mask) * PAGE_SLOTS; page < end; page++) {
        count += bit_count(mask_word(mask, page));
    }
    return count;
}
