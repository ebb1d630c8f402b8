// Sets of slots, 64 to a word. Word n holds the slots of page n.

#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

#define NO_SLOT SIZE_MAX

static inline uint64_t bit_of(size_t slot)
{
    return (uint64_t)1 << (slot % 64);
}

static inline size_t bit_lowest(uint64_t word)
{
    return (size_t)__builtin_ctzll(word);
}

static inline size_t bit_count(uint64_t word)
{
    return (size_t)__builtin_popcountll(word);
}

// Visits the index of each bit that is set in `word` when the loop begins, lowest first.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define EACH_BIT(word, index)                                                                                          \
    for (uint64_t index##_left = (word), index = 0; index##_left != 0 && (index = bit_lowest(index##_left), true);     \
         index##_left &= index##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

// Dense: a word for every page up to the last one used. A zeroed one is empty.
typedef ARRAY(uint64_t) bitset;

static inline uint64_t bitset_word(const bitset *bits, size_t page)
{
    return page < bits->count ? bits->items[page] : 0;
}

static inline bool bitset_has(const bitset *bits, size_t slot)
{
    return (bitset_word(bits, slot / 64) & bit_of(slot)) != 0;
}

static inline uint64_t *bitset_reach(bitset *bits, size_t page)
{
    if (page >= bits->count) {
        array_extend(bits, page + 1);
    }
    return &bits->items[page];
}

static inline void bitset_add(bitset *bits, size_t slot)
{
    *bitset_reach(bits, slot / 64) |= bit_of(slot);
}

static inline void bitset_remove(bitset *bits, size_t slot)
{
    if (slot / 64 < bits->count) {
        bits->items[slot / 64] &= ~bit_of(slot);
    }
}

typedef struct page_bits {
    size_t page;
    uint64_t mask;
} page_bits;

// Sparse: only the words that are not empty, in page order. A zeroed one is empty.
typedef ARRAY(page_bits) slot_set;

void slot_set_add(slot_set *set, size_t slot);
void slot_set_remove(slot_set *set, size_t slot);

// The first slot at or after `from`, or NO_SLOT.
size_t slot_set_next(const slot_set *set, size_t from);

// Puts words that were pushed in any order into page order, and merges those of one page.
void slot_set_sort(slot_set *set);

#endif
