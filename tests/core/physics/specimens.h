// Random vectors, placements and shapes for the tests of geometry.

#ifndef TESTS_CORE_PHYSICS_SPECIMENS_H
#define TESTS_CORE_PHYSICS_SPECIMENS_H

#include "physics/geometry/distance.h"
#include "physics/geometry/hull.h"
#include "physics/geometry/mesh.h"
#include "tests/dice.h"
#include "tests/support.h"

#define UNSCALED ((vec3){1, 1, 1})
#define UNMOVED ((placement){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline vec3 any_vector(dice *d, double reach)
{
    float x = (float)dice_between(d, -reach, reach);
    float y = (float)dice_between(d, -reach, reach);
    return (vec3){x, y, (float)dice_between(d, -reach, reach)};
}

static inline placement any_placement(dice *d, double reach)
{
    vec3 origin = any_vector(d, reach);
    return (placement){origin, basis_of(world_quat_from_rotation_vector(any_vector(d, 3)))};
}

static inline hull *must_wrap(const vec3 *points, size_t count, vec3 scale)
{
    world_error error = {0};
    hull *made = hull_build(points, count, scale, &error);
    cr_assert_not_null(made, "%s", error.message);
    return made;
}

// About `size` across. A mesh is a few loose triangles.
static inline shape any_shape(dice *d, shape_kind kind, float size)
{
    static const uint32_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 4, 8, 1, 5, 9};
    vec3 points[12];
    for (size_t i = 0; i < WORLD_COUNT(points); i++) {
        points[i] = any_vector(d, 0.7);
    }
    vec3 extent = times(plus(UNSCALED, points[0]), size);
    vec3 scale = times(UNSCALED, size);
    world_error error;
    switch (kind) {
    case SHAPE_SPHERE:
        return shape_sphere(extent.x / 2);
    case SHAPE_CAPSULE:
        return shape_capsule(extent.x / 4, extent.y * 2);
    case SHAPE_BOX:
        return shape_box(extent);
    case SHAPE_HULL:
        return shape_hull(points[1].x > 0.3F ? hull_build_cylinder(extent) : must_wrap(points, 12, scale));
    case SHAPE_MESH:
        return shape_mesh(mesh_build(points, 12, indices, 6, scale, &error));
    default:
        return shape_plane();
    }
}

static inline void discard(const shape *made)
{
    hull_free((hull *)made->hull);
    mesh_free((mesh *)made->mesh);
}

// Criterion reports every assertion that passes, which is slow in a long loop.
#define require(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            cr_assert_fail(__VA_ARGS__);                                                                               \
        }                                                                                                              \
    } while (0)

#define assert_close(actual, expected, tolerance)                                                                      \
    require(fabs((double)(actual) - (double)(expected)) <= (tolerance), "%.9g, not %.9g", (double)(actual),            \
            (double)(expected))

#endif
