// Plates, rods and dominoes: bodies far thinner than the way that they go in a tick, or than contacts look ahead.

#include "tests/core/physics/experiment.h"
#include "tests/dice.h"

enum { THROWS = 30 };

static const char *const slender_shapes[] = {"'size':[1,0.02,1]", "'size':[2,0.03,0.03]",
                                             "'shape':'capsule','radius':0.02,'height':2"};

static const char *any_triple(dice *d, double most, char *text)
{
    double x = dice_between(d, -most, most);
    double y = dice_between(d, -most, most);
    return filled(text, "%g,%g,%g", x, y, dice_between(d, -most, most));
}

Test(physics_slender, plates_and_rods_that_are_thrown_at_a_thin_floor_stay_above_it)
{
    dice d = {1};
    world *w = test_world(NULL);
    add_fixture(w, "'position':[0,-0.05,0]", "'size':[200,0.1,200]");
    world_entity bodies[THROWS];
    for (size_t i = 0; i < THROWS; i++) {
        char spin[256];
        bodies[i] =
            add_body(w, (vec3){0, 10 + (float)i / 2, 0}, FILLED("'angularVelocity':[%s]", any_triple(&d, 5, spin)),
                     FILLED("%s,'layer':2,'mask':1", slender_shapes[i % 3]));
    }
    test_step(w, 240);
    for (size_t i = 0; i < THROWS; i++) {
        cr_expect_gt(test_position(w, bodies[i]).y, 0.005, "body %zu", i);
    }
    test_finish(w);
}

Test(physics_slender, a_row_of_dominoes_ends_alike_at_any_size)
{
    const float heights[] = {1, 0.05F};
    for (size_t k = 0; k < WORLD_COUNT(heights); k++) {
        float height = heights[k];
        world *w = floored_world(60, "'friction':0.8");
        world_entity row[12];
        for (size_t i = 0; i < WORLD_COUNT(row); i++) {
            row[i] = add_body(w, (vec3){0.6F * height * (float)i, height / 2, 0},
                              FILLED("'angularVelocity':[0,0,%g]", i == 0 ? -3 / sqrtf(height) : 0),
                              FILLED("'size':[%g,%g,%g]", 0.15 * height, height, 0.5 * height));
        }
        test_step(w, 480);

        // Each lies on the next, so the sine of its slope is its thickness over their spacing.
        double sine = 0.15 / 0.6;
        expect_within(test_position(w, row[4]).y / height, sine / 2 + 0.075 * sqrt(1 - sine * sine), 0.015);
        cr_expect(is_asleep(w, row[4]));
        test_finish(w);
    }
}
