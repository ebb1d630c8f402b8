// Plug-ins: a game's code under a name, which recordings remember.
//
//     static bool install(world *w, void *context)
//     {
//         return world_register_behaviour(w, &bob);
//     }
//
//     WORLD_PLUGIN(.name = "game", .install = install);
//
// Build that with `cc -shared -fPIC $(pkg-config --cflags world)`, and give it to worldd with --plugin.
// A C program opens one with <world/plugin_file.h>.

#ifndef WORLD_PLUGIN_H
#define WORLD_PLUGIN_H

#include <world/world.h>

// Rises when a release gives a meaning to reserved members or adds to a struct that it hands out, so that an older
// release refuses a plug-in that it would misread. A release loads plug-ins of its own number and of every earlier one.
#define WORLD_PLUGIN_ABI 1

#define WORLD_MAX_PLUGINS 64     // in one world
#define WORLD_MAX_PLUGIN_NEEDS 8 // of one plug-in

typedef struct world_plugin_def {
    uint32_t abi; // WORLD_PLUGIN_ABI; the first member in every version
    const char *name;
    const char *needs[WORLD_MAX_PLUGIN_NEEDS]; // plug-ins that must be installed before it

    // One process may host many worlds, so a plug-in has no variables of its own. Each world gives it this many zeroed
    // bytes instead, for handles and caches. They are not state: no snapshot has them.
    size_t context_bytes;

    // Registers the code, once for each world and before its level. Fails with `return world_fail(w, …)`.
    bool (*install)(world *w, void *context);

    // Optional: frees what the context points to, when the world is gone. It also follows an install that failed.
    void (*release)(void *context);
    WORLD_RESERVED;
} world_plugin_def;

// Defines a shared library's entry point, from the members of a world_plugin_def other than `abi`.
#ifdef __cplusplus
#define WORLD_PLUGIN(...) WORLD_API const world_plugin_def world_plugin_entry = {.abi = WORLD_PLUGIN_ABI, __VA_ARGS__}
#else
#define WORLD_PLUGIN(...)                                                                                              \
    extern WORLD_API const world_plugin_def world_plugin_entry;                                                        \
    const world_plugin_def world_plugin_entry = {.abi = WORLD_PLUGIN_ABI, __VA_ARGS__}
#endif

// One build of a plug-in. For code that is linked into the program, fill it in by hand.
typedef struct world_plugin {
    const world_plugin_def *def; // must outlive the worlds that it is installed in
    uint64_t digest;             // tells builds apart
} world_plugin;

// Installs all of a world's plug-ins, in one call. They go in order of name, each after those that it needs, so the
// order of `plugins` cannot change a result. If an install fails, the world is only fit to be destroyed.
WORLD_API bool world_install_plugins(world *w, const world_plugin *plugins, size_t count);

// NULL if none has that name.
WORLD_API const world_plugin *world_find_plugin(const world *w, const char *name);

#endif
