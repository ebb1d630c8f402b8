// Shapes as users describe them: the fields that colliders, zones and queries share, and the shapes that they make.

#ifndef PHYSICS_SHAPES_H
#define PHYSICS_SHAPES_H

#include <world/schema.h>

#include "base/array.h"
#include "physics/geometry/shape.h"

enum { FORM_BOX, FORM_SPHERE, FORM_CAPSULE, FORM_CYLINDER, FORM_PLANE, FORM_HULL, FORM_MESH };

enum {
    FORM,
    FORM_SIZE,
    FORM_RADIUS,
    FORM_HEIGHT,
    FORM_CENTER,
    FORM_POINTS,
    FORM_ASSET,
    FORM_MESH_PLACE,
    FORM_FIELD_COUNT
};

// clang-format off
#define FORM_LENGTH .min = 1e-6, .max = 1e6
#define FORM_FIELDS \
    {"shape", WORLD_ENUM, "A plane faces up, without end.", \
     .choices = (const char *const[]){"box", "sphere", "capsule", "cylinder", "plane", "hull", "mesh", NULL}}, \
    {"size", WORLD_VEC3, "A box's full extent.", {1, 1, 1}, FORM_LENGTH}, \
    {"radius", WORLD_F32, "Of a sphere, a capsule or a cylinder.", {0.5}, FORM_LENGTH}, \
    {"height", WORLD_F32, "The full extent of a capsule or a cylinder, along y.", {1}, FORM_LENGTH}, \
    {"center", WORLD_VEC3, "Where the shape is, in the entity's space.", .min = -1e6, .max = 1e6}, \
    {"points", WORLD_VALUE, "What a hull is wrapped around: a list of vectors.", .shape = WORLD_ARRAY}, \
    {"asset", WORLD_STRING, "The model that a hull or a mesh is made from; by default the entity's own."}, \
    {"mesh", WORLD_I32, "Which of that model's meshes; -1 is the whole model.", {-1}, .min = -1, .max = INT32_MAX}
// clang-format on

// Hulls and meshes, each built once for its source and scale, and freed with its last user. A zeroed one is empty.
typedef struct shape_cache {
    struct shape_entries *entries;
    ARRAY(shape) checked;
} shape_cache;

// Each of these takes the FORM_FIELDS, and the entity whose model is the default source, or 0.

// Refuses a degenerate hull or mesh, and a named source that does not exist. A model that is yet to come passes.
// What it builds stays in the cache until shapes_release_checked, so that it need not be built again.
bool shapes_check(world *w, shape_cache *cache, const world_datum *form, world_entity entity);
void shapes_release_checked(shape_cache *cache);

// Asks the host for a lazy asset that the fields name. That changes state, so it is for components and not queries.
void shapes_ask(world *w, const world_datum *form);

// The `center` is the caller's to apply. Changes no state. The result is SHAPE_NONE while its source is missing.
// A sphere takes the largest of the scale's sizes, and a capsule's radius the larger of x and z.
// With `convex`, a mesh gives its hull, and a plane nothing.
shape shapes_make(world *w, shape_cache *cache, const world_datum *form, world_entity entity, vec3 scale, bool convex);

// Whether a shape that could not be made still may be, because its model is on the way.
bool shapes_are_awaited(world *w, const world_datum *form, world_entity entity);

// Accepts any shape, a zeroed one too.
void shapes_release(shape_cache *cache, shape *made);

// The latest stamp of all the state outside the fields that a hull or a mesh can come from. Compare it with
// what store_observe returned when the shapes were made.
uint64_t shapes_source_stamp(world *w);

void shapes_free(shape_cache *cache);

#endif
