#include <math.h>

#include "physics/physics.h"
#include "tests/support.h"

#define GRAVITY 10.0
#define BALL "'collider':{'shape':'sphere','radius':0.1}"
#define BALL_INERTIA (0.4 * 0.1 * 0.1)

static world *with_gravity(double gravity)
{
    world *w = test_world(NULL);
    test_call(w, "loadLevel", "{'document':{'settings':{'gravity':[0,%g,0]}}}", 0 - gravity);
    return w;
}

// A ball of 1 kg, unless `body` says otherwise.
static world_entity ball(world *w, const char *key, double x, double y, const char *body)
{
    test_create(w,
                "{'key':'%s','transform':{'position':[%.9g,%.9g,0]},'components':{'physics':{"
                "'rigidbody':{'mass':1}," BALL "}}}",
                key, x, y);
    test_call(w, "set", "{'entity':'%s','component':'physics','value':{'rigidbody':{%s}}}", key, body);
    return world_lookup(w, key);
}

static void join(world *w, const char *key, const char *joint)
{
    test_call(w, "set", "{'entity':'%s','component':'joint','value':{%s}}", key, joint);
}

static double number(world *w, world_entity entity, const char *address)
{
    return world_get_number(w, entity, world_find_property(w, address));
}

static bool sleeps(world *w)
{
    test_step(w, 120);
    return physics_of(w)->mirror.awake.count == 0;
}

// The mean time between the moments at which x rises through `middle`.
static double period_of(world *w, world_entity entity, double middle)
{
    double first = 0;
    double last = 0;
    int count = 0;
    for (int tick = 0; tick < 480; tick++) {
        double before = test_position(w, entity).x - middle;
        test_step(w, 1);
        double after = test_position(w, entity).x - middle;
        if (before < 0 && after >= 0) {
            last = (tick + before / (before - after)) / 60;
            first = count++ == 0 ? last : first;
        }
    }
    cr_assert_gt(count, 2);
    return (last - first) / (count - 1);
}

Test(joints, a_pendulum_has_its_period)
{
    static const char *const joints[] = {
        "'type':'ball','anchor':[-0.0998334,0.9950042,0]",
        "'type':'hinge','axis':[0,0,1],'anchor':[-0.0998334,0.9950042,0]",
        "'type':'distance','otherAnchor':[0,0,0]",
    };
    for (size_t i = 0; i < WORLD_COUNT(joints); i++) {
        world *w = with_gravity(GRAVITY);
        world_entity bob = ball(w, "a", sin(0.1), -cos(0.1), "");
        join(w, "a", joints[i]);
        double expected = 2 * WORLD_PI * sqrt((1 + (i < 2 ? BALL_INERTIA : 0)) / GRAVITY) * (1 + 0.1 * 0.1 / 16);
        double period = period_of(w, bob, 0);
        cr_expect_float_eq(period, expected, 0.001 * expected, "%s: %g, not %g", joints[i], period, expected);
        test_finish(w);
    }
}

Test(joints, a_spring_has_its_period)
{
    world *w = with_gravity(0);
    world_entity bob = ball(w, "a", 2.5, 0, "'canSleep':false");
    join(w, "a", "'type':'distance','otherAnchor':[0,0,0],'length':2,'frequency':1.25");
    cr_assert_float_eq(period_of(w, bob, 2), 0.8, 0.002);
    test_finish(w);
}

Test(joints, a_rope_is_slack_until_it_is_taut)
{
    world *w = with_gravity(GRAVITY);
    world_entity bob = ball(w, "a", 0, 0, "");
    join(w, "a", "'type':'distance','max':2");
    test_step(w, 30);
    cr_assert_float_eq(test_position(w, bob).y, -GRAVITY / 8, 0.02);
    test_step(w, 60);
    cr_assert_float_eq(test_position(w, bob).y, -2, 0.001);
    test_finish(w);
}

Test(joints, a_motor_speeds_up_by_its_torque_until_it_has_its_speed)
{
    world *w = with_gravity(0);
    world_entity arm = ball(w, "a", 1, 0, "");
    join(w, "a", "'type':'hinge','anchor':[-1,0,0],'motorSpeed':2,'motorTorque':1");
    test_step(w, 60);
    cr_assert_float_eq(number(w, arm, "physics.rigidbody.angularVelocity.y"), 1 / (1 + BALL_INERTIA), 0.005);
    cr_assert_float_eq(number(w, arm, "joint.angle"), 0.5 / (1 + BALL_INERTIA), 0.005);
    test_step(w, 120);
    cr_assert_float_eq(number(w, arm, "physics.rigidbody.angularVelocity.y"), 2, 0.001);
    test_finish(w);
}

