// A column holds one field for every slot, in pages of 64 slots. All state lies in columns.
//
// A page that was never written takes no memory and reads as zeroes. The others come from the column's own slabs and
// never move, so they mostly lie side by side.
//
// A write stamps the page, its group of 64 pages and the column with the store's clock. Whoever follows the state
// (snapshots, caches) remembers the clock from store_observe, and later visits only what has a greater stamp.
//
// A set of slots is a column too: a mask, whose element n is the word for page n of the other columns.

#ifndef STORE_COLUMN_H
#define STORE_COLUMN_H

#include <string.h>

#include "base/bits.h"
#include "store/blob.h"
#include "store/type.h"

enum {
    PAGE_SLOTS = 64,
    GROUP_PAGES = 64,
    PAGE_LARGEST_BYTES = PAGE_SLOTS * TYPE_LARGEST_BYTES,
    COLUMN_MAX_PAGES = (WORLD_MAX_ENTITIES + 1) / PAGE_SLOTS,
};

typedef struct column_group {
    uint64_t stamp;
    uint64_t unhashed; // a bit for each page whose term is out of date
    uint64_t unfrozen; // and for each that may differ from `frozen`
} column_group;

typedef struct column {
    uint8_t **pages;
    size_t page_count; // a multiple of GROUP_PAGES
    size_t page_limit; // no page from here on has been allocated
    size_t element_bytes;
    world_type type;
    bool unhashed;
    bool retired; // with its schema
    uint64_t stamp;
    uint64_t *clock;
    bool *came_into_use; // unless NULL, set when it gets its first page
    uint64_t *stamps;
    column_group *groups;
    struct column_index *index; // built when first asked for

    const char *name;
    uint64_t key;         // the name's digest
    world_schema *schema; // whose field this is; NULL for a mask or a generation column

    // hash.c and repair.c
    world_schema *discounted; // for a mask: its schema, if that has fields whose defaults add nothing
    uint64_t *terms;          // what each page adds to the hash
    uint64_t sum;
    uint64_t zero_digest;
    world_id first_nan;               // the first row in which this tick repaired one
    const void *writer, *last_writer; // the latest loop to write it in this tick, and in the one before

    // frozen.c
    struct frozen_column *frozen; // the contents as of the latest snapshot or restore
    uint64_t frozen_stamp;

    ARRAY(uint8_t *) slabs;
    size_t slab_pages, slab_used;
} column;

extern const uint8_t column_zero_page[PAGE_LARGEST_BYTES];

// `name` and `clock` must outlive the column.
void column_init(column *self, const char *name, world_type type, uint64_t *clock);
void column_free(column *self);

static inline size_t column_page_bytes(const column *self)
{
    return self->element_bytes * PAGE_SLOTS;
}

static inline const void *column_page(const column *self, size_t page)
{
    return __builtin_expect(page < self->page_count, 1) ? self->pages[page] : column_zero_page;
}

static inline bool column_page_is_unused(const column *self, size_t page)
{
    return column_page(self, page) == column_zero_page;
}

static inline const void *column_page_of(const column *self, size_t slot)
{
    return column_page(self, slot / PAGE_SLOTS);
}

static inline const void *column_at(const column *self, size_t slot)
{
    return (const uint8_t *)column_page_of(self, slot) + slot % PAGE_SLOTS * self->element_bytes;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is one
#define COLUMN_GET(self, type, slot) (((type const *)column_page_of(self, slot))[(slot) % PAGE_SLOTS])

// For fields that are neither handles nor indexed. Stamps even if nothing changes.
#define COLUMN_EDIT(self, type, slot) (((type *)column_edit(self, (slot) / PAGE_SLOTS))[(slot) % PAGE_SLOTS])
// NOLINTEND(bugprone-macro-parentheses)

void column_stamp(column *self, size_t page);

// Hashing a page moves the clock on, so a page with the current stamp is already noted as unhashed too.
static inline bool column_is_stamped(const column *self, size_t page)
{
    return __builtin_expect(page < self->page_count && self->stamps[page] == *self->clock, 1);
}

// Stamps a page and returns it for writing.
static inline void *column_edit(column *self, size_t page)
{
    if (!column_is_stamped(self, page)) {
        column_stamp(self, page);
    }
    return self->pages[page];
}

static inline void column_note_hashed(column *self, size_t page)
{
    self->groups[page / GROUP_PAGES].unhashed &= ~bit_of(page);
    ++*self->clock;
}

// Sets one element of any type, and stamps only if it changes. A handle is passed as a `blob *`'s address; the column
// takes a reference of its own.
void column_write(column *self, size_t slot, const void *element);

// As column_write, for fields that are neither handles nor indexed. `size` is the element's.
static inline void column_write_plain(column *self, size_t slot, const void *element, size_t size)
{
    size_t offset = slot % PAGE_SLOTS * size;
    if (memcmp((const uint8_t *)column_page(self, slot / PAGE_SLOTS) + offset, element, size) != 0) {
        memcpy((uint8_t *)column_edit(self, slot / PAGE_SLOTS) + offset, element, size);
    }
}

// As column_write_plain, but a page that is in use is stamped even if nothing changes. So nothing waits for the old
// element to arrive from memory.
static inline void column_overwrite(column *self, size_t slot, const void *element, size_t size)
{
    size_t page = slot / PAGE_SLOTS;
    if (column_is_stamped(self, page)) {
        memcpy(self->pages[page] + slot % PAGE_SLOTS * size, element, size);
    } else if (!column_page_is_unused(self, page) || memcmp(column_zero_page, element, size) != 0) {
        memcpy((uint8_t *)column_edit(self, page) + slot % PAGE_SLOTS * size, element, size);
    }
}

// As column_write, for text and for canonical values.
void column_write_text(column *self, size_t slot, const char *text);
void column_write_value(column *self, size_t slot, world_value value);

void column_write_page(column *self, size_t page, const void *elements);
void column_clear(column *self, size_t page, uint64_t slots);

// The first page at or after `from` with a stamp greater than `seen`, or NO_SLOT.
size_t column_next_changed(const column *self, uint64_t seen, size_t from);

static inline const char *column_text(const column *self, size_t slot)
{
    return blob_text(COLUMN_GET(self, blob *, slot));
}

static inline world_value column_value(const column *self, size_t slot)
{
    return blob_value(COLUMN_GET(self, blob *, slot));
}

static inline uint64_t mask_word(const column *mask, size_t page)
{
    return COLUMN_GET(mask, uint64_t, page);
}

static inline bool mask_has(const column *mask, size_t slot)
{
    return (mask_word(mask, slot / PAGE_SLOTS) & bit_of(slot)) != 0;
}

// The first slot at or after `from`, or NO_SLOT.
size_t mask_next(const column *mask, size_t from);
size_t mask_count(const column *mask);

// No page of a mask from this one on is in use.
size_t mask_page_limit(const column *mask);

#endif
