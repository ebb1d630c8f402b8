// A model, as data.

#include "scene/kinds/kinds.h"

static const world_field fields[] = {
    SOURCE_FIELDS,
    {"castShadow", WORLD_BOOL, "Whether it casts shadows."},
    {"receiveShadow", WORLD_BOOL, "Whether shadows fall on it."},
};

static const world_field node_fields[] = {
    {"asset", WORLD_STRING, "The model asset that has the node."},
    {"node", WORLD_U32, "Its place among the asset's nodes."},
    {"mesh", WORLD_I32, "Its place among the asset's meshes, or -1.", {-1}, .min = -1, .max = INT32_MAX},
    {"model", WORLD_ENTITY, "The entity whose model this is part of; null in a glTF level."},
};

static const world_field extras_fields[] = {{"value", WORLD_VALUE, "Any data."}};

void model_install(world *w)
{
    static const data_kind kind = {
        {"model", "A 3D model.", WORLD_FIELDS(fields)}, .has_source = true, .is_factory = true};
    static const data_kind node = {{"modelNode", "One node of a model.", WORLD_FIELDS(node_fields)}};
    static const data_kind extras = {{"extras", "What the author attached to a node.", WORLD_FIELDS(extras_fields)}};
    kinds_add(w, &kind);
    kinds_add(w, &node);
    kinds_add(w, &extras)->free_form = true;
}
