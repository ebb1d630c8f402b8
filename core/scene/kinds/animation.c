// The playing of a model's clip, as data.

#include "scene/kinds/kinds.h"

static const world_field fields[] = {
    {"clip", WORLD_STRING, "The clip's name; without one, the model's first."},
    {"playing", WORLD_BOOL, "Whether it plays.", {1}},
    {"loop", WORLD_BOOL, "Whether it starts again at its end.", {1}},
    {"speed", WORLD_F32, "1 is as authored; a negative one plays backwards.", {1}},
    {"time", WORLD_F64, "Seconds into the clip.", RANGE_NOT_NEGATIVE},
};

void animation_install(world *w)
{
    static const data_kind kind = {{"animation", "Which clip of the entity's model plays.", WORLD_FIELDS(fields)}};
    kinds_add(w, &kind);
}
