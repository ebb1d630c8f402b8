#include "scene/pose.h"

#include <math.h>

#include "base/finite.h"

typedef struct linear_map {
    double rows[3][3];
} linear_map;

// Seen in a mirror, a turn about an axis in the mirror's plane goes the other way.
static world_quat in_mirror(world_quat q, unsigned mirrored)
{
    float x = (mirrored & 1) != 0 ? -1.0F : 1.0F;
    float y = (mirrored & 2) != 0 ? -1.0F : 1.0F;
    float z = (mirrored & 4) != 0 ? -1.0F : 1.0F;
    return (world_quat){q.x * y * z, q.y * x * z, q.z * x * y, q.w};
}

orientation pose_orient(const orientation *parent, const world_transform *local)
{
    orientation own = {
        world_quat_normalize(local->rotation),
        (uint8_t)((local->scale.x < 0) | (local->scale.y < 0) << 1 | (local->scale.z < 0) << 2),
    };
    if (parent != NULL) {
        own.rotation = world_quat_multiply(parent->rotation, in_mirror(own.rotation, parent->mirrored));
        own.rotation = world_quat_normalize(own.rotation);
        own.mirrored ^= parent->mirrored;
    }
    return own;
}

// The diagonal of (the rotation's inverse × the map).
static void stretch_along(world_quat rotation, const linear_map *map, double *scale)
{
    world_matrix axes = world_matrix_from_transform(&(world_transform){.rotation = rotation, .scale = {1, 1, 1}});
    for (size_t axis = 0; axis < 3; axis++) {
        double along = 0;
        double length_squared = 0;
        for (size_t row = 0; row < 3; row++) {
            along += (double)axes.rows[row][axis] * map->rows[row][axis];
            length_squared += (double)axes.rows[row][axis] * axes.rows[row][axis];
        }
        scale[axis] = along / length_squared;
    }
}

static linear_map linear_part(const world_matrix *matrix)
{
    linear_map map;
    for (size_t i = 0; i < 9; i++) {
        map.rows[i / 3][i % 3] = matrix->rows[i / 3][i % 3];
    }
    return map;
}

static float narrow(double number)
{
    return number > FLT_MAX ? FLT_MAX : number < -FLT_MAX ? -FLT_MAX : finite_float((float)number);
}

static world_transform finite_transform(const double *position, world_quat q, const double *scale)
{
    return (world_transform){
        {narrow(position[0]), narrow(position[1]), narrow(position[2])},
        {finite_float(q.x), finite_float(q.y), finite_float(q.z), finite_float(q.w)},
        {narrow(scale[0]), narrow(scale[1]), narrow(scale[2])},
    };
}

world_transform pose_of(const world_matrix *matrix, const orientation *own)
{
    double position[3] = {matrix->rows[0][3], matrix->rows[1][3], matrix->rows[2][3]};
    double scale[3];
    linear_map map = linear_part(matrix);
    stretch_along(own->rotation, &map, scale);
    return finite_transform(position, own->rotation, scale);
}

static bool invert(const linear_map *map, linear_map *inverse)
{
    const double(*m)[3] = map->rows;
    for (size_t row = 0; row < 3; row++) {
        size_t r1 = (row + 1) % 3;
        size_t r2 = (row + 2) % 3;
        inverse->rows[0][row] = m[r1][1] * m[r2][2] - m[r1][2] * m[r2][1];
        inverse->rows[1][row] = m[r1][2] * m[r2][0] - m[r1][0] * m[r2][2];
        inverse->rows[2][row] = m[r1][0] * m[r2][1] - m[r1][1] * m[r2][0];
    }
    double determinant = m[0][0] * inverse->rows[0][0] + m[0][1] * inverse->rows[1][0] + m[0][2] * inverse->rows[2][0];

    // Under a flat ancestor, rounding leaves three axes that are almost, but not quite, in one plane.
    double box_squared = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        box_squared *= m[0][axis] * m[0][axis] + m[1][axis] * m[1][axis] + m[2][axis] * m[2][axis];
    }
    if (!(determinant * determinant > box_squared * 1e-12)) {
        return false;
    }
    double reciprocal = 1 / determinant;
    for (size_t i = 0; i < 9; i++) {
        inverse->rows[i / 3][i % 3] *= reciprocal;
    }
    return true;
}

bool pose_under(const world_matrix *matrix, const orientation *own, const world_matrix *parent_matrix,
                const orientation *parent, world_transform *local)
{
    linear_map outer = linear_part(parent_matrix);
    linear_map inverse;
    if (!invert(&outer, &inverse)) {
        return false;
    }
    linear_map map = {{{0}}};
    double position[3] = {0};
    for (size_t row = 0; row < 3; row++) {
        for (size_t k = 0; k < 3; k++) {
            for (size_t axis = 0; axis < 3; axis++) {
                map.rows[row][axis] += inverse.rows[row][k] * matrix->rows[k][axis];
            }
            position[row] += inverse.rows[row][k] * ((double)matrix->rows[k][3] - parent_matrix->rows[k][3]);
        }
    }
    world_quat rotation = world_quat_multiply(world_quat_conjugate(parent->rotation), own->rotation);
    rotation = world_quat_normalize(in_mirror(rotation, parent->mirrored));
    double scale[3];
    stretch_along(rotation, &map, scale);
    for (size_t axis = 0; axis < 3; axis++) {
        if (!(fabs(position[axis]) <= FLT_MAX && fabs(scale[axis]) <= FLT_MAX)) {
            return false;
        }
    }
    *local = finite_transform(position, rotation, scale);
    return true;
}
