// IWSDK's three physics components, as our one.

#include <math.h>

#include "protocol/levels/iwsdk/iwsdk.h"

#define LEAST 1e-6
#define MOST 1e9
#define STAND_IN_METRES 0.2

enum { DYNAMIC, STATIC, KINEMATIC };
enum { AUTO, SPHERE, BOX, CYLINDER, CAPSULE, HULL, MESH, PLANE };

static const char *const states[] = {"DYNAMIC", "STATIC", "KINEMATIC", NULL};
static const char *const shapes[] = {"Auto", "Sphere", "Box", "Cylinder", "Capsules", "ConvexHull", "TriMesh", NULL};

static const world_field body_fields[] = {
    {.name = "state", .type = WORLD_ENUM, .choices = states},
    {.name = "gravityFactor", .type = WORLD_F32},
    {.name = "linearDamping", .type = WORLD_F32, .max = MOST},
    {.name = "angularDamping", .type = WORLD_F32, .max = MOST},
    {.name = "centerOfMass", .type = WORLD_VEC3},
};

static const world_field manipulation_fields[] = {
    {.name = "force", .type = WORLD_VEC3},
    {.name = "linearVelocity", .type = WORLD_VEC3},
    {.name = "angularVelocity", .type = WORLD_VEC3},
};

static const world_field shape_fields[] = {
    {.name = "shape", .type = WORLD_ENUM, .choices = shapes},
    {.name = "dimensions", .type = WORLD_VEC3, .max = MOST},
    {.name = "density", .type = WORLD_F64, .initial = {1}, .max = MOST},
    {.name = "friction", .type = WORLD_F64, .initial = {0.5}, .max = MOST},
    {.name = "restitution", .type = WORLD_F64, .max = 1},
};

// IWSDK's lengths are metres in the world, and ours are multiplied by this.
static void read_scale(iwsdk_scene *scene, iwsdk_entity *entity, double *scale)
{
    const iwsdk_frame *frame = iwsdk_frame_in_world(scene, entity);
    for (size_t i = 0; i < 3; i++) {
        double length = iwsdk_length(frame->columns[i]);
        scale[i] = length > LEAST && length < MOST ? (float)length : 1; // narrowing undoes a turn's rounding
    }
}

static double length_under(double metres, double scale)
{
    return fmin(fmax(metres / scale, 2 * LEAST), MOST);
}

static void write_body(const world_datum *body, const double *scale, world_value manipulation, world_writer *level)
{
    static const char *const types[] = {"dynamic", "static", "kinematic"};
    world_write_object(level, "rigidbody");
    world_write_text(level, "type", types[body[0].choice]);
    world_write_value(level, "gravityScale", body[1].given);
    world_write_value(level, "linearDamping", body[2].given);
    world_write_value(level, "angularDamping", body[3].given);
    if (body[4].given.bytes != NULL) {
        world_write_array(level, "centerOfMass");
        for (size_t i = 0; i < 3; i++) {
            world_write_float(level, NULL, (float)(body[4].lanes[i] / scale[i]));
        }
        world_write_end(level);
    }
    WORLD_EACH_ITEM(manipulation, field) {
        world_write_value(level, field.key, field.value);
    }
    world_write_end_sorted(level);
}

static bool has_dimensions(uint32_t shape, const float *lanes)
{
    size_t needed = shape == SPHERE ? 1 : 3;
    needed = shape == CYLINDER || shape == CAPSULE ? 2 : needed;
    for (size_t i = 0; i < needed; i++) {
        if (lanes[i] <= LEAST) {
            return false;
        }
    }
    return true;
}

static void write_size(uint32_t shape, world_value dimensions, const double *scale, world_writer *level)
{
    double given[3];
    iwsdk_read_numbers(dimensions, given);
    if (shape == BOX) {
        world_write_array(level, "size");
        for (size_t i = 0; i < 3; i++) {
            world_write_number(level, NULL, length_under(given[i], scale[i]));
        }
        world_write_end(level);
        return;
    }
    double across = fmax(scale[0], scale[2]);
    world_write_number(level, "radius", length_under(given[0], shape == SPHERE ? fmax(across, scale[1]) : across));
    if (shape != SPHERE) {
        world_write_number(level, "height", length_under(given[1], scale[1]));
    }
}

static void write_collider(iwsdk_scene *scene, const iwsdk_entity *entity, const world_datum *data, const double *scale,
                           bool is_ground, world_writer *level)
{
    static const char *const names[] = {
        [SPHERE] = "sphere", [BOX] = "box", [CYLINDER] = "cylinder", [CAPSULE] = "capsule", [PLANE] = "plane"};
    uint32_t shape = data[0].choice;
    bool is_sized = has_dimensions(shape, data[1].lanes);
    bool needs_mesh = names[shape] == NULL;
    if (needs_mesh || !is_sized) {
        shape = needs_mesh && is_ground ? PLANE : BOX;
        if (++scene->stand_ins <= IWSDK_MOST_NAMED) {
            level_warn(scene->source,
                       "node \"%.100s\": the shape %s needs %s that the file does not have; a %s stands in",
                       entity->key, shapes[data[0].choice], needs_mesh ? "a mesh" : "dimensions", names[shape]);
        }
    }
    world_value dimensions = data[1].given;
    world_write_object(level, "collider");
    world_write_text(level, "shape", names[shape]);
    if (!needs_mesh && is_sized) {
        write_size(shape, dimensions, scale, level);
    } else if (shape == BOX && is_sized) {
        world_write_value(level, "size", dimensions); // it stands for a mesh, which is drawn to scale
    } else if (shape == BOX) {
        world_write_array(level, "size");
        for (size_t i = 0; i < 3; i++) {
            world_write_number(level, NULL, STAND_IN_METRES);
        }
        world_write_end(level);
    }
    // IWSDK allows a density of 0, and we do not.
    world_write_number(level, "density", data[2].number > 2 * LEAST ? data[2].number : 2 * LEAST);
    world_write_number(level, "friction", data[3].number);
    world_write_number(level, "restitution", data[4].number);
    world_write_end_sorted(level);
}

bool iwsdk_write_physics(iwsdk_scene *scene, iwsdk_entity *entity, const iwsdk_physics *given, world_writer *level)
{
    if (given->body.bytes == NULL && given->shape.bytes == NULL && given->manipulation.bytes == NULL) {
        return true;
    }
    world_error *error = scene->error;
    world_datum body[WORLD_COUNT(body_fields)];
    world_datum shape[WORLD_COUNT(shape_fields)];
    world_datum push[WORLD_COUNT(manipulation_fields)];
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(body_fields), given->body, body, error)) {
        return world_error_within(error, "PhysicsBody");
    }
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(shape_fields), given->shape, shape, error) ||
        !iwsdk_check_numbers(given->shape, "dimensions", 3, error)) {
        return world_error_within(error, "PhysicsShape");
    }
    if (!world_read_fields(NULL, (world_fields)WORLD_FIELDS(manipulation_fields), given->manipulation, push, error)) {
        return world_error_within(error, "PhysicsManipulation");
    }
    double scale[3];
    read_scale(scene, entity, scale);
    world_write_object(level, "physics");
    if (given->shape.bytes != NULL) {
        bool is_level = entity->pose.degrees[0] == 0 && entity->pose.degrees[2] == 0;
        write_collider(scene, entity, shape, scale, given->is_walkable && body[0].choice == STATIC && is_level, level);
    }
    if (given->body.bytes != NULL) {
        write_body(body, scale, given->manipulation, level);
    }
    world_write_end(level);
    return true;
}
