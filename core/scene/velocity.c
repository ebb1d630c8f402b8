// Moves and turns entities at a steady rate.

#include "scene/features.h"
#include "scene/scene.h"
#include "store/query.h"

static const world_field velocity_fields[] = {
    {.name = "linear", .type = WORLD_VEC3, .description = "Metres per second, in the parent's space."},
    {.name = "angular", .type = WORLD_VEC3, .description = "Radians per second about this axis of the parent's space."},
};

enum { POSITION, ROTATION, LINEAR, ANGULAR };

static void turn(world *w, world_batch *batch)
{
    if (world_batch_is_zero(batch, ANGULAR)) {
        return;
    }
    world_quat *rotations = world_batch_write(batch, ROTATION);
    const world_vec3 *angular = world_batch_read(batch, ANGULAR);
    WORLD_EACH(batch, slot) {
        if (angular[slot].x != 0 || angular[slot].y != 0 || angular[slot].z != 0) {
            world_quat change = world_quat_from_rotation_vector(world_vec3_scale(angular[slot], batch->dt));
            rotations[slot] = world_quat_normalize(world_quat_multiply(change, world_quat_normalize(rotations[slot])));
        }
    }
}

static void move(world *w, float dt, double time, void *context)
{
    world_query *movers = context;
    if (!runtime_prepare_query(w, movers)) {
        return;
    }
    // Slots without a velocity hold zeroes, so whole columns can be added.
    query_add_scaled(&w->store, movers->columns[POSITION], movers->columns[LINEAR], dt);
    if (movers->columns[ANGULAR]->page_limit > 0) {
        world_query_each(w, movers, turn, NULL);
    }
}

void velocity_install(world *w)
{
    static const world_schema_def component = {
        .name = "velocity",
        .description = "Moves and turns the entity in every tick.",
        .fields = WORLD_FIELDS(velocity_fields),
    };
    static const world_query_def movers = {
        .properties = {"transform.position", "transform.rotation", "velocity.linear", "velocity.angular"},
    };
    world_register_component(w, &component);
    world_register_system(
        w, &(world_system_def){.name = "velocity", .update = move, .context = world_register_query(w, &movers)});
}
