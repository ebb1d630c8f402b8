// Bodies that are inside one another would have contacts, and pairs, by the square of their number.
//
// Contacts are held down by counting them: two colliders that each have CROWD get no new one with each other. That
// cannot hold down pairs, which would be needed again as soon as a contact ended. So there is a stronger state, which
// lasts: a collider is in a throng while CROWD others have their centres in the largest ball inside it. Two such make
// a new contact only if their slots are near, which is enough to push the throng apart, and need no pair otherwise.
//
// Both follow from the state. Pairs only say when it is worth asking.

#include "physics/physics.h"

enum { CROWD = 32, NEAR_SLOTS = 4 };

typedef struct census {
    const node *host;
    vec3 centre;
    float radius;
    bounds box;
    uint32_t count;
} census;

static void count_guest(void *item, void *context)
{
    census *self = context;
    const node *other = item;
    vec3 offset = minus(solid_centroid(&other->solids[SOLID_COLLIDER]), self->centre);
    if (node_is_dynamic(other) && pairs_may_touch(self->host, other) &&
        dot(offset, offset) < self->radius * self->radius && ++self->count == CROWD) {
        self->box = (bounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}}; // ends the search
    }
}

static bool throng_holds(const physics *self, node *collider)
{
    const solid *own = &collider->solids[SOLID_COLLIDER];
    if (collider->counted_in != self->step_count) {
        census taken = {collider, solid_centroid(own), own->shape.inner_radius};
        if (own->is_placed && node_is_dynamic(collider)) {
            taken.box = bounds_grown((bounds){taken.centre, taken.centre}, taken.radius);
            solids_search(&self->mirror, SOLID_COLLIDER, &taken.box, count_guest, &taken);
        }
        collider->counted_in = self->step_count;
        collider->is_in_throng = taken.count >= CROWD;
    }
    return collider->is_in_throng;
}

static bool throng_parts(const physics *self, node *a, node *b)
{
    bool are_near = a->slot <= b->slot + NEAR_SLOTS && b->slot <= a->slot + NEAR_SLOTS;
    return !are_near && throng_holds(self, a) && throng_holds(self, b);
}

static bool lacks_pairs(const node *collider)
{
    return (collider->listed & 1U << LIST_THRONGED) != 0;
}

bool crowds_are_full(const node *a, const node *b)
{
    return a->row_count >= CROWD && b->row_count >= CROWD;
}

bool crowds_refuse_contact(const physics *self, node *a, node *b)
{
    const node *awake = node_is_awake(a) ? a : b;
    return crowds_are_full(a, b) || ((awake->pair_count >= CROWD || lacks_pairs(awake)) && throng_parts(self, a, b));
}

// To leave a pair out only saves memory, so no census is taken for the few dozen that any fast body in a heap has.
bool crowds_withhold_pair(physics *self, node *from, node *other)
{
    if (!(from->pair_count >= 2 * CROWD || lacks_pairs(from)) || !throng_parts(self, from, other)) {
        return false;
    }
    mirror_list(&self->mirror, LIST_THRONGED, from);
    mirror_list(&self->mirror, LIST_THRONGED, other);
    return true;
}

void crowds_release(physics *self)
{
    node_list *held = &self->mirror.lists[LIST_THRONGED];
    size_t kept = 0;
    ARRAY_EACH(held, each) {
        if (throng_holds(self, *each)) {
            held->items[kept++] = *each;
        } else {
            (*each)->listed &= ~(1U << LIST_THRONGED);
            mirror_list(&self->mirror, LIST_REFITTED, *each);
        }
    }
    held->count = kept;
}
