// Open addressing with linear probing, at most half full. Removal shifts later entries back, so there are no graves.

#include "base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 16 };

static size_t home_of(const map *table, uint64_t key)
{
    return (size_t)((key * 0x9e3779b97f4a7c15) >> (64 - __builtin_ctzll(table->capacity)));
}

static size_t place_of(const map *table, uint64_t key)
{
    size_t place = home_of(table, key);
    while (table->entries[place].value != 0 && table->entries[place].key != key) {
        place = (place + 1) & (table->capacity - 1);
    }
    return place;
}

uint64_t map_get(const map *table, uint64_t key)
{
    return table->count > 0 ? table->entries[place_of(table, key)].value : 0;
}

static void grow(map *table, size_t capacity)
{
    map old = *table;
    table->capacity = capacity;
    table->entries = memory_zeroed(table->capacity, sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value != 0) {
            table->entries[place_of(table, old.entries[i].key)] = old.entries[i];
        }
    }
    free(old.entries);
}

void map_reserve(map *table, size_t count)
{
    size_t capacity = table->capacity > 0 ? table->capacity : FIRST_CAPACITY;
    while (capacity / 2 <= count) {
        capacity *= 2;
    }
    if (capacity > table->capacity) {
        grow(table, capacity);
    }
}

void map_prefetch(const map *table, uint64_t key)
{
    if (table->capacity > 0) {
        __builtin_prefetch(&table->entries[home_of(table, key)]);
    }
}

static void remove_at(map *table, size_t hole)
{
    size_t wrap = table->capacity - 1;
    for (size_t place = (hole + 1) & wrap; table->entries[place].value != 0; place = (place + 1) & wrap) {
        size_t from_home = (place - home_of(table, table->entries[place].key)) & wrap;
        if (from_home >= ((place - hole) & wrap)) {
            table->entries[hole] = table->entries[place];
            hole = place;
        }
    }
    table->entries[hole] = (map_entry){0};
    table->count--;
}

void map_set(map *table, uint64_t key, uint64_t value)
{
    if (table->count >= table->capacity / 2) {
        grow(table, table->capacity > 0 ? table->capacity * 2 : FIRST_CAPACITY);
    }
    size_t place = place_of(table, key);
    bool present = table->entries[place].value != 0;
    if (value != 0) {
        table->entries[place] = (map_entry){key, value};
        table->count += !present;
    } else if (present) {
        remove_at(table, place);
    }
}

void map_free(map *table)
{
    free(table->entries);
    *table = (map){0};
}

uint64_t map_digest(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t map_digest_text(const char *text)
{
    return map_digest(text, strlen(text));
}
