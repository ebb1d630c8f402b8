// Contacts look ahead by a quarter of a shape's thickness. A body that goes farther in a tick is cast along its way,
// and stopped at the first thing that it would pass into. It keeps its velocity, so the next tick's contact takes the
// blow. A mesh has no inside that would push a body back, so one that has sunk into a mesh is cast however slow it is.

#include "physics/physics.h"

typedef struct sweep {
    const physics *physics;
    const node *part;
    vec3 way;
    float fraction;
    vec3 carried; // how far the thing that is hit has moved
    uint32_t slot;
} sweep;

// Whatever a body slides along, its shape touches from the start. So a small ball at its heart says whether it would
// really pass into something, and only then does the whole shape say where to stop.
static void try_target(void *item, void *context)
{
    sweep *self = context;
    const node *other = item;
    const solid *own = &self->part->solids[SOLID_COLLIDER];
    const solid *target = &other->solids[SOLID_COLLIDER];
    bounds swept = bounds_swept(own->box, self->way);
    if (!bounds_overlap(&swept, &target->box) || !pairs_may_touch(self->part, other) ||
        joints_exempt(self->physics, self->part, other)) {
        return;
    }
    vec3 carried = self->physics->solver.bodies.items[other->owner != NULL ? other->owner->motion : 0].shift;
    vec3 way = minus(self->way, carried);
    shape heart = shape_sphere(greater(own->shape.inner_radius / 4, SHAPE_SMALLEST));
    placement start = {solid_centroid(own), own->place.axes};
    shape_hit inner;
    shape_hit outer;
    if (!shape_cast(&heart, &start, way, &target->shape, &target->place, &inner)) {
        return;
    }

    // A body that has sunk as far as its heart may still slide or leave, but its middle may not cross over.
    if (inner.fraction == 0 &&
        (node_is_dynamic(other) || !shape_ray(&target->shape, &target->place, start.origin, times(way, 2), &outer) ||
         outer.fraction == 0)) {
        return;
    }
    bool is_clear =
        shape_cast(&own->shape, &own->place, way, &target->shape, &target->place, &outer) && outer.fraction > 0;
    float fraction = is_clear ? lesser(outer.fraction, inner.fraction) : inner.fraction;
    if (fraction < self->fraction || (fraction == self->fraction && other->slot < self->slot)) {
        *self = (sweep){self->physics, self->part, self->way, fraction, carried, other->slot};
    }
}

static sweep sweep_body(const physics *self, const motion_record *motion, vec3 way)
{
    sweep best = {self, .way = way, .fraction = 1};
    EACH_NODE(&self->mirror, &motion->body->parts, part) {
        const solid *own = &part->solids[SOLID_COLLIDER];
        if (own->is_placed &&
            (motion->is_sunk || 4 * dot(way, way) > own->shape.inner_radius * own->shape.inner_radius)) {
            bounds swept = bounds_swept(own->box, way);
            best.part = part;
            solids_search(&self->mirror, SOLID_COLLIDER, &swept, try_target, &best);
        }
    }
    return best;
}

void continuous_note_depth(physics *self, const node *collider, const manifold *manifolds, size_t count)
{
    float most_depth = collider->solids[SOLID_COLLIDER].shape.inner_radius / 4;
    for (const manifold *each = manifolds; each < manifolds + count && node_is_awake(collider); each++) {
        for (size_t i = 0; i < each->count; i++) {
            self->motions.items[collider->owner->motion].is_sunk |= each->points[i].separation < -most_depth;
        }
    }
}

void continuous_clamp(physics *self)
{
    ARRAY(sweep) stops = {0};
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        const motion_record *motion = &self->motions.items[i];
        vec3 way = self->solver.bodies.items[i].shift;
        if ((dot(way, way) > motion->safe_way * motion->safe_way || motion->is_sunk) && motion->body->is_awake) {
            sweep best = sweep_body(self, motion, way);
            if (best.fraction < 1) {
                array_push(&stops, best);
            }
        }
    }
    ARRAY_EACH(&stops, stop) {
        solver_body *body = &self->solver.bodies.items[stop->part->owner->motion];
        body->shift = along(stop->carried, minus(stop->way, stop->carried), stop->fraction);
        // One that cannot move at all needs its turn to get free.
        body->turn = times(body->turn, stop->fraction > 0 ? stop->fraction : 1);
        body->velocity = along(body->velocity, body->acceleration, (stop->fraction - 1) * self->dt);
    }
    array_free(&stops);
}
