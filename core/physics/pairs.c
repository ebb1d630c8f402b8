// The broad phase.

#include "physics/physics.h"

// A kinematic body that another carries would push it along for ever, and a character would hold down what it rides.
static bool is_carried_by(const node *body, const node *other)
{
    return body != NULL && body->body_type == BODY_KINEMATIC &&
           (body->carrier == other || (other != NULL && body->ridden == other));
}

static bool may_pair(const node *a, const node *b)
{
    return a->owner != b->owner && (a->layer & b->mask) != 0 && (b->layer & a->mask) != 0 &&
           a->solids[SOLID_COLLIDER].is_placed && b->solids[SOLID_COLLIDER].is_placed;
}

bool pairs_may_touch(const node *a, const node *b)
{
    return may_pair(a, b) && !is_carried_by(a->owner, b->owner) && !is_carried_by(b->owner, a->owner);
}

void pairs_add(contact_set *self, node *a, node *b)
{
    pair fresh = a->slot < b->slot ? (pair){a, b} : (pair){b, a};
    uint64_t key = pair_key(fresh.a->slot, fresh.b->slot);
    if (map_get(&self->pair_places, key) == 0) {
        fresh.row = a->row_count > 0 && b->row_count > 0 ? contacts_row_of(self, fresh.a, fresh.b, 0) : NO_ROW;
        a->pair_count++;
        b->pair_count++;
        array_push(&self->pairs, fresh);
        map_set(&self->pair_places, key, self->pairs.count);
    }
}

void pairs_remove(contact_set *self, size_t index)
{
    pair *place = &self->pairs.items[index];
    map_set(&self->pair_places, pair_key(place->a->slot, place->b->slot), 0);
    place->a->pair_count--;
    place->b->pair_count--;
    *place = array_pop(&self->pairs);
    if (index < self->pairs.count) {
        map_set(&self->pair_places, pair_key(place->a->slot, place->b->slot), index + 1);
    }
}

typedef struct search {
    physics *physics;
    node *from;
} search;

static void pair_with_neighbour(void *item, void *context)
{
    const search *self = context;
    node *other = item;
    if (!(node_is_awake(self->from) || node_is_awake(other)) || !may_pair(self->from, other)) {
        return;
    }
    if (throng_may_hold(self->from) && throng_parts(self->physics, self->from, other)) {
        mirror_list(&self->physics->mirror, LIST_THRONGED, self->from);
        mirror_list(&self->physics->mirror, LIST_THRONGED, other);
    } else {
        pairs_add(&self->physics->contacts, self->from, other);
    }
}

static void pair_with_partner(physics *self, uint32_t row, node *other, void *context)
{
    if (other != NULL && other != context) {
        pairs_add(&self->contacts, context, other);
    }
}

void pairs_update(physics *self)
{
    if (self->mirror.awake.count > 0) {
        throng_release(self);
    }
    for (node *each; (each = mirror_take(&self->mirror, LIST_ROUSED)) != NULL;) {
        mirror_list(&self->mirror, LIST_REFITTED, each);
        if (each->row_count > 0 && each->has[SOLID_COLLIDER] && node_is_awake(each)) {
            contacts_visit(self, each->id, pair_with_partner, each);
        }
    }
    for (node *each; (each = mirror_take(&self->mirror, LIST_REFITTED)) != NULL;) {
        if (each->solids[SOLID_COLLIDER].is_placed && self->mirror.awake.count > 0) {
            solids_search(&self->mirror, SOLID_COLLIDER, &each->solids[SOLID_COLLIDER].fat, pair_with_neighbour,
                          &(search){self, each});
        }
    }
}
