#include "store/hash.h"

#include <math.h>
#include <xxhash.h>

#include "base/finite.h"
#include "store/field.h"

typedef union page_copy {
    _Alignas(64) uint8_t bytes[PAGE_LARGEST_BYTES];
    uint64_t words[PAGE_SLOTS];
} page_copy;

static uint64_t absent_slots(const column *values, size_t page)
{
    return values->schema != NULL ? ~mask_word(&values->schema->mask, page) : 0;
}

static bool doubles_are_plain(const double *numbers)
{
    for (size_t i = 0; i < PAGE_SLOTS; i++) {
        if (!isfinite(numbers[i]) || (numbers[i] == 0 && signbit(numbers[i]))) {
            return false;
        }
    }
    return true;
}

static bool absent_slots_are_zero(const column *values, const uint8_t *bytes, uint64_t absent)
{
    while (absent != 0) {
        size_t first = bit_lowest(absent);
        uint64_t after_run = absent + bit_of(first);
        size_t end = after_run != 0 ? bit_lowest(after_run) : PAGE_SLOTS;
        if (memcmp(bytes + first * values->element_bytes, column_zero_page, (end - first) * values->element_bytes) !=
            0) {
            return false;
        }
        absent &= after_run;
    }
    return true;
}

// How many values a bool or an enum has; 0 for other types.
static size_t choice_count(const column *values)
{
    if (values->type != WORLD_ENUM) {
        return values->type == WORLD_BOOL ? 2 : 0;
    }
    return field_choice_count(&values->schema->def.fields.items[values - values->schema->columns]);
}

static uint64_t stray_choices(const column *values, const void *bytes)
{
    size_t count = choice_count(values);
    uint64_t stray = 0;
    for (size_t i = 0; count > 0 && i < PAGE_SLOTS; i++) {
        uint32_t choice = values->type == WORLD_BOOL ? ((const uint8_t *)bytes)[i] : ((const uint32_t *)bytes)[i];
        stray |= choice >= count ? bit_of(i) : 0;
    }
    return stray;
}

static inline bool needs_repair(const store *self, const column *values, size_t page)
{
    const type_info *type = &type_infos[values->type];
    const void *bytes = values->pages[page];
    if (type->float_lanes > 0       ? !self->kernels->floats_are_plain(bytes, type->float_lanes * (size_t)PAGE_SLOTS)
        : values->type == WORLD_F64 ? !doubles_are_plain(bytes)
                                    : stray_choices(values, bytes) != 0) {
        return true;
    }
    uint64_t absent = absent_slots(values, page);
    return absent != 0 && !type->is_handle && !absent_slots_are_zero(values, bytes, absent);
}

// Returns the index of the first element that held a NaN, or NO_SLOT.
static size_t repair(const column *values, size_t page, void *bytes)
{
    size_t lanes = type_infos[values->type].float_lanes;
    size_t first_nan = NO_SLOT;
    EACH_BIT(stray_choices(values, bytes), i) {
        memset((uint8_t *)bytes + i * values->element_bytes, values->type == WORLD_BOOL, values->element_bytes);
    }
    EACH_BIT(absent_slots(values, page), i) {
        memset((uint8_t *)bytes + i * values->element_bytes, 0, values->element_bytes);
    }
    for (size_t i = lanes * PAGE_SLOTS; i > 0; i--) {
        float *number = (float *)bytes + i - 1;
        first_nan = isnan(*number) ? (i - 1) / lanes : first_nan;
        *number = finite_float(*number);
    }
    for (size_t i = values->type == WORLD_F64 ? PAGE_SLOTS : 0; i > 0; i--) {
        double *number = (double *)bytes + i - 1;
        first_nan = isnan(*number) ? i - 1 : first_nan;
        *number = finite_double(*number);
    }
    return first_nan;
}

static inline uint64_t plain_term(const store *self, column *values, size_t page, const void *bytes)
{
    size_t size = column_page_bytes(values);
    page_copy digests;
    if (type_infos[values->type].is_handle) {
        for (size_t i = 0; i < PAGE_SLOTS; i++) {
            const blob *handle = ((blob *const *)bytes)[i];
            digests.words[i] = handle != NULL ? handle->digest : 0;
        }
        bytes = digests.words;
        size = sizeof digests.words;
    }
    if (values->zero_digest == 0) {
        values->zero_digest = self->kernels->digest(column_zero_page, size);
    }
    uint64_t placed[2] = {self->kernels->digest(bytes, size), page};
    if (placed[0] == values->zero_digest && memcmp(bytes, column_zero_page, size) == 0) {
        return 0;
    }
    return XXH3_64bits_withSeed(placed, sizeof placed, values->key);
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
static uint64_t discount(const store *self, world_schema *schema, size_t mask_page, const uint64_t *words)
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
    repair(values, page, copy.bytes);
    return term_of(self, values, page, copy.bytes);
}

static inline void keep_term(column *values, size_t page, uint64_t term)
{
    values->sum += term - values->terms[page];
    values->terms[page] = term;
}

uint64_t hash_stray_slots(const column *values, size_t page)
{
    const uint8_t *bytes = column_page(values, page);
    uint64_t absent = absent_slots(values, page);
    uint64_t stray = stray_choices(values, bytes);
    EACH_BIT(absent_slots_are_zero(values, bytes, absent) ? 0 : absent, i) {
        stray |= absent_slots_are_zero(values, bytes, bit_of(i)) ? 0 : bit_of(i);
    }
    return stray;
}

void hash_repair_page(const store *self, column *values, size_t page)
{
    size_t nan = needs_repair(self, values, page) ? repair(values, page, column_edit(values, page)) : NO_SLOT;
    if (nan != NO_SLOT && values->first_nan == 0) {
        values->first_nan = table_id(values->schema->table, page * PAGE_SLOTS + nan);
    }
}

void hash_sound_page(const store *self, column *values, size_t page)
{
    keep_term(values, page, term_of(self, values, page, values->pages[page]));
    column_note_hashed(values, page);
}

// Scattered pages are not in the cache, so the next is fetched while this one is hashed.
static void prefetch_page(const column *values, size_t page)
{
    for (size_t offset = 0; offset < column_page_bytes(values); offset += 64) {
        __builtin_prefetch(values->pages[page] + offset);
    }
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

static void seal_column(const store *self, column *values, hash_nan_report *report, void *context)
{
    for (size_t page = next_unhashed(values, 0), next; page != NO_SLOT; page = next) {
        next = next_unhashed(values, page + 1);
        if (next != NO_SLOT) {
            prefetch_page(values, next);
        }
        hash_repair_page(self, values, page);
        hash_sound_page(self, values, page);
    }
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
            if (settled && !needs_repair(self, values, page)) {
                hash_sound_page(self, values, page);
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
