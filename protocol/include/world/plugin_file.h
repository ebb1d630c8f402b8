// Plug-ins from shared libraries.
//
//     world_plugin game;
//     bool ready = world_open_plugin("game.so", &game, &error) && world_install_plugins(w, &game, 1);

#ifndef WORLD_PLUGIN_FILE_H
#define WORLD_PLUGIN_FILE_H

#include <world/plugin.h>

// Loads a library, which runs its constructors. A path without a slash is in the current folder. The library stays
// loaded until the process ends, so open it once and install it in any number of worlds. The digest is the XXH3-64 of
// the file. Every error names the file.
WORLD_API bool world_open_plugin(const char *path, world_plugin *plugin, world_error *error);

#endif
