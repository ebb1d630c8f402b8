// What the tests of contacts share: placements, and the promises that every manifold keeps.

#ifndef TESTS_CORE_PHYSICS_POSES_H
#define TESTS_CORE_PHYSICS_POSES_H

#include "physics/geometry/shape.h"
#include "tests/dice.h"

#include <criterion/criterion.h>
#include <string.h>

#define QUARTER_TURN 1.57079633F

static inline placement at(float x, float y, float z)
{
    return (placement){{x, y, z}, basis_diagonal((vec3){1, 1, 1})};
}

static inline placement turned(placement place, vec3 turn)
{
    return (placement){place.origin, basis_of(world_quat_from_rotation_vector(turn))};
}

static inline vec3 any_vector(dice *d, float low, float high)
{
    float x = (float)dice_between(d, low, high);
    float y = (float)dice_between(d, low, high);
    return (vec3){x, y, (float)dice_between(d, low, high)};
}

static inline placement any_turn(dice *d, float most)
{
    return turned(at(0, 0, 0), any_vector(d, -most, most));
}

static inline bool is_sound(const manifold *contact, float margin)
{
    bool is_good =
        contact->count >= 1 && contact->count <= MANIFOLD_POINTS && fabsf(length(contact->normal) - 1) < 1e-3F;
    for (size_t i = 0; i < MANIFOLD_POINTS; i++) {
        manifold_point point = contact->points[i];
        if (i >= contact->count) {
            is_good = is_good && is_zero(point.position) && point.separation == 0 && contact->features[i] == 0;
            continue;
        }
        is_good = is_good && isfinite(length(point.position) + point.separation) && point.separation <= margin;
        is_good = is_good && contact->features[i] < 1 << 12;
        for (size_t k = 0; k < i; k++) {
            is_good = is_good && contact->features[k] != contact->features[i];
        }
    }
    return is_good;
}

static inline size_t checked_collide(const shape *a, const placement *place_a, const shape *b, const placement *place_b,
                                     float margin, manifold *found)
{
    memset(found, 0xFF, MAX_MANIFOLDS * sizeof *found);
    size_t count = shapes_collide(a, place_a, b, place_b, margin, found);
    for (size_t i = 0; i < count; i++) {
        if (!is_sound(&found[i], margin)) { // Criterion reports every assertion that passes, which is slow
            cr_assert_fail("kinds %d and %d give an unsound manifold", a->kind, b->kind);
        }
    }
    return count;
}

static inline float deepest_of(const manifold *found, size_t count)
{
    float least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < found[i].count; k++) {
            least = lesser(least, found[i].points[k].separation);
        }
    }
    return least;
}

#endif
