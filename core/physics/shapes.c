#include "physics/shapes.h"

bool shapes_check(world *w, const world_datum *form, world_entity entity)
{
    return true;
}

shape shapes_make(world *w, shape_cache *cache, const world_datum *form, world_entity entity, vec3 scale, bool convex)
{
    vec3 size = absolute(scale);
    float radius = (float)form[FORM_RADIUS].number;
    switch (form[FORM].choice) {
    case FORM_BOX:
        return shape_box(stretched(form[FORM_SIZE].vec3, size));
    case FORM_SPHERE:
        return shape_sphere(radius * greater(size.x, greater(size.y, size.z)));
    case FORM_CAPSULE:
        return shape_capsule(radius * greater(size.x, size.z), (float)form[FORM_HEIGHT].number * size.y);
    case FORM_PLANE:
        return convex ? (shape){0} : shape_plane();
    default:
        return (shape){0};
    }
}

void shapes_release(shape_cache *cache, shape *made)
{
    *made = (shape){0};
}

uint64_t shapes_source_stamp(world *w)
{
    return 0;
}

void shapes_free(shape_cache *cache)
{
}
