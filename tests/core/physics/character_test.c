// Characters against formulas. Unless a test says otherwise, the defaults hold: a radius of 0.4, a height of 1.8, a
// speed of 5 and steps of 0.3, at 60 ticks a second.

#include <math.h>
#include <stdio.h>

#include "physics/physics.h"
#include "tests/support.h"

#define DT (1.0 / 60)
#define STANDING 0.9
#define assert_within(actual, expected, margin)                                                                        \
    cr_assert(fabs((double)(actual) - (expected)) <= (margin), "%s is %g, not %g", #actual, (double)(actual),          \
              (double)(expected))

static world *w;
static world_entity hero;

static void begin(const char *fields)
{
    w = test_world(NULL);
    test_create(w, "{'key':'floor','transform':{'position':[0,-0.5,0]},"
                   "'components':{'physics':{'collider':{'size':[200,1,200]}}}}");
    hero = test_create(w, "{'key':'hero','transform':{'position':[0,0.9,0]},'components':{'character':{%s}}}", fields);
    test_step(w, 2);
}

static void set(const char *fields)
{
    test_call(w, "set", "{'entity':'hero','component':'character','value':{%s}}", fields);
}

static void put(double x, double y, double z)
{
    test_call(w, "set", "{'entity':'hero','component':'transform','value':{'position':[%g,%g,%g]}}", x, y, z);
}

// From `x` on, 20 long and wide.
static void add_block(double x, double bottom, double top)
{
    test_create(w, "{'transform':{'position':[%g,%g,0]},'components':{'physics':{'collider':{'size':[20,%g,20]}}}}",
                x + 10, (bottom + top) / 2, top - bottom);
}

// Rises along x from x = 1.
static void add_slope(double angle)
{
    test_create(w,
                "{'transform':{'position':[1,0,0],'rotation':[0,0,%.9g,%.9g]},"
                "'components':{'physics':{'collider':{'shape':'plane'}}}}",
                sin(angle / 2), cos(angle / 2));
}

static world_vec3 place(void)
{
    return test_position(w, hero);
}

static bool is_grounded(void)
{
    return world_get_number(w, hero, world_find_property(w, "character.grounded")) != 0;
}

static void stay_grounded(int ticks)
{
    for (int i = 0; i < ticks; i++) {
        test_step(w, 1);
        cr_assert(is_grounded(), "in the air at (%g, %g)", place().x, place().y);
    }
}

static void stay_still(void)
{
    world_vec3 before = place();
    for (int i = 0; i < 20; i++) {
        test_step(w, 1);
        cr_assert(place().x == before.x && place().y == before.y && place().z == before.z);
    }
}

typedef struct heard {
    int count;
    double speed;
} heard;

static void hear(world *source, const world_event *event, void *context)
{
    heard *self = context;
    self->count++;
    self->speed = world_value_number(world_value_get(event->data, "speed"));
}

Test(character, follows_the_documented_formula_for_a_players_stick)
{
    begin("'player':'ann'");
    assert_ok(w, world_set_input(w, "ann", test_json("{'move':[3,4]}")));
    double speed = 0;
    double way = 0;
    for (int i = 0; i < 60; i++) {
        speed = fmin(speed + 40 * DT, 5);
        way += speed * DT;
        stay_grounded(1);
        assert_within(place().x, 0.6 * way, 1e-4);
        assert_within(place().z, 0.8 * way, 1e-4);
    }
    assert_near(world_quat_rotate(world_get_pose(w, hero).rotation, (world_vec3){0, 0, -1}), 0.6F, 0, 0.8F);
    test_finish(w);
}

Test(character, jumps_as_high_as_its_speed_gives_and_lands_as_fast)
{
    begin("");
    heard jumps = {0};
    heard landings = {0};
    world_observe(w, "character:jump", hear, &jumps);
    world_observe(w, "character:land", hear, &landings);
    set("'jump':true");
    double top = 0;
    for (int i = 0; i < 90; i++) {
        test_step(w, 1);
        top = fmax(top, place().y);
    }
    assert_within(top - STANDING, 25 / (2 * -world_gravity(w).y), 0.002);
    cr_assert(jumps.count == 1 && landings.count == 1 && jumps.speed == 5);
    assert_within(landings.speed, 5, 0.02);
    test_finish(w);
}

