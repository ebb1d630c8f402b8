// An entity is visible unless it or an ancestor is hidden.

#include "scene/features.h"
#include "scene/kinds/kinds.h"

static bool hides(const void *context, size_t slot)
{
    const world_schema *visibility = context;
    return schema_has(visibility, slot) && COLUMN_GET(&visibility->columns[0], uint8_t, slot) == 0;
}

bool world_is_visible(world *w, world_entity entity)
{
    scene *self = scene_of(w);
    const sight_rule rule = {hides, self->visibility, {self->visibility}};
    return entity_exists(&w->store, entity) &&
           (self->visibility->count == 0 || sight_reaches(&self->sight, self, &rule, id_slot(entity)));
}

void visibility_install(world *w)
{
    static const world_field fields[] = {{"visible", WORLD_BOOL, "If false, its descendants are hidden too.", {1}}};
    static const data_kind kind = {{"visibility", "Whether clients show the entity.", WORLD_FIELDS(fields)}};
    scene_of(w)->visibility = kinds_add(w, &kind);
}