Test(joints, a_slow_motor_wakes_its_body_and_keeps_it_awake)
{
    world *w = with_gravity(0);
    world_entity wheel = ball(w, "a", 0, 0, "");
    join(w, "a", "'type':'hinge','motorTorque':1");
    test_step(w, 60);
    assert_ok(w, world_set_number(w, wheel, world_find_property(w, "joint.motorSpeed"), 0.01));
    test_step(w, 180);
    cr_assert_float_eq(number(w, wheel, "joint.angle"), 0.03, 1e-4);
    test_finish(w);
}

Test(joints, a_hinge_stops_at_its_limits_even_beyond_a_turn)
{
    world *w = with_gravity(GRAVITY);
    world_entity arm = ball(w, "a", 1, 0, "");
    join(w, "a", "'type':'hinge','axis':[0,0,1],'anchor':[-1,0,0],'min':-0.5,'max':7");
    test_step(w, 120);
    cr_assert_float_eq(number(w, arm, "joint.angle"), -0.5, 0.002);
    cr_assert_float_eq(test_position(w, arm).y, sin(-0.5), 0.002);
    join(w, "a", "'motorSpeed':5,'motorTorque':50");
    test_step(w, 180);
    cr_assert_float_eq(number(w, arm, "joint.angle"), 7, 0.002);
    test_finish(w);
}

Test(joints, a_cantilever_stays_level_until_its_joint_is_taken_away)
{
    static const char *const calls[][2] = {
        {"set", "{'entity':'j','component':'joint','value':{'enabled':false}}"},
        {"remove", "{'entity':'j','component':'joint'}"},
        {"delete", "{'entity':'j'}"},
        {"delete", "{'entity':'wall'}"},
    };
    for (size_t i = 0; i < WORLD_COUNT(calls); i++) {
        world *w = with_gravity(GRAVITY);
        world_entity tip = ball(w, "a", 2, 0, "");
        ball(w, "wall", 0, 0, "'type':'static'");
        test_create(w, "{'key':'j','components':{'joint':{'type':'fixed','body':'a','other':'wall',"
                       "'anchor':[-2,0,0]}}}");
        cr_assert(sleeps(w));
        cr_assert_float_eq(test_position(w, tip).y, 0, 0.001);
        test_call(w, calls[i][0], "%s", calls[i][1]);
        test_step(w, 30);
        cr_assert_float_eq(test_position(w, tip).y, -GRAVITY / 8, 0.02, "%s", calls[i][1]);
        test_finish(w);
    }
}

Test(joints, a_sleeping_body_follows_an_anchor_that_is_moved)
{
    static const char *const types[] = {"'type':'static'", "'type':'kinematic'"};
    for (size_t i = 0; i < WORLD_COUNT(types); i++) {
        world *w = with_gravity(GRAVITY);
        world_entity load = ball(w, "a", 0, -1, "");
        ball(w, "hook", 0, 0, types[i]);
        join(w, "a", "'type':'fixed','other':'hook'");
        cr_assert(sleeps(w));
        test_call(w, "set", "{'entity':'hook','component':'transform','value':{'position':[0.5,0,0]}}");
        test_step(w, 60);
        cr_assert_float_eq(test_position(w, load).x, 0.5, 0.001);
        test_finish(w);
    }
}

Test(joints, a_whipping_chain_of_twenty_links_stretches_by_less_than_a_seventieth)
{
    world *w = with_gravity(GRAVITY);
    world_entity end = ball(w, "l0", 0, 0, "'type':'static'");
    for (int i = 1; i <= 20; i++) {
        end = test_create(w,
                          "{'key':'l%d','transform':{'position':[%g,0,0]},'components':{'physics':{'rigidbody':"
                          "{'mass':1},'collider':{'size':[0.5,0.1,0.1]}},'joint':{'other':'l%d',"
                          "'anchor':[-0.25,0,0]}}}",
                          i, 0.5 * i - 0.25, i - 1);
    }
    double farthest = 0;
    double deepest = 0;
    for (int tick = 0; tick < 300; tick++) {
        test_step(w, 1);
        world_vec3 at = test_position(w, end);
        farthest = fmax(farthest, hypot((double)at.x, (double)at.y));
        deepest = fmin(deepest, at.y);
    }
    cr_assert_lt(deepest, -9);
    cr_assert_lt(farthest, 9.75 * (1 + 1.0 / 70), "it reached %g", farthest);
    test_finish(w);
}

