// The narrow phase: from pairs to contacts, and from those to rows.

#include "physics/geometry/triples.h"
#include "physics/physics.h"

enum { PAIRS_AHEAD = 3 };

#define SAME_SURFACE 0.8F // the cosine of 37°

static uint32_t motion_of(const node *collider)
{
    return collider->owner != NULL ? collider->owner->motion : SOLVER_GROUND;
}

static size_t collide_within(const pair *each, float distance, manifold *manifolds)
{
    const solid *a = &each->a->solids[SOLID_COLLIDER];
    const solid *b = &each->b->solids[SOLID_COLLIDER];
    float margin = CONTACT_MARGIN + distance;
    return lanes_within(&a->box, &b->box, margin)
               ? shapes_collide(&a->shape, &a->place, &b->shape, &b->place, margin, manifolds)
               : 0;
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
    if (!lanes_overlap(&a->reach, &b->reach) || !pairs_may_touch(each->a, each->b) ||
        joints_exempt(self, each->a, each->b)) {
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

static vec3 arm_of(const physics *self, uint32_t index, vec3 point)
{
    const motion_record *motion = &self->motions.items[index];
    return index != SOLVER_GROUND ? minus(minus(point, motion->origin), motion->centre) : (vec3){0};
}

static void attach(const physics *self, contact *each)
{
    each->body_a = motion_of(each->a);
    each->body_b = motion_of(each->b);
    each->arm_a = arm_of(self, each->body_a, each->a->solids[SOLID_COLLIDER].place.origin);
    each->arm_b = arm_of(self, each->body_b, each->a->solids[SOLID_COLLIDER].place.origin);
}

void contacts_attach(physics *self)
{
    ARRAY_EACH(&self->contacts.found, each) {
        attach(self, each);
    }
}

// Field by field, since clearing it first would cost more than all this does.
static void add_found(physics *self, const pair *each, const manifold *points, uint32_t row, uint32_t part)
{
    contact_set *set = &self->contacts;
    array_reserve(&set->found, set->found.count + 1 + PAIRS_AHEAD);
    contact *found = &set->found.items[set->found.count++];
    memory_prefetch(found + PAIRS_AHEAD, sizeof *found);
    found->manifold = *points;
    memset(found->impulses, 0, sizeof found->impulses);
    found->friction_impulse = (vec3){0};
    found->twist_impulse = found->total_impulse = 0;
    found->friction = sqrtf(each->a->friction * each->b->friction);
    found->restitution = greater(each->a->restitution, each->b->restitution);
    found->has_new_features = true;
    found->row = row;
    found->part = part;
    found->a = each->a;
    found->b = each->b;
    attach(self, found);
    if (row != NO_ROW) {
        contacts_recall(set, found);
    }
    set->any_reports |= each->a->reports | each->b->reports;
}

static bool is_mesh(const node *collider)
{
    return collider->solids[SOLID_COLLIDER].shape.kind == SHAPE_MESH;
}

static void collide(physics *self, const pair *each)
{
    contact_set *set = &self->contacts;
    manifold manifolds[MAX_MANIFOLDS];
    size_t count = find_manifolds(self, each, manifolds);
    if (each->row == NO_ROW && (count == 0 || crowds_refuse_contact(self, each->a, each->b))) {
        return;
    }
    uint32_t row = each->row;
    bool has_mesh = is_mesh(each->a) || is_mesh(each->b);
    bool has_one_part = count == 1 && !has_mesh;
    if (has_mesh) {
        continuous_note_depth(self, is_mesh(each->a) ? each->b : each->a, manifolds, count);
    }
    for (uint32_t part = 0; part < count || row != NO_ROW;) {
        if (part < count) {
            add_found(self, each, &manifolds[part], row, part);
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

// Pairs are in no order, so each would wait for memory: first for its colliders, and then for what those lead to.
LANES_INLINE void prefetch_pairs(const physics *self, const pair *next)
{
    const pair *far = next + PAIRS_AHEAD - 1;
    memory_prefetch(&far->a->owner, NODE_COLLIDER_BYTES - offsetof(node, owner));
    memory_prefetch(&far->b->owner, NODE_COLLIDER_BYTES - offsetof(node, owner));
    memory_prefetch(&self->motions.items[next->a->motion], sizeof(motion_record));
    memory_prefetch(&self->motions.items[next->b->motion], sizeof(motion_record));
    const column *fields = self->contacts.rows->columns;
    uint32_t row = far->row != NO_ROW ? far->row : 0;
    memory_prefetch(column_at(&fields[CONTACT_FEATURES], row), 1);
    memory_prefetch(column_at(&fields[CONTACT_IMPULSES], row), 1);
    memory_prefetch(column_at(&fields[CONTACT_FRICTION], row), 1);
}

// Nothing wakes until the round is over, so the order of the pairs does not matter.
size_t contacts_collide(physics *self, size_t first)
{
    contact_set *set = &self->contacts;
    pairs_sift(set, first);
    for (pair_list *list = set->sifted; list < set->sifted + WORLD_COUNT(set->sifted); list++) {
        for (size_t i = 0; i < list->count; i++) {
            if (i + PAIRS_AHEAD < list->count) {
                prefetch_pairs(self, &list->items[i + 1]);
            }
            collide(self, &list->items[i]);
        }
        list->count = 0;
    }
    while (self->scratch.count > 0) {
        sleep_wake(self, array_pop(&self->scratch));
    }
    return set->pairs.count;
}

// Rows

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
        bool is_admitted = each->part == 0 ? !crowds_are_full(each->a, each->b)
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
}
