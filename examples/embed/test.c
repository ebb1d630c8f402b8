// A game's own determinism test: ten seconds of a level must reach a pinned hash, and be the same however they are run.
// The game is a plug-in's source, linked in. With libworld installed:
//
//     cc test.c ../plugin/orchard.c $(pkg-config --cflags --libs world) -o test
//     ./test ../plugin/level.json HASH
//
// To learn the hash, give 0.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <world/check.h>
#include <world/level_file.h>
#include <world/plugin.h>

enum { SECONDS = 10 };

extern const world_plugin_def world_plugin_entry; // from the game's WORLD_PLUGIN

static bool install_game(world *w, void *context)
{
    (void)context;
    return world_install_plugins(w, &(world_plugin){.def = &world_plugin_entry}, 1);
}

static bool is_the_same_in_every_way(const char *level, char **command)
{
    const world_check_def def = {
        .path = level,
        .setup = install_game,
        .seconds = SECONDS,
        .command = (const char *const *)command,
    };
    world_check_result result;
    bool passed = world_check(&def, &result);
    puts(result.message);
    return passed;
}

static bool reaches(const char *level, uint64_t pinned)
{
    world_error error;
    world *w = world_create(NULL, &error);
    if (w == NULL) {
        puts(error.message);
        return false;
    }
    bool ran =
        install_game(w, NULL) && world_load_level_file(w, level) && world_run(w, SECONDS) == world_ticks_in(w, SECONDS);
    uint64_t hash = world_hash(w);
    if (!ran) {
        puts(world_last_error(w)->message);
    } else if (hash != pinned) {
        printf("%s: the hash is %016" PRIx64 ", and the pinned one %016" PRIx64 "\n", level, hash, pinned);
    }
    world_destroy(w);
    return ran && hash == pinned;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: test LEVEL HASH\n", stderr);
        return 2;
    }
    // The check comes first, since its second process is this program again, and runs all that comes before it.
    return is_the_same_in_every_way(argv[1], argv) && reaches(argv[1], strtoull(argv[2], NULL, 16)) ? 0 : 1;
}
