// Players, what they own and may see, and a world's params and result. See docs/multiplayer.md.
//
// Players come and go through the commands `join`, `leave` and `setConnected`. Text and values that are returned last
// until the world next changes.

#ifndef WORLD_PLAYER_H
#define WORLD_PLAYER_H

#include <world/command.h>
#include <world/event.h>

#define WORLD_MAX_PLAYERS 65536

// Players

typedef struct world_player {
    const char *name;
    world_value data;    // as `join` gave it, or absent
    world_entity entity; // the avatar, or 0
    bool connected;
    uint32_t seat; // from 0: the lowest that was free at joining
    WORLD_RESERVED;
} world_player;

// False if nobody of that name has joined. `player` may be NULL.
WORLD_API bool world_find_player(world *w, const char *name, world_player *player);

// Finds the player in the lowest seat from `seat` on.
WORLD_API bool world_next_player(world *w, uint32_t seat, world_player *player);

WORLD_API size_t world_player_count(const world *w);

// The least of the level's maximum, the world's own and WORLD_MAX_PLAYERS.
WORLD_API size_t world_max_players(const world *w);

// The `owner` component. Nobody is "", and NULL may be given for it.
WORLD_API const char *world_get_owner(const world *w, world_entity entity);
WORLD_API bool world_set_owner(world *w, world_entity entity, const char *player);

// Who may see what. None of these changes the world or its error.

// Whether the entity exists, and is not hidden from the viewer.
WORLD_API bool world_may_see_entity(const world *w, world_viewer viewer, world_entity entity);

// The same, and whether the viewer may see that component of it, by the name that `get` gives it.
WORLD_API bool world_may_see_component(const world *w, world_viewer viewer, world_entity entity, const char *component);

// Ask while the event is being observed.
WORLD_API bool world_may_hear(const world *w, world_viewer viewer, const world_event *event);

// As world_describe_entity, with only what the viewer may see. A hidden entity fails as a missing one does.
WORLD_API bool world_describe_entity_for(world *w, world_viewer viewer, world_entity entity, world_writer *writer,
                                         const char *key);

// The match

// As the `configure` command. Call it before loading the level, so that the level's code finds the params. They
// outlive levels. A `max_players` of 0 sets no limit of the world's own.
WORLD_API bool world_configure(world *w, world_value params, uint32_t max_players);
WORLD_API world_value world_params(const world *w);

// Keeps the result and emits world:finished, once. The world can still be stepped, but nobody can join it.
WORLD_API bool world_finish(world *w, world_value result);
WORLD_API bool world_is_finished(const world *w);
WORLD_API world_value world_result(const world *w);

#endif
