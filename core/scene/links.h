// Each entity's children, as a doubly linked list: a cache of the parent column.
// The order within a list depends on history, so whatever users can see is sorted by slot first.

#ifndef SCENE_LINKS_H
#define SCENE_LINKS_H

#include "base/bits.h"

struct scene;

// Each is a slot plus 1, or 0 for none; so subtracting 1 from a size_t gives the slot or NO_SLOT.
typedef struct link {
    uint32_t first_child, next, previous;
    uint32_t parent; // as in the column, but here a move or a climb reads one cache line for each entity
} link;

typedef ARRAY(link) links;

static inline size_t links_first_child(const links *self, size_t slot)
{
    return (size_t)self->items[slot].first_child - 1;
}

static inline size_t links_parent(const links *self, size_t slot)
{
    return (size_t)self->items[slot].parent - 1;
}

static inline size_t links_next(const links *self, size_t slot)
{
    return (size_t)self->items[slot].next - 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared here
#define EACH_CHILD(self, parent, child)                                                                                \
    for (size_t child = links_first_child(self, parent); child != NO_SLOT; child = links_next(self, child))
// NOLINTEND(bugprone-macro-parentheses)

// For a slot that has just been taken.
static inline void links_reset(links *self, size_t slot)
{
    if (slot >= self->count) {
        array_extend(self, (slot / 64 + 1) * 64);
    }
    self->items[slot] = (link){0};
}

// Where a neighbour is missing, these two write to the slot's own link instead, which spares a branch that is hard to
// predict.
static inline void links_attach(links *self, size_t slot, size_t parent)
{
    link *items = self->items;
    uint32_t first = items[parent].first_child;
    items[first != 0 ? first - 1 : slot].previous = (uint32_t)slot + 1;
    items[parent].first_child = (uint32_t)slot + 1;
    items[slot].next = first;
    items[slot].previous = 0;
    items[slot].parent = (uint32_t)parent + 1;
}

static inline void links_detach(links *self, size_t slot)
{
    link *items = self->items;
    link own = items[slot];
    if (own.parent != 0) {
        link *before = &items[(own.previous != 0 ? own.previous : own.parent) - 1];
        *(own.previous != 0 ? &before->next : &before->first_child) = own.next;
        items[own.next != 0 ? own.next - 1 : slot].previous = own.previous;
        items[slot].parent = 0;
    }
}

// Adds the children to an empty set.
void links_collect_children(const links *self, size_t parent, slot_set *children);

// Whether `slot` is `ancestor` or below it. Costs the lesser of the slot's depth and the size of the ancestor's tree.
bool links_is_within(const links *self, size_t slot, size_t ancestor);

void links_rebuild(struct scene *self);
bool links_are_true(const struct scene *self);

#endif
