// Players: who has joined, what they own, and the level's rules for what they may do and see.

#ifndef SCENE_PLAYERS_PLAYERS_H
#define SCENE_PLAYERS_PLAYERS_H

#include "scene/create.h"
#include "scene/players/disclosure.h"

typedef struct players {
    world_schema *roster;
    world_schema *rules; // at most one row: the level's `players` section
    world_schema *match; // at most one row
    world_schema *owner, *hidden;
    world_schema *parts; // the entities that were made as an avatar

    // What each player has had admitted in a round of inputs. It decides only what is recorded, so it is not state.
    map spent;
    uint64_t spent_in;

    // A cache of what the latest viewer may see.
    sight sight;
    blob *viewer; // the name; NULL for one who is no player
} players;

extern const runtime_module players_module;

static inline players *players_of(const world *w)
{
    return runtime_state_of(w, &players_module);
}

static inline world_viewer viewer_of(const world_invocation *call)
{
    return (world_viewer){call->role, call->player};
}

// roster.c

void roster_install(world *w, players *self);

// Gives an avatar to each player who has none.
void roster_spawn_all(world *w);

// ownership.c

void ownership_install(world *w, players *self);

// Gives a new entity the owner that its creation names.
void ownership_stamp(world *w, size_t slot, const creation *wanted);

// Lists the entities that have a player's name in `owner` or in `parts`, in slot order. The caller frees the list.
entity_list ownership_list(const world_schema *schema, const char *player);

// Moves to the scene root, where they stay as they are, the descendants of `top` that do not have the player's name in
// `schema`. A model's nodes count as part of the model.
void ownership_shed(world *w, world_entity top, const world_schema *schema, const char *player);

// Deletes what has the player's name in `schema`, and leaves the rest.
void ownership_delete_all(world *w, const world_schema *schema, const char *player);

// rules.c

typedef enum quota { QUOTA_ENTITIES, QUOTA_BYTES, QUOTA_WRITES_PER_TICK, QUOTA_BYTES_PER_TICK } quota;

void rules_install(world *w, players *self);

// A member of the level's section, or absent.
world_value rules_get(const world *w, const char *member);

size_t rules_quota(const world *w, quota which);

// authority.c, match.c

extern const command_guard authority_guard;

void match_install(world *w, players *self);

#endif
