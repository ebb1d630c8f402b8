#include "base/registry.h"

bool registry_add(registry *names, const char *name, void *item)
{
    uint64_t digest = map_digest_text(name);
    if (map_get(&names->places, digest) != 0) {
        return false;
    }
    array_push(&names->entries, (registry_entry){name, item});
    map_set(&names->places, digest, names->entries.count);
    return true;
}

void registry_remove(registry *names, const char *name)
{
    uint64_t digest = map_digest_text(name);
    size_t place = map_get(&names->places, digest);
    if (place == 0) {
        return;
    }
    map_set(&names->places, digest, 0);
    array_remove(&names->entries, place - 1);
    for (; place <= names->entries.count; place++) {
        map_set(&names->places, map_digest_text(names->entries.items[place - 1].name), place);
    }
}

void registry_reserve(registry *names, size_t count)
{
    map_reserve(&names->places, count);
}

void registry_prefetch(const registry *names, const char *name)
{
    if (name != NULL) {
        map_prefetch(&names->places, map_digest_text(name));
    }
}

void *registry_find(const registry *names, const char *name)
{
    size_t place = names->entries.count > 0 ? map_get(&names->places, map_digest_text(name)) : 0;
    if (place == 0) {
        return NULL;
    }
    const registry_entry *entry = &names->entries.items[place - 1];
    return text_equal(entry->name, name) ? entry->item : NULL;
}

void *registry_require(const registry *names, const char *name, const char *what, world_error *error)
{
    void *item = registry_find(names, name);
    if (item == NULL) {
        text_guess guess = {.wanted = name};
        registry_offer(names, &guess);
        world_error_set(error, WORLD_INVALID, "unknown %s \"%.100s\"", what, name);
        text_guess_suggest(&guess, error);
    }
    return item;
}

void registry_offer(const registry *names, text_guess *guess)
{
    ARRAY_EACH(&names->entries, entry) {
        text_guess_offer(guess, entry->name);
    }
}

void registry_free(registry *names)
{
    array_free(&names->entries);
    map_free(&names->places);
}
