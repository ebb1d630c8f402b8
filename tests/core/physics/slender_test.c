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

static float hill_height(float x, float z)
{
    return (float)(world_sin(0.7 * x) * world_cos(0.5 * z) + 0.3 * world_sin(1.9 * x + 1.3 * z));
}

// A square of SIDE metres about the origin, with two triangles to the square metre.
static world *hilly_world(void)
{
    enum { SIDE = 60, ROW = SIDE + 1 };
    world_writer level = {0};
    world_write_object(&level, NULL);
    world_write_object(&level, "assets");
    world_write_object(&level, "hills");
    world_write_object(&level, "data");
    world_write_array(&level, "meshes");
    world_write_object(&level, NULL);
    world_write_floats(&level, "min", (const float[]){-SIDE / 2.0F, -2, -SIDE / 2.0F}, 3);
    world_write_floats(&level, "max", (const float[]){SIDE / 2.0F, 2, SIDE / 2.0F}, 3);
    world_write_array(&level, "positions");
    for (int row = 0; row < ROW; row++) {
        for (int column = 0; column < ROW; column++) {
            float x = (float)column - SIDE / 2.0F, z = (float)row - SIDE / 2.0F;
            world_write_float(&level, NULL, x);
            world_write_float(&level, NULL, hill_height(x, z));
            world_write_float(&level, NULL, z);
        }
    }
    world_write_end(&level);
    world_write_array(&level, "indices");
    for (int i = 0; i < 6 * SIDE * SIDE; i++) {
        static const int steps[] = {0, ROW, 1, 1, ROW, ROW + 1};
        int index = i / 6 / SIDE * ROW + i / 6 % SIDE + steps[i % 6];
        world_write_number(&level, NULL, index);
    }
    for (int open = 0; open < 6; open++) {
        world_write_end(&level);
    }
    world_write_array(&level, "entities");
    world_write_end(&level);
    world_write_end(&level);
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, world_writer_value(&level)));
    world_writer_free(&level);
    add_fixture(w, "", "'shape':'mesh','asset':'hills','mesh':0");
    return w;
}

// A slow step can take the middle of a rod that has sunk in across the surface, as it would for one of these.
Test(physics_slender, plates_and_rods_that_tumble_onto_hills_stay_above_them)
{
    dice d = {1};
    world *w = hilly_world();
    world_entity bodies[120];
    for (size_t i = 0; i < WORLD_COUNT(bodies); i++) {
        char spin[256];
        float x = (float)dice_between(&d, -15, 15), y = (float)dice_between(&d, 3, 25);
        bodies[i] = add_body(w, (vec3){x, y, (float)dice_between(&d, -15, 15)},
                             FILLED("'angularVelocity':[%s]", any_triple(&d, 8, spin)),
                             FILLED("%s,'layer':2,'mask':1", slender_shapes[i % 3]));
    }
    test_step(w, 200);

    // The triangles are within 0.5 m of the curve that they follow.
    for (size_t i = 0; i < WORLD_COUNT(bodies); i++) {
        vec3 place = test_position(w, bodies[i]);
        cr_expect_gt(place.y, hill_height(place.x, place.z) - 0.5F, "body %zu", i);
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
