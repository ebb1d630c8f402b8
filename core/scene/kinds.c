// The built-in kinds of entity.

#include "scene/scene.h"

static const world_factory_def kinds[] = {
    {.name = "empty", .description = "A transform and nothing else."},
    {.name = "cube", .description = "A cube of side 1."},
    {.name = "sphere", .description = "A sphere of diameter 1."},
};

void kinds_install(world *w)
{
    for (size_t i = 0; i < WORLD_COUNT(kinds); i++) {
        world_register_factory(w, &kinds[i]);
    }
}
