// Zones. Who is inside one is a row of state; the rest says where to look for changes.

#ifndef PHYSICS_ZONES_H
#define PHYSICS_ZONES_H

#include "physics/mirror.h"

struct physics;

// In the order in which they are told.
typedef enum passage_kind { PASSAGE_EXIT, PASSAGE_THROUGH, PASSAGE_ENTER } passage_kind;

typedef struct passage {
    passage_kind kind;
    world_entity zone, entity;
} passage;

// What a slot's node was when the zones last looked: its rows are under these ids.
typedef struct acquaintance {
    world_entity zone, occupant;
} acquaintance;

typedef struct zone_set {
    world_schema *rows;
    uint64_t rows_seen;
    ARRAY(acquaintance) known;
    slot_set doubted;        // rows
    ARRAY(passage) passages; // empty between ticks
} zone_set;

// Adds the `zones` service, so it follows `physics`.
void zones_install(world *w, struct physics *self);
void zones_free(zone_set *self);

// At the end of a step, before any listener has run: notes the zones that fast bodies have met on their way.
void zones_trace(struct physics *self);

#endif
