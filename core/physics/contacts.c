// The narrow phase: from pairs to contacts, each with the impulses that its points ended the last tick with.

#include "physics/physics.h"

// Two colliders that both have this many contacts get none with each other. Only bodies inside one another come to it.
enum { CROWD = 32, FEATURE_BITS = 12, PAIRS_AHEAD = 4 };

#define SAME_SURFACE 0.8F // the cosine of 37°

static bool is_crowded(const node *a, const node *b)
{
    return a->row_count >= CROWD && b->row_count >= CROWD;
}

static bool is_refused(const physics *self, const pair *each)
{
    return each->row == NO_ROW &&
           (is_crowded(each->a, each->b) ||
            (throng_may_hold(node_is_awake(each->a) ? each->a : each->b) && throng_parts(self, each->a, each->b)));
}

static uint32_t motion_of(const node *collider)
{
    return collider->owner != NULL ? collider->owner->motion : SOLVER_GROUND;
}

static size_t collide_within(const pair *each, float distance, manifold *manifolds)
{
    const solid *a = &each->a->solids[SOLID_COLLIDER];
    const solid *b = &each->b->solids[SOLID_COLLIDER];
    return shapes_collide(&a->shape, &a->place, &b->shape, &b->place, CONTACT_MARGIN + distance, manifolds);
}

// Adds the farther points of the surfaces that already push. Other surfaces may only be passed, and are left out.
static size_t look_farther(const pair *each, float distance, manifold *manifolds, size_t count)
{
    manifold wider[MAX_MANIFOLDS];
    size_t wider_count = collide_within(each, distance, wider);
    size_t kept = 0;
    for (size_t i = 0; i < wider_count; i++) {
        bool is_alike = false;
        for (size_t j = 0; j < count; j++) {
            is_alike |= dot(wider[i].normal, manifolds[j].normal) > SAME_SURFACE;
        }
        wider[kept] = wider[i];
        kept += is_alike;
    }
    memcpy(manifolds, wider, kept * sizeof *wider);
    return kept > 0 ? kept : count;
}

// A contact looks ahead by as much as its bodies may close in the tick. Farther than their travel, it would catch on
// things that they only pass. But a thin body that strikes with one end swings the other in, at up to twice its speed.
static size_t find_manifolds(const physics *self, const pair *each, manifold *manifolds)
{
    const solid *a = &each->a->solids[SOLID_COLLIDER];
    const solid *b = &each->b->solids[SOLID_COLLIDER];
    if (!bounds_overlap(&a->reach, &b->reach) || !pairs_may_touch(each->a, each->b) ||
        joints_exempt(self, each->a, each->b) || is_refused(self, each)) {
        return 0;
    }
    const motion_record *first = &self->motions.items[motion_of(each->a)];
    const motion_record *second = &self->motions.items[motion_of(each->b)];
    float turning = first->turning + second->turning;
    float closing = (length(minus(first->velocity, second->velocity)) + turning) * self->dt;
    float travel = first->travel + second->travel;
    size_t count = collide_within(each, lesser(closing + (first->ahead + second->ahead), travel), manifolds);
    float swing = 2 * lesser(closing, first->overhang + second->overhang);
    bool is_too_fast = closing > 1.01F * travel && swing > travel;
    return count > 0 && is_too_fast ? look_farther(each, swing, manifolds, count) : count;
}

// The rest is filled in by get_ready and the solver; clearing it first would cost more than that does.
static void add_found(contact_set *set, const pair *each, const manifold *points, uint32_t row, uint32_t part)
{
    array_reserve(&set->found, set->found.count + 1);
    contact *found = &set->found.items[set->found.count++];
    found->manifold = *points;
    memset(found->impulses, 0, sizeof found->impulses);
    found->total_impulse = 0;
    found->row = row;
    found->part = part;
    found->a = each->a;
    found->b = each->b;
}

