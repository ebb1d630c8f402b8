// What the simulation knows about how it is shown and heard. Clients do the showing.

#ifndef WORLD_PRESENTATION_H
#define WORLD_PRESENTATION_H

#include <world/api.h>

// Whether the entity exists, and neither it nor an ancestor has a `visibility` with `visible` false.
WORLD_API bool world_is_visible(world *w, world_entity entity);

// The world camera: the first entity, in slot order, with an active `camera`. 0 if there is none.
WORLD_API world_entity world_get_camera(const world *w);

// The entity with the `audioListener`. If none has it, the world camera gets it, and is created first if need be.
WORLD_API world_entity world_get_audio_listener(world *w);

#endif
