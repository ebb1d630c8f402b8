// Steady motion, against its formulas.

#include <math.h>

#include "tests/support.h"

Test(velocity, moves_by_speed_times_time_at_any_rate_and_leaves_neighbours_alone)
{
    for (uint32_t rate = 1; rate <= 256; rate *= 4) {
        world *w = test_world(&(world_settings){.rate = rate});
        world_entity still = test_create(w, "{'transform':{'position':[1,2,3]}}");
        world_entity moving =
            test_create(w, "{'transform':{'position':[1,2,3]},'components':{'velocity':{'linear':[2,0,-0.5]}}}");
        world_run(w, 3);
        assert_near(test_position(w, moving), 7, 2, 1.5F);
        assert_near(test_position(w, still), 1, 2, 3);
        assert_ok(w, world_remove_component_now(w, "velocity", moving));
        world_run(w, 1);
        assert_near(test_position(w, moving), 7, 2, 1.5F);
        test_finish(w);
    }
}

Test(velocity, is_in_the_parents_space)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'turned','transform':{'rotation':[0,0,1,1],'scale':[2,2,2]}}");
    world_entity child = test_create(w, "{'parent':'turned','components':{'velocity':{'linear':[1,0,0]}}}");
    world_run(w, 1);
    assert_near(test_position(w, child), 0, 2, 0);
    test_finish(w);
}

Test(velocity, turns_about_a_fixed_axis_after_the_rotation_that_was_there)
{
    world *w = test_world(NULL);
    world_entity top =
        test_create(w, "{'transform':{'rotation':[1,0,0,0]},'components':{'velocity':{'angular':[0,2,0]}}}");
    world_run(w, 1);

    // (j sin 1 + cos 1) i = i cos 1 - k sin 1
    cr_assert(test_same_turn(world_get_transform(w, top).rotation, (world_quat){cosf(1), 0, -sinf(1), 0}));
    world_run(w, 600);
    world_quat q = world_get_transform(w, top).rotation;
    cr_assert_float_eq(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w, 1, 1e-5);
    test_finish(w);
}
