// Bodies against the formulas of mechanics.

#include "tests/core/physics/experiment.h"

#define BALL "'shape':'sphere'"

static const uint32_t rates[] = {1, 10, 30, 60, 240, 1000};

Test(mechanics, a_body_falls_half_g_t_squared_at_any_rate)
{
    for (size_t i = 0; i < WORLD_COUNT(rates); i++) {
        world *w = test_world(&(world_settings){.rate = rates[i]});
        world_entity plain = add_body(w, (vec3){0}, "", "");
        world_entity rising = add_body(w, (vec3){5, 0, 0}, "'gravityScale':-0.5,'mass':100", "");
        test_step(w, 2 * (int)rates[i]);
        double tolerance = rates[i] == 1 ? 0.7 : rates[i] == 10 ? 0.07 : 0.045; // g t / 2, times a sub-step
        expect_within(test_position(w, plain).y, -2 * GRAVITY, tolerance);
        expect_within(velocity_of(w, plain).y, -2 * GRAVITY, 0.002);
        expect_within(test_position(w, rising).y, GRAVITY, tolerance);
        test_finish(w);
    }
}

Test(mechanics, a_dropped_stack_stands_at_ten_ticks_a_second_or_more)
{
    for (size_t i = 1; i < WORLD_COUNT(rates); i++) {
        world *w = floored_world(rates[i], "");
        world_entity top = 0;
        for (int level = 0; level < 3; level++) {
            top = add_body(w, (vec3){0, 0.6F + 1.1F * (float)level, 0}, "", "");
        }
        test_step(w, 4 * (int)rates[i]);
        vec3 end = test_position(w, top);
        cr_expect(length(minus(end, (vec3){0, 2.5F, 0})) < 0.025 && is_asleep(w, top), "at %u Hz it is at %g, %g, %g",
                  rates[i], end.x, end.y, end.z);
        test_finish(w);
    }
}

Test(mechanics, a_box_that_is_dropped_flat_lands_right_below)
{
    for (int height = 1; height <= 40; height += 3) {
        world *w = floored_world(60, "");
        world_entity box = add_body(w, (vec3){0, (float)height, 0}, "", "");
        test_step(w, 240);
        vec3 end = test_position(w, box);
        cr_expect(length(minus(end, (vec3){0, 0.5F, 0})) < 0.015, "from %d m it ends at %g, %g, %g", height, end.x,
                  end.y, end.z);
        test_finish(w);
    }
}

Test(mechanics, a_dropped_box_lands_even_at_one_tick_a_second)
{
    world *w = floored_world(1, "");
    world_entity box = add_body(w, (vec3){0, 30, 0}, "", "");
    test_step(w, 20);
    expect_within(test_position(w, box).y, 0.5, 0.02);
    test_finish(w);
}

Test(mechanics, a_bounce_reaches_the_restitution_squared_of_the_height)
{
    for (int i = 0; i < 12; i++) {
        double restitution = 0.5 + 0.25 * (i % 3);
        float height = 2 + 0.37F * (float)i;
        world *w = floored_world(60, "");
        world_entity body = add_body(w, (vec3){0, height + 0.5F, 0}, "",
                                     FILLED("'shape':'%s','restitution':%g", i < 6 ? "sphere" : "box", restitution));
        for (int tick = 0; tick < 200 && velocity_of(w, body).y <= 0; tick++) {
            test_step(w, 1);
        }
        for (int tick = 0; tick < 200 && velocity_of(w, body).y > 0; tick++) {
            test_step(w, 1);
        }
        expect_within(test_position(w, body).y - 0.5, restitution * restitution * height, 0.02 * height);
        test_finish(w);
    }
}

static double distance_down_a_slope(double angle, const char *collider)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'settings':{'gravity':[%.9g,%.9g,%.9g]},'entities':[]}",
                                               GRAVITY * sin(angle) * 0.6, -GRAVITY * cos(angle),
                                               GRAVITY * sin(angle) * 0.8)));
    add_fixture(w, "'position':[0,-0.5,0]", "'size':[100,1,100]");
    world_entity body = add_body(w, (vec3){0, 0.5F, 0}, "", collider);
    test_step(w, 120);
    vec3 end = test_position(w, body);
    test_finish(w);
    return hypotf(end.x, end.z);
}

