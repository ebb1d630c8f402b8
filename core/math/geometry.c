// Vectors, quaternions and matrices. Lengths are found in doubles, where no float's square overflows or vanishes.

#include "base/finite.h"
#include "math/matrix.h"

#include <math.h>

// How far from 1 rounding its lanes to floats can take a unit quaternion's squared length, with room to spare.
#define UNIT_TOLERANCE (2.0 * FLT_EPSILON)

static double square_of(float x, float y, float z)
{
    return (double)x * x + (double)y * y + (double)z * z;
}

static double length_of(world_vec3 v)
{
    return __builtin_sqrt(square_of(v.x, v.y, v.z));
}

float world_vec3_length(world_vec3 v)
{
    return finite_float((float)length_of(v));
}

world_vec3 world_vec3_normalize(world_vec3 v)
{
    double length = length_of(v);
    if (length == 0) {
        return v;
    }
    return world_vec3_make((float)(v.x / length), (float)(v.y / length), (float)(v.z / length));
}

world_quat world_quat_normalize(world_quat q)
{
    double square = square_of(q.x, q.y, q.z) + (double)q.w * q.w;
    if (fabs(square - 1) <= UNIT_TOLERANCE) {
        return q;
    }
    if (square == 0) {
        return world_quat_identity();
    }
    double factor = 1 / __builtin_sqrt(square);
    return world_quat_make((float)(q.x * factor), (float)(q.y * factor), (float)(q.z * factor), (float)(q.w * factor));
}

static world_quat turn_about(world_vec3 axis, double axis_length, double angle)
{
    if (axis_length == 0) {
        return world_quat_identity();
    }
    double factor = world_sin(angle / 2) / axis_length;
    return world_quat_make((float)(axis.x * factor), (float)(axis.y * factor), (float)(axis.z * factor),
                           (float)world_cos(angle / 2));
}

world_quat world_quat_from_rotation_vector(world_vec3 rotation)
{
    double angle = length_of(rotation);
    return turn_about(rotation, angle, angle);
}

world_quat world_quat_from_axis_angle(world_vec3 axis, float angle)
{
    return turn_about(axis, length_of(axis), angle);
}

world_matrix world_matrix_from_transform(const world_transform *transform)
{
    return matrix_from_transform(transform);
}

world_matrix world_matrix_multiply(const world_matrix *a, const world_matrix *b)
{
    return matrix_multiply(a, b);
}

// In the order of matrix_multiply, so that a child's origin is its parent's matrix applied to its position.
static float apply_row(const float row[4], world_vec3 point)
{
    return row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
}

world_vec3 world_matrix_apply(const world_matrix *matrix, world_vec3 point)
{
    return world_vec3_make(apply_row(matrix->rows[0], point), apply_row(matrix->rows[1], point),
                           apply_row(matrix->rows[2], point));
}
