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

Test(physics_extremes, a_heavy_box_on_a_light_one_stays_above_the_floor)
{
    static const double masses[] = {10, 100, 1e4, 1e9};
    for (size_t i = 0; i < WORLD_COUNT(masses); i++) {
        world *w = floored_world(60, "");
        world_entity light = add_body(w, (vec3){0, 0.5F, 0}, "'mass':1", "");
        world_entity heavy = add_body(w, (vec3){0, 1.5F, 0}, FILLED("'mass':%g", masses[i]), "");
        test_step(w, 300);
        expect_finite(w, light);
        cr_expect_gt(test_position(w, heavy).y, masses[i] <= 100 ? 1.47 : 0.45, "%g kg", masses[i]);
        test_finish(w);
    }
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