Test(character, stops_at_a_ceiling)
{
    begin("'jumpSpeed':50");
    add_block(-10, 2, 2.01);
    set("'jump':true");
    test_step(w, 1);
    assert_within(place().y, 1.1, 0.002);
    test_step(w, 20);
    cr_assert(is_grounded());
    test_finish(w);
}

Test(character, slides_along_a_wall_and_comes_to_rest_in_any_corner)
{
    for (int i = 1; i <= 5; i++) {
        double half = 0.25 * i; // of the corner's angle
        begin("'move':[1,0.1]");
        for (int side = -1; side <= 1; side += 2) {
            test_create(w,
                        "{'transform':{'position':[4,0,0],'rotation':[0,%.9g,0,%.9g]},"
                        "'components':{'physics':{'collider':{'size':[40,9,1],'center':[0,0,%g]}}}}",
                        sin(side * half / 2), cos(half / 2), side * 0.5);
        }
        stay_grounded(200);
        assert_within(place().x, 4 - 0.4 / sin(half), 0.01);
        stay_still();
        test_finish(w);
    }
}

Test(character, climbs_steps_up_to_its_height_and_no_higher)
{
    static const double cases[][3] = {{0.3, 0.1, 5},  {0.3, 0.3, 5},   {0.3, 0.3, 0.3}, {0.3, 0.31, 5},
                                      {0.3, 0.31, 1}, {0.05, 0.08, 5}, {0.6, 0.6, 2},   {0.6, 0.62, 5}};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        char fields[80];
        snprintf(fields, sizeof fields, "'move':[1,0],'stepHeight':%g,'speed':%g", cases[i][0], cases[i][2]);
        begin(fields);
        add_block(1, 0, cases[i][1]);
        stay_grounded((int)(120 / cases[i][2]));
        assert_within(place().y, STANDING + (cases[i][1] <= cases[i][0] ? cases[i][1] : 0), 0.002);
        test_finish(w);
    }
}

Test(character, keeps_its_feet_on_stairs_both_ways)
{
    begin("'move':[1,0]");
    for (int i = 0; i < 8; i++) {
        add_block(1 + 0.3 * i, 0, 0.2 * (i + 1));
    }
    stay_grounded(60);
    assert_within(place().y, STANDING + 1.6, 0.002);
    set("'move':[-1,0]");
    stay_grounded(90);
    assert_within(place().y, STANDING, 0.002);
    test_finish(w);
}

Test(character, walks_up_and_down_a_slope_within_its_limit_and_can_stand_there)
{
    begin("");
    set("'move':[1,0],'acceleration':1000");
    add_slope(0.78);
    stay_grounded(60);
    assert_within(place().x, 5, 0.005);
    assert_within(place().y, (place().x - 1) * tan(0.78) + 0.5 + 0.4 / cos(0.78), 0.003);
    set("'move':[0,0]");
    stay_grounded(10);
    stay_still();
    set("'move':[-1,0]");
    stay_grounded(90);
    test_finish(w);
}

Test(character, cannot_climb_a_steeper_slope_and_slides_off_it)
{
    begin("'move':[1,0]");
    add_slope(0.82);
    stay_grounded(60);
    assert_within(place().y, STANDING, 0.003);
    put(3, 3.5, 0);
    test_step(w, 300);
    assert_within(place().y, STANDING, 0.003);
    test_finish(w);
}

Test(character, can_stand_in_a_groove_between_steep_slopes_and_jump_from_it)
{
    begin("");
    add_slope(1.2);
    add_slope(-1.1);
    put(1, 4, 0);
    test_step(w, 90);
    stay_grounded(10);
    stay_still();
    double bottom = place().y;
    set("'jump':true");
    test_step(w, 30);
    cr_assert_gt(place().y, bottom + 1);
    test_finish(w);
}

