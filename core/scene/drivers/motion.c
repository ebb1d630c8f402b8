// Three small ways to set a transform: from Euler angles, along an orbit, and as a falling point.

#include <math.h>

#include "scene/drivers/drivers.h"
#include "scene/features.h"

static world_quat about(float x, float y, float z)
{
    return world_quat_from_rotation_vector(world_vec3_make(x, y, z));
}

// The angles are state of their own. Read back from the quaternion, they would flip when y passes a quarter turn.
static const world_field euler_fields[] = {
    {"angles", WORLD_VEC3, "Radians about its own x, then its own y, then its own z."},
};

static void turn(world *w, float dt, double time, void *context)
{
    const world_schema *eulers = context;
    EACH_ROW(eulers, slot) {
        world_vec3 angles = driver_field(eulers, slot, 0).vec3;
        world_quat first_two = world_quat_multiply(about(angles.x, 0, 0), about(0, angles.y, 0));
        world_set_rotation(w, table_id(eulers->table, slot), world_quat_multiply(first_two, about(0, 0, angles.z)));
    }
}

enum { CENTER, RADIUS, SPEED, PITCH, YAW, ENABLED };

static const world_field orbit_fields[] = {
    [CENTER] = {"center", WORLD_VEC3, "What it circles and faces, in the parent's space."},
    [RADIUS] = {"radius", WORLD_F32, "Its distance from the centre.", {1}, RANGE_POSITIVE},
    [SPEED] = {"speed", WORLD_F32, "Radians per second about y.", {1}},
    [PITCH] = {"pitch", WORLD_F32, "Radians above the level of the centre.", .min = -1.5708, .max = 1.5708},
    [YAW] = {"yaw", WORLD_F64, "Radians from +z towards +x; it advances, and wraps at a whole turn."},
    [ENABLED] = {"enabled", WORLD_BOOL, "Whether it moves the entity.", {1}},
};

static void circle(world *w, float dt, double time, void *context)
{
    world_schema *orbits = context;
    EACH_ROW(orbits, slot) {
        if (!driver_field(orbits, slot, ENABLED).boolean) {
            continue;
        }
        double yaw = driver_field(orbits, slot, YAW).number + driver_field(orbits, slot, SPEED).number / world_rate(w);
        yaw -= 2 * WORLD_PI * floor(yaw / (2 * WORLD_PI));
        world_entity entity = table_id(orbits->table, slot);
        world_set_number(w, entity, world_field_of(orbits, YAW), yaw);

        float pitch = (float)driver_field(orbits, slot, PITCH).number;
        world_quat facing = world_quat_multiply(about(0, (float)yaw, 0), about(-pitch, 0, 0));
        world_vec3 back = {0, 0, (float)driver_field(orbits, slot, RADIUS).number};
        world_vec3 center = driver_field(orbits, slot, CENTER).vec3;
        world_set_position(w, entity, world_vec3_add(center, world_quat_rotate(facing, back)));
        world_set_rotation(w, entity, facing);
    }
}

enum { VELOCITY, MASS, DRAG, GRAVITY, WORLD_GRAVITY };

static const world_field point_mass_fields[] = {
    [VELOCITY] = {"velocity", WORLD_VEC3, "Metres per second, in the parent's space."},
    [MASS] = {"mass", WORLD_F32, "In kilograms, for code that pushes it; a fall does not depend on it.", {1}},
    [DRAG] = {"drag", WORLD_F32, "The share of its velocity that it loses in a second.", RANGE_UNIT},
    [GRAVITY] = {"gravity", WORLD_VEC3, "An acceleration of its own, in the parent's space."},
    [WORLD_GRAVITY] = {"worldGravity", WORLD_BOOL, "Whether the level's gravity is added to its own.", {1}},
};

static void fall(world *w, float dt, double time, void *context)
{
    world_schema *points = context;
    EACH_ROW(points, slot) {
        world_vec3 pull = driver_field(points, slot, GRAVITY).vec3;
        pull = driver_field(points, slot, WORLD_GRAVITY).boolean ? world_vec3_add(pull, world_gravity(w)) : pull;
        world_vec3 velocity = world_vec3_add(driver_field(points, slot, VELOCITY).vec3, world_vec3_scale(pull, dt));
        velocity = world_vec3_scale(velocity, (float)world_pow(1 - driver_field(points, slot, DRAG).number, dt));

        world_entity entity = table_id(points->table, slot);
        world_vec3 position = world_get_transform(w, entity).position;
        world_set_vec3(w, entity, world_field_of(points, VELOCITY), velocity);
        world_set_position(w, entity, world_vec3_add(position, world_vec3_scale(velocity, dt)));
    }
}

void motion_install(world *w)
{
    static const data_kind euler = {{"euler", "Sets the rotation from three angles.", WORLD_FIELDS(euler_fields)}};
    static const data_kind orbit = {{"orbit", "Circles a point, and faces it.", WORLD_FIELDS(orbit_fields)}};
    static const data_kind point_mass = {
        {"pointMass", "Flies and falls, and collides with nothing.", WORLD_FIELDS(point_mass_fields)}};
    driver_add(w, &euler, turn);
    driver_add(w, &orbit, circle);
    driver_add(w, &point_mass, fall);
}
