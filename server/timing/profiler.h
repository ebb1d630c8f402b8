// Where the time of a world's recent ticks went. It is the world's probe, so it can change nothing.

#ifndef SERVER_PROFILER_H
#define SERVER_PROFILER_H

#include <world/probe.h>
#include <world/value.h>

enum { PROFILER_TICKS = 600, PROFILER_MAX_PARTS = 256 };

typedef struct profiler profiler;

// Call it between ticks.
profiler *profiler_start(world *w);

// Writes the members of `profile`'s result, for the last `most_ticks` of those after the tick `after`.
void profiler_describe(const profiler *self, uint64_t after, size_t most_ticks, bool with_series, world_writer *result);

// Once its world will run no more. Accepts NULL.
void profiler_free(profiler *self);

#endif
