#include <math.h>

#include "tests/core/physics/heap.h"
#include "tests/dice.h"

enum { BALLS = 60 };

static world_vec3 any_vector(dice *d, double size)
{
    return (world_vec3){(float)dice_between(d, -size, size), (float)dice_between(d, -size, size),
                        (float)dice_between(d, -size, size)};
}

// How far a ray goes before it is within `radius` of a centre; negative if never, and NaN if it only grazes.
static double distance_to_ball(const world_ray *ray, world_vec3 centre, double radius)
{
    world_vec3 to = world_vec3_subtract(centre, ray->origin);
    double ahead = world_vec3_dot(to, world_vec3_normalize(ray->direction));
    double square = world_vec3_dot(to, to);
    double depth = radius * radius - (square - ahead * ahead);
    if (fabs(depth) < 0.05) {
        return NAN;
    }
    return square < radius * radius ? 0 : depth < 0 ? -1 : ahead - sqrt(depth);
}

static const world_hit *hit_on(const world_hits *hits, world_entity collider)
{
    for (size_t i = 0; i < hits->count; i++) {
        if (hits->items[i].collider == collider) {
            return &hits->items[i];
        }
    }
    return NULL;
}

Test(physics_queries, rays_casts_and_overlaps_find_the_balls_that_geometry_gives)
{
    world *w = test_world(NULL);
    dice d = {11};
    world_entity balls[BALLS];
    for (int i = 0; i < BALLS; i++) {
        balls[i] = test_create(w, "{'components':{'physics':{'collider':{'shape':'sphere','radius':1}}}}");
        world_set_position(w, balls[i], any_vector(&d, 5));
    }
    size_t total = 0;
    for (int round = 0; round < 300; round++) {
        world_ray ray = {any_vector(&d, 6), any_vector(&d, 1)};
        world_convex probe = {WORLD_CONVEX_SPHERE, .position = ray.origin};
        world_hit room[BALLS] = {0};
        world_hits all = {room, BALLS};
        world_hits nearest = {&(world_hit){0}, 1};
        for (int i = 0; i < 2; i++) {
            world_hits *hits = i == 0 ? &all : &nearest;
            assert_ok(w, round % 3 == 0   ? world_raycast(w, &ray, NULL, hits)
                         : round % 3 == 1 ? world_shape_cast(w, &probe, ray.direction, 0, NULL, hits)
                                          : world_overlap(w, &probe, NULL, hits));
        }
        cr_assert_eq(nearest.items[0].collider, all.items[0].collider);
        for (int i = 0; i < BALLS; i++) {
            double expected = distance_to_ball(&ray, test_position(w, balls[i]), round % 3 == 0 ? 1 : 1.5);
            const world_hit *hit = hit_on(&all, balls[i]);
            if (!isnan(expected)) {
                cr_assert_eq(hit != NULL, round % 3 == 2 ? expected == 0 : expected >= 0, "round %d", round);
                cr_assert(hit == NULL || fabs(hit->distance - expected) < 0.01, "round %d", round);
            }
        }
        for (const world_hit *hit = all.items + 1; hit < all.items + all.count; hit++) {
            cr_assert(hit[-1].distance < hit->distance ||
                      (hit[-1].distance == hit->distance && hit[-1].collider < hit->collider));
        }
        total += all.count;
    }
    cr_assert_gt(total, 300);
    test_finish(w);
}

static size_t count_along_x(world *w, const char *filter)
{
    return world_value_count(
        world_value_get(test_call(w, "raycast", "{'origin':[-4,0,0],'direction':[3,0,0],%s}", filter), "hits"));
}

