// What tests of a world share. Whatever goes wrong here fails the test, and all that is returned lasts until it ends.
//
// JSON is given as a printf format, with ' standing for ", so that it reads well inside a C string.

#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <criterion/criterion.h>
#include <string.h>
#include <world/world.h>

// `settings` may be NULL. Each of the engine's events that is heard in it must match its declaration.
world *test_world(const world_settings *settings);

// Validates the world, then destroys it.
void test_finish(world *w);

// Makes ticks, and validates the world after each.
void test_step(world *w, int ticks);

// Restores a snapshot of one world into another by way of its bytes, as a second process would.
void test_copy_state(world *from, world *to);

// Makes ticks. Each is also made by a fresh world from `make`, restored from the last, and must give the same hash and
// events there, and again after being taken back. `feed`, unless NULL, gives a world its inputs before each step.
void test_restores(world *w, world *(*make)(void), void (*feed)(world *w), int ticks);

world_value test_json(const char *format, ...) WORLD_PRINTF(1);

// Compact JSON, with ' for ".
const char *test_print(world_value value);

// Calls a command that must succeed, and returns its result.
world_value test_call(world *w, const char *method, const char *format, ...) WORLD_PRINTF(3);

// Calls a command that must fail and change nothing, and returns its error.
const world_error *test_refusal(world *w, const char *method, const char *format, ...) WORLD_PRINTF(3);

// Calls `create`, and returns the entity.
world_entity test_create(world *w, const char *format, ...) WORLD_PRINTF(2);

// An entity's position in the world.
world_vec3 test_position(world *w, world_entity entity);

// To within a few roundings. A quaternion and its negation are the same turn.
bool test_near(world_vec3 a, world_vec3 b);
bool test_same_turn(world_quat a, world_quat b);

// For a call that fails by returning false or zero.
#define assert_ok(w, call) cr_assert(call, "%s: %s", #call, world_last_error(w)->message)

#define assert_fails(w, call, expected)                                                                                \
    cr_assert(!(call) && world_last_error(w)->reason == (expected), "%s should fail with %s; the last error is: %s",   \
              #call, #expected, world_last_error(w)->message)

#define assert_near(vector, ...)                                                                                       \
    do {                                                                                                               \
        world_vec3 actual_ = (vector);                                                                                 \
        cr_assert(test_near(actual_, (world_vec3){__VA_ARGS__}), "%s is (%.9g, %.9g, %.9g), not (%s)", #vector,        \
                  actual_.x, actual_.y, actual_.z, #__VA_ARGS__);                                                      \
    } while (0)

#endif
