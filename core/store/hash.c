#include "store/hash.h"

#include <xxhash.h>

#include "base/memory.h"
#include "store/repair.h"

enum { PAGES_AHEAD = 4 };

typedef union page_copy {
    _Alignas(64) uint8_t bytes[PAGE_LARGEST_BYTES];
    uint64_t words[PAGE_SLOTS];
} page_copy;

static inline uint64_t term_of_digest(const column *values, size_t page, uint64_t digest)
{
    const uint64_t placed[2] = {digest, page};
    return XXH3_64bits_withSeed(placed, sizeof placed, values->key);
}

static inline uint64_t term_of_bytes(const store *self, column *values, size_t page, const void *bytes)
{
    size_t size = type_infos[values->type].is_handle ? sizeof(uint64_t) * PAGE_SLOTS : column_page_bytes(values);
    if (values->zero_digest == 0) {
        values->zero_digest = self->kernels->digest(column_zero_page, size);
    }
    uint64_t digest = self->kernels->digest(bytes, size);
    bool is_empty = digest == values->zero_digest && memcmp(bytes, column_zero_page, size) == 0;
    return is_empty ? 0 : term_of_digest(values, page, digest);
}

__attribute__((noinline)) static uint64_t term_of_handles(const store *self, column *values, size_t page,
                                                          blob *const *handles)
{
    page_copy digests;
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        digests.words[i] = handles[i] != NULL ? handles[i]->digest : 0;
    }
    return term_of_bytes(self, values, page, digests.words);
}

static inline uint64_t plain_term(const store *self, column *values, size_t page, const void *bytes)
{
    return type_infos[values->type].is_handle ? term_of_handles(self, values, page, bytes)
                                              : term_of_bytes(self, values, page, bytes);
}

// What a page of a field would add if these slots held its default.
static uint64_t default_term(const store *self, world_schema *schema, size_t field, size_t page, uint64_t slots)
{
    column *values = &schema->columns[field];
    page_copy defaults = {{0}};
    EACH_BIT(slots, i) {
        memcpy(defaults.bytes + i * values->element_bytes, &schema->initial[field], values->element_bytes);
    }
    return plain_term(self, values, page, defaults.bytes);
}

// This depends on the mask alone, so it is taken off the mask's term, and a field that holds its defaults cancels it.
__attribute__((noinline)) static uint64_t discount(const store *self, world_schema *schema, size_t mask_page,
                                                   const uint64_t *words)
{
    uint64_t sum = 0;
    EACH_BIT(schema->nonzero_initial, field) {
        for (size_t i = 0; schema->def.fields.items[field].added_later && i < PAGE_SLOTS; i++) {
            sum += words[i] != 0 ? default_term(self, schema, field, mask_page * PAGE_SLOTS + i, words[i]) : 0;
        }
    }
    return sum;
}

static inline uint64_t term_of(const store *self, column *values, size_t page, const void *bytes)
{
    uint64_t term = plain_term(self, values, page, bytes);
    return values->discounted != NULL ? term - discount(self, values->discounted, page, bytes) : term;
}

static uint64_t term_as_repaired(const store *self, column *values, size_t page)
{
    page_copy copy;
    memcpy(copy.bytes, values->pages[page], column_page_bytes(values));
    repair_bytes(values, page, copy.bytes);
    return term_of(self, values, page, copy.bytes);
}

static inline void keep_term(column *values, size_t page, uint64_t term)
{
    values->sum += term - values->terms[page];
    values->terms[page] = term;
}

__attribute__((noinline)) static uint64_t repair_and_find_term(const store *self, column *values, size_t page)
{
    repair_page(self, values, page);
    return term_of(self, values, page, values->pages[page]);
}

// Vectors mostly need no repair, which can be seen while hashing them.
__attribute__((flatten)) void hash_written_page(const store *self, column *values, size_t page)
{
    bool may_be_quick = values->type == WORLD_VEC3 && values->zero_digest != 0 &&
                        (mask_word(&values->schema->mask, page) == UINT64_MAX || repair_stray_slots(values, page) == 0);
    uint64_t digest = may_be_quick ? self->kernels->digest_plain_vectors((const float *)values->pages[page]) : 0;
    bool is_quick = digest != 0 && digest != values->zero_digest;
    keep_term(values, page, is_quick ? term_of_digest(values, page, digest) : repair_and_find_term(self, values, page));
    column_note_hashed(values, page);
}

static size_t next_unhashed(const column *values, size_t from)
{
    uint64_t wanted = ~(bit_of(from) - 1);
    for (size_t group = from / GROUP_PAGES; group < values->page_count / GROUP_PAGES; group++, wanted = UINT64_MAX) {
        if ((values->groups[group].unhashed & wanted) != 0) {
            return group * GROUP_PAGES + bit_lowest(values->groups[group].unhashed & wanted);
        }
    }
    return NO_SLOT;
}

// Scattered pages are not in the cache, so each is asked for some turns before it is hashed.
static void hash_written_pages(const store *self, column *values)
{
    size_t waiting[PAGES_AHEAD];
    size_t count = 0;
    for (size_t page = next_unhashed(values, 0); page != NO_SLOT; page = next_unhashed(values, page + 1), count++) {
        memory_prefetch(values->pages[page], column_page_bytes(values));
        memory_prefetch(&values->terms[page], 1);
        if (count >= PAGES_AHEAD) {
            hash_written_page(self, values, waiting[count % PAGES_AHEAD]);
        }
        waiting[count % PAGES_AHEAD] = page;
    }
    for (size_t i = count > PAGES_AHEAD ? count - PAGES_AHEAD : 0; i < count; i++) {
        hash_written_page(self, values, waiting[i % PAGES_AHEAD]);
    }
}

static void seal_column(const store *self, column *values, hash_nan_report *report, void *context)
{
    hash_written_pages(self, values);
    values->unhashed = false;
    values->last_writer = values->writer;
    if (values->first_nan != 0) {
        report(values, values->first_nan, context);
        values->first_nan = 0;
    }
}

uint64_t hash_seal(store *self, hash_nan_report *report, void *context)
{
    uint64_t sum = 0;
    const column_list *used = store_columns_in_use(self);
    ARRAY_EACH(used, each) {
        if ((*each)->unhashed) {
            seal_column(self, *each, report, context);
        }
        sum += (*each)->sum;
    }
    return sum;
}

uint64_t hash_peek(store *self, bool settled)
{
    uint64_t sum = 0;
    const column_list *used = store_columns_in_use(self);
    ARRAY_EACH(used, each) {
        column *values = *each;
        size_t first = values->unhashed ? next_unhashed(values, 0) : NO_SLOT;
        for (size_t page = first; page != NO_SLOT; page = next_unhashed(values, page + 1)) {
            if (settled && !repair_is_needed(self, values, page)) {
                keep_term(values, page, term_of(self, values, page, values->pages[page]));
                column_note_hashed(values, page);
            } else {
                keep_term(values, page, term_as_repaired(self, values, page));
            }
        }
        sum += values->sum;
    }
    return sum;
}

uint64_t hash_from_scratch(const store *self)
{
    uint64_t sum = 0;
    ARRAY_EACH(&self->columns, each) {
        for (size_t page = 0; page < (*each)->page_count; page++) {
            sum += column_page_is_unused(*each, page) ? 0 : term_as_repaired(self, *each, page);
        }
    }
    return sum;
}
