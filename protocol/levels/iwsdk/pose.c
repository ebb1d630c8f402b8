#include "protocol/levels/iwsdk/pose.h"

#include <math.h>
#include <world/schema.h>

#include "base/value.h"
#include "protocol/levels/format.h"

const iwsdk_pose iwsdk_no_pose = {.scale = {1, 1, 1}};

static bool check_number(world_value number, world_error *error)
{
    return value_expect(number, WORLD_NUMBER, error) &&
           (fabs(world_value_number(number)) <= IWSDK_MAX_NUMBER ||
            world_error_set(error, WORLD_LIMIT, "must be within ±%.0f", IWSDK_MAX_NUMBER));
}

bool iwsdk_check_list(world_value list, size_t count, world_error *error)
{
    if (world_value_shape(list) != WORLD_ARRAY || world_value_count(list) != count) {
        return world_error_set(error, WORLD_INVALID, "expected an array of %zu numbers", count);
    }
    WORLD_EACH_ITEM(list, item) {
        if (!check_number(item.value, error)) {
            return world_error_within(error, "[%zu]", item.index);
        }
    }
    return true;
}

bool iwsdk_check_numbers(world_value object, const char *key, size_t count, world_error *error)
{
    world_value list = world_value_get(object, key);
    return list.bytes == NULL || iwsdk_check_list(list, count, error) || world_error_within(error, "%s", key);
}

bool iwsdk_check_transform(world_value transform, world_error *error)
{
    static const world_field fields[] = {{.name = "position", .type = WORLD_VALUE},
                                         {.name = "rotationDeg", .type = WORLD_VALUE},
                                         {.name = "scale", .type = WORLD_VALUE}};
    world_datum data[WORLD_COUNT(fields)];
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), transform, data, error) ||
        !iwsdk_check_numbers(transform, "position", 3, error) ||
        !iwsdk_check_numbers(transform, "rotationDeg", 3, error)) {
        return false;
    }
    if (world_value_shape(data[2].given) == WORLD_NUMBER) {
        return check_number(data[2].given, error) || world_error_within(error, "scale");
    }
    return iwsdk_check_numbers(transform, "scale", 3, error);
}

void iwsdk_read_numbers(world_value list, double *numbers)
{
    WORLD_EACH_ITEM(list, item) {
        numbers[item.index] = world_value_number(item.value);
    }
}

void iwsdk_read_transform(world_value transform, iwsdk_pose *pose)
{
    world_value scale = world_value_get(transform, "scale");
    iwsdk_read_numbers(world_value_get(transform, "position"), pose->position);
    iwsdk_read_numbers(world_value_get(transform, "rotationDeg"), pose->degrees);
    iwsdk_read_numbers(scale, pose->scale);
    if (world_value_shape(scale) == WORLD_NUMBER) {
        pose->scale[0] = pose->scale[1] = pose->scale[2] = world_value_number(scale);
    }
}