// Strips 0.5 wide from x = -2 to 6, level as far as x = 2 and then rising by 1 in 2.
Test(character, crosses_the_seams_of_a_mesh_at_full_speed)
{
    char positions[1024] = "";
    char indices[1024] = "";
    for (int i = 0, used = 0, listed = 0; i <= 16; i++) {
        double x = 0.5 * i - 2;
        double y = fmax(x - 2, 0) / 2;
        used += snprintf(positions + used, sizeof positions - (size_t)used, ",%g,%g,-3,%g,%g,3", x, y, x, y);
        if (i < 16) {
            listed += snprintf(indices + listed, sizeof indices - (size_t)listed, ",%d,%d,%d,%d,%d,%d", 2 * i,
                               2 * i + 1, 2 * i + 2, 2 * i + 1, 2 * i + 3, 2 * i + 2);
        }
    }
    w = test_world(NULL);
    assert_ok(w, world_load_level(
                     w, test_json("{'assets':{'hill':{'data':{'meshes':[{'min':[-2,0,-3],'max':[6,2,3],"
                                  "'positions':[%s],'indices':[%s]}],'nodes':[{'index':0,'mesh':0}]}}},'entities':["
                                  "{'components':{'physics':{'collider':{'shape':'mesh','asset':'hill'}}}},"
                                  "{'key':'hero','transform':{'position':[0,0.9,0]},'components':{'character':{}}}]}",
                                  positions + 1, indices + 1)));
    hero = world_lookup(w, "hero");
    test_step(w, 2);
    set("'move':[1,0],'acceleration':1000");
    stay_grounded(60);
    assert_within(place().x, 5, 0.001);
    set("'move':[-1,0]");
    stay_grounded(60);
    assert_within(place().x, 0, 0.001);
    test_finish(w);
}

Test(character, does_not_pass_through_a_thin_wall_at_any_speed)
{
    begin("'speed':1e6,'acceleration':1e6");
    set("'move':[1,0]");
    test_create(w, "{'transform':{'position':[9,0,0]},'components':{'physics':{'collider':{'size':[0.001,9,9]}}}}");
    test_step(w, 10);
    assert_within(place().x, 8.6, 0.003);
    test_finish(w);
}

Test(character, gets_out_of_what_it_overlaps)
{
    begin("");
    add_block(-0.2, 0, 9);
    test_step(w, 2);
    assert_within(place().x, -0.6, 0.003);
    put(-5, 0.9, 0);
    world_entity twin = test_create(w, "{'transform':{'position':[-5,0.9,0]},'components':{'character':{}}}");
    test_step(w, 30);
    world_vec3 other = test_position(w, twin);
    cr_assert_geq(hypotf(other.x - place().x, other.z - place().z), 0.8);
    test_finish(w);
}

Test(character, is_blocked_by_another)
{
    begin("'move':[1,0]");
    world_entity other =
        test_create(w, "{'transform':{'position':[4,0.9,0]},'components':{'character':{'move':[-1,0]}}}");
    for (int i = 0; i < 60; i++) {
        test_step(w, 1);
        cr_assert_geq(test_position(w, other).x - place().x, 0.8);
    }
    stay_still();
    test_finish(w);
}

// Makes a tick. `velocity` moves a platform after physics has run, so a rider that is not its child follows where it
// was.
static world_vec3 next_offset(world_entity lift, bool lags)
{
    world_vec3 before = test_position(w, lift);
    stay_grounded(1);
    return world_vec3_subtract(place(), lags ? before : test_position(w, lift));
}

