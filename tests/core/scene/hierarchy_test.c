// Parents and children: poses, reparenting, deferred parents and very large trees.

#include "tests/support.h"

#include <math.h>

static world *w;

static void set_up(void)
{
    w = test_world(NULL);
}

static void tear_down(void)
{
    test_finish(w);
}

TestSuite(hierarchy, .init = set_up, .fini = tear_down);

static world_quat about_z(double degrees)
{
    double half = degrees * WORLD_PI / 360;
    return (world_quat){0, 0, (float)sin(half), (float)cos(half)};
}

// The child of a parent with scale (2,1,1), at (1,0,0) and turned about z, once it has been detached.
static world_transform detached_from_stretched_parent(double degrees)
{
    world_entity parent = test_create(w, "{'transform':{'scale':[2,1,1]}}");
    world_entity child =
        world_spawn(w, &(world_entity_def){.parent = parent, .transform = {{1, 0, 0}, about_z(degrees)}});
    assert_ok(w, world_set_parent(w, child, 0, true));
    return world_get_transform(w, child);
}

Test(hierarchy, a_sheared_child_keeps_its_position_and_rotation_when_detached)
{
    world_transform child = detached_from_stretched_parent(45);
    assert_near(child.position, 2, 0, 0);
    cr_assert(test_same_turn(child.rotation, about_z(45)));
}

Test(hierarchy, a_child_at_a_right_angle_takes_the_stretch_on_its_own_axis)
{
    world_transform child = detached_from_stretched_parent(90);
    assert_near(child.position, 2, 0, 0);
    assert_near(child.scale, 1, 2, 1);
    cr_assert(test_same_turn(child.rotation, about_z(90)));
}

Test(hierarchy, a_mirror_stays_on_its_axis)
{
    world_entity parent = test_create(w, "{'key':'p','transform':{'scale':[-1,1,1]}}");
    world_entity child = test_create(w, "{'parent':'p','transform':{'position':[3,0,0]}}");

    assert_ok(w, world_set_parent(w, child, 0, true));
    assert_near(world_get_transform(w, child).position, -3, 0, 0);
    assert_near(world_get_transform(w, child).scale, -1, 1, 1);
    cr_assert(test_same_turn(world_get_transform(w, child).rotation, world_quat_identity()));

    assert_ok(w, world_set_parent(w, child, parent, true));
    assert_near(world_get_transform(w, child).position, 3, 0, 0);
    assert_near(world_get_transform(w, child).scale, 1, 1, 1);
}

Test(hierarchy, a_flattened_parent_takes_a_child_only_without_its_pose)
{
    test_create(w, "{'key':'p','transform':{'position':[5,0,0],'scale':[0,1,1]}}");
    world_entity child = test_create(w, "{'key':'c','transform':{'position':[1,2,3]}}");

    cr_assert_eq(test_refusal(w, "setParent", "{'entity':'c','parent':'p'}")->reason, WORLD_SINGULAR);
    test_call(w, "setParent", "{'entity':'c','parent':'p','preserveWorldTransform':false}");
    assert_near(test_position(w, child), 5, 0, 0);
}

Test(hierarchy, set_parent_keeps_the_world_pose_unless_told_to_reset_the_local_one)
{
    world_spawn(w, &(world_entity_def){.key = "p", .transform = {{5, 0, 0}, about_z(90)}});
    world_entity child = test_create(w, "{'key':'c','transform':{'position':[5,2,0]}}");
    test_call(w, "setParent", "{'entity':'c','parent':'p'}");
    assert_near(world_get_transform(w, child).position, 2, 0, 0);
    cr_assert(test_same_turn(world_get_transform(w, child).rotation, about_z(-90)));

    test_call(w, "setParent", "{'entity':'c','parent':null}");
    cr_assert_eq(world_get_parent(w, child), 0);
    assert_near(world_get_transform(w, child).position, 5, 2, 0);

    test_call(w, "setParent", "{'entity':'c','parent':'p','preserveWorldTransform':false}");
    assert_near(world_get_transform(w, child).position, 0, 0, 0);
    cr_assert(test_same_turn(world_get_transform(w, child).rotation, world_quat_identity()));
}

Test(hierarchy, set_parent_refuses_a_cycle)
{
    test_create(w, "{'key':'x'}");
    test_create(w, "{'key':'y'}");
    test_create(w, "{'key':'z','parent':'x'}");
    test_call(w, "setParent", "{'entity':'x','parent':'y'}");

    cr_assert_eq(test_refusal(w, "setParent", "{'entity':'y','parent':'x'}")->reason, WORLD_CYCLE);
    cr_assert_eq(test_refusal(w, "setParent", "{'entity':'y','parent':'z'}")->reason, WORLD_CYCLE);
    cr_assert_eq(test_refusal(w, "setParent", "{'entity':'y','parent':'y'}")->reason, WORLD_CYCLE);
}

Test(hierarchy, set_parent_refuses_a_missing_entity)
{
    world_entity alive = world_spawn(w, NULL);
    world_entity gone = world_spawn(w, NULL);
    world_delete_entity(w, gone, false);

    assert_fails(w, world_set_parent(w, alive, gone, true), WORLD_NOT_FOUND);
    assert_fails(w, world_set_parent(w, gone, alive, true), WORLD_NOT_FOUND);
}

