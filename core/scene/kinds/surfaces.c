// What geometries and materials are made of.

#include "base/value.h"
#include "scene/assets.h"
#include "scene/kinds/kinds.h"
#include "scene/resources.h"

// clang-format off
#define NAME_FIELD {"name", WORLD_STRING, "Of the shared resource.", .indexed = true, .read_only = true}
// clang-format on

enum { SHAPE = 1, POSITIONS, INDICES, SHAPE_TRIANGLES = 6 };

static const world_field geometry_fields[] = {
    NAME_FIELD,
    [SHAPE] = {"shape", WORLD_ENUM, "Centred on the entity.",
               CHOICES("box", "sphere", "plane", "cylinder", "cone", "capsule", "triangles")},
    [POSITIONS] = {"positions", WORLD_VALUE, "Of triangles: x, y and z of each vertex.", .shape = WORLD_ARRAY},
    [INDICES] = {"indices", WORLD_VALUE, "Three vertices for each triangle; null takes them in order.",
                 .shape = WORLD_ARRAY},
    {"size", WORLD_VEC3, "The full extent of a box or a plane, in metres.", {1, 1, 1}, RANGE_POSITIVE},
    {"radius", WORLD_F32, "Of a round shape, in metres.", {0.5}, RANGE_POSITIVE},
    {"height", WORLD_F32, "The full extent along y of a cylinder, a cone or a capsule.", {1}, RANGE_POSITIVE},
    {"segments", WORLD_U32, "Around a round shape.", {32}, .min = 3, .max = 1024},
};

static bool check_geometry(world *w, const world_datum *fields)
{
    bool has_indices = !value_is_nothing(fields[INDICES].value);
    if (!kinds_check_numbers(w, fields[POSITIONS].value, has_indices ? 3 : 9)) {
        return world_error_within(&w->error, "positions");
    }
    if (!kinds_check_numbers(w, fields[INDICES].value, 3)) {
        return world_error_within(&w->error, "indices");
    }
    size_t vertices = world_value_count(fields[POSITIONS].value) / 3;
    WORLD_EACH_ITEM(fields[INDICES].value, item) {
        double index = world_value_number(item.value);
        if (index < 0 || index >= (double)vertices || index != (double)(size_t)index) {
            world_fail(w, WORLD_INVALID, "there is no vertex %.9g; positions has %zu", index, vertices);
            return world_error_within(&w->error, "indices[%zu]", item.index);
        }
    }
    return (fields[SHAPE].choice == SHAPE_TRIANGLES) == (vertices > 0) ||
           world_fail(w, WORLD_INVALID, "the shape \"triangles\" needs positions, and no other takes them");
}

enum { TEXTURE = 2 };

static const world_field material_fields[] = {
    NAME_FIELD,
    {"type", WORLD_ENUM, "How it is lit.", CHOICES("standard", "unlit")},
    [TEXTURE] = {"texture", WORLD_STRING, "One of the level's assets, which multiplies the colour."},
    {"color", WORLD_COLOR, "Of the surface.", WHITE, RANGE_UNIT},
    {"opacity", WORLD_F32, "Multiplies the colour's alpha.", {1}, RANGE_UNIT},
    {"metalness", WORLD_F32, "1 is bare metal.", RANGE_UNIT},
    {"roughness", WORLD_F32, "0 is a mirror.", {1}, RANGE_UNIT},
    {"emissive", WORLD_COLOR, "The light that it gives off.", {0, 0, 0, 1}, RANGE_NOT_NEGATIVE},
    {"doubleSided", WORLD_BOOL, "Whether back faces are drawn."},
    {"wireframe", WORLD_BOOL, "Whether only edges are drawn."},
};

static bool names_texture(const world_datum *fields)
{
    return fields[TEXTURE].given.bytes != NULL && fields[TEXTURE].text[0] != 0;
}

static bool check_material(world *w, const world_datum *fields)
{
    return !names_texture(fields) || assets_check(w, fields[TEXTURE].text, NULL) ||
           world_error_within(&w->error, "texture");
}

static void use_texture(world *w, const world_datum *given)
{
    if (names_texture(given)) {
        world_use_asset(w, given[TEXTURE].text);
    }
}

const resource_kind resource_kinds[POOL_COUNT] = {
    [POOL_GEOMETRIES] = {{"meshGeometry", "The entity's shape, which it may share.", WORLD_FIELDS(geometry_fields)},
                         .table = "world:geometries",
                         .plural = "geometries",
                         .check = check_geometry},
    [POOL_MATERIALS] = {{"material", "The entity's surface, which it may share.", WORLD_FIELDS(material_fields)},
                        .table = "world:materials",
                        .plural = "materials",
                        .is_copied = true,
                        .check = check_material,
                        .used = use_texture},
};
