// Things found by name and listed in the order added. A zeroed registry is empty. It owns neither names nor items.

#ifndef BASE_REGISTRY_H
#define BASE_REGISTRY_H

#include "base/array.h"
#include "base/map.h"
#include "base/text.h"

typedef struct registry_entry {
    const char *name;
    void *item;
} registry_entry;

typedef struct registry {
    ARRAY(registry_entry) entries;
    map places; // a name's digest to its index plus 1
} registry;

// False if the name is taken.
bool registry_add(registry *names, const char *name, void *item);
void registry_remove(registry *names, const char *name);

// For large registries: room for this many names in all, and a hint that a name, unless NULL, is about to be used.
void registry_reserve(registry *names, size_t count);
void registry_prefetch(const registry *names, const char *name);

void *registry_find(const registry *names, const char *name);

// As registry_find, but fails with `unknown WHAT "name"` and the nearest name.
void *registry_require(const registry *names, const char *name, const char *what, world_error *error);

void registry_offer(const registry *names, text_guess *guess);
void registry_free(registry *names);

#endif
