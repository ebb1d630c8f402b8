// Follows one entity through a probe, and tells a story of each change and its cause.

#ifndef SERVER_HISTORY_WITNESS_H
#define SERVER_HISTORY_WITNESS_H

#include "server/offline/history/origins.h"
#include "server/offline/history/portrait.h"
#include "server/offline/history/story.h"

// Set the first three, and leave the rest zero.
typedef struct witness {
    const char *wanted;   // an id, a key or a name
    const char *property; // "" for all
    story *story;

    world *world;
    uint64_t tick;       // that is being made; the caller keeps it
    world_entity id;     // what `wanted` is as a number, or 0
    world_entity entity; // 0 while there is none
    entity_label label;
    bool has_met;          // the entity, at any time
    bool is_confused;      // by several of that name
    world_error confusion; // says which
    uint64_t searched_at;  // the store's structure_epoch
    portrait_sketch sketch;
    portrait last, present;
    cause_stack causes;
    origin_list origins;
    uint64_t first_tick;     // that was made before it began to look
    world_buffer cause_text; // these three are of the changes that are being told
    world_buffer origin_text;
    world_writer cause;
} witness;

// Becomes the world's probe.
void witness_begin(witness *self, world *w);
void witness_free(witness *self);

#endif
