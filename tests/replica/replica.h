// A client's mirror of a world, kept up by frames of either format. A zeroed one is empty.
//
// Any bytes are safe to give it. After a frame that it refuses, it is empty and waits for one that resets.

#ifndef TESTS_REPLICA_H
#define TESTS_REPLICA_H

#include "base/array.h"
#include "base/map.h"
#include "protocol/stream/stream.h"

typedef struct replica_component {
    char *name;
    world_writer value;
} replica_component;

typedef struct replica_entity {
    world_entity id;
    world_writer identity;
    ARRAY(replica_component) components;
} replica_entity;

typedef struct replica {
    uint64_t tick;
    stream_input input;
    bool whole;
    size_t deleted, left; // in the last frame

    // Private
    bool started;
    double precision;
    ARRAY(replica_entity) entities;
    map places; // a slot to its entity's index plus 1
    ARRAY(char *) names;
    map name_places; // likewise, from a number
} replica;

bool replica_apply_json(replica *self, world_value frame, world_error *error);
bool replica_apply_binary(replica *self, const void *bytes, size_t size, world_error *error);

// NULL if it has none. It lasts until the next frame.
replica_entity *replica_find(const replica *self, world_entity id);

// Absent if the entity lacks it.
world_value replica_get(const replica_entity *entity, const char *component);

// Leaves it empty, and ready for use.
void replica_free(replica *self);

// For the two decoders

replica_entity *replica_at_slot(const replica *self, size_t slot);
bool replica_drop(replica *self, world_entity id);

// Adds an entity or strips it of its components. NULL if another has its slot.
replica_entity *replica_freshen(replica *self, world_entity id);

// An absent value removes it.
void replica_put(replica_entity *entity, const char *component, world_value value);

// Rewrites a component. `replace` is asked about each member in turn, and gives a leaf's new value or an absent one.
struct leaf_walk;
typedef world_value replica_replacer(const struct leaf_walk *member, void *context);
bool replica_change(replica_entity *entity, const char *component, replica_replacer *replace, void *context);

// Empties the replica, and returns false.
bool replica_refuse(replica *self, world_error *error);

#endif
