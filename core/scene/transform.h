// Checking and writing a whole transform. Both are inline, since they are much of the cost of creating and reparenting.

#ifndef SCENE_TRANSFORM_H
#define SCENE_TRANSFORM_H

#include <math.h>

#include "scene/scene.h"

extern const world_schema_def transform_schema;

void transform_describe(const world_transform *transform, world_writer *writer, const char *key);

// Sets the world's error if the quaternion has no direction.
bool transform_check_rotation(world *w, world_quat rotation);

typedef float four_floats __attribute__((vector_size(4 * sizeof(float))));

// A transform is ten floats in a row.
static inline four_floats transform_four_from(const world_transform *transform, size_t first)
{
    four_floats some;
    memcpy(&some, (const char *)transform + first * sizeof(float), sizeof some);
    return some;
}

static inline bool transform_check(world *w, const world_transform *transform)
{
    // Times zero, a finite number gives zero and anything else NaN.
    four_floats probe = transform_four_from(transform, 0) * 0 + transform_four_from(transform, 4) * 0 +
                        transform_four_from(transform, 6) * 0;
    if (isnan((probe[0] + probe[2]) + (probe[1] + probe[3]))) {
        return world_fail(w, WORLD_INVALID, "a transform holds only finite numbers");
    }
    return transform->rotation.w != 0 || transform_check_rotation(w, transform->rotation);
}

static inline void transform_write(scene *self, size_t slot, const world_transform *transform)
{
    // Adding zero turns -0 into 0.
    four_floats position = transform_four_from(transform, 0) + 0.0F;
    four_floats rotation = transform_four_from(transform, 3) + 0.0F;
    four_floats last = transform_four_from(transform, 6) + 0.0F;
    four_floats scale = {last[1], last[2], last[3], last[0]};
    bool has_matrices = self->matrices.in_use;
    if (has_matrices) {
        matrices_catch_up(self);
    }
    column *fields = self->transform->columns;
    column_overwrite(&fields[TRANSFORM_POSITION], slot, &position, sizeof(world_vec3));
    column_overwrite(&fields[TRANSFORM_ROTATION], slot, &rotation, sizeof(world_quat));
    column_overwrite(&fields[TRANSFORM_SCALE], slot, &scale, sizeof(world_vec3));
    if (has_matrices) {
        matrices_forget(self, slot);
    }
}

// Each field lies in a cache line of its own. Asked for together, they arrive together.
__attribute__((always_inline)) static inline void transform_prefetch(const scene *self, size_t slot)
{
    const column *fields = self->transform->columns;
    __builtin_prefetch(&COLUMN_GET(&fields[TRANSFORM_POSITION], world_vec3, slot));
    __builtin_prefetch(&COLUMN_GET(&fields[TRANSFORM_ROTATION], world_quat, slot));
    __builtin_prefetch(&COLUMN_GET(&fields[TRANSFORM_SCALE], world_vec3, slot));
}

#endif