Test(joints, keep_momentum)
{
    static const char *const joints[] = {"'type':'ball'", "'type':'fixed'", "'type':'distance'",
                                         "'type':'hinge','motorSpeed':3,'motorTorque':0.1"};
    for (size_t i = 0; i < WORLD_COUNT(joints); i++) {
        world *w = with_gravity(0);
        world_entity a = ball(w, "a", 0, 0, "'linearVelocity':[4,2,0]");
        world_entity b = ball(w, "b", 1, 0, "'mass':3");
        join(w, "a", "'other':'b'");
        join(w, "a", joints[i]);
        test_step(w, 120);
        cr_assert_float_eq(test_position(w, a).x + 3 * test_position(w, b).x, 3 + 4 * 2, 0.002);
        cr_assert_float_eq(test_position(w, a).y + 3 * test_position(w, b).y, 2 * 2, 0.002);
        test_finish(w);
    }
}

Test(joints, bodies_collide_only_if_asked_to)
{
    world *w = with_gravity(0);
    world_entity a = ball(w, "a", 0, 0, "");
    ball(w, "b", 0.1, 0, "'type':'static'");
    join(w, "a", "'type':'distance','max':5,'other':'b'");
    test_step(w, 60);
    cr_assert_eq(test_position(w, a).x, 0);
    join(w, "a", "'collide':true");
    test_step(w, 60);
    cr_assert_lt(test_position(w, a).x, -0.09);
    test_finish(w);
}

Test(joints, that_make_no_sense_are_refused_by_place)
{
    static const char *const cases[][2] = {
        {"'other':'nobody'", "other"},
        {"'other':'empty'", "other"},
        {"'body':'empty'", "body"},
        {"'other':'a'", "other"},
        {"'axis':[0,0,0]", "axis"},
        {"'min':1,'max':0", "min"},
        {"'otherAnchor':'up'", "otherAnchor"},
        {"'restRotation':[0,0,0,0]", "restRotation"},
    };
    world *w = with_gravity(0);
    ball(w, "a", 0, 0, "");
    test_create(w, "{'key':'empty'}");
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const world_error *error =
            test_refusal(w, "set", "{'entity':'a','component':'joint','value':{%s}}", cases[i][0]);
        cr_expect_not_null(strstr(error->message, cases[i][1]), "%s", error->message);
    }
    test_finish(w);
}

Test(joints, name_later_bodies_in_a_level_and_keep_their_rest_pose_when_it_is_written)
{
    world *w = test_world(NULL);
    test_call(w, "loadLevel",
              "{'document':{'entities':[{'key':'j','components':{'joint':{'type':'hinge','body':'a',"
              "'other':'b','axis':[0,0,1],'anchor':[-1,0,0],'min':-0.5}}},{'key':'a','transform':{'position':[1,0,0]},"
              "'components':{'physics':{'rigidbody':{}}}},{'key':'b','components':{'physics':{" BALL "}}}]}}");
    test_step(w, 15);
    world_writer level = {0};
    world_describe_level(w, &level);
    world *again = test_world(NULL);
    test_call(again, "loadLevel", "{'document':%s}", test_print(world_writer_value(&level)));
    test_step(again, 120);
    cr_assert_float_eq(test_position(again, world_lookup(again, "a")).y, sin(-0.5), 0.002);
    world_writer_free(&level);
    test_finish(again);
    test_finish(w);
}

