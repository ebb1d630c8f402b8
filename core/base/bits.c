#include "base/bits.h"

// The index of the first word whose page is not before `page`.
static size_t place_of(const slot_set *set, size_t page)
{
    size_t low = 0;
    size_t high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].page < page) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void slot_set_add(slot_set *set, size_t slot)
{
    size_t place = place_of(set, slot / 64);
    if (place == set->count || set->items[place].page != slot / 64) {
        array_insert(set, place, (page_bits){.page = slot / 64});
    }
    set->items[place].mask |= bit_of(slot);
}

void slot_set_remove(slot_set *set, size_t slot)
{
    size_t place = place_of(set, slot / 64);
    if (place < set->count && set->items[place].page == slot / 64) {
        set->items[place].mask &= ~bit_of(slot);
        if (set->items[place].mask == 0) {
            array_remove(set, place);
        }
    }
}

size_t slot_set_next(const slot_set *set, size_t from)
{
    for (size_t place = place_of(set, from / 64); place < set->count; place++) {
        const page_bits *word = &set->items[place];
        uint64_t mask = word->page == from / 64 ? word->mask & ~(bit_of(from) - 1) : word->mask;
        if (mask != 0) {
            return word->page * 64 + bit_lowest(mask);
        }
    }
    return NO_SLOT;
}

static int compare_pages(const void *a, const void *b)
{
    size_t first = ((const page_bits *)a)->page;
    size_t second = ((const page_bits *)b)->page;
    return (first > second) - (first < second);
}

void slot_set_sort(slot_set *set)
{
    array_sort(set, compare_pages);
    size_t kept = 0;
    ARRAY_EACH(set, word) {
        if (kept > 0 && set->items[kept - 1].page == word->page) {
            set->items[kept - 1].mask |= word->mask;
        } else {
            set->items[kept++] = *word;
        }
    }
    set->count = kept;
}
