// The one list of a world's modules.

#include "runtime/runtime.h"
#include "scene/scene.h"

static const runtime_module *const modules[] = {&scene_module};

world *world_create(const world_settings *settings, world_error *error)
{
    return runtime_create(settings, modules, WORLD_COUNT(modules), error);
}
