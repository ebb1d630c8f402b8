// Simulates ten seconds of a level inside your own program, and prints the hash. With libworld installed:
//
//     cc embed.c $(pkg-config --cflags --libs world) -o embed
//     ./embed ../orbit.json
//
// If its prefix is not the system's, also link with -Wl,-rpath,"$(pkg-config --variable=libdir world)".

#include <inttypes.h>
#include <stdio.h>
#include <world/level_file.h>
#include <world/world.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: embed LEVEL\n", stderr);
        return 2;
    }

    world_error error;
    world *w = world_create(NULL, &error);
    if (w == NULL) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }

    bool ran = world_load_level_file(w, argv[1]) && world_run(w, 10.0) == world_ticks_in(w, 10.0);
    if (ran) {
        printf("tick %" PRIu64 ", hash %016" PRIx64 "\n", world_tick(w), world_hash(w));
    } else {
        fprintf(stderr, "%s\n", world_last_error(w)->message);
    }
    world_destroy(w);
    return ran ? 0 : 2;
}
