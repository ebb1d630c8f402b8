// Changing an entity's parent.

#include "scene/transform.h"

world_entity world_get_parent(const world *w, world_entity entity)
{
    const column *parents = entity_column(&w->store, ENTITY_PARENT);
    return entity_exists(&w->store, entity) ? COLUMN_GET(parents, world_entity, id_slot(entity)) : 0;
}

void parent_write(scene *self, size_t slot, world_entity parent)
{
    links_detach(&self->links, slot);
    if (parent != 0) {
        links_attach(&self->links, slot, id_slot(parent));
    }
    column_overwrite(entity_column(self->store, ENTITY_PARENT), slot, &parent, sizeof parent);
    if (bitset_has(&self->matrices.known, slot)) {
        matrices_catch_up(self);
        matrices_forget(self, slot);
    }
}

__attribute__((noinline)) static bool fail_cycle(world *w, world_entity entity, world_entity parent)
{
    if (parent == entity) {
        return world_fail(w, WORLD_CYCLE, "%s cannot be its own parent", entity_label_of(&w->store, entity).text);
    }
    return world_fail(w, WORLD_CYCLE, "%s cannot go under its own descendant, %s",
                      entity_label_of(&w->store, entity).text, entity_label_of(&w->store, parent).text);
}

static bool check_move(world *w, const scene *self, world_entity entity, world_entity parent)
{
    if (!runtime_is_alive(w, entity)) {
        return runtime_check_alive(w, entity);
    }
    if (parent != 0 && !runtime_is_alive(w, parent)) {
        return runtime_check_alive(w, parent);
    }
    if (parent == 0 || !links_is_within(&self->links, id_slot(parent), id_slot(entity))) {
        return true;
    }
    return fail_cycle(w, entity, parent);
}

__attribute__((noinline)) static bool local_keeping_world(world *w, world_entity entity, world_entity parent,
                                                          world_transform *local)
{
    scene *self = scene_of(w);
    if (parent == 0) {
        *local = world_get_pose(w, entity);
        return true;
    }
    orientation outer = *matrices_orientation(self, id_slot(parent));
    orientation own = *matrices_orientation(self, id_slot(entity));
    const world_matrix *known = self->matrices.items.items;
    return pose_under(&known[id_slot(entity)], &own, &known[id_slot(parent)], &outer, local) ||
           world_fail(w, WORLD_SINGULAR,
                      "%s has a scale of zero, so nothing under it can keep its world pose; set "
                      "preserveWorldTransform to false",
                      entity_label_of(&w->store, parent).text);
}

static const world_field reparented_data[] = {
    DESCRIBE_IDENTITY_FIELDS,
    {"parent", WORLD_ENTITY, "The new one; null is the scene root."},
    {"previous", WORLD_ENTITY, "The old one, likewise."},
};

const event_def entity_reparented_event = {"entity:reparented", "An entity's parent has changed.",
                                           WORLD_FIELDS(reparented_data)};

static void announce(world *w, world_entity entity, world_entity parent, size_t previous_slot)
{
    world_writer data = {0};
    if (events_begin(w, &entity_reparented_event, &data)) {
        describe_identity(w, entity, &data);
        world_write_id(&data, "parent", parent);
        world_write_id(&data, "previous", previous_slot != NO_SLOT ? table_id(w->store.entities, previous_slot) : 0);
        events_finish(w, &entity_reparented_event, &data);
    }
}

bool parent_set(world *w, world_entity entity, world_entity parent, parent_mode mode)
{
    scene *self = scene_of(w);
    size_t slot = id_slot(entity);
    transform_prefetch(self, slot);
    __builtin_prefetch(&COLUMN_GET(entity_column(self->store, ENTITY_PARENT), world_entity, slot));
    if (!check_move(w, self, entity, parent)) {
        return false;
    }
    size_t previous = links_parent(&self->links, slot);
    bool moves = previous != (parent != 0 ? id_slot(parent) : NO_SLOT);
    if (mode == PARENT_RESET) {
        transform_write(self, slot, &(const world_transform){.rotation.w = 1, .scale = {1, 1, 1}});
    } else if (mode == PARENT_KEEP_WORLD && moves) {
        world_transform local;
        if (!local_keeping_world(w, entity, parent, &local)) {
            return false;
        }
        transform_write(self, slot, &local);
    }
    if (self->awaiting->count > 0) {
        schema_remove(self->awaiting, slot / PAGE_SLOTS, bit_of(slot));
    }
    if (moves) {
        parent_write(self, slot, parent);
        if (!bitset_has(&w->unborn, slot)) {
            announce(w, entity, parent, previous);
        }
    }
    return true;
}

// As one function, a move is short enough for the CPU to begin the next while this one waits for memory.
__attribute__((flatten)) bool world_set_parent(world *w, world_entity entity, world_entity parent,
                                               bool preserve_world_transform)
{
    return runtime_may_write(w) &&
           parent_set(w, entity, parent, preserve_world_transform ? PARENT_KEEP_WORLD : PARENT_RESET);
}

// Climbs from each entity to one that is known to reach the root. A climb longer than the population is a cycle.
bool parents_check_state(world *w, scene *self)
{
    const world_schema *entities = w->store.entities->rows;
    const column *parents = entity_column(&w->store, ENTITY_PARENT);
    bitset rooted = {0};
    bool sound = true;
    for (size_t page = 0; sound && page < parents->page_count; page++) {
        for (size_t slot = page * PAGE_SLOTS; !column_page_is_unused(parents, page) && slot < (page + 1) * PAGE_SLOTS;
             slot++) {
            world_entity parent = COLUMN_GET(parents, world_entity, slot);
            sound &= parent == 0 || (schema_has(entities, slot) && entity_exists(&w->store, parent));
        }
    }
    for (size_t slot = 0; sound && slot < parents->page_limit * PAGE_SLOTS; slot++) {
        if (scene_parent_slot(self, slot) == NO_SLOT) {
            continue;
        }
        size_t steps = 0;
        for (size_t above = slot; sound && above != NO_SLOT && !bitset_has(&rooted, above);) {
            above = scene_parent_slot(self, above);
            sound = ++steps <= entities->count;
        }
        for (size_t above = slot; sound && steps > 0; steps--, above = scene_parent_slot(self, above)) {
            bitset_add(&rooted, above);
        }
    }
    array_free(&rooted);
    return sound || world_fail(w, WORLD_DAMAGED, "the state has a parent that is missing or its own ancestor");
}
