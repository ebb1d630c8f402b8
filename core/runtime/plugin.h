// The plug-ins that a world has installed.

#ifndef RUNTIME_PLUGIN_H
#define RUNTIME_PLUGIN_H

#include <world/plugin.h>

#include "base/array.h"

typedef ARRAY(struct installed_plugin) plugin_list;

bool plugin_check(const world_plugin_def *def, world_error *error);

// Once none of their code can run any more.
void plugins_free(plugin_list *self);

// In order of installing; NULL past the last.
const world_plugin *plugins_at(const world *w, size_t index);

#endif
