// The plug-ins that a world has installed.

#ifndef RUNTIME_PLUGIN_H
#define RUNTIME_PLUGIN_H

#include <world/error.h>

#include "base/array.h"

typedef ARRAY(struct installed_plugin) plugin_list;

struct world_plugin_def;

bool plugin_check(const struct world_plugin_def *def, world_error *error);

// Once none of their code can run any more.
void plugins_free(plugin_list *self);

#endif
