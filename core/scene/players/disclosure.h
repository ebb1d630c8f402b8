// What hosts and the state stream ask about a viewer, beyond <world/player.h>.

#ifndef SCENE_PLAYERS_DISCLOSURE_H
#define SCENE_PLAYERS_DISCLOSURE_H

#include <world/player.h>

// For a component by the name that `get` gives it. The answer holds until the level changes.
world_visibility disclosure_visibility(const world *w, const char *component);

// Whether the viewer may see components of this visibility, on an entity that world_may_see_entity allows.
bool disclosure_shows(const world *w, world_viewer viewer, world_entity entity, world_visibility visibility);

bool disclosure_shares_hashes(const world *w, world_viewer viewer);
bool disclosure_shares_log(const world *w, world_viewer viewer);

// Whether a role may call a command at all. Unlike the command's own `role`, this counts what the level opens.
bool disclosure_may_call(const world *w, world_role role, const world_command_def *command);

// Whether a role may know that a component exists.
bool disclosure_names_component(const world *w, world_role role, const char *component);

#endif
