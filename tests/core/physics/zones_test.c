#include <math.h>

#include "tests/core/physics/heap.h"
#include "tests/dice.h"

// What has been heard: a letter for each event, and for each pair its enters less its exits.
static char heard[4096];
static struct pairing {
    world_entity zone, entity;
    int balance;
} pairings[4096];
static size_t pairing_count;

static int *balance_of(world_entity zone, world_entity entity)
{
    size_t i = 0;
    while (i < pairing_count && (pairings[i].zone != zone || pairings[i].entity != entity)) {
        i++;
    }
    if (i == pairing_count) {
        pairings[pairing_count++] = (struct pairing){zone, entity};
    }
    return &pairings[i].balance;
}

static void hear(world *w, const world_event *event, void *context)
{
    bool enters = strcmp(event->name, "trigger:enter") == 0;
    world_entity zone = (world_entity)world_value_number(world_value_get(event->data, "zone"));
    int *balance = balance_of(zone, event->entity);
    cr_assert_eq(*balance, !enters, "%s is unpaired in tick %d", event->name, (int)event->tick);
    *balance = enters;
    heard[strlen(heard) % (sizeof heard - 1)] = enters ? '+' : '-';
    size_t inside = 0;
    for (size_t i = 0; i < pairing_count; i++) {
        inside += pairings[i].zone == zone && pairings[i].balance == 1;
    }
    cr_assert_eq(world_zone_occupants(w, zone, NULL, 0), inside);
}

static world *watched(uint64_t seed)
{
    world *w = test_world(&(world_settings){.seed = seed});
    memset(heard, 0, sizeof heard);
    pairing_count = 0;
    world_observe(w, "trigger:*", hear, NULL);
    return w;
}

static world_entity add_ball(world *w, const char *key, const char *type, double x, double speed)
{
    return test_create(
        w,
        "{'key':'%s','transform':{'position':[%g,0,0]},'components':{'physics':{'rigidbody':{'type':'%s',"
        "'gravityScale':0,'linearVelocity':[%g,0,0]},'collider':{'shape':'sphere','radius':0.1}}}}",
        key, x, type, speed);
}

static world_entity add_zone(world *w, const char *fields)
{
    return test_create(w, "{'key':'zone','components':{'zone':{%s}}}", fields);
}

static void note_occupants(world *w, const world_self *self)
{
    *(size_t *)self->context = world_zone_occupants(w, world_lookup(w, "zone"), NULL, 0);
}

Test(zones, the_games_services_see_what_physics_and_zones_did_in_the_same_tick)
{
    world *w = watched(1);
    size_t seen = 0;
    world_register_service(w, &(world_service_def){"game", .fixed_update = note_occupants, .context = &seen});
    add_zone(w, "");
    add_ball(w, "ball", "dynamic", -1, 60); // outside, and at the centre after one tick
    test_step(w, 1);
    cr_assert_eq(seen, 1);
    test_step(w, 1);
    cr_assert_eq(seen, 0);
    test_finish(w);
}

Test(zones, a_body_enters_and_leaves_in_the_ticks_that_its_speed_gives)
{
    world *w = watched(1);
    add_zone(w, "");
    add_ball(w, "ball", "dynamic", -1.05, 6);
    for (int tick = 1; tick < 30; tick++) {
        test_step(w, 1);
        double x = -1.05 + 0.1 * tick;
        cr_assert_str_eq(heard, x < -0.6 ? "" : x < 0.6 ? "+" : "+-", "tick %d", tick);
    }
    test_finish(w);
}

