// What a character's capsule touches. Each question is put to the colliders whose exact bounds it concerns, in slot
// order, so neither the tree's shape nor the size of the gathered region shows in the answer.

#include "physics/character/mover.h"

#define CLEARANCE 0.00075F // in metres: about the gap that a cast leaves
#define PROBE 0.01F        // how far behind an edge its top is looked for

enum { MAX_ESCAPES = 4 };

static const solid *solid_of(const node *collider)
{
    return &collider->solids[SOLID_COLLIDER];
}

static bounds shifted(bounds box, vec3 shift)
{
    return (bounds){plus(box.low, shift), plus(box.high, shift)};
}

static bool is_within(const mirror *view, const node *each, const node *top)
{
    while (each != NULL && each->depth > top->depth) {
        each = mirror_find(view, each->parent);
    }
    return each == top;
}

static obstacle obstacle_of(const surroundings *near, node *collider)
{
    const node *body = collider->owner;
    vec3 shift = body != NULL && body->slot < near->shifts.count ? near->shifts.items[body->slot] : (vec3){0};
    const solid *own = solid_of(collider);
    obstacle made = {collider, own->place, shifted(own->box, shift)};
    made.place.origin = plus(made.place.origin, shift);
    return made;
}

static void note_obstacle(void *item, void *context)
{
    surroundings *near = context;
    node *other = item;
    if ((other->layer & near->centre->mask) != 0 && (near->centre->layer & other->mask) != 0 &&
        !is_within(near->mirror, other, near->centre)) {
        array_push(&near->obstacles, obstacle_of(near, other));
    }
}

static int compare_slots(const void *first, const void *second)
{
    uint32_t a = ((const obstacle *)first)->collider->slot;
    uint32_t b = ((const obstacle *)second)->collider->slot;
    return (a > b) - (a < b);
}

// Takes in more than is asked for, so that one search usually serves a character's whole tick.
static void gather(const mover *self, const bounds *box)
{
    surroundings *near = self->near;
    if (near->centre == self->character && bounds_contain(&near->region, box)) {
        return;
    }
    near->centre = self->character;
    near->region = bounds_grown(*box, solid_of(self->character)->shape.radius / 2);
    near->region.low.y -= 2 * self->step_height;
    near->obstacles.count = 0;
    bounds searched = bounds_grown(near->region, near->longest_shift + CONTACT_MARGIN);
    solids_search(near->mirror, SOLID_COLLIDER, &searched, note_obstacle, near);
    array_sort(&near->obstacles, compare_slots);
}

static placement place_of(const mover *self)
{
    placement place = solid_of(self->character)->place;
    place.origin = plus(place.origin, self->shift);
    return place;
}

static bool is_ignored(const mover *self, const node *collider)
{
    return self->ignored != NULL &&
           (collider == self->ignored || (collider->owner != NULL && collider->owner == self->ignored->owner));
}

touch mover_advance(mover *self, vec3 way)
{
    const solid *own = solid_of(self->character);
    placement start = place_of(self);
    bounds swept = bounds_swept(shifted(own->box, self->shift), way);
    gather(self, &swept);
    touch first = {.fraction = 1};
    ARRAY_EACH(&self->near->obstacles, each) {
        const shape *target = &solid_of(each->collider)->shape;
        shape_hit hit;
        if (!bounds_overlap(&swept, &each->box) || is_ignored(self, each->collider) ||
            !shape_cast(&own->shape, &start, way, target, &each->place, &hit)) {
            continue;
        }
        // It may leave what it overlaps, but another part of a mesh could lie beyond. Of two that it touches at once,
        // the one that faces it counts.
        float facing = dot(hit.normal, way);
        if ((facing < 0 || target->kind == SHAPE_MESH) &&
            (hit.fraction < first.fraction || (hit.fraction == first.fraction && facing < dot(first.normal, way)))) {
            first = (touch){each->collider, hit.fraction, hit.point, hit.normal};
        }
    }
    self->shift = along(self->shift, way, first.fraction);
    return first;
}

vec3 mover_surface(const mover *self, const touch *at)
{
    obstacle other = obstacle_of(self->near, at->collider);
    vec3 above = along(at->point, world_vec3_normalize(level(at->normal)), -PROBE);
    above.y += 2 * PROBE;
    shape_hit hit;
    bool is_found = shape_ray(&solid_of(at->collider)->shape, &other.place, above, (vec3){0, -4 * PROBE, 0}, &hit);
    return is_found && hit.fraction > 0 ? hit.normal : at->normal;
}

// The solver lets a body sink a little into what it presses on, and that must not shove the character along.
static vec3 way_out_of(const mover *self, const obstacle *other)
{
    const shape *own = &solid_of(self->character)->shape;
    const shape *target = &solid_of(other->collider)->shape;
    placement place = place_of(self);
    if (!shapes_overlap(own, &place, target, &other->place)) {
        return (vec3){0};
    }
    manifold manifolds[MAX_MANIFOLDS];
    size_t count = shapes_collide(own, &place, target, &other->place, CLEARANCE, manifolds);
    float deepest = node_is_dynamic(other->collider) ? -CONTACT_MARGIN : CLEARANCE;
    vec3 way = {0};
    for (const manifold *each = manifolds; each < manifolds + count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            if (each->points[i].separation < deepest) {
                deepest = each->points[i].separation;
                way = times(each->normal, deepest - CLEARANCE);
            }
        }
    }
    return way;
}

// The way out of a body is itself a sweep, so that nothing can squeeze the character through a wall.
void mover_leave_overlaps(mover *self)
{
    const solid *own = solid_of(self->character);
    for (int round = 0; round < MAX_ESCAPES; round++) {
        vec3 before = self->shift;
        bounds box = shifted(own->box, self->shift);
        gather(self, &box);
        vec3 shove = {0};
        const node *shover = NULL;
        ARRAY_EACH(&self->near->obstacles, each) {
            vec3 way = bounds_overlap(&box, &each->box) ? way_out_of(self, each) : (vec3){0};
            if (node_is_static(each->collider)) {
                self->shift = plus(self->shift, way);
            } else if (dot(way, way) > dot(shove, shove)) {
                shove = way;
                shover = each->collider;
            }
        }
        if (shover != NULL) {
            self->ignored = shover;
            mover_drift(self, shove);
            self->ignored = NULL;
        }
        if (is_zero(minus(self->shift, before))) {
            return;
        }
    }
}
