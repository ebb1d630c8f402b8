// Tweens, oscillators, bindings, orbits and point masses, against their formulas.

#include <math.h>

#include "tests/support.h"

static world *make(void)
{
    return test_world(NULL);
}

Test(drivers, tweens_follow_each_easing_and_end_on_the_tick)
{
    static const char *const names[] = {"linear", "ease-in", "ease-out", "ease-in-out"};
    static const float quarters[][4] = {{4, 8, 12, 16}, {1, 4, 9, 16}, {7, 12, 15, 16}, {2, 8, 14, 16}};
    for (size_t i = 0; i < 8; i++) {
        world *w = make();
        world_entity e = test_create(
            w, "{'components':{'tween':{'property':'transform.position.y','to':16,'easing':'%s','loop':%s}}}",
            names[i % 4], i < 4 ? "false" : "true");
        for (size_t quarter = 0; quarter < 4; quarter++) {
            test_restores(w, make, NULL, 15);
            assert_near(test_position(w, e), 0, i >= 4 && quarter == 3 ? 0 : quarters[i % 4][quarter], 0);
        }
        cr_assert_eq(world_get_number(w, e, world_find_property(w, "tween.playing")), i >= 4);
        test_finish(w);
    }
}

Test(drivers, bindings_carry_each_wave_scaled_and_clamped)
{
    static const char *const names[] = {"sine", "tri", "saw", "square"};
    for (size_t i = 0; i < 4; i++) {
        world *w = make();
        world_entity e = test_create(w,
                                     "{'components':{'lfo':{'waveform':'%s','frequency':2,'amplitude':3,'offset':1},"
                                     "'binding':{'property':'transform.position.x','depth':2,'max':7}}}",
                                     names[i]);
        for (int tick = 1; tick <= 61; tick++) {
            test_restores(w, make, NULL, 1);
            double p = (tick % 30) / 30.0;
            double waves[] = {sin(2 * WORLD_PI * p), 1 - 4 * fabs(p - 0.5), 2 * p - 1, p < 0.5 ? 1 : -1};
            assert_near(test_position(w, e), (float)fmin(2 * (1 + 3 * waves[i]), 7), 0, 0);
        }
        test_finish(w);
    }
}

Test(drivers, euler_angles_pass_a_quarter_turn_and_ranges_clamp)
{
    world *w = make();
    world_entity e = test_create(w, "{'components':{'euler':{},'tween':{'property':'euler.angles.y','to':3}}}");
    world_entity lamp = test_create(w, "{'components':{'light':{},'tween':{'property':'light.penumbra','to':99}}}");
    test_restores(w, make, NULL, 60);
    cr_assert(test_same_turn(world_get_transform(w, e).rotation, (world_quat){0, sinf(1.5F), 0, cosf(1.5F)}));
    cr_assert_eq(world_get_number(w, lamp, world_find_property(w, "light.penumbra")), 1);
    cr_assert(strstr(test_refusal(w, "create", "{'components':{'tween':{'property':'transform.scale'}}}")->message,
                     "name one lane"));
    test_refusal(w, "create", "{'components':{'binding':{'property':'transform.postion.x'}}}");
    test_finish(w);
}

Test(drivers, an_orbit_faces_its_centre_and_a_point_mass_falls)
{
    world *w = make();
    world_entity moon = test_create(w, "{'components':{'orbit':{'center':[0,1,0],'radius':2,'pitch':0.5}}}");
    world_entity stone = test_create(w, "{'components':{'pointMass':{'velocity':[1,0,0]}}}");
    world_entity puck = test_create(w, "{'components':{'pointMass':{'velocity':[4,0,0],'drag':0.75,"
                                       "'worldGravity':false}}}");
    test_restores(w, make, NULL, 60);
    world_transform pose = world_get_transform(w, moon);
    assert_near(pose.position, 2 * sinf(1) * cosf(0.5F), 1 + 2 * sinf(0.5F), 2 * cosf(1) * cosf(0.5F));
    assert_near(world_vec3_add(pose.position, world_quat_rotate(pose.rotation, (world_vec3){0, 0, -2})), 0, 1, 0);
    assert_near(test_position(w, stone), 1, -9.81F * 61 / 120, 0);
    assert_near(world_get_vec3(w, puck, world_find_property(w, "pointMass.velocity")), 1, 0, 0);
    test_finish(w);
}

Test(drivers, an_address_follows_its_component_into_the_next_level)
{
    static const char *const schemas[] = {"{'fuel':{'type':'f32'}}", "{'air':{'type':'f32'},'fuel':{'type':'f32'}}"};
    world *w = make();
    for (size_t i = 0; i < WORLD_COUNT(schemas); i++) {
        assert_ok(w, world_load_level(w, test_json("{'schemas':{'tank':%s},'entities':[{'key':'a','components':"
                                                   "{'tank':{},'tween':{'property':'tank.fuel','to':60}}}]}",
                                                   schemas[i])));
        test_step(w, 3);
        cr_assert_float_eq(world_get_number(w, world_lookup(w, "a"), world_find_property(w, "tank.fuel")), 3, 1e-6);
    }
    test_call(w, "set", "{'entity':'a','component':'tween','value':{'property':'tank.air'}}");
    test_step(w, 1);
    cr_assert_float_eq(world_get_number(w, world_lookup(w, "a"), world_find_property(w, "tank.air")), 4, 1e-6);
    test_finish(w);
}