Test(zones, whatever_parts_the_two_gives_one_exit)
{
    static const char *const partings[][2] = {
        {"delete", "{'entity':'ball'}"},
        {"delete", "{'entity':'zone'}"},
        {"delete", "{'entity':'aboveBall'}"},
        {"delete", "{'entity':'aboveZone'}"},
        {"remove", "{'entity':'zone','component':'zone'}"},
        {"remove", "{'entity':'ball','component':'physics'}"},
        {"set", "{'entity':'ball','component':'physics','value':{'rigidbody':null}}"},
        {"set", "{'entity':'ball','component':'physics','value':{'collider':null}}"},
        {"set", "{'entity':'ball','component':'physics','value':{'collider':{'layer':2}}}"},
        {"set", "{'entity':'zone','component':'zone','value':{'enabled':false}}"},
        {"set", "{'entity':'zone','component':'zone','value':{'mask':2}}"},
        {"setParent", "{'entity':'zone','parent':'ball'}"},
        {"teleport", "{'entity':'ball','position':[9,0,0]}"},
        {"teleport", "{'entity':'aboveZone','position':[9,0,0]}"},
        {"loadLevel", "{'document':{'entities':[]}}"},
    };
    for (size_t i = 0; i < 2 * WORLD_COUNT(partings); i++) {
        world *w = watched(1);
        world_set_parent(w, add_zone(w, "'mask':1"), test_create(w, "{'key':'aboveZone'}"), true);
        world_entity ball = add_ball(w, "ball", "dynamic", 0, 0);
        world_set_parent(w, ball, test_create(w, "{'key':'aboveBall'}"), true);
        test_step(w, i % 2 == 0 ? 1 : 40);
        cr_assert_eq(world_is_sleeping(w, ball), i % 2 == 1);
        cr_assert_str_eq(heard, "+");
        test_call(w, partings[i / 2][0], "%s", partings[i / 2][1]);
        test_step(w, 3);
        cr_assert_str_eq(heard, "+-", "%s %s", partings[i / 2][0], partings[i / 2][1]);
        test_finish(w);
    }
}

Test(zones, a_compound_counts_once_and_statics_only_when_asked_for)
{
    world *w = watched(1);
    add_zone(w, "'size':[9,9,9]");
    world_entity ball = add_ball(w, "ball", "kinematic", 0, 0);
    test_create(w, "{'parent':'ball','components':{'physics':{'collider':{}}}}");
    world_entity rock = test_create(w, "{'components':{'physics':{'collider':{}}}}");
    test_step(w, 1);
    cr_assert_str_eq(heard, "+");
    test_call(w, "set", "{'entity':'zone','component':'zone','value':{'statics':true}}");
    test_step(w, 1);
    cr_assert(world_value_equal(test_call(w, "occupants", "{'zone':'zone'}"),
                                test_json("{'entities':[%d,%d]}", (int)ball, (int)rock)));
    cr_assert_eq(test_refusal(w, "occupants", "{'zone':'ball'}")->reason, WORLD_NOT_FOUND);
    test_finish(w);
}

Test(zones, a_fast_body_is_seen_to_pass_through_but_a_teleported_one_is_not)
{
    for (int i = 0; i < 4; i++) {
        world *w = watched(1);
        add_zone(w, "'size':[0.01,2,2]");
        world_entity ball =
            add_ball(w, "ball", i % 2 == 0 ? "dynamic" : "kinematic", i < 2 ? -2.5 : -0.3, i < 2 ? 60 : 0);
        test_step(w, 1);
        if (i >= 2) {
            assert_ok(w, world_teleport(w, ball, (world_vec3){0.3F, 0, 0}, NULL, true));
        }
        test_step(w, 4);
        cr_assert_str_eq(heard, i < 2 ? "+-" : "", "case %d", i);
        test_finish(w);
    }
}

static void delete_zone(world *w, const world_event *event, void *context)
{
    world_delete_entity(w, world_lookup(w, "zone"), false);
}

Test(zones, a_pickup_that_a_listener_deletes_is_entered_once)
{
    world *w = watched(1);
    world_on(w, "trigger:enter", delete_zone, NULL);
    add_zone(w, "");
    add_ball(w, "first", "dynamic", -0.3, 0);
    add_ball(w, "second", "dynamic", 0.3, 0);
    test_step(w, 3);
    cr_assert_str_eq(heard, "+-");
    test_finish(w);
}

Test(zones, those_inside_are_the_ones_that_their_distances_give)
{
    enum { ZONES = 6, ALL = 30 };
    world *w = watched(1);
    dice d = {3};
    world_entity all[ALL];
    for (int i = 0; i < ALL; i++) {
        all[i] = test_create(w, "{'components':{%s}}",
                             i < ZONES ? "'zone':{'shape':'sphere','radius':1.5}"
                                       : "'physics':{'rigidbody':{'type':'kinematic'},'collider':{'shape':'sphere'}}");
    }
    for (int tick = 0; tick < 200; tick++) {
        world_vec3 place = {(float)dice_between(&d, -3, 3), (float)dice_between(&d, -3, 3), 0};
        assert_ok(w, world_teleport(w, all[dice_below(&d, ALL)], place, NULL, false));
        test_step(w, 1);
        for (int zone = 0; zone < ZONES; zone++) {
            for (int ball = ZONES; ball < ALL; ball++) {
                float apart =
                    world_vec3_length(world_vec3_subtract(test_position(w, all[zone]), test_position(w, all[ball])));
                cr_assert(fabsf(apart - 2) < 1e-3F || *balance_of(all[zone], all[ball]) == (apart < 2));
            }
        }
    }
    test_finish(w);
}

