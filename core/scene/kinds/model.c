// A model, as data.

#include "scene/kinds/kinds.h"

static const world_field fields[] = {
    SOURCE_FIELDS,
    {"castShadow", WORLD_BOOL, "Whether it casts shadows."},
    {"receiveShadow", WORLD_BOOL, "Whether shadows fall on it."},
};

void model_install(world *w)
{
    static const data_kind kind = {
        {"model", "A 3D model.", WORLD_FIELDS(fields)}, .has_source = true, .is_factory = true};
    kinds_add(w, &kind);
}
