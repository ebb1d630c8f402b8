// The tick, for hosts.

#ifndef RUNTIME_TICK_H
#define RUNTIME_TICK_H

#include <world/api.h>

// As world_step, and gives the hash that sealed the tick. world_hash would walk every column again to add it up.
bool tick_step(world *w, uint64_t *hash);

#endif