Test(joints, of_a_prefab_hold_the_parts_of_their_own_instance)
{
    world *w = test_world(NULL);
    test_call(w, "loadLevel",
              "{'document':{'prefabs':{'lamp':{'children':[{'key':'bulb','components':{'joint':{"
              "'other':'hook'},'physics':{'rigidbody':{}}}},{'key':'hook','components':{'physics':{" BALL "}}}]}},"
              "'entities':[{'key':'one','kind':'lamp'}]}}");
    test_create(w, "{'key':'two','kind':'lamp','transform':{'position':[5,0,0]}}");
    test_step(w, 60);
    cr_assert_float_eq(test_position(w, world_lookup(w, "one/bulb")).y, 0, 0.001);
    test_call(w, "delete", "{'entity':'one/hook'}");
    test_step(w, 60);
    cr_assert_lt(test_position(w, world_lookup(w, "one/bulb")).y, -4);
    cr_assert_float_eq(test_position(w, world_lookup(w, "two/bulb")).y, 0, 0.001);
    test_finish(w);
}

Test(joints, stay_finite_under_extremes)
{
    static const char *const types[] = {"'type':'ball'", "'type':'fixed'", "'type':'distance','length':0",
                                        "'type':'hinge','min':0,'max':0,'motorSpeed':1e6,'motorTorque':1e12"};
    static const char *const bodies[] = {"'mass':1e-9", "'mass':1e9", "'lockPosition':'xyz','lockRotation':'xyz'",
                                         "'lockPosition':'z','lockRotation':'xy'"};
    static const char *const anchors[] = {"'other':'b'", "'other':'b','anchor':[1e6,0,3],'otherAnchor':[0,1e30,0]"};
    for (size_t i = 0; i < 128; i++) {
        world *w = with_gravity(GRAVITY);
        world_entity a = ball(w, "a", 0, 0, bodies[i % 4]);
        world_entity b = ball(w, "b", 1, 0, bodies[i / 4 % 4]);
        join(w, "a", types[i / 16 % 4]);
        join(w, "a", anchors[i / 64]);
        test_step(w, 20);
        world_vec3 first = test_position(w, a);
        world_vec3 second = test_position(w, b);
        cr_assert(isfinite(first.x + first.y + first.z + second.x + second.y + second.z), "case %zu", i);
        test_finish(w);
    }
}

Test(joints, a_level_or_a_prefab_that_joins_to_what_is_no_body_is_refused)
{
    world *w = test_world(NULL);
    cr_assert_not(world_load_level(w, test_json("{'entities':[{'components':{'physics':{'rigidbody':{}},"
                                                "'joint':{'other':'post'}}},{'key':'post'}]}")));
    const char *message = world_last_error(w)->message;
    cr_expect(strstr(message, "entities[0].components.joint.other") && strstr(message, "no rigid body"), "%s", message);
    assert_ok(w, world_load_level(w, test_json("{'prefabs':{'door':{'children':[{'components':{'joint':{}}}]}}}")));
    assert_fails(w, world_spawn(w, &(world_entity_def){.kind = "door"}), WORLD_INVALID);
    message = world_last_error(w)->message;
    cr_expect(strstr(message, "joint.body") && strstr(message, "no rigid body"), "%s", message);
    cr_expect_eq(world_entity_count(w), 0);
    test_finish(w);
}

Test(joints, take_a_rest_rotation_once_even_from_a_pose_that_is_not_finite)
{
    world *w = with_gravity(0);
    world_entity door = ball(w, "door", 0, 0, "");
    join(w, "door", "'type':'hinge'");
    world_property rotation = world_find_property(w, "transform.rotation");
    COLUMN_EDIT(&rotation.schema->columns[rotation.field], world_quat, id_slot(door)).w = INFINITY;
    test_step(w, 1);
    world_value rest = world_get_value(w, door, world_find_property(w, "joint.restRotation"));
    cr_assert_str_eq(test_print(rest), "[0,0,0,1]");
    test_finish(w);
}

Test(joints, drop_a_second_link_that_a_snapshot_brings)
{
    world *w = with_gravity(0);
    world_entity first = ball(w, "a", 0, 0, "");
    ball(w, "b", 5, 0, "");
    join(w, "a", "'type':'ball'");
    join(w, "b", "'type':'ball'");
    test_step(w, 1);
    column_write(&physics_of(w)->joints.links->columns[LINK_JOINT], 1, &first);
    world *copy = test_world(NULL);
    test_copy_state(w, copy);
    test_step(copy, 1);
    cr_assert_eq(physics_of(copy)->joints.links->count, 2);
    test_finish(copy);
    world_destroy(w);
}
