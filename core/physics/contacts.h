// Pairs of colliders that are near, and the contacts between those that touch.
//
// A contact is a row of state, which carries its impulses from tick to tick. Pairs are a cache: there is one for each
// two colliders, one of them awake, whose fat bounds overlap or that have a row.

#ifndef PHYSICS_CONTACTS_H
#define PHYSICS_CONTACTS_H

#include "base/map.h"
#include "physics/mirror.h"
#include "physics/solver.h"

struct physics;

enum {
    CONTACT_A, // the collider in the lower slot
    CONTACT_B,
    CONTACT_PART, // which of their manifolds
    CONTACT_FEATURES,
    CONTACT_IMPULSES,
    CONTACT_FRICTION,
    CONTACT_REPORTED, // its beginning has been, and its end has not
    CONTACT_POINT,
    CONTACT_NORMAL,
};

#define NO_ROW UINT32_MAX

typedef struct pair {
    node *a, *b;
    uint32_t row; // of its first contact, or NO_ROW
} pair;

typedef ARRAY(pair) pair_list;

typedef struct contact_report {
    world_entity a, b;
    bool begins;
    vec3 point, normal;
    float impulse;
} contact_report;

typedef struct contact_set {
    world_schema *rows;
    pair_list pairs;
    map pair_places, row_places; // each plus 1
    bool is_current;             // false after a restore has changed which rows there are

    // By the kinds of their shapes: the narrow phase is far quicker when like follows like.
    pair_list sifted[SHAPE_KINDS * SHAPE_KINDS];

    ARRAY(contact) found;     // in this tick, in any order, except that a pair's parts follow one another
    ARRAY(contact *) ordered; // by row
    ARRAY(uint32_t) doomed;   // rows
    ARRAY(contact_report) reports;
    ARRAY(contact *) by_row, fresh;
    bitset used;
    bool any_reports; // whether a collider of any contact that was found asks for them
} contact_set;

static inline uint64_t pair_key(size_t low_slot, size_t high_slot)
{
    return (uint64_t)low_slot << ID_SLOT_BITS | high_slot;
}

// pairs.c

// Whether two colliders' bodies and layers let them touch.
bool pairs_may_touch(const node *a, const node *b);

// Adds the pairs of the colliders that have been refitted or roused.
void pairs_update(struct physics *self);
void pairs_add(contact_set *self, node *a, node *b);

// Drops the pairs from `first` on that have drifted apart or fallen asleep, and lists in `sifted` those that may touch.
void pairs_sift(contact_set *self, size_t first);

// contact_rows.c

void contacts_install(world *w, contact_set *self);
void contacts_free(contact_set *self);

// Builds the maps and pairs again if need be. Colliders that rows name and that are gone go in the mirror's list.
void contacts_catch_up(struct physics *self);

uint32_t contacts_row_of(const contact_set *self, const node *a, const node *b, uint32_t part);

// NO_ROW if the table is full.
uint32_t contacts_add_row(contact_set *self, node *a, node *b, uint32_t part);
void contacts_remove_doomed(struct physics *self);

// Visits each row that names a collider, with the other one, which is NULL if it is a collider no longer.
typedef void contact_visitor(struct physics *self, uint32_t row, node *other, void *context);
void contacts_visit(struct physics *self, world_entity collider, contact_visitor *visit, void *context);

// contacts.c

// Finds the contacts of all pairs from `first` on, and wakes what they touch. Returns where the next round begins.
size_t contacts_collide(struct physics *self, size_t first);

// Ties the contacts to the solver's bodies again, after some of those have woken.
void contacts_attach(struct physics *self);

// Adds and removes rows, and lists the contacts in their order, ready to be solved.
void contacts_order(struct physics *self);

// contact_impulses.c

// Reads a contact's impulses from its row. They must be 0 before.
void contacts_recall(const contact_set *self, contact *each);
void contacts_store(struct physics *self);

// contact_reports.c

void contacts_report_changes(struct physics *self);
void contacts_report_end(contact_set *self, uint32_t row);

// Listeners can change anything, so this comes last.
void contacts_emit(struct physics *self);

extern const struct event_def contact_event;

#endif
