// Thousands of bodies made at one point would have millions of pairs. So two colliders that are each deep in a throng
// make a new contact only if their slots are near, which is enough to push the throng apart.
//
// Whether a collider is in a throng follows from the state. Pairs only say when it is worth asking.

#include "physics/physics.h"

enum { NEAR_SLOTS = 4 };

typedef struct census {
    const node *host;
    vec3 centre;
    float radius;
    bounds box;
    uint32_t count;
} census;

static vec3 centre_of(const node *collider)
{
    const solid *own = &collider->solids[SOLID_COLLIDER];
    return placement_apply(&own->place, own->shape.centroid);
}

static void count_guest(void *item, void *context)
{
    census *self = context;
    const node *other = item;
    vec3 offset = minus(centre_of(other), self->centre);
    if (node_is_dynamic(other) && pairs_may_touch(self->host, other) &&
        dot(offset, offset) < self->radius * self->radius && ++self->count == THRONG) {
        self->box = (bounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}}; // ends the search
    }
}

bool throng_holds(const physics *self, node *collider)
{
    const solid *own = &collider->solids[SOLID_COLLIDER];
    if (collider->counted_in != self->step_count) {
        census taken = {collider, centre_of(collider), own->shape.inner_radius};
        if (own->is_placed && node_is_dynamic(collider)) {
            taken.box = bounds_grown((bounds){taken.centre, taken.centre}, taken.radius);
            solids_search(&self->mirror, SOLID_COLLIDER, &taken.box, count_guest, &taken);
        }
        collider->counted_in = self->step_count;
        collider->is_in_throng = taken.count >= THRONG;
    }
    return collider->is_in_throng;
}

bool throng_parts(const physics *self, node *a, node *b)
{
    bool are_near = a->slot <= b->slot + NEAR_SLOTS && b->slot <= a->slot + NEAR_SLOTS;
    return !are_near && throng_holds(self, a) && throng_holds(self, b);
}

void throng_release(physics *self)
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
