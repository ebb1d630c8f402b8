// Makes ticks of 100,000 moving entities for callgrind to count, with the daemon's profiler if it has an argument.
// It is apart from the other benchmarks, whose instructions valgrind may not know.

#include <world/world.h>

#include "server/timing/profiler.h"

enum { ENTITIES = 100000, WARMING_TICKS = 10, TICKS = 100 };

__attribute__((noinline)) void counted_ticks(world *w);

void counted_ticks(world *w)
{
    for (int i = 0; i < TICKS; i++) {
        world_step(w);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    world *w = world_create(NULL, NULL);
    world_property linear = world_find_property(w, "velocity.linear");
    for (int i = 0; i < ENTITIES; i++) {
        world_entity entity = world_spawn(w, NULL);
        world_add(w, entity, linear.schema);
        world_set_vec3(w, entity, linear, (world_vec3){(float)(1 + i % 7), (float)(i % 5), -0.5F});
    }
    profiler *timing = argc > 1 ? profiler_start(w) : NULL;
    for (int i = 0; i < WARMING_TICKS; i++) {
        world_step(w);
    }
    counted_ticks(w);
    bool has_run = world_tick(w) == WARMING_TICKS + TICKS;
    world_destroy(w);
    profiler_free(timing);
    return has_run ? 0 : 1;
}