double iwsdk_length(const double vector[3])
{
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

static double determinant(const double a[3], const double b[3], const double c[3])
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static void sines_and_cosines(const double degrees[3], double share, double s[3], double c[3])
{
    for (size_t i = 0; i < 3; i++) {
        s[i] = degrees[i] != 0 ? world_sin(degrees[i] * IWSDK_DEGREE * share) : 0;
        c[i] = degrees[i] != 0 ? world_cos(degrees[i] * IWSDK_DEGREE * share) : 1;
    }
}

iwsdk_frame iwsdk_frame_of(const iwsdk_frame *parent, const iwsdk_pose *pose)
{
    static const iwsdk_frame identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
    parent = parent != NULL ? parent : &identity;
    double s[3];
    double c[3];
    sines_and_cosines(pose->degrees, 1, s, c);
    const double local[4][3] = {
        {c[1] * c[2], c[0] * s[2] + s[0] * s[1] * c[2], s[0] * s[2] - c[0] * s[1] * c[2]},
        {-c[1] * s[2], c[0] * c[2] - s[0] * s[1] * s[2], s[0] * c[2] + c[0] * s[1] * s[2]},
        {s[1], -s[0] * c[1], c[0] * c[1]},
        {pose->position[0], pose->position[1], pose->position[2]},
    };
    iwsdk_frame frame;
    for (size_t column = 0; column < 4; column++) {
        for (size_t row = 0; row < 3; row++) {
            double sum = 0;
            for (size_t i = 0; i < 3; i++) {
                sum += parent->columns[i][row] * local[column][i];
            }
            frame.columns[column][row] = column < 3 ? sum * pose->scale[column] : sum + parent->columns[3][row];
        }
    }
    return frame;
}

bool iwsdk_look_at(iwsdk_pose *pose, const iwsdk_frame *parent, world_value target)
{
    const double(*axes)[3] = parent->columns;
    double volume = determinant(axes[0], axes[1], axes[2]);
    if (volume == 0) {
        return false;
    }
    double point[3] = {0};
    iwsdk_read_numbers(target, point);
    for (size_t i = 0; i < 3; i++) {
        point[i] -= axes[3][i];
    }
    // Cramer's rule brings the target into the parent's space.
    double x = determinant(point, axes[1], axes[2]) / volume - pose->position[0];
    double z = determinant(axes[0], axes[1], point) / volume - pose->position[2];
    pose->degrees[1] = x == 0 && z == 0 ? 0 : world_atan2(x, z) / IWSDK_DEGREE;
    return true;
}

// The axes need not be of unit length, but must be right-handed.
static void angles_of(const iwsdk_frame *frame, const double scale[3], double degrees[3])
{
    double axes[3][3];
    for (size_t i = 0; i < 9; i++) {
        axes[i / 3][i % 3] = frame->columns[i / 3][i % 3] / scale[i / 3];
    }
    double cosine = sqrt(axes[2][1] * axes[2][1] + axes[2][2] * axes[2][2]);
    bool is_locked = cosine < 1e-8; // x and z then turn about one line
    degrees[0] =
        (is_locked ? world_atan2(axes[1][2], axes[1][1]) : world_atan2(-axes[2][1], axes[2][2])) / IWSDK_DEGREE;
    degrees[1] = world_atan2(axes[2][0], cosine) / IWSDK_DEGREE;
    degrees[2] = is_locked ? 0 : world_atan2(-axes[1][0], axes[0][0]) / IWSDK_DEGREE;
}

iwsdk_pose iwsdk_compose(const iwsdk_pose *outer, const iwsdk_pose *inner)
{
    // The inner scale acts first, so it is left out of the product, where a zero would lose the rotation.
    iwsdk_pose pose = *inner;
    pose.scale[0] = pose.scale[1] = pose.scale[2] = 1;
    iwsdk_frame parent = iwsdk_frame_of(NULL, outer);
    iwsdk_frame frame = iwsdk_frame_of(&parent, &pose);
    double stretch[3];
    for (size_t i = 0; i < 3; i++) {
        stretch[i] = (outer->scale[i] < 0 ? -1 : 1) * iwsdk_length(frame.columns[i]);
        pose.position[i] = frame.columns[3][i];
        pose.scale[i] = stretch[i] * inner->scale[i];
    }
    if (stretch[0] * stretch[1] * stretch[2] != 0) {
        angles_of(&frame, stretch, pose.degrees);
    } else {
        for (size_t i = 0; i < 3; i++) {
            pose.degrees[i] += outer->degrees[i];
        }
    }
    return pose;
}

static void narrow(const double *numbers, float *floats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        floats[i] = (float)numbers[i];
    }
}

void iwsdk_write_pose(const iwsdk_pose *pose, world_writer *level)
{
    double s[3];
    double c[3];
    sines_and_cosines(pose->degrees, 0.5, s, c);
    const double rotation[] = {s[0] * c[1] * c[2] + c[0] * s[1] * s[2], c[0] * s[1] * c[2] - s[0] * c[1] * s[2],
                               c[0] * c[1] * s[2] + s[0] * s[1] * c[2], c[0] * c[1] * c[2] - s[0] * s[1] * s[2]};
    level_pose narrowed;
    narrow(pose->position, narrowed.position, 3);
    narrow(rotation, narrowed.rotation, 4);
    narrow(pose->scale, narrowed.scale, 3);
    world_write_object(level, "transform");
    level_write_pose(level, &narrowed);
    world_write_end(level);
}