Test(mechanics, a_box_starts_to_slide_where_the_slope_passes_its_friction)
{
    double steep = atan(0.5) + 0.01;
    expect_within(distance_down_a_slope(atan(0.5) - 0.01, ""), 0, 0.005);
    expect_within(distance_down_a_slope(steep, ""), 2 * GRAVITY * (sin(steep) - 0.5 * cos(steep)), 0.03);
}

Test(mechanics, a_ball_rolls_down_at_five_sevenths_of_a_frictionless_box)
{
    expect_within(distance_down_a_slope(0.3, "'friction':0"), 2 * GRAVITY * sin(0.3), 0.03);
    expect_within(distance_down_a_slope(0.3, BALL), 2 * GRAVITY * sin(0.3) * 5 / 7, 0.03);
}

Test(mechanics, a_box_slides_v_squared_over_two_mu_g_and_a_ball_rolls_on)
{
    world *w = floored_world(60, "'friction':0.8");
    world_entity box = add_body(w, (vec3){0, 0.5F, 0}, "'linearVelocity':[5,0,0]", "'friction':0.2");
    world_entity ball = add_body(w, (vec3){0, 0.5F, 5}, "'linearVelocity':[7,0,0]", BALL);
    test_step(w, 180);
    expect_vector(test_position(w, box), 0.02, (float)(25 / (2 * 0.4 * GRAVITY)), 0.5F, 0);
    expect_vector(velocity_of(w, ball), 0.02, 5, 0, 0);
    expect_vector(spin_of(w, ball), 0.05, 0, 0, -10);
    test_finish(w);
}

Test(mechanics, balls_that_meet_head_on_part_as_their_masses_and_restitution_say)
{
    for (int halves = 0; halves <= 2; halves++) {
        double restitution = halves / 2.0;
        world *w = weightless_world();
        world_entity a =
            add_body(w, (vec3){0}, "'mass':1,'linearVelocity':[4,0,0]", FILLED(BALL ",'restitution':%g", restitution));
        world_entity b = add_body(w, (vec3){2.03F, 0, 0}, "", FILLED(BALL ",'density':%.9g", 18 / WORLD_PI));
        test_step(w, 60);
        expect_within(velocity_of(w, a).x, 1 - 3 * restitution, 0.01);
        expect_within(velocity_of(w, b).x, 1 + restitution, 0.01);
        test_finish(w);
    }
}

Test(mechanics, a_glancing_blow_keeps_both_momenta_and_adds_no_energy)
{
    world *w = weightless_world();
    world_entity cubes[] = {add_body(w, (vec3){-3, 0.7F, 0.3F}, "'linearVelocity':[5,0,0]", "'restitution':0.5"),
                            add_body(w, (vec3){0}, "", "")};
    test_step(w, 60);
    vec3 momentum = {0};
    vec3 angular = {0};
    double energy = 0;
    for (size_t i = 0; i < 2; i++) {
        vec3 v = velocity_of(w, cubes[i]);
        vec3 spin = spin_of(w, cubes[i]);
        momentum = plus(momentum, v);
        angular = plus(angular, along(cross(test_position(w, cubes[i]), v), spin, 1.0F / 6));
        energy += dot(v, v) / 2 + dot(spin, spin) / 12;
    }
    cr_expect_gt(length(spin_of(w, cubes[1])), 0.5);
    expect_vector(momentum, 1e-4, 5, 0, 0);
    expect_vector(angular, 0.02 * length(angular), 0, 1.5F, -3.5F);
    cr_expect_lt(energy, 12.5);
    test_finish(w);
}