Test(character, rides_a_platform_that_rises_and_turns_also_as_its_child)
{
    static const char *const platforms[] = {
        "'physics':{'collider':{'size':[9,1,9]},'rigidbody':{'type':'kinematic','linearVelocity':[1,2,0],"
        "'angularVelocity':[0,1,0]}}",
        "'physics':{'collider':{'size':[9,1,9]},'rigidbody':{'gravityScale':0,'linearVelocity':[1,2,0],"
        "'angularVelocity':[0,1,0]}}",
        "'physics':{'collider':{'size':[9,1,9]}},'velocity':{'linear':[1,2,0],'angular':[0,1,0]}",
    };
    for (size_t i = 0; i < 2 * WORLD_COUNT(platforms); i++) {
        begin("");
        world_entity lift =
            test_create(w, "{'key':'lift','transform':{'position':[0,2,0]},'components':{%s}}", platforms[i / 2]);
        put(2, 3.6, 0);
        test_step(w, 20);
        if (i % 2 == 1) {
            test_call(w, "setParent", "{'entity':'hero','parent':'lift'}");
        }
        world_vec3 from = next_offset(lift, i == 4);
        stay_grounded(59);
        world_vec3 to = next_offset(lift, i == 4);
        assert_within(to.x, from.x * cos(1) + from.z * sin(1), 0.001);
        assert_within(to.z, from.z * cos(1) - from.x * sin(1), 0.001);
        assert_within(to.y, 0.5 + STANDING, 0.002);
        test_finish(w);
    }
}

static world_entity add_crate(double mass)
{
    return test_create(w,
                       "{'key':'crate','transform':{'position':[2,0.5,0]},"
                       "'components':{'physics':{'collider':{},'rigidbody':{'mass':%g}}}}",
                       mass);
}

// Friction of 0.5 holds a crate against 500 N from 102 kg on.
Test(character, pushes_what_its_force_can_move_but_not_through_a_wall)
{
    static const double cases[][2] = {{1, 4.5}, {50, 4.5}, {150, 2}};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        begin("'move':[1,0]");
        add_block(5, 0, 9);
        world_entity crate = add_crate(cases[i][0]);
        test_step(w, 240);
        assert_within(test_position(w, crate).x, cases[i][1], 0.03);
        assert_within(place().x, cases[i][1] - 0.9, 0.03);
        test_finish(w);
    }
}

Test(character, ignores_what_it_carries)
{
    begin("'facesMove':false,'acceleration':1000");
    set("'move':[1,0]");
    test_create(w, "{'parent':'hero','transform':{'position':[0.5,0,0]},"
                   "'components':{'physics':{'collider':{},'rigidbody':{'type':'kinematic'}}}}");
    stay_grounded(60);
    assert_within(place().x, 5, 0.005);
    test_finish(w);
}

Test(character, leaves_a_dynamic_body_below_it_to_go_its_own_way)
{
    for (int ticks_at_rest = 0; ticks_at_rest <= 60; ticks_at_rest += 60) {
        begin("");
        test_create(w, "{'key':'hand','parent':'hero'}");
        world_entity crate = add_crate(1);
        test_call(w, "setParent", "{'entity':'crate','parent':'hand'}");
        test_step(w, ticks_at_rest);
        set("'move':[-1,0]");
        stay_grounded(60);
        cr_assert_lt(place().x, -4);
        assert_within(world_vec3_length(world_vec3_subtract(test_position(w, crate), (world_vec3){2, 0.5F, 0})), 0,
                      0.005);
        test_finish(w);
    }
}

Test(character, carries_a_character_that_walks_below_it_whichever_was_made_first)
{
    for (int i = 0; i < 2; i++) {
        begin("'facesMove':false,'acceleration':1000");
        world_entity other = test_create(w, "{'key':'other','transform':{'position':[0,0.9,3]},"
                                            "'components':{'character':{'facesMove':false,'acceleration':1000}}}");
        test_call(w, "setParent", i == 0 ? "{'entity':'hero','parent':'other'}" : "{'entity':'other','parent':'hero'}");
        test_step(w, 2);
        set("'move':[1,0]");
        test_call(w, "set", "{'entity':'other','component':'character','value':{'move':[1,0]}}");
        test_step(w, 60);
        assert_within(test_position(w, i == 0 ? other : hero).x, 5, 0.005);
        assert_within(test_position(w, i == 0 ? hero : other).x, 10, 0.005);
        test_finish(w);
    }
}

Test(character, stays_where_a_teleport_of_its_parent_puts_it)
{
    begin("");
    test_create(w, "{'key':'team'}");
    test_call(w, "setParent", "{'entity':'hero','parent':'team'}");
    test_step(w, 2);
    test_call(w, "teleport", "{'entity':'team','position':[0.5,0,0],'rotation':[0,1,0,0]}");
    stay_grounded(2);
    assert_within(place().x, 0.5, 0.001);
    assert_within(fabsf(world_get_pose(w, hero).rotation.y), 1, 0.001);
    test_finish(w);
}

