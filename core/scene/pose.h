// Between matrices and transforms.
//
// A parent's uneven scale shears a turned child, and no transform holds a shear. A pose therefore keeps the position
// from the matrix, the rotation from the product of the quaternions, and as its scale whatever the matrix stretches
// along the turned axes.

#ifndef SCENE_POSE_H
#define SCENE_POSE_H

#include <world/math.h>

// What the matrix alone does not tell.
typedef struct orientation {
    world_quat rotation;
    uint8_t mirrored; // a bit for each axis whose scales multiply to a negative number
} orientation;

// `parent` is NULL under the scene root.
orientation pose_orient(const orientation *parent, const world_transform *local);

// Always finite.
world_transform pose_of(const world_matrix *matrix, const orientation *own);

// The local transform that gives the same pose under another parent. False if that parent is flat, or so nearly flat
// that the result overflows.
bool pose_under(const world_matrix *matrix, const orientation *own, const world_matrix *parent_matrix,
                const orientation *parent, world_transform *local);

#endif
