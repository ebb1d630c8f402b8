#include "scene/scene.h"

// Most trees are shallow, and climbing them is cheaper than keeping answers.
enum { SHORT_CLIMB = 32 };

static bool has_changed(const world_schema *schema, uint64_t seen)
{
    return schema != NULL && (schema->mask.stamp > seen || schema->columns[0].stamp > seen);
}

static bool climb_and_remember(sight *cache, scene *objects, const sight_rule *rule, size_t from)
{
    const column *parents = entity_column(objects->store, ENTITY_PARENT);
    if (parents->stamp > cache->seen || has_changed(rule->reads[0], cache->seen) ||
        has_changed(rule->reads[1], cache->seen)) {
        sight_forget(cache);
        cache->seen = store_observe(objects->store);
    }
    size_t top = from;
    while (top != NO_SLOT && !rule->hides(rule->context, top) && !bitset_has(&cache->shown, top) &&
           !bitset_has(&cache->hidden, top)) {
        top = scene_parent_slot(objects, top);
    }
    bool shown = top == NO_SLOT || bitset_has(&cache->shown, top);
    for (size_t slot = from; slot != top; slot = scene_parent_slot(objects, slot)) {
        bitset_add(shown ? &cache->shown : &cache->hidden, slot);
    }
    return shown;
}

bool sight_reaches(sight *cache, scene *objects, const sight_rule *rule, size_t slot)
{
    for (size_t steps = 0; slot != NO_SLOT && !rule->hides(rule->context, slot); steps++) {
        if (steps == SHORT_CLIMB) {
            return climb_and_remember(cache, objects, rule, slot);
        }
        slot = scene_parent_slot(objects, slot);
    }
    return slot == NO_SLOT;
}

void sight_forget(sight *cache)
{
    cache->shown.count = cache->hidden.count = 0;
}

void sight_free(sight *cache)
{
    array_free(&cache->shown);
    array_free(&cache->hidden);
}