Test(character, cannot_jump_from_ground_that_it_has_been_taken_off)
{
    for (int height = 0; height <= 5; height += 5) {
        begin("");
        test_call(w, "teleport", "{'entity':'hero','position':[3,%g,0]}", place().y + (float)height);
        set("'jump':true");
        test_step(w, 1);
        cr_assert_eq(place().y > STANDING + height + 0.01, height == 0);
        test_finish(w);
    }
}

Test(character, changes_nothing_while_idle_and_lets_its_neighbours_sleep)
{
    begin("");
    add_crate(1);
    put(1.095, 0.9, 0);
    test_step(w, 90);
    uint64_t seen = store_observe(&w->store);
    test_step(w, 10);
    const physics *state = physics_of(w);
    cr_assert_eq(state->mirror.awake.count, 0);
    const world_schema *schemas[] = {state->characters.schema, state->characters.footings, state->mirror.last_poses,
                                     state->mirror.solids[SOLID_COLLIDER], world_find_component(w, "transform")};
    for (size_t i = 0; i < WORLD_COUNT(schemas); i++) {
        for (size_t field = 0; field < schemas[i]->def.fields.count; field++) {
            cr_assert_leq(schemas[i]->columns[field].stamp, seen);
        }
    }
    test_finish(w);
}

Test(character, brings_its_body_and_takes_it_away)
{
    begin("'radius':0.3");
    cr_assert_eq(world_get_number(w, hero, world_find_property(w, "physics.collider.radius")), 0.3F);
    const world_error *error = test_refusal(w, "set", "{'entity':'hero','component':'character','value':{'radius':1}}");
    cr_assert_not_null(strstr(error->message, "height: must be at least twice the radius"));
    test_call(w, "remove", "{'entity':'hero','component':'character'}");
    cr_assert(!world_has(w, hero, world_find_component(w, "physics.collider")));
    cr_assert(!world_has(w, hero, world_find_component(w, "physics.rigidbody")));
    test_finish(w);
}

Test(character, is_seen_by_a_zone_in_the_tick_that_it_arrives)
{
    begin("'acceleration':1000");
    test_create(w, "{'transform':{'position':[2,1,0]},'components':{'zone':{}}}");
    heard entries = {0};
    world_observe(w, "trigger:enter", hear, &entries);
    set("'move':[1,0]");
    for (int i = 0; i < 20; i++) {
        test_step(w, 1);
        cr_assert_eq(entries.count, place().x + 0.4 > 1.5);
    }
    test_finish(w);
}

Test(character, is_shoved_by_a_kinematic_body_but_not_through_a_wall)
{
    begin("");
    test_create(w, "{'transform':{'position':[2,0,0]},'components':{'physics':{'collider':{'size':[0.01,9,9]}}}}");
    test_create(w, "{'transform':{'position':[-1,1,0]},'components':{'physics':{'collider':{'size':[1,2,5]},"
                   "'rigidbody':{'type':'kinematic','linearVelocity':[2,0,0]}}}}");
    test_step(w, 30);
    assert_within(place().x, 0.9, 0.002);
    for (int i = 0; i < 90; i++) {
        test_step(w, 1);
        cr_assert_lt(place().x, 1.6);
    }
    test_finish(w);
}

Test(character, stays_finite_and_above_the_floor_in_a_crowd_made_at_one_point)
{
    begin("");
    world_entity crowd[40];
    for (size_t i = 0; i < WORLD_COUNT(crowd); i++) {
        crowd[i] = test_create(w, "{'transform':{'position':[0,0.9,0]},'components':{'character':{}}}");
    }
    test_step(w, 30);
    for (size_t i = 0; i < WORLD_COUNT(crowd); i++) {
        world_vec3 at = test_position(w, crowd[i]);
        cr_assert(at.y >= STANDING && world_vec3_length(at) < 40);
    }
    test_finish(w);
}
