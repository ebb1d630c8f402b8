// The transform component, and its place in the world.

#include "scene/transform.h"

#include "base/finite.h"
#include "store/field.h"

static const world_field transform_fields[] = {
    [TRANSFORM_POSITION] = {.name = "position", .type = WORLD_VEC3, .description = "In the parent's space."},
    [TRANSFORM_ROTATION] = {.name = "rotation", .type = WORLD_QUAT, .description = "A quaternion: x, y, z, w."},
    [TRANSFORM_SCALE] = {.name = "scale",
                         .type = WORLD_VEC3,
                         .initial = {1, 1, 1},
                         .description = "Along its own axes."},
};

const world_schema_def transform_schema = {
    .name = "transform",
    .description = "Where an entity is, relative to its parent. Every entity has one.",
    .fields = WORLD_FIELDS(transform_fields),
};

bool transform_check_rotation(world *w, world_quat rotation)
{
    const float lanes[] = {rotation.x, rotation.y, rotation.z, rotation.w};
    return rotation.w != 0 || field_check_vector(&transform_fields[TRANSFORM_ROTATION], lanes, &w->error) ||
           world_error_within(&w->error, "transform.rotation");
}

void transform_describe(const world_transform *transform, world_writer *writer, const char *key)
{
    const world_datum data[] = {
        {.vec3 = transform->position}, {.quat = transform->rotation}, {.vec3 = transform->scale}};
    world_write_object(writer, key);
    for (size_t i = 0; i < WORLD_COUNT(data); i++) {
        field_write(&transform_fields[i], &data[i], writer, transform_fields[i].name);
    }
    world_write_end(writer);
}

world_transform world_get_transform(const world *w, world_entity entity)
{
    return world_exists(w, entity) ? scene_transform(scene_of(w), id_slot(entity)) : world_transform_identity();
}

bool world_set_transform(world *w, world_entity entity, const world_transform *transform)
{
    if (!runtime_may_change(w, entity) || !transform_check(w, transform)) {
        return false;
    }
    transform_write(scene_of(w), id_slot(entity), transform);
    return true;
}

// Each of these checks and writes its own field alone.
__attribute__((always_inline)) static inline bool set_field(world *w, world_entity entity, size_t field,
                                                            const float *lanes, size_t count)
{
    float plain[4] = {0};
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(lanes[i]) != 0;
        plain[i] = lanes[i] + 0.0F;
    }
    if (!runtime_may_change(w, entity)) {
        return false;
    }
    if (!finite) {
        return world_fail(w, WORLD_INVALID, "transform.%s holds only finite numbers", transform_fields[field].name);
    }
    scene *self = scene_of(w);
    bool has_matrices = self->matrices.in_use;
    if (has_matrices) {
        matrices_catch_up(self);
    }
    column_write_plain(&self->transform->columns[field], id_slot(entity), plain, count * sizeof *plain);
    if (has_matrices) {
        matrices_forget(self, id_slot(entity));
    }
    return true;
}

bool world_set_position(world *w, world_entity entity, world_vec3 position)
{
    return set_field(w, entity, TRANSFORM_POSITION, (float[]){position.x, position.y, position.z}, 3);
}

bool world_set_rotation(world *w, world_entity entity, world_quat rotation)
{
    return transform_check_rotation(w, rotation) &&
           set_field(w, entity, TRANSFORM_ROTATION, (float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
}

bool world_set_scale(world *w, world_entity entity, world_vec3 scale)
{
    return set_field(w, entity, TRANSFORM_SCALE, (float[]){scale.x, scale.y, scale.z}, 3);
}

world_matrix world_get_matrix(world *w, world_entity entity)
{
    world_matrix matrix = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    if (world_exists(w, entity)) {
        matrix = *matrices_get(scene_of(w), id_slot(entity));
    }
    for (size_t i = 0; i < 12; i++) {
        matrix.rows[i / 4][i % 4] = finite_float(matrix.rows[i / 4][i % 4]);
    }
    return matrix;
}

world_transform world_get_pose(world *w, world_entity entity)
{
    scene *self = scene_of(w);
    if (world_get_parent(w, entity) == 0) {
        world_transform local = world_get_transform(w, entity);
        local.rotation = world_quat_normalize(local.rotation);
        return local;
    }
    const orientation *own = matrices_orientation(self, id_slot(entity));
    return pose_of(matrices_get(self, id_slot(entity)), own);
}
