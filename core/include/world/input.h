// The input service: each player's named buttons and axes, held until they are changed.
//
// An action is three numbers. A button is 1 or 0 in the first, an axis is the first alone, and a stick takes two or
// three. An action is down while any is not 0. A player of NULL or "" is whoever sends input without having a name.

#ifndef WORLD_INPUT_H
#define WORLD_INPUT_H

#include <world/math.h>
#include <world/value.h>

#define WORLD_MAX_INPUT_PLAYERS 65536 // named ones with an action in use
#define WORLD_MAX_INPUT_ACTIONS 64    // that one player has in use: down, just released, or asked for ahead
#define WORLD_MAX_ACTION_BYTES 64     // an action's name
#define WORLD_MAX_INPUT_AHEAD 600     // ticks
#define WORLD_MAX_INPUT_WAITING 256   // one player's inputs for later ticks
#define WORLD_MAX_AXIS 1e9            // either way

// An action that was never set reads as zeroes.
WORLD_API bool world_input_down(world *w, const char *player, const char *action);
WORLD_API float world_input_axis(world *w, const char *player, const char *action);
WORLD_API world_vec3 world_input_vector(world *w, const char *player, const char *action);

// Whether it went down, or up, in the tick being made. After a tap within one tick, both are true.
WORLD_API bool world_input_pressed(world *w, const char *player, const char *action);
WORLD_API bool world_input_released(world *w, const char *player, const char *action);

// As the `input` command: `actions` is an object such as {"jump":true,"move":[0,1]}. All are set, or none.
WORLD_API bool world_set_input(world *w, const char *player, world_value actions);

// Releases all that a player holds, with edges and events, and drops what the player asked for ahead.
WORLD_API bool world_release_input(world *w, const char *player);

#endif