static void collide(physics *self, const pair *each)
{
    contact_set *set = &self->contacts;
    manifold manifolds[MAX_MANIFOLDS];
    size_t count = find_manifolds(self, each, manifolds);
    if (count == 0 && each->row == NO_ROW) {
        return;
    }
    uint32_t row = each->row;
    bool has_one_part = count == 1 && each->a->solids[SOLID_COLLIDER].shape.kind != SHAPE_MESH &&
                        each->b->solids[SOLID_COLLIDER].shape.kind != SHAPE_MESH;
    for (uint32_t part = 0; part < count || row != NO_ROW;) {
        if (part < count) {
            add_found(set, each, &manifolds[part], row, part);
        } else {
            array_push(&set->doomed, row);
        }
        part++;
        row = row != NO_ROW && part < MAX_MANIFOLDS && !has_one_part ? contacts_row_of(set, each->a, each->b, part)
                                                                     : NO_ROW;
    }
    node *sleeper = node_is_awake(each->a) ? each->b : each->a;
    if (node_is_dynamic(sleeper) && !node_is_awake(sleeper)) {
        array_push(&self->scratch, sleeper);
    }
}

static bool is_worth_keeping(const pair *each)
{
    const solid *a = &each->a->solids[SOLID_COLLIDER];
    const solid *b = &each->b->solids[SOLID_COLLIDER];
    return (node_is_awake(each->a) || node_is_awake(each->b)) &&
           (each->row != NO_ROW || (a->is_placed && b->is_placed && bounds_overlap(&a->fat, &b->fat)));
}

// Pairs and contacts are in no order, so each would wait for memory.
static void prefetch(const void *start, const void *end)
{
    for (const char *line = start; line < (const char *)end; line += 64) {
        __builtin_prefetch(line);
    }
}

// Nothing wakes until the round is over, so the order of the pairs does not matter.
size_t contacts_collide(physics *self, size_t first)
{
    contact_set *set = &self->contacts;
    for (size_t i = first; i < set->pairs.count;) {
        if (i + PAIRS_AHEAD < set->pairs.count) {
            const pair *next = &set->pairs.items[i + PAIRS_AHEAD];
            prefetch(next->a, &next->a->solids[SOLID_ZONE]);
            prefetch(next->b, &next->b->solids[SOLID_ZONE]);
        }
        if (is_worth_keeping(&set->pairs.items[i])) {
            collide(self, &set->pairs.items[i++]);
        } else {
            pairs_remove(set, i);
        }
    }
    while (self->scratch.count > 0) {
        sleep_wake(self, array_pop(&self->scratch));
    }
    return set->pairs.count;
}

// Rows

static uint64_t packed_features(const manifold *points)
{
    uint64_t packed = points->count;
    for (size_t i = 0; i < MANIFOLD_POINTS; i++) {
        packed = packed << FEATURE_BITS | (points->features[i] & ((1U << FEATURE_BITS) - 1));
    }
    return packed;
}

static uint32_t feature_at(uint64_t packed, size_t point)
{
    return (uint32_t)(packed >> (MANIFOLD_POINTS - 1 - point) * FEATURE_BITS) & ((1U << FEATURE_BITS) - 1);
}

// What the points that are gone were bearing is shared among those that are new.
static void match_points(contact *each, uint64_t old, const float *impulses)
{
    uint64_t now = packed_features(&each->manifold);
    float left[MANIFOLD_POINTS];
    memcpy(left, impulses, sizeof left);
    uint64_t unclaimed = bit_of((old >> MANIFOLD_POINTS * FEATURE_BITS) % (MANIFOLD_POINTS + 1)) - 1;
    uint64_t fresh = 0;
    for (size_t i = 0; i < each->manifold.count; i++) {
        fresh |= each->manifold.points[i].separation < SHAPE_SLOP ? bit_of(i) : 0;
        EACH_BIT(unclaimed, j) {
            if (feature_at(old, j) == feature_at(now, i)) {
                each->impulses[i] = left[j];
                left[j] = 0;
                unclaimed &= ~bit_of(j);
                fresh &= ~bit_of(i);
                break;
            }
        }
    }
    EACH_BIT(fresh, i) {
        each->impulses[i] = ((left[0] + left[1]) + (left[2] + left[3])) / (float)bit_count(fresh);
    }
}

static vec3 arm_of(const physics *self, uint32_t index, vec3 point)
{
    const motion_record *motion = &self->motions.items[index];
    return motion->body != NULL ? minus(minus(point, motion->body->pose.position), motion->centre) : (vec3){0};
}

