// A node's pose, from its translation, rotation and scale, or from a matrix that is a product of the three.

#include <float.h>
#include <math.h>

#include "base/value.h"
#include "protocol/gltf/gltf.h"

static double dot(const double *a, const double *b)
{
    return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

static void cross(const double *a, const double *b, double *product)
{
    for (size_t i = 0; i < 3; i++) {
        product[i] = (a[(i + 1) % 3] * b[(i + 2) % 3]) - (a[(i + 2) % 3] * b[(i + 1) % 3]);
    }
}

// Returns the length that it had.
static double normalize(double *axis)
{
    double length = sqrt(dot(axis, axis));
    for (size_t i = 0; length > 0 && i < 3; i++) {
        axis[i] /= length;
    }
    return length;
}

// An axis that is scaled to nothing has lost its direction. Any at right angles to the others will do.
static void restore_axes(double axes[3][3])
{
    for (size_t i = 0; i < 3; i++) {
        const double *next = axes[(i + 1) % 3], *last = axes[(i + 2) % 3];
        if (dot(axes[i], axes[i]) > 0) {
            continue;
        }
        cross(next, last, axes[i]);
        const double *known = dot(next, next) > 0 ? next : last;
        if (dot(known, known) == 0) {
            axes[i][i] = 1;
        } else if (dot(axes[i], axes[i]) == 0) {
            cross(known, fabs(known[2]) < 0.5 ? (double[]){0, 0, 1} : (double[]){1, 0, 0}, axes[i]);
        }
        normalize(axes[i]);
    }
}

// Each row of the table is the quaternion times four times one of its lanes. The largest loses the least.
static void find_rotation(double axes[3][3], float *rotation)
{
    const double *x = axes[0], *y = axes[1], *z = axes[2];
    const double rows[4][4] = {
        {1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]},
        {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
        {z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
        {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
    };
    size_t best = 3;
    for (size_t i = 0; i < 3; i++) {
        best = rows[i][i] > rows[best][best] ? i : best;
    }
    double length = sqrt(dot(rows[best], rows[best]) + (rows[best][3] * rows[best][3]));
    for (size_t i = 0; i < 4; i++) {
        rotation[i] = (float)(rows[best][i] / length);
    }
}

// The matrix is listed column by column. A mirror goes into the scale of x.
static bool decompose(gltf_reader *reader, const float *matrix, level_pose *pose)
{
    double axes[3][3], normal[3];
    for (size_t i = 0; i < 3; i++) {
        for (size_t lane = 0; lane < 3; lane++) {
            axes[i][lane] = matrix[(4 * i) + lane];
        }
        double length = normalize(axes[i]);
        if (length > FLT_MAX) {
            return gltf_fail(reader, "matrix", "its scale is more than a 32-bit float can hold");
        }
        pose->scale[i] = (float)length;
        pose->position[i] = matrix[12 + i];
    }
    restore_axes(axes);
    cross(axes[1], axes[2], normal);
    if (dot(axes[0], normal) < 0) {
        pose->scale[0] = -pose->scale[0];
        for (size_t lane = 0; lane < 3; lane++) {
            axes[0][lane] = -axes[0][lane];
        }
    }
    find_rotation(axes, pose->rotation);
    return true;
}

static bool read_pose(gltf_reader *reader, world_value node, level_pose *pose)
{
    world_value given = world_value_get(node, "matrix");
    if (!value_is_nothing(given)) {
        float matrix[16] = {0};
        return gltf_floats(reader, given, "matrix", matrix, 16) && decompose(reader, matrix, pose);
    }
    const float *turn = pose->rotation;
    return gltf_floats(reader, world_value_get(node, "translation"), "translation", pose->position, 3) &&
           gltf_floats(reader, world_value_get(node, "scale"), "scale", pose->scale, 3) &&
           gltf_floats(reader, world_value_get(node, "rotation"), "rotation", pose->rotation, 4) &&
           (turn[0] != 0 || turn[1] != 0 || turn[2] != 0 || turn[3] != 0 ||
            gltf_fail(reader, "rotation", "is all zeroes; no turn is [0, 0, 0, 1]"));
}

bool gltf_write_pose(gltf_reader *reader, world_value node, world_writer *out)
{
    level_pose pose = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    if (!read_pose(reader, node, &pose)) {
        return false;
    }
    level_write_pose(out, &pose);
    return true;
}
