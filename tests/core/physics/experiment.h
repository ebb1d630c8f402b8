// What the tests of mechanics share. JSON is given without its outer braces.

#ifndef TESTS_CORE_PHYSICS_EXPERIMENT_H
#define TESTS_CORE_PHYSICS_EXPERIMENT_H

#include <math.h>

#include "physics/geometry/shape.h"
#include "tests/support.h"

#define GRAVITY 9.81

#define expect_within(actual, expected, tolerance)                                                                     \
    do {                                                                                                               \
        double actual_ = (actual);                                                                                     \
        cr_expect(fabs(actual_ - (expected)) <= (tolerance), "%s is %.6g, not %.6g", #actual, actual_,                 \
                  (double)(expected));                                                                                 \
    } while (0)

#define expect_vector(actual, tolerance, ...) expect_within(length(minus(actual, (vec3){__VA_ARGS__})), 0, tolerance)

// For printf, within a statement.
#define FILLED(...) filled((char[256]){0}, __VA_ARGS__)
const char *filled(char *text, const char *format, ...) WORLD_PRINTF(2);

world *weightless_world(void);

// With a plane at height 0, whose key is "floor".
world *floored_world(uint32_t rate, const char *collider);

world_entity add_body(world *w, vec3 position, const char *rigidbody, const char *collider);
world_entity add_fixture(world *w, const char *transform, const char *collider);
void change(world *w, world_entity entity, const char *component, const char *fields);

vec3 velocity_of(world *w, world_entity body);
vec3 spin_of(world *w, world_entity body);
bool is_asleep(world *w, world_entity body);

#endif