Test(mechanics, a_free_body_precesses_about_its_angular_momentum)
{
    vec3 inertia = {13.0F / 12, 10.0F / 12, 5.0F / 12};
    world *w = weightless_world();
    world_entity body = add_body(w, (vec3){0}, "'angularVelocity':[0.5,3,0.5]", "'size':[1,2,3]");
    vec3 first = stretched(inertia, spin_of(w, body));
    float least_up = 1;
    for (int i = 0; i < 600; i++) {
        test_step(w, 1);
        least_up = lesser(least_up, world_quat_rotate(world_get_pose(w, body).rotation, (vec3){0, 1, 0}).y);
    }
    world_quat q = world_get_pose(w, body).rotation;
    vec3 own = world_quat_rotate(world_quat_conjugate(q), spin_of(w, body));
    expect_within(length(minus(world_quat_rotate(q, stretched(inertia, own)), first)), 0, 0.02 * length(first));
    expect_within(dot(own, stretched(inertia, own)), 7.875, 0.08);
    cr_expect_lt(least_up, -0.8, "spun about its middle axis, it turns over");
    test_finish(w);
}

Test(mechanics, damping_is_exponential)
{
    world *w = weightless_world();
    world_entity body = add_body(
        w, (vec3){0}, "'linearVelocity':[10,0,0],'angularVelocity':[0,10,0],'linearDamping':1,'angularDamping':2", "");
    test_step(w, 60);
    expect_within(velocity_of(w, body).x, 10 * exp(-1), 0.02);
    expect_within(spin_of(w, body).y, 10 * exp(-2), 0.02);
    test_finish(w);
}

Test(mechanics, locked_axes_hold_through_a_collision)
{
    world *w = floored_world(60, "");
    add_fixture(w, "'position':[0.5,0,0.5]", BALL);
    world_entity body = add_body(w, (vec3){0, 3, 0},
                                 "'lockPosition':'xz','lockRotation':'xyz','linearVelocity':[1,0,1],"
                                 "'angularVelocity':[1,1,1]",
                                 "");
    test_step(w, 120);
    expect_vector(test_position(w, body), 0.005, 0, 1, 0);
    cr_expect(test_same_turn(world_get_pose(w, body).rotation, (world_quat){0, 0, 0, 1}));
    test_finish(w);
}

Test(mechanics, colliders_touch_only_if_each_is_in_the_others_mask)
{
    world *w = floored_world(60, "'layer':2,'mask':5");
    world_entity held = add_body(w, (vec3){0, 0.5F, 0}, "", "'layer':4,'mask':2");
    world_entity unseen = add_body(w, (vec3){2, 0.5F, 0}, "", "'layer':2");
    world_entity blind = add_body(w, (vec3){4, 0.5F, 0}, "", "'mask':1");
    test_step(w, 60);
    expect_within(test_position(w, held).y, 0.5, 0.002);
    expect_within(test_position(w, unseen).y, 0.5 - GRAVITY / 2, 0.03);
    expect_within(test_position(w, blind).y, 0.5 - GRAVITY / 2, 0.03);
    test_finish(w);
}

Test(mechanics, mass_and_inertia_follow_density_and_scale_and_a_force_lasts_a_tick)
{
    world *w = weightless_world();
    world_entity body = add_body(w, (vec3){0}, "'force':[720,0,0],'torque':[0,0,300]", "'density':2");
    world_set_scale(w, body, (vec3){1, -2, 3});
    test_step(w, 5);
    expect_vector(velocity_of(w, body), 1e-4, 1, 0, 0);
    expect_vector(spin_of(w, body), 1e-4, 0, 0, 1);
    test_finish(w);
}

// Cubes of 1 and 3 kg, at x = 0 and 4: the centre is at 3, and the inertia about it is 9 + 3 + 4/6.
Test(mechanics, a_compound_turns_about_its_centre_of_mass)
{
    world *w = weightless_world();
    world_entity body = add_body(w, (vec3){0}, "'torque':[0,760,0]", "");
    assert_ok(w, world_set_parent(w, add_fixture(w, "'position':[4,0,0]", "'density':3"), body, true));
    test_step(w, 90);
    expect_vector(spin_of(w, body), 1e-3, 0, 1, 0);
    float angle = 1.5F - 0.5F / 60; // it gathered its speed during the first tick
    expect_vector(test_position(w, body), 0.01, 3 - 3 * cosf(angle), 0, 3 * sinf(angle));
    test_finish(w);
}

