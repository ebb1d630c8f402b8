// The one list of a world's modules.

#include "physics/physics.h"
#include "runtime/input.h"
#include "runtime/runtime.h"
#include "runtime/subscription.h"
#include "runtime/timer.h"
#include "scene/players/players.h"
#include "scene/scene.h"
#include "script/script.h"

// Services run in the order of their modules.
static const runtime_module *const modules[] = {
    &subscription_module, &input_module, &timer_module, &scene_module, &physics_module, &script_module, &players_module,
};

world *world_create(const world_settings *settings, world_error *error)
{
    return runtime_create(settings, modules, WORLD_COUNT(modules), error);
}
