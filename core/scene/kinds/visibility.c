// An entity is visible unless it or an ancestor is hidden.

#include "scene/features.h"
#include "scene/kinds/kinds.h"

// Most trees are shallow, and climbing them is cheaper than keeping answers.
enum { SHORT_CLIMB = 32 };

static bool hides(const scene *self, size_t slot)
{
    return schema_has(self->visibility, slot) && COLUMN_GET(&self->visibility->columns[0], uint8_t, slot) == 0;
}

// Keeps the answer for all that it passes, so that asking about every link of a long chain takes linear time.
static bool climb_and_remember(scene *self, size_t from)
{
    sight *cache = &self->sight;
    if (entity_column(self->store, ENTITY_PARENT)->stamp > cache->seen || self->visibility->mask.stamp > cache->seen ||
        self->visibility->columns[0].stamp > cache->seen) {
        cache->shown.count = cache->hidden.count = 0;
        cache->seen = store_observe(self->store);
    }
    size_t top = from;
    while (top != NO_SLOT && !hides(self, top) && !bitset_has(&cache->shown, top) && !bitset_has(&cache->hidden, top)) {
        top = scene_parent_slot(self, top);
    }
    bool visible = top == NO_SLOT || bitset_has(&cache->shown, top);
    for (size_t slot = from; slot != top; slot = scene_parent_slot(self, slot)) {
        bitset_add(visible ? &cache->shown : &cache->hidden, slot);
    }
    return visible;
}

bool world_is_visible(world *w, world_entity entity)
{
    scene *self = scene_of(w);
    if (!entity_exists(&w->store, entity)) {
        return false;
    }
    size_t slot = self->visibility->count > 0 ? id_slot(entity) : NO_SLOT;
    for (size_t steps = 0; slot != NO_SLOT && !hides(self, slot); steps++) {
        if (steps == SHORT_CLIMB) {
            return climb_and_remember(self, slot);
        }
        slot = scene_parent_slot(self, slot);
    }
    return slot == NO_SLOT;
}

void visibility_install(world *w)
{
    static const world_field fields[] = {{"visible", WORLD_BOOL, "If false, its descendants are hidden too.", {1}}};
    static const data_kind kind = {{"visibility", "Whether clients show the entity.", WORLD_FIELDS(fields)}};
    scene_of(w)->visibility = kinds_add(w, &kind);
}
