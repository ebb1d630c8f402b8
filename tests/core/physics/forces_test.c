#include <math.h>

#include "tests/support.h"

// A unit cube of 6 kg has an inertia of 1 about every axis.
static world_entity add_cube(world *w)
{
    return test_create(w, "{'key':'cube','transform':{'position':[5,0,0]},"
                          "'components':{'physics':{'rigidbody':{'gravityScale':0},'collider':{'density':6}}}}");
}

Test(forces, an_impulse_wakes_a_body_and_gives_it_momentum_about_its_centre)
{
    world *w = test_world(NULL);
    world_entity cube = add_cube(w);
    cr_assert_float_eq(world_get_mass(w, cube), 6, 1e-5);
    test_step(w, 40);
    cr_assert(world_is_sleeping(w, cube));
    test_call(w, "applyImpulse", "{'entity':'cube','impulse':[0,3,0],'point':[5.5,0,0],'angularImpulse':[2,0,0]}");
    cr_assert_not(world_is_sleeping(w, cube));
    assert_near(world_get_linear_velocity(w, cube), 0, 0.5F, 0);
    assert_near(world_get_angular_velocity(w, cube), 2, 0, 1.5F);
    test_finish(w);
}

Test(forces, forces_add_up_and_last_for_one_tick)
{
    world *w = test_world(NULL);
    world_entity cube = add_cube(w);
    test_call(w, "applyForce", "{'entity':'cube','force':[0,120,0],'point':[5.5,0,0]}");
    test_call(w, "applyForce", "{'entity':'cube','force':[0,240,0],'torque':[0,0,60]}");
    test_step(w, 3);
    assert_near(world_get_linear_velocity(w, cube), 0, 1, 0);
    assert_near(world_get_angular_velocity(w, cube), 0, 0, 2);
    test_finish(w);
}

Test(forces, a_teleport_is_in_the_worlds_space_and_stops_the_body_unless_asked)
{
    world *w = test_world(NULL);
    world_entity cube = add_cube(w);
    world_set_parent(w, cube, test_create(w, "{'transform':{'position':[1,2,3],'rotation':[0,1,0,0],'scale':[2,2,2]}}"),
                     true);
    assert_ok(w, world_set_linear_velocity(w, cube, (world_vec3){1, 0, 0}));
    test_call(w, "teleport", "{'entity':'cube','position':[7,8,9],'rotation':[1,0,0,0],'keepVelocity':true}");
    assert_near(test_position(w, cube), 7, 8, 9);
    assert_near(world_get_pose(w, cube).scale, 1, 1, 1);
    cr_assert(test_same_turn(world_get_pose(w, cube).rotation, (world_quat){1, 0, 0, 0}));
    assert_near(world_get_linear_velocity(w, cube), 1, 0, 0);
    test_call(w, "teleport", "{'entity':'cube','position':[0,0,0]}");
    assert_near(world_get_linear_velocity(w, cube), 0, 0, 0);
    test_finish(w);
}

Test(forces, a_platform_drags_its_load_when_moved_but_not_when_teleported)
{
    for (int teleports = 0; teleports < 2; teleports++) {
        world *w = test_world(NULL);
        world_entity root = test_create(w, "{'key':'root'}");
        test_create(w, "{'parent':'root','components':{'physics':{'rigidbody':{'type':'kinematic'},"
                       "'collider':{'size':[9,1,9]}}}}");
        world_entity load = test_create(w, "{'transform':{'position':[0,1,0]},"
                                           "'components':{'physics':{'rigidbody':{},'collider':{}}}}");
        test_step(w, 20);
        world_vec3 place = {0.2F, 0, 0};
        assert_ok(w, teleports ? world_teleport(w, root, place, NULL, false) : world_set_position(w, root, place));
        test_step(w, 1);
        cr_assert_eq(fabsf(world_get_linear_velocity(w, load).x) < 0.01F, teleports);
        test_finish(w);
    }
}

Test(forces, a_teleport_stops_a_character_and_one_of_its_ground_leaves_it_behind)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'deck','components':{'physics':{'collider':{'size':[9,1,9]}}}}");
    world_entity walker = test_create(w, "{'key':'walker','components':{'character':{'velocity':[30,0,0]}}}");
    test_call(w, "teleport", "{'entity':'walker','position':[0,1.5,0]}");
    test_step(w, 30);
    test_call(w, "teleport", "{'entity':'deck','position':[0.5,0,0]}");
    test_step(w, 2);
    cr_assert_float_eq(test_position(w, walker).x, 0, 1e-4);
    cr_assert_float_eq(test_position(w, walker).y, 1.4, 0.05);
    test_finish(w);
}