Test(hierarchy, a_deferred_parent_is_attached_once_it_exists)
{
    world_entity child = test_create(w, "{'parent':'late','transform':{'position':[1,0,0]}}");
    test_step(w, 2);
    cr_assert_eq(world_get_parent(w, child), 0);

    world_entity parent = test_create(w, "{'key':'late','transform':{'position':[0,5,0]}}");
    test_step(w, 1);
    cr_assert_eq(world_get_parent(w, child), parent);
    assert_near(test_position(w, child), 1, 5, 0);
}

Test(hierarchy, a_child_that_is_moved_or_deleted_stops_waiting_for_its_parent)
{
    world_entity other = world_spawn(w, NULL);
    world_entity moved = test_create(w, "{'parent':'late'}");
    world_delete_entity(w, test_create(w, "{'parent':'late'}"), false);
    assert_ok(w, world_set_parent(w, moved, other, true));
    test_step(w, 1);

    world_entity in_the_freed_slot = world_spawn(w, NULL);
    test_create(w, "{'key':'late'}");
    test_step(w, 1);
    cr_assert_eq(world_get_parent(w, moved), other);
    cr_assert_eq(world_get_parent(w, in_the_freed_slot), 0);
}

Test(hierarchy, deferred_parents_cannot_close_a_cycle)
{
    world_entity x = test_create(w, "{'key':'x','parent':'y'}");
    world_entity y = test_create(w, "{'key':'y','parent':'x'}");
    test_step(w, 2);
    cr_assert_eq(world_get_parent(w, y), x);
    cr_assert_eq(world_get_parent(w, x), 0);
}

Test(hierarchy, a_grandchild_older_than_its_ancestors_follows_them_in_the_same_tick)
{
    world_entity grandchild = test_create(w, "{'transform':{'position':[0,0,1]}}");
    world_entity child = world_spawn(w, NULL);
    world_entity parent = test_create(w, "{'components':{'velocity':{'linear':[0,60,0]}}}");
    assert_ok(w, world_set_parent(w, grandchild, child, true) && world_set_parent(w, child, parent, true));
    assert_near(test_position(w, grandchild), 0, 0, 1);

    assert_ok(w, world_set_position(w, parent, (world_vec3){7, 0, 0}));
    assert_near(test_position(w, grandchild), 7, 0, 1);
    test_step(w, 1);
    assert_near(test_position(w, grandchild), 7, 1, 1);
}

Test(hierarchy, a_spinning_parent_carries_its_child_around)
{
    test_create(w, "{'key':'p','components':{'velocity':{'angular':[0,%.9g,0]}}}", WORLD_PI / 2);
    world_entity child = test_create(w, "{'parent':'p','transform':{'position':[2,0,0]}}");
    test_step(w, 60);
    assert_near(test_position(w, child), 0, 0, -2);
}

Test(hierarchy, deleting_takes_the_subtree_unless_children_are_detached)
{
    test_create(w, "{'key':'a','transform':{'position':[1,0,0]}}");
    test_create(w, "{'key':'b','parent':'a','transform':{'position':[1,0,0]}}");
    world_entity leaf = test_create(w, "{'parent':'b'}");

    cr_assert_str_eq(test_print(test_call(w, "delete", "{'entity':'a','children':'detach'}")),
                     "{'tick':1,'deleted':1}");
    assert_near(test_position(w, leaf), 2, 0, 0);
    cr_assert_str_eq(test_print(test_call(w, "delete", "{'entity':'b'}")), "{'tick':1,'deleted':2}");
    cr_assert_eq(world_entity_count(w), 0);
}

// Anything quadratic would take minutes in these two, and anything recursive would overflow the stack.

static void save_and_delete(world_entity root, size_t count)
{
    world *twin = test_world(NULL);
    test_copy_state(w, twin);
    cr_assert_eq(world_hash(twin), world_hash(w));
    test_finish(twin);
    cr_assert_eq(world_delete_entity(w, root, false), count);
}

Test(hierarchy, a_chain_may_be_100000_deep)
{
    enum { DEPTH = 100000 };
    world_entity leaf = 0;
    for (int i = 0; i < DEPTH; i++) {
        leaf = world_spawn(w, &(world_entity_def){.parent = leaf, .transform.position = {1, 0, 0}});
    }
    cr_assert_eq(test_position(w, leaf).x, DEPTH);
    save_and_delete(world_next_entity(w, 0), DEPTH);
}

Test(hierarchy, a_parent_may_have_200000_children)
{
    enum { CHILDREN = 200000 };
    world_entity parent = world_spawn(w, NULL);
    for (int i = 0; i < CHILDREN; i++) {
        world_spawn(w, &(world_entity_def){.parent = parent});
    }
    save_and_delete(parent, CHILDREN + 1);
}

// An empty kind means none, but takes the way that any other definition takes.
Test(hierarchy, a_bare_definition_makes_the_same_state_as_any_other)
{
    world *full = test_world(NULL);
    for (size_t i = 0; i < 200; i++) {
        world_entity_def def = {.parent = i / 3, .transform = {{-0.0F, (float)i, 0}, about_z((double)i), {1, 2, 3}}};
        def.transform.rotation = i % 3 == 0 ? (world_quat){0} : def.transform.rotation;
        def.transform.scale = i % 4 == 0 ? (world_vec3){0, (float)(i % 8), 0} : def.transform.scale;
        world_entity entity = world_spawn(w, &def);
        def.kind = "";
        cr_assert_eq(world_spawn(full, &def), entity);
        cr_assert_eq(world_hash(w), world_hash(full));
    }
    test_finish(full);
}