Test(mechanics, a_body_flies_on_alike_under_a_turned_scaled_and_moving_parent)
{
    static const char *const scales[] = {"[2,2,2]", "[-2,2,2]", "[1,2,3]"};
    for (size_t i = 0; i < WORLD_COUNT(scales); i++) {
        const char *thrown = "'linearVelocity':[1,5,0],'angularVelocity':[0,2,0]";
        world *w = test_world(NULL);
        world_entity alone = add_body(w, (vec3){0}, thrown, BALL ",'mask':0");
        world_entity child = add_body(w, (vec3){0}, thrown, BALL ",'mask':0");
        world_entity parent =
            test_create(w,
                        "{'transform':{'position':[5,1,0],'rotation':[0.6,0,0,0.8],'scale':%s},'components':{'physics':"
                        "{'rigidbody':{'type':'%s','linearVelocity':[0,0,3],'angularVelocity':[1,0,0]}}}}",
                        scales[i], i == 0 ? "dynamic" : "kinematic");
        test_step(w, 10);
        assert_ok(w, world_set_parent(w, child, parent, true));
        test_step(w, 50);
        cr_expect_lt(length(minus(test_position(w, child), test_position(w, alone))), 0.002, "%s", scales[i]);
        cr_expect_lt(length(minus(velocity_of(w, child), velocity_of(w, alone))), 1e-4, "%s", scales[i]);
        cr_expect_lt(length(minus(spin_of(w, child), spin_of(w, alone))), 0.01, "%s", scales[i]);
        test_finish(w);
    }
}

Test(mechanics, a_sleeping_body_stays_where_it_is_when_a_body_above_it_sets_off)
{
    for (int i = 0; i < 4; i++) {
        world *w = floored_world(60, "");
        world_entity parent = add_body(w, (vec3){0, 3, 0}, i < 2 ? "'gravityScale':0" : "'type':'kinematic'", "");
        world_entity between = world_spawn(w, NULL);
        world_entity child = add_body(w, (vec3){5, 0.5F, 0}, "", "");
        assert_ok(w, world_set_parent(w, between, parent, true));
        assert_ok(w, world_set_parent(w, child, i % 2 == 0 ? parent : between, true));
        test_step(w, 60);
        cr_assert(is_asleep(w, child));
        change(w, parent, "physics.rigidbody", "'linearVelocity':[0,0,10],'angularVelocity':[0,0,-20]");
        test_step(w, 100);
        expect_vector(test_position(w, child), 0.002, 5, 0.5F, 0);
        test_finish(w);
    }
}

Test(mechanics, a_platform_carries_a_box_whether_it_has_a_velocity_or_is_placed)
{
    for (int is_placed = 0; is_placed < 2; is_placed++) {
        world *w = test_world(NULL);
        world_entity platform = add_body(w, (vec3){0}, "'type':'kinematic'", "'size':[6,1,6]");
        world_entity box = add_body(w, (vec3){0, 1, 0}, "", "");
        test_step(w, 60);
        change(w, platform, "physics.rigidbody", is_placed ? "" : "'linearVelocity':[1,0.5,0]");
        for (int i = 1; i <= 120; i++) {
            if (is_placed) {
                world_set_position(w, platform, (vec3){(float)i / 60, (float)i / 120, 0});
            }
            test_step(w, 1);
        }
        expect_vector(velocity_of(w, box), 0.01, 1, 0.5F, 0);
        expect_within(test_position(w, box).y, 2, 0.005);
        expect_within(test_position(w, box).x, 2, 1 / GRAVITY);
        test_finish(w);
    }
}