static void get_ready(const physics *self, contact *each)
{
    const column *fields = self->contacts.rows->columns;
    const float *impulses = column_at(&fields[CONTACT_IMPULSES], each->row);
    uint64_t old = COLUMN_GET(&fields[CONTACT_FEATURES], uint64_t, each->row);
    if (old == packed_features(&each->manifold)) {
        memcpy(each->impulses, impulses, sizeof each->impulses);
    } else {
        match_points(each, old, impulses);
    }
    const float *friction = column_at(&fields[CONTACT_FRICTION], each->row);
    each->friction_impulse = (vec3){friction[0], friction[1], friction[2]};
    each->twist_impulse = friction[3];
    each->friction = sqrtf(each->a->friction * each->b->friction);
    each->restitution = greater(each->a->restitution, each->b->restitution);
    each->body_a = motion_of(each->a);
    each->body_b = motion_of(each->b);
    each->arm_a = arm_of(self, each->body_a, each->a->solids[SOLID_COLLIDER].place.origin);
    each->arm_b = arm_of(self, each->body_b, each->a->solids[SOLID_COLLIDER].place.origin);
}

static int compare_fresh(const void *first, const void *second)
{
    const contact *a = *(contact *const *)first;
    const contact *b = *(contact *const *)second;
    uint64_t key_a = pair_key(a->a->slot, a->b->slot) * MAX_MANIFOLDS + a->part;
    uint64_t key_b = pair_key(b->a->slot, b->b->slot) * MAX_MANIFOLDS + b->part;
    return (key_a > key_b) - (key_a < key_b);
}

static void place_by_row(contact_set *set, contact *each)
{
    if (each->row >= set->by_row.count) {
        array_extend(&set->by_row, each->row + 1);
    }
    set->by_row.items[each->row] = each;
    bitset_add(&set->used, each->row);
}

static void add_fresh_rows(contact_set *set)
{
    array_sort(&set->fresh, compare_fresh);
    ARRAY_EACH(&set->fresh, place) {
        contact *each = *place;
        bool is_admitted = each->part == 0 ? !is_crowded(each->a, each->b)
                                           : contacts_row_of(set, each->a, each->b, each->part - 1) != NO_ROW;
        each->row = is_admitted ? contacts_add_row(set, each->a, each->b, each->part) : NO_ROW;
        if (each->row != NO_ROW) {
            place_by_row(set, each);
        }
    }
    set->fresh.count = 0;
}

void contacts_order(physics *self)
{
    contact_set *set = &self->contacts;
    contacts_remove_doomed(self);
    ARRAY_EACH(&set->found, each) {
        if (each->row != NO_ROW) {
            place_by_row(set, each);
        } else {
            array_push(&set->fresh, each);
        }
    }
    add_fresh_rows(set);
    for (size_t page = 0; set->found.count > 0 && page < set->used.count; page++) {
        EACH_BIT(set->used.items[page], i) {
            array_push(&set->ordered, set->by_row.items[page * PAGE_SLOTS + i]);
        }
        set->used.items[page] = 0;
    }
    for (size_t i = 0; i < set->ordered.count; i++) {
        if (i + PAIRS_AHEAD < set->ordered.count) {
            prefetch(set->ordered.items[i + PAIRS_AHEAD], set->ordered.items[i + PAIRS_AHEAD] + 1);
        }
        get_ready(self, set->ordered.items[i]);
    }
}

// An impulse that has overflowed is no use to start from.
static void store_four(column *values, size_t row, const float *numbers)
{
    float sound[4] = {0};
    if (isfinite((numbers[0] + numbers[1]) + (numbers[2] + numbers[3]))) {
        for (size_t i = 0; i < 4; i++) {
            sound[i] = numbers[i] + 0.0F;
        }
    }
    column_overwrite(values, row, sound, sizeof sound);
}

void contacts_store(physics *self)
{
    column *fields = self->contacts.rows->columns;
    ARRAY_EACH(&self->contacts.ordered, place) {
        const contact *each = *place;
        uint64_t features = packed_features(&each->manifold);
        vec3 slide = each->friction_impulse;
        column_write_plain(&fields[CONTACT_FEATURES], each->row, &features, sizeof features);
        store_four(&fields[CONTACT_IMPULSES], each->row, each->impulses);
        store_four(&fields[CONTACT_FRICTION], each->row, (float[]){slide.x, slide.y, slide.z, each->twist_impulse});
    }
}
