// Bad input is refused, and extreme input leaves the state finite.

#include "tests/core/physics/experiment.h"

static void expect_finite(world *w, world_entity body)
{
    cr_expect(length(test_position(w, body)) < 1e6 && length(velocity_of(w, body)) < 2001 &&
              length(spin_of(w, body)) < 181);
}

Test(physics_extremes, sizes_and_masses_that_are_not_positive_are_refused)
{
    static const char *const cases[][2] = {
        {"'rigidbody':{'mass':0}", "rigidbody.mass"},
        {"'rigidbody':{'mass':-1}", "rigidbody.mass"},
        {"'rigidbody':{'linearDamping':-1}", "rigidbody.linearDamping"},
        {"'rigidbody':{},'collider':{'size':[1,0,1]}", "collider.size"},
        {"'collider':{'radius':-1}", "collider.radius"},
        {"'collider':{'height':0}", "collider.height"},
        {"'collider':{'density':0}", "collider.density"},
        {"'collider':{'restitution':2}", "collider.restitution"},
        {"'collider':{'shape':'hull','points':[[0,0,0],[1,0,0],[0,1,0],[1,1,0]]}", "collider.points"},
    };
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *message = test_refusal(w, "create", "{'components':{'physics':{%s}}}", cases[i][0])->message;
        cr_expect(strstr(message, cases[i][1]), "%s", message);
    }
    test_finish(w);
}

Test(physics_extremes, huge_speeds_and_forces_stay_finite)
{
    static const char *const fields[] = {"linearVelocity", "angularVelocity", "force", "torque"};
    for (size_t i = 0; i < 2 * WORLD_COUNT(fields); i++) {
        world *w = floored_world(60, "'restitution':1");
        world_entity other = add_body(w, (vec3){0, 0.5F, 0}, "", "");
        world_entity body =
            add_body(w, (vec3){0, 1.5F, 0},
                     FILLED("'mass':%s,'%s':[3e38,-3e38,1e30]", i < 4 ? "1e-9" : "1e9", fields[i % 4]), "");
        test_step(w, 30);
        expect_finite(w, body);
        expect_finite(w, other);
        test_finish(w);
    }
}

Test(physics_extremes, light_boxes_bear_a_far_heavier_one_and_stay_put_when_it_goes)
{
    static const struct {
        size_t layers;
        double mass;
        float drop;
    } cases[] = {{1, 10, 0}, {1, 1e3, 0}, {1, 1e6, 0}, {3, 1e4, 0}, {1, 1e4, 0.5F}};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world *w = floored_world(60, "");
        world_entity light = 0;
        for (size_t layer = 0; layer < cases[i].layers; layer++) {
            light = add_body(w, (vec3){0, 0.5F + (float)layer, 0}, "'mass':1", "");
        }
        float height = 0.5F + (float)cases[i].layers;
        world_entity heavy =
            add_body(w, (vec3){0.05F, height + cases[i].drop, 0}, FILLED("'mass':%g", cases[i].mass), "");
        test_step(w, cases[i].drop > 0 ? 600 : 300);
        expect_within(test_position(w, heavy).y, height, 0.01);
        cr_expect(is_asleep(w, light), "case %zu", i);
        world_delete_entity(w, heavy, false);
        for (int tick = 0; tick < 10; tick++) {
            test_step(w, 1);
            expect_within(test_position(w, light).y, height - 1, 0.01);
        }
        test_finish(w);
    }
}

static world *empty_world(void)
{
    return test_world(NULL);
}

Test(physics_extremes, a_burdened_box_goes_on_alike_when_restored)
{
    world *w = floored_world(60, "");
    add_body(w, (vec3){0, 0.5F, 0}, "'mass':1", "");
    world_entity heavy = add_body(w, (vec3){0.1F, 1.6F, 0}, "'mass':5000", "");
    test_restores(w, empty_world, NULL, 30);
    world_delete_entity(w, heavy, false);
    test_restores(w, empty_world, NULL, 5);
    test_finish(w);
}

Test(physics_extremes, a_light_box_between_two_heavy_ones_that_collide_adds_no_momentum)
{
    world *w = weightless_world();
    const float masses[] = {1000, 1, 500};
    world_entity bodies[3];
    for (size_t i = 0; i < 3; i++) {
        bodies[i] =
            add_body(w, (vec3){(float)i, 0, 0}, FILLED("'mass':%g,'linearVelocity':[%d,0,0]", masses[i], i == 0), "");
    }
    test_step(w, 60);
    double momentum = 0;
    for (size_t i = 0; i < 3; i++) {
        momentum += masses[i] * velocity_of(w, bodies[i]).x;
    }
    expect_within(momentum, 1000, 0.1);
    cr_expect_gt(velocity_of(w, bodies[2]).x, 0.5);
    test_finish(w);
}

Test(physics_extremes, a_box_under_one_of_any_mass_stays_finite)
{
    world *w = floored_world(60, "");
    world_entity light = add_body(w, (vec3){0, 0.5F, 0}, "'mass':1e-9", "");
    world_entity heavy = add_body(w, (vec3){0, 1.5F, 0}, "'mass':1e9", "");
    test_step(w, 300);
    expect_finite(w, light);
    cr_expect_gt(test_position(w, heavy).y, 0.45);
    test_finish(w);
}

Test(physics_extremes, a_thousand_bodies_at_one_point_stay_finite)
{
    world *w = floored_world(60, "");
    world_entity bodies[1000];
    for (size_t i = 0; i < WORLD_COUNT(bodies); i++) {
        bodies[i] = add_body(w, (vec3){0, 1, 0}, "", i % 2 == 0 ? "" : "'shape':'sphere'");
    }
    test_step(w, 5);
    for (size_t i = 0; i < WORLD_COUNT(bodies); i++) {
        expect_finite(w, bodies[i]);
    }
    test_finish(w);
}