Test(physics_queries, the_commands_filter_and_describe_their_hits)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'cart','components':{'physics':{'rigidbody':{},'collider':{}}}}");
    test_create(w, "{'key':'wheel','parent':'cart','transform':{'position':[2,0,0]},"
                   "'components':{'physics':{'collider':{'layer':2}}}}");
    test_create(w, "{'transform':{'position':[4,0,0]},'components':{'physics':{'collider':{}},'zone':{}}}");
    cr_assert_str_eq(
        test_print(test_call(w, "raycast", "{'origin':[-4,0,0],'direction':[1,0,0],'mask':2,'maxDistance':8}")),
        "{'hits':[{'collider':2,'body':1,'distance':5.5,'point':[1.5,0,0],'normal':[-1,0,0]}],'more':false}");
    cr_assert_eq(count_along_x(w, "'all':false"), 1);
    cr_assert_eq(count_along_x(w, "'all':true"), 3);
    cr_assert_eq(count_along_x(w, "'all':true,'zones':true"), 4);
    cr_assert_eq(count_along_x(w, "'all':true,'ignore':'wheel'"), 1);
    cr_assert_eq(count_along_x(w, "'all':true,'maxDistance':5"), 1);
    world_value some = test_call(w, "overlap", "{'position':[2,0,0],'shape':'cylinder','radius':3,'limit':2}");
    cr_assert(world_value_count(world_value_get(some, "hits")) == 2 &&
              world_value_boolean(world_value_get(some, "more")));
    world_value cast = test_call(w, "shapeCast",
                                 "{'position':[0,5,0],'direction':[0,-1,0],'shape':'hull',"
                                 "'points':[[0,-1,0],[1,0,0],[-1,0,1],[-1,0,-1]]}");
    world_value first = world_value_at(world_value_get(cast, "hits"), 0);
    cr_assert_float_eq(world_value_number(world_value_get(first, "distance")), 3.5, 2e-3);
    test_finish(w);
}

Test(physics_queries, bad_arguments_are_refused_by_name)
{
    static const char *const cases[][3] = {
        {"raycast", "{'origin':[0,0,0],'direction':[0,0,0]}", "direction"},
        {"raycast", "{'origin':[1e20,0,0],'direction':[1,0,0]}", "origin"},
        {"raycast", "{'origin':[0,0,0],'direction':[1,0,0],'maxDistance':-1}", "maxDistance"},
        {"overlap", "{'position':[0,0,0],'radius':0}", "radius"},
        {"overlap", "{'position':[0,0,0],'limit':10001}", "limit"},
        {"overlap", "{'position':[0,0,0],'shape':'hull'}", "points"},
        {"overlap", "{'position':[0,0,0],'shape':'hull','points':[[0,0,0],[1,0,0]]}", "points"},
        {"applyForce", "{'entity':'bare','force':[1,0,0]}", "no rigidbody"},
        {"applyImpulse", "{'entity':'bare','impulse':[1e30,0,0]}", "impulse"},
        {"teleport", "{'entity':'child','position':[1,0,0]}", "scale of zero"},
    };
    world *w = test_world(NULL);
    test_create(w, "{'key':'bare','transform':{'scale':[0,1,1]}}");
    test_create(w, "{'key':'child','parent':'bare'}");
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *message = test_refusal(w, cases[i][0], "%s", cases[i][1])->message;
        cr_assert_not_null(strstr(message, cases[i][2]), "%s", message);
    }
    assert_fails(w, world_raycast(w, &(world_ray){{NAN}, {1}}, NULL, &(world_hits){0}), WORLD_INVALID);
    assert_fails(w, world_overlap(w, &(world_convex){.radius = NAN}, NULL, &(world_hits){0}), WORLD_INVALID);
    test_finish(w);
}

static void look_around(world *w, const world_event *event, void *context)
{
    world_hit room[4];
    world_hits hits = {room, WORLD_COUNT(room)};
    assert_ok(w, world_overlap(w, &(world_convex){WORLD_CONVEX_CYLINDER}, &(world_hit_filter){.zones = true}, &hits));
    cr_assert_gt(hits.count, 0);
}

Test(physics_queries, asking_at_any_moment_changes_no_hash)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        world *worlds[] = {test_world(&(world_settings){.seed = seed}), test_world(&(world_settings){.seed = seed})};
        heap_fill(worlds[0], 16);
        heap_fill(worlds[1], 16);
        world_observe(worlds[1], "*", look_around, NULL);
        for (int tick = 0; tick < 400; tick++) {
            for (size_t i = 0; i < 2; i++) {
                heap_meddle(worlds[i], 16);
            }
            look_around(worlds[1], NULL, NULL);
            cr_assert(world_step(worlds[0]) && world_step(worlds[1]));
            cr_assert_eq(world_hash(worlds[0]), world_hash(worlds[1]), "seed %d, tick %d", (int)seed, tick);
        }
        test_finish(worlds[0]);
        test_finish(worlds[1]);
    }
}
