// A tree is gathered into page masks, announced while it can still be read, and then cleared a page at a time.

#include "scene/delete.h"

#include "scene/resources.h"

// Marks the tree and lists its pages. A part that is already being deleted, by a call further up the stack, is cut
// loose and left to that call.
static size_t gather(world *w, scene *self, size_t top, slot_set *doomed)
{
    array_extend(&self->marks, self->links.count / PAGE_SLOTS);
    size_t count = 0;
    ARRAY(uint32_t) going = {0};
    array_push(&self->walk, (uint32_t)top);
    while (self->walk.count > 0) {
        size_t slot = array_pop(&self->walk);
        if (bitset_has(&w->dying, slot)) {
            array_push(&going, (uint32_t)slot);
            continue;
        }
        uint64_t *word = &self->marks.items[slot / PAGE_SLOTS];
        if (*word == 0) {
            array_push(doomed, (page_bits){.page = slot / PAGE_SLOTS});
        }
        *word |= bit_of(slot);
        count++;
        EACH_CHILD(&self->links, slot, child) {
            array_push(&self->walk, (uint32_t)child);
        }
    }
    ARRAY_EACH(doomed, word) {
        word->mask = self->marks.items[word->page];
        self->marks.items[word->page] = 0;
    }
    ARRAY_EACH(&going, slot) {
        parent_write(self, *slot, 0);
    }
    array_free(&going);
    return count;
}

static const world_field deleted_data[] = {DESCRIBE_IDENTITY_FIELDS};

const event_def entity_deleted_event = {"entity:deleted", "Once for each entity of a deleted subtree, its top first.",
                                        WORLD_FIELDS(deleted_data)};

static void announce_one(world *w, size_t slot)
{
    world_writer data = {0};
    if (!bitset_has(&w->unborn, slot) && events_begin(w, &entity_deleted_event, &data)) {
        describe_identity(w, table_id(w->store.entities, slot), &data);
        events_finish(w, &entity_deleted_event, &data);
    }
    runtime_release_entity(w, table_id(w->store.entities, slot));
}

// The top first, then the others in slot order.
static void announce(world *w, size_t top, slot_set *doomed)
{
    slot_set_sort(doomed);
    ARRAY_EACH(doomed, word) {
        *bitset_reach(&w->dying, word->page) |= word->mask;
    }
    announce_one(w, top);
    ARRAY_EACH(doomed, word) {
        EACH_BIT(word->mask & ~(word->page == top / PAGE_SLOTS ? bit_of(top) : 0), i) {
            announce_one(w, word->page * PAGE_SLOTS + i);
        }
    }
    ARRAY_EACH(doomed, word) {
        w->dying.items[word->page] &= ~word->mask;
    }
}

static size_t remove_tree(world *w, size_t top)
{
    scene *self = scene_of(w);
    slot_set doomed = {0};
    size_t count = gather(w, self, top, &doomed);
    if (runtime_watches_deletion(w) || world_is_heard(w, entity_deleted_event.name)) {
        announce(w, top, &doomed);
    }
    links_detach(&self->links, top);
    matrices_catch_up(self);
    ARRAY_EACH(&doomed, word) {
        matrices_drop(&self->matrices, word->page, word->mask);
        *bitset_reach(&w->unborn, word->page) &= ~word->mask;
    }
    table_remove(w->store.entities, doomed.items, doomed.count);
    matrices_forget(self, top);
    array_free(&doomed);
    return count;
}

size_t delete_tree(world *w, world_entity entity)
{
    size_t count = 0;
    if (runtime_is_alive(w, entity)) {
        PROBED(w, detailed, count = remove_tree(w, id_slot(entity)), WORLD_CAUSE_DELETION, .entity = entity);
    }
    return count;
}

void delete_detach_children(world *w, world_entity entity)
{
    slot_set children = {0};
    links_collect_children(&scene_of(w)->links, id_slot(entity), &children);
    ARRAY_EACH(&children, word) {
        EACH_BIT(word->mask, i) {
            // A listener may have moved or deleted it meanwhile.
            world_entity child = table_id(w->store.entities, word->page * PAGE_SLOTS + i);
            if (world_get_parent(w, child) == entity) {
                parent_set(w, child, 0, PARENT_KEEP_WORLD);
            }
        }
    }
    array_free(&children);
}

size_t world_delete_entity(world *w, world_entity entity, bool dispose)
{
    if (!runtime_may_write(w) || !runtime_check_alive(w, entity)) {
        return 0;
    }
    return dispose ? resources_delete_tree(w, entity) : delete_tree(w, entity);
}
