#include "scene/scene.h"

enum { SHORT_CLIMB = 16 };

void links_collect_children(const links *self, size_t parent, slot_set *children)
{
    EACH_CHILD(self, parent, child) {
        array_push(children, (page_bits){child / PAGE_SLOTS, bit_of(child)});
    }
    slot_set_sort(children);
}

// The next slot of a depth-first walk through the tree under `top`, or NO_SLOT.
static size_t walk_on(const links *self, size_t slot, size_t top)
{
    if (links_first_child(self, slot) != NO_SLOT) {
        return links_first_child(self, slot);
    }
    while (slot != top && links_next(self, slot) == NO_SLOT) {
        slot = links_parent(self, slot);
    }
    return slot != top ? links_next(self, slot) : NO_SLOT;
}

// A descendant n steps below needs a tree of more than n entities. So a long climb may stop when a walk through that
// tree, at the same pace, runs out; and a long chain links up in about linear time, whatever the order.
bool links_is_within(const links *self, size_t slot, size_t ancestor)
{
    if (links_first_child(self, ancestor) == NO_SLOT) {
        return slot == ancestor;
    }
    for (size_t steps = 0; steps < SHORT_CLIMB && slot != NO_SLOT && slot != ancestor; steps++) {
        slot = links_parent(self, slot);
    }
    for (size_t walker = ancestor; slot != NO_SLOT && walker != NO_SLOT; walker = walk_on(self, walker, ancestor)) {
        if (slot == ancestor) {
            return true;
        }
        slot = links_parent(self, slot);
    }
    return false;
}

void links_rebuild(scene *self)
{
    const column *alive = &self->store->entities->rows->mask;
    size_t pages = mask_page_limit(alive) * PAGE_SLOTS;
    while (pages > 0 && mask_word(alive, pages - 1) == 0) {
        pages--;
    }
    self->links.count = 0;
    array_extend(&self->links, pages * PAGE_SLOTS);
    size_t with_parents = entity_column(self->store, ENTITY_PARENT)->page_limit;
    for (size_t slot = 0; slot < pages * PAGE_SLOTS && slot < with_parents * PAGE_SLOTS; slot++) {
        if (scene_parent_slot(self, slot) != NO_SLOT) {
            links_attach(&self->links, slot, scene_parent_slot(self, slot));
        }
    }
}

bool links_are_true(const scene *self)
{
    size_t listed = 0;
    size_t parented = 0;
    const world_schema *entities = self->store->entities->rows;
    EACH_ROW(entities, slot) {
        parented += scene_parent_slot(self, slot) != NO_SLOT;
        if (links_parent(&self->links, slot) != scene_parent_slot(self, slot)) {
            return false;
        }
        size_t previous = NO_SLOT;
        EACH_CHILD(&self->links, slot, child) {
            if (scene_parent_slot(self, child) != slot || (size_t)self->links.items[child].previous - 1 != previous ||
                ++listed > entities->count) {
                return false;
            }
            previous = child;
        }
    }
    return listed == parented;
}
