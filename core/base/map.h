// The hash map, from 64-bit keys to non-zero 64-bit values. A zeroed one is empty.
//
// Text is keyed by its digest, and whoever looks it up compares the text of what it finds.
// The order of `entries` depends on history, so no result may follow it.

#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct map_entry {
    uint64_t key;
    uint64_t value; // 0 in an empty entry
} map_entry;

typedef struct map {
    map_entry *entries;
    size_t count, capacity;
} map;

// 0 if the key is absent.
uint64_t map_get(const map *table, uint64_t key);

// A value of 0 removes the key.
void map_set(map *table, uint64_t key, uint64_t value);

// Makes room for this many keys in all.
void map_reserve(map *table, size_t count);

// Starts to fetch a key's place from memory, for a call that follows soon.
void map_prefetch(const map *table, uint64_t key);

void map_free(map *table);

// XXH3, 64 bits, no seed.
uint64_t map_digest(const void *bytes, size_t size);
uint64_t map_digest_text(const char *text);

#endif
