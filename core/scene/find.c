// Finds entities. The most selective part of the filter proposes slots, through an index, and the rest checks them.

#include "scene/players/disclosure.h"
#include "scene/scene.h"
#include "store/index.h"

typedef struct search {
    world *w;
    const world_filter *filter;
    ARRAY(const world_schema *) with; // the rarest first
    slot_set children, hosts;
} search;

static size_t propose(search *self, size_t from)
{
    const store *state = &self->w->store;
    if (self->filter->name != NULL) {
        return index_next_text(entity_column(state, ENTITY_NAME), self->filter->name, from);
    }
    if (self->filter->parent != 0) {
        return slot_set_next(&self->children, from);
    }
    if (self->filter->behaviour != NULL) {
        return slot_set_next(&self->hosts, from);
    }
    if (self->filter->tag != NULL) {
        return index_next_text(entity_column(state, ENTITY_TAGS), self->filter->tag, from);
    }
    return schema_next(self->with.count > 0 ? self->with.items[0] : state->entities->rows, from);
}

static bool accepts(const search *self, size_t slot)
{
    const store *state = &self->w->store;
    const world_filter *filter = self->filter;
    ARRAY_EACH(&self->with, schema) {
        if (!schema_has(*schema, slot)) {
            return false;
        }
    }
    if (filter->behaviour != NULL && slot_set_next(&self->hosts, slot) != slot) {
        return false;
    }
    world_entity parent = COLUMN_GET(entity_column(state, ENTITY_PARENT), world_entity, slot);
    return (filter->parent == 0 || parent == filter->parent) && (!filter->roots || parent == 0) &&
           (filter->tag == NULL ||
            index_value_holds(column_value(entity_column(state, ENTITY_TAGS), slot), filter->tag));
}

static bool is_shown(const search *self, world_entity entity)
{
    world_viewer viewer = self->filter->viewer;
    if (viewer.role == WORLD_ADMIN) {
        return true;
    }
    ARRAY_EACH(&self->with, schema) {
        if (!disclosure_shows(self->w, viewer, entity, disclosure_visibility(self->w, (*schema)->def.name))) {
            return false;
        }
    }
    return world_may_see_entity(self->w, viewer, entity);
}

static bool collect_hosts(search *self)
{
    const behaviour_kind *kind = behaviour_require_kind(self->w, self->filter->behaviour);
    if (kind == NULL) {
        return false;
    }
    EACH_ROW(kind->rows[SCOPE_ENTITY], row) {
        size_t slot = id_slot(COLUMN_GET(&kind->rows[SCOPE_ENTITY]->columns[BEHAVIOUR_ENTITY], world_entity, row));
        array_push(&self->hosts, (page_bits){slot / PAGE_SLOTS, bit_of(slot)});
    }
    slot_set_sort(&self->hosts);
    return true;
}

static bool prepare(search *self)
{
    for (const char *const *name = self->filter->with; name != NULL && *name != NULL; name++) {
        const world_schema *schema = store_require_component(&self->w->store, *name, &self->w->error);
        if (schema == NULL) {
            return false;
        }
        size_t place = self->with.count > 0 && schema->count < self->with.items[0]->count ? 0 : self->with.count;
        array_insert(&self->with, place, schema);
    }
    if (self->filter->name == NULL && world_exists(self->w, self->filter->parent)) {
        links_collect_children(&scene_of(self->w)->links, id_slot(self->filter->parent), &self->children);
    }
    return self->filter->behaviour == NULL || collect_hosts(self);
}

size_t world_find(world *w, const world_filter *filter, world_entity *found, size_t capacity)
{
    search self = {w, filter};
    size_t count = 0;
    size_t slot = prepare(&self) ? propose(&self, filter->after != 0 ? id_slot(filter->after) + 1 : 0) : NO_SLOT;
    for (; slot != NO_SLOT && count < capacity; slot = propose(&self, slot + 1)) {
        if (accepts(&self, slot) && is_shown(&self, table_id(w->store.entities, slot))) {
            found[count++] = table_id(w->store.entities, slot);
        }
    }
    array_free(&self.with);
    array_free(&self.children);
    array_free(&self.hosts);
    return count;
}
