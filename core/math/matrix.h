// The bodies of world_matrix_from_transform and world_matrix_multiply, for loops that cannot afford a call.
// store/kernels.c has the same operations, in the same order, in vector lanes.

#ifndef MATH_MATRIX_H
#define MATH_MATRIX_H

#include <world/math.h>

static inline float matrix_quat_square(world_quat q)
{
    return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w);
}

// Whether a quaternion of this square can be used as it is, without overflow or loss of digits.
static inline bool matrix_square_is_moderate(float square)
{
    return square > 0x1p-40F && square < 0x1p40F;
}

// Dividing by |q|^2 needs no square root, and makes quarter turns exact although a float cannot hold sqrt(1/2).
__attribute__((always_inline)) static inline world_matrix matrix_from_transform(const world_transform *transform)
{
    world_quat q = transform->rotation;
    float square = matrix_quat_square(q);
    if (__builtin_expect(!matrix_square_is_moderate(square), 0)) {
        q = world_quat_normalize(q);
        square = matrix_quat_square(q);
    }
    float k = 2 / square;
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    float xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    world_vec3 scale = transform->scale;
    world_vec3 position = transform->position;

    return (world_matrix){{
        {(1 - k * (yy + zz)) * scale.x, k * (xy - wz) * scale.y, k * (xz + wy) * scale.z, position.x},
        {k * (xy + wz) * scale.x, (1 - k * (xx + zz)) * scale.y, k * (yz - wx) * scale.z, position.y},
        {k * (xz - wy) * scale.x, k * (yz + wx) * scale.y, (1 - k * (xx + yy)) * scale.z, position.z},
    }};
}

static inline world_matrix matrix_multiply(const world_matrix *a, const world_matrix *b)
{
    // Treating all four columns alike lets a compiler do each row as one vector.
    static const float bottom_row[4] = {0, 0, 0, 1};
    world_matrix product;

    for (int row = 0; row < 3; row++) {
        const float *left = a->rows[row];
        for (int column = 0; column < 4; column++) {
            product.rows[row][column] = left[0] * b->rows[0][column] + left[1] * b->rows[1][column] +
                                        left[2] * b->rows[2][column] + left[3] * bottom_row[column];
        }
    }
    return product;
}

#endif