Test(zones, events_stay_paired_in_a_heap_that_is_meddled_with)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        world *w = watched(seed);
        heap_fill(w, 16);
        for (int tick = 0; tick < 400; tick++) {
            heap_meddle(w, 16);
            test_step(w, 1);
        }
        cr_assert_gt(strlen(heard), 30);
        test_call(w, "loadLevel", "{'document':{'entities':[]}}");
        test_step(w, 1);
        for (size_t i = 0; i < pairing_count; i++) {
            cr_assert_eq(pairings[i].balance, 0);
        }
        test_finish(w);
    }
}

Test(zones, a_falling_character_is_seen_to_pass_through)
{
    world *w = watched(1);
    add_zone(w, "'size':[2,0.01,2]");
    test_create(w, "{'transform':{'position':[0,2,0]},'components':{'character':{'velocity':[0,-240,0]}}}");
    test_step(w, 1);
    cr_assert_str_eq(heard, "+-");
    test_finish(w);
}

// The events of a ball that goes along x at 0.1 m a tick, each with the place at which it was told.
static void expect_passage(world *w, const char *events, const double *places)
{
    add_ball(w, "ball", "dynamic", -3.05, 6);
    for (int tick = 1; tick < 60; tick++) {
        test_step(w, 1);
        size_t passed = 0;
        while (passed < strlen(events) && places[passed] < -3.05 + 0.1 * tick) {
            passed++;
        }
        cr_assert(strlen(heard) == passed && strncmp(heard, events, passed) == 0, "\"%s\" in tick %d", heard, tick);
    }
    test_finish(w);
}

// The points 2 m along each axis. A ball of 0.1 m on an axis touches a tip from outside, and four faces from inside.
#define OCTAHEDRON                                                                                                     \
    "{'meshes':[{'min':[-2,-2,-2],'max':[2,2,2],'positions':[2,0,0,-2,0,0,0,2,0,0,-2,0,0,0,2,0,0,-2],"                 \
    "'indices':[0,2,4,2,1,4,1,3,4,3,0,4,2,0,5,1,2,5,3,1,5,0,3,5]}]}"

static world *watched_with_model(const char *shape)
{
    world *w = watched(1);
    test_call(w, "loadLevel",
              "{'document':{'assets':{'gem':{'data':" OCTAHEDRON "}},"
              "'entities':[{'components':{'zone':{'shape':'%s','asset':'gem','mesh':0}}}]}}",
              shape);
    return w;
}

Test(zones, a_hull_is_a_volume_whether_made_of_points_or_of_a_model)
{
    expect_passage(watched_with_model("hull"), "+-", (const double[]){-2.1, 2.1});
    world *w = watched(1);
    add_zone(w, "'shape':'hull','points':[[-1,-1,-1],[-1,1,-1],[-1,0,2],[2,0,0]]");
    expect_passage(w, "+-", (const double[]){-1.1, 2.1});
}

Test(zones, a_mesh_is_only_its_surface)
{
    double inner = 2 - 0.1 * sqrt(3);
    expect_passage(watched_with_model("mesh"), "+-+-", (const double[]){-2.1, -inner, inner, 2.1});
}

Test(zones, a_plane_is_all_that_is_below_it)
{
    for (int side = -1; side <= 1; side += 2) {
        world *w = watched(1);
        test_create(
            w, "{'transform':{'position':[1,50,0],'rotation':[0,0,%.9g,%.9g]},'components':{'zone':{'shape':'plane'}}}",
            side * sqrt(0.5), sqrt(0.5));
        expect_passage(w, side > 0 ? "+" : "+-", side > 0 ? (const double[]){0.9} : (const double[]){-3, 1.1});
    }
}
