// The mirror: bodies, colliders and zones as the state has them, in world space and in bounding-volume trees.
//
// It is a cache, and only mirror_refresh fills it, from the pages whose stamps have risen. Physics writes its results
// to the state and reads them back from there, so a world that has run and one that was just restored see the same
// bits. The lists hold whatever may have changed, in any order: what is done with them must also be right if they held
// all.

#ifndef PHYSICS_MIRROR_H
#define PHYSICS_MIRROR_H

#include "base/memory.h"
#include "physics/fields.h"
#include "physics/tree.h"
#include "store/store.h"

// Shapes nearer than this, in metres, are in contact even at rest.
#define CONTACT_MARGIN 0.02F

enum { SOLID_COLLIDER, SOLID_ZONE, SOLID_COUNT };

// A shape where it is in the world. What sifts pairs fills the first cache line.
typedef struct solid {
    _Alignas(CACHE_LINE_BYTES) bounds reach; // all that it can touch in this tick
    bounds fat;                              // holds `reach`, with room to move
    uint32_t leaf;
    bool is_placed;  // false if it has no shape, or is too far away to touch anything
    bool is_convex;  // whether it had to be
    bool has_warned; // that it has no shape
    shape shape;
    placement place;
    bounds box;
    vec3 center; // the field
} solid;

static inline vec3 solid_centroid(const solid *self)
{
    return placement_apply(&self->place, self->shape.centroid);
}

// An entity that has a body, a collider or a zone, or is above one. Its address is its slot's for good.
typedef struct node {
    world_entity id; // 0 while the slot is not followed
    bool has[SOLID_COUNT], has_body;
    bool is_stale, needs_shapes;
    bool is_driven; // a kinematic body that has a velocity
    world_entity parent;
    uint32_t depth;
    world_transform local, pose;
    struct node *carrier; // as `owner`, from its parent upwards

    // As a collider
    struct node *part_of; // its owner, once it is among that one's `parts`
    float weight;         // density × volume
    basis unit_inertia;   // for a mass of 1
    bool is_in_throng;
    uint64_t counted_in; // the step in which that was found

    // As a body
    slot_set parts;      // its colliders
    struct node *ridden; // in a step: the dynamic body that a character stands on

    // The narrow phase visits nodes in no order, so all that it reads lies together, from here to the zone.
    _Alignas(CACHE_LINE_BYTES) struct node *owner; // the nearest body, from itself upwards, or NULL
    uint32_t slot;
    uint32_t listed;   // a bit for each list that it is in
    uint32_t motion;   // of a body, in a step: its place among the solver's bodies, or SOLVER_GROUND
    bool is_awake;     // a dynamic body that does not sleep
    uint8_t body_type; // BODY_STATIC if it has none
    bool reports;
    float friction, restitution;
    uint32_t layer, mask;
    uint32_t row_count; // in the table of contacts
    uint32_t pair_count;

    solid solids[SOLID_COUNT];
} node;

enum { NODE_COLLIDER_BYTES = offsetof(node, solids[SOLID_ZONE]) };

typedef ARRAY(node *) node_list;

enum {
    LIST_SUSPECT,  // anything about its body or collider may have changed
    LIST_REFITTED, // its collider may have new pairs
    LIST_ROUSED,   // its collider has become part of an awake body
    LIST_MOVED,    // its collider or zone may have changed, or gone: for the zones
    LIST_THRONGED, // some of its pairs are left out
    LIST_COUNT,
};

typedef struct solid_index {
    tree tree;
    node_list planes; // which no box holds
} solid_index;

typedef struct mirror {
    world *world;
    world_schema *bodies, *solids[SOLID_COUNT], *records, *last_poses;

    node_list nodes; // by slot; NULL if never followed
    size_t followed_count;
    solid_index indexes[SOLID_COUNT];
    slot_set awake;
    slot_set driven;
    node_list lists[LIST_COUNT];
    ARRAY(world_entity) gone; // these may have lost their colliders

    shape_cache shapes;
    uint64_t seen, sources_seen;
    bitset followed, masks[SOLID_COUNT + 1];
    ARRAY(uint8_t) page_changes;
    ARRAY(uint32_t) changed_pages;
    node_list stale, walk;
} mirror;

// Changes no state.
void mirror_refresh(mirror *self);
void mirror_free(mirror *self);

// NULL unless the entity exists and is followed. One that has lost its body and solids stays followed, but not in a
// world that was restored since, so no result may depend on finding it.
static inline node *mirror_find(const mirror *self, world_entity entity)
{
    node *found = id_slot(entity) < self->nodes.count ? self->nodes.items[id_slot(entity)] : NULL;
    return found != NULL && entity != 0 && found->id == entity ? found : NULL;
}

// The body that an entity is or lies below, or NULL.
node *mirror_body_of(const mirror *self, world_entity entity);

static inline void mirror_list(mirror *self, size_t list, node *each)
{
    if ((each->listed & 1U << list) == 0) {
        each->listed |= 1U << list;
        array_push(&self->lists[list], each);
    }
}

// NULL once the list is empty.
static inline node *mirror_take(mirror *self, size_t list)
{
    node *each = self->lists[list].count > 0 ? array_pop(&self->lists[list]) : NULL;
    if (each != NULL) {
        each->listed &= ~(1U << list);
    }
    return each;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here
// Visits the nodes of a set in slot order. It is two loops, so `break` does not end it.
#define EACH_NODE(self, set, each)                                                                                     \
    ARRAY_EACH(set, each##_word)                                                                                       \
        EACH_BIT(each##_word->mask, each##_bit)                                                                        \
            for (node *each = (self)->nodes.items[each##_word->page * PAGE_SLOTS + each##_bit]; each != NULL;          \
                 each = NULL)
// NOLINTEND(bugprone-macro-parentheses)

// For a loop in slot order, since nodes are too large for the CPU to foresee which comes next.
__attribute__((always_inline)) static inline void mirror_prefetch_after(const mirror *self, size_t slot, size_t bytes)
{
    const node *soon = slot + 3 < self->nodes.count ? self->nodes.items[slot + 3] : NULL;
    const node *next = soon != NULL ? self->nodes.items[slot + 1] : NULL;
    if (next != NULL) {
        memory_prefetch(soon, bytes);
        memory_prefetch(next->parts.items, 1);
    }
}

static inline bool node_is_dynamic(const node *collider)
{
    return collider->owner != NULL && collider->owner->body_type == BODY_DYNAMIC;
}

static inline bool node_is_awake(const node *collider)
{
    return collider->owner != NULL && collider->owner->is_awake;
}

static inline bool node_is_static(const node *collider)
{
    return collider->owner == NULL || collider->owner->body_type == BODY_STATIC;
}

// For one who has just written the same to the body's record.
void mirror_set_awake(mirror *self, node *body, bool is_awake);

// Solids (solids.c)

// Makes a node's solids agree with its fields and its pose.
void solids_update(mirror *self, node *each);

// Sets how far a collider can reach in this tick. `way` is where it is heading, and only helps to guess what comes
// next.
void solids_reach(mirror *self, node *collider, float distance, vec3 way);

// As tree_search and tree_sweep, over colliders or zones. The items are nodes, and the visitor may get some that are
// merely near.
void solids_search(const mirror *self, size_t kind, const bounds *box, tree_visitor *visit, void *context);
void solids_sweep(const mirror *self, size_t kind, const bounds *box, vec3 way, const float *fraction,
                  tree_visitor *visit, void *context);

#endif
