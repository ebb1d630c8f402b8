// Moves and turns entities at a steady rate.

#include "scene/features.h"
#include "scene/scene.h"

static const world_field velocity_fields[] = {
    {.name = "linear", .type = WORLD_VEC3, .description = "Metres per second, in the parent's space."},
    {.name = "angular", .type = WORLD_VEC3, .description = "Radians per second about this axis of the parent's space."},
};

enum { POSITION, ROTATION, LINEAR, ANGULAR };

__attribute__((noinline)) static void turn(world_batch *batch)
{
    world_quat *rotations = world_batch_write(batch, ROTATION);
    const world_vec3 *angular = world_batch_read(batch, ANGULAR);
    WORLD_EACH(batch, slot) {
        if (angular[slot].x != 0 || angular[slot].y != 0 || angular[slot].z != 0) {
            world_quat change = world_quat_from_rotation_vector(world_vec3_scale(angular[slot], batch->dt));
            rotations[slot] = world_quat_normalize(world_quat_multiply(change, world_quat_normalize(rotations[slot])));
        }
    }
}

static void move(world *w, world_batch *batch)
{
    // Slots without a velocity hold zeroes, so the whole page can be added.
    if (!world_batch_is_zero(batch, LINEAR)) {
        w->store.kernels->add_scaled(world_batch_write(batch, POSITION), world_batch_read(batch, LINEAR), batch->dt,
                                     (size_t)3 * WORLD_PAGE_SLOTS);
    }
    if (!world_batch_is_zero(batch, ANGULAR)) {
        turn(batch);
    }
}

void velocity_install(world *w)
{
    static const world_schema_def component = {
        .name = "velocity",
        .description = "Moves and turns the entity in every tick.",
        .fields = WORLD_FIELDS(velocity_fields),
    };
    static const world_system_def system = {
        .name = "velocity",
        .query.properties = {"transform.position", "transform.rotation", "velocity.linear", "velocity.angular"},
        .each = move,
    };
    world_register_component(w, &component);
    world_register_system(w, &system);
}
