// The broad phase.

#include "physics/geometry/triples.h"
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

static uint64_t key_of(const node *a, const node *b)
{
    return pair_key(a->slot < b->slot ? a->slot : b->slot, a->slot < b->slot ? b->slot : a->slot);
}

void pairs_add(contact_set *self, node *a, node *b)
{
    uint64_t key = key_of(a, b);
    if (map_get(&self->pair_places, key) == 0) {
        pair fresh = a->slot < b->slot ? (pair){a, b} : (pair){b, a};
        fresh.row = a->row_count > 0 && b->row_count > 0 ? contacts_row_of(self, fresh.a, fresh.b, 0) : NO_ROW;
        a->pair_count++;
        b->pair_count++;
        array_push(&self->pairs, fresh);
        map_set(&self->pair_places, key, self->pairs.count);
    }
}

static void remove_pair(contact_set *self, size_t index)
{
    pair *place = &self->pairs.items[index];
    map_set(&self->pair_places, key_of(place->a, place->b), 0);
    place->a->pair_count--;
    place->b->pair_count--;
    *place = array_pop(&self->pairs);
    if (index < self->pairs.count) {
        map_set(&self->pair_places, key_of(place->a, place->b), index + 1);
    }
}

typedef struct search {
    physics *physics;
    node *from;
} search;

static void note_neighbour(void *item, void *context)
{
    const search *self = context;
    node *other = item;
    if ((node_is_awake(self->from) || node_is_awake(other)) && may_pair(self->from, other)) {
        map_prefetch(&self->physics->contacts.pair_places, key_of(self->from, other));
        array_push(&self->physics->scratch, other);
    }
}

// Most of the pairs exist already. The search runs to its end first, while the map's answers come from memory.
static void pair_with_neighbours(physics *self, node *from)
{
    solids_search(&self->mirror, SOLID_COLLIDER, &from->solids[SOLID_COLLIDER].fat, note_neighbour,
                  &(search){self, from});
    ARRAY_EACH(&self->scratch, other) {
        if (!crowds_withhold_pair(self, from, *other)) {
            pairs_add(&self->contacts, from, *other);
        }
    }
    self->scratch.count = 0;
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
        crowds_release(self);
    }
    for (node *each; (each = mirror_take(&self->mirror, LIST_ROUSED)) != NULL;) {
        mirror_list(&self->mirror, LIST_REFITTED, each);
        if (each->row_count > 0 && each->has[SOLID_COLLIDER] && node_is_awake(each)) {
            contacts_visit(self, each->id, pair_with_partner, each);
        }
    }
    for (node *each; (each = mirror_take(&self->mirror, LIST_REFITTED)) != NULL;) {
        if (each->solids[SOLID_COLLIDER].is_placed && self->mirror.awake.count > 0) {
            pair_with_neighbours(self, each);
        }
    }
}

void pairs_sift(contact_set *self, size_t first)
{
    for (size_t i = first; i < self->pairs.count;) {
        pair each = self->pairs.items[i];
        const solid *a = &each.a->solids[SOLID_COLLIDER];
        const solid *b = &each.b->solids[SOLID_COLLIDER];
        unsigned has_row = each.row != NO_ROW;
        unsigned is_near = (unsigned)(a->is_placed & b->is_placed) & lanes_overlap(&a->fat, &b->fat);
        unsigned may_touch = has_row | lanes_overlap(&a->reach, &b->reach);
        bool is_plainly_awake = each.a->is_awake | each.b->is_awake;
        if ((has_row | is_near) == 0 || !(is_plainly_awake || node_is_awake(each.a) || node_is_awake(each.b))) {
            remove_pair(self, i);
            continue;
        }

        // Whether a pair may touch cannot be predicted, so it is written in any case, and then counted or not.
        pair_list *list = &self->sifted[a->shape.kind * SHAPE_KINDS + b->shape.kind];
        array_push(list, each);
        list->count -= 1 - may_touch;
        i++;
    }
}
