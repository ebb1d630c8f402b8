// Models, their nodes, and the playing of their clips.

#include "scene/export.h"
#include "scene/model/data.h"
#include "tests/support.h"

// A mirrored hull with a turret, which slides 4 along x in a second or makes a quarter turn about y.
#define SHIP                                                                                                           \
    "{'meshes':[{'min':[0,0,0],'max':[1,2,0],'positions':[0,0,0,1,0,0,0,2,0],'indices':[0,1,2]}],"                     \
    "'nodes':[{'index':4,'name':'hull','mesh':0,'scale':[-1,1,1],'extras':{'hp':3}},"                                  \
    "{'index':2,'parent':0,'position':[0,1,0]}],'animations':["                                                        \
    "{'name':'slide','duration':1,'channels':[{'node':1,'path':'position','times':[0,1],'values':[0,0,0,4,0,0]}]},"    \
    "{'name':'turn','duration':1,'channels':[{'node':1,'path':'rotation','times':[0,1],"                               \
    "'values':[0,0,0,1,0,-0.70710678,0,-0.70710678]}]}]}"

#define ASSETS                                                                                                         \
    "'assets':{'ship':{'data':" SHIP "},'dot':{'data':{'nodes':[{}]}},'far':{'path':'a.glb','priority':'lazy'}}"

static world *empty_world(void)
{
    return test_world(NULL);
}

static world *world_with(const char *entities)
{
    world *w = empty_world();
    assert_ok(w, world_load_level(w, test_json("{" ASSETS ",'entities':[%s]}", entities)));
    return w;
}

static void count(world *w, const world_event *event, void *context)
{
    ++*(int *)context;
}

static world_transform local(world *w, const char *key)
{
    cr_assert_neq(world_lookup(w, key), 0, "%s", key);
    return world_get_transform(w, world_lookup(w, key));
}

Test(model_nodes, are_made_replaced_and_removed_with_the_component)
{
    world *w = world_with("{'key':'flag','parent':'a/node2'},{'key':'a','components':{'model':{'asset':'ship'}}}");
    assert_near(test_position(w, world_lookup(w, "flag")), 0, 1, 0);
    cr_assert_not_null(strstr(test_print(test_call(w, "get", "{'entity':'hull'}")), "'extras':{'hp':3}"));
    cr_assert_str_eq(test_print(test_call(w, "bounds", "{'entity':'a'}")), "{'min':[-1,0,0],'max':[0,2,0]}");
    cr_assert_str_eq(test_print(test_call(w, "bounds", "{'entity':'hull'}")), "{'min':[0,0,0],'max':[1,2,0]}");
    test_call(w, "set", "{'entity':'a','component':'model','value':{'asset':'dot'}}");
    cr_assert_eq(world_entity_count(w), 2);
    cr_assert_eq(world_get_parent(w, world_lookup(w, "a/node0")), world_lookup(w, "a"));
    test_call(w, "remove", "{'entity':'a','component':'model'}");
    cr_assert_eq(world_entity_count(w), 1);
    test_finish(w);
}

Test(model_nodes, that_a_level_lists_are_not_doubled)
{
    world *w = world_with("{'key':'a','kind':'model','params':{'asset':'dot'}},"
                          "{'parent':'a','components':{'modelNode':{'asset':'dot','model':'a'}}}");
    test_step(w, 1);
    cr_assert_eq(world_entity_count(w), 2);
    test_finish(w);
}

Test(model_nodes, come_after_a_failure_and_a_retry_and_children_wait_for_them)
{
    world *w = world_with("{'key':'a','kind':'model','params':{'asset':'far'}},{'key':'b','parent':'a'},"
                          "{'key':'c','parent':'a/node2'}");
    int loaded = 0;
    int failed = 0;
    world_observe(w, "model:loaded", count, &loaded);
    world_observe(w, "model:failed", count, &failed);
    world_entity late = test_create(w, "{'parent':'a'}");
    test_restores(w, empty_world, NULL, 2);
    cr_assert_eq(world_get_parent(w, world_lookup(w, "b")) | world_get_parent(w, late), 0);
    test_call(w, "deliverAsset", "{'request':2,'reason':'not_found','message':'gone'}");
    test_restores(w, empty_world, NULL, 2);
    cr_assert(failed == 1 && loaded == 0);
    cr_assert_eq(world_get_parent(w, late), world_lookup(w, "a"));
    test_call(w, "loadAsset", "{'asset':'far'}");
    test_call(w, "deliverAsset", "{'request':2,'data':" SHIP "}");
    test_restores(w, empty_world, NULL, 2);
    cr_assert(failed == 1 && loaded == 1);
    assert_near(test_position(w, world_lookup(w, "c")), 0, 1, 0);
    test_finish(w);
}

Test(model_nodes, and_the_children_that_wait_for_them_survive_an_export)
{
    world *w = world_with("{'key':'a','kind':'model','params':{'asset':'far'}},{'key':'b','parent':'a'},"
                          "{'key':'c','parent':'a/node2'},{'kind':'model','params':{'asset':'ship'}}");
    world_writer level = {0};
    world_describe_level(w, &level);
    world *copy = empty_world();
    assert_ok(copy, world_load_level(copy, world_writer_value(&level)));
    test_call(copy, "deliverAsset", "{'request':2,'data':" SHIP "}");
    test_step(copy, 1);
    cr_assert_eq(world_entity_count(copy), 8);
    cr_assert_eq(world_get_parent(copy, world_lookup(copy, "b")), world_lookup(copy, "a"));
    assert_near(test_position(copy, world_lookup(copy, "c")), 0, 1, 0);
    world_writer_free(&level);
    test_finish(copy);
    test_finish(w);
}

Test(model_nodes, are_waited_for_by_the_parts_of_a_prefab)
{
    world *w = empty_world();
    assert_ok(w,
              world_load_level(w, test_json("{" ASSETS ",'prefabs':{'boat':{'kind':'model','params':{'asset':'far'},"
                                            "'children':[{'key':'flag'}]}},'entities':[{'key':'a','kind':'boat'}]}")));
    world_entity b = test_create(w, "{'key':'b','kind':'boat'}");
    world_entity flags[] = {world_lookup(w, "a/flag"), world_lookup(w, "b/flag")};
    test_restores(w, empty_world, NULL, 2);
    cr_assert(flags[0] != 0 && flags[1] != 0);
    cr_assert_eq(world_get_parent(w, flags[0]) | world_get_parent(w, flags[1]), 0);
    test_call(w, "deliverAsset", "{'request':2,'data':" SHIP "}");
    test_restores(w, empty_world, NULL, 1);
    cr_assert_eq(world_get_parent(w, flags[0]), world_lookup(w, "a"));
    cr_assert_eq(world_get_parent(w, flags[1]), b);
    test_finish(w);
}

Test(model_nodes, of_an_avatar_go_with_its_player_and_what_one_held_stays)
{
    world *w = test_world(NULL);
    assert_ok(w,
              world_load_level(w, test_json("{" ASSETS ",'prefabs':{'hero':{'kind':'model','params':{'asset':'ship'}}},"
                                            "'players':{'prefab':'hero'},'entities':[{'key':'flag'}]}")));
    test_call(w, "join", "{'player':'ann'}");
    size_t with_one = world_entity_count(w);
    cr_assert_gt(with_one, 2);
    test_call(w, "setParent", "{'entity':'flag','parent':%zu}", with_one);
    test_call(w, "join", "{'player':'bob'}");
    test_call(w, "leave", "{'player':'ann'}");
    cr_assert_eq(world_entity_count(w), with_one);
    test_call(w, "leave", "{'player':'bob'}");
    cr_assert(world_entity_count(w) == 1 && world_lookup(w, "flag") != 0);
    test_finish(w);
}

Test(model_nodes, bad_data_and_dangling_parents_are_refused_by_place)
{
    static const char *const cases[][2] = {
        {"{'nodes':[{'parent':0}]}", "nodes[0].parent: is 0"},
        {"{'nodes':[{'mesh':0}]}", "nodes[0].mesh: is 0"},
        {"{'meshes':[{'positions':[0,0,0],'indices':[0,0,1]}]}", "meshes[0].indices: is 1"},
        {"{'nodes':[{}],'animations':[{'duration':1,'channels':[{'node':0,'path':'scale','times':[0],'values':[1]}]}]}",
         "animations[0].channels[0].values: has 1"},
        {"{'nodes':[{}]}", "entities[1].parent"},
    };
    world *w = empty_world();
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(world_load_level(w, test_json("{'assets':{'m':{'data':%s}},'entities':[{'key':'a','kind':'model',"
                                                    "'params':{'asset':'m'}},{'parent':'a/node1'}]}",
                                                    cases[i][0])));
        cr_assert_not_null(strstr(world_last_error(w)->message, cases[i][1]), "%s", world_last_error(w)->message);
    }
    test_finish(w);
}

Test(model_nodes, a_list_that_is_too_long_or_not_of_objects_is_refused_before_it_takes_memory)
{
    for (int is_long = 0; is_long <= 1; is_long++) {
        world_writer data = {0};
        world_write_object(&data, NULL);
        world_write_array(&data, "meshes");
        for (int i = 0; i < (is_long ? MODEL_MAX_ITEMS + 1 : 1000); i++) {
            world_write_object(&data, NULL);
            world_write_end(&data);
        }
        world_write_null(&data, NULL);
        world_write_end(&data);
        world_write_end(&data);
        arena memory = {0};
        model_data model;
        world_error error;
        cr_assert_not(model_decode(world_writer_value(&data), &memory, &model, &error));
        const char *expected = is_long ? "meshes: has more than 2000000 items" : "meshes[1000]: expected an object";
        cr_assert_not_null(strstr(error.message, expected), "%s", error.message);
        cr_assert_null(memory.newest);
        world_writer_free(&data);
    }
}

Test(model_nodes, mirrored_triangles_keep_their_facing)
{
    arena memory = {0};
    model_data model;
    model_triangles all = {0};
    world_error error;
    cr_assert(model_decode(test_json(SHIP), &memory, &model, &error) && model_gather(&model, &all, &error));
    cr_assert(all.vertices.count == 3 && all.indices.count == 3);
    assert_near(all.vertices.items[all.indices.items[2]], -1, 0, 0);
    array_free(&all.vertices);
    array_free(&all.indices);
    arena_free(&memory);
}

Test(animation, loops_reverses_and_finishes_on_the_tick)
{
    world *w = world_with(
        "{'key':'a','components':{'model':{'asset':'ship'},'animation':{'speed':3}}},"
        "{'key':'b','components':{'model':{'asset':'ship'},'animation':{'speed':-2,'loop':false,'clip':0}}},"
        "{'key':'n','components':{'modelNode':{'asset':'ship','node':1},'animation':{'asset':'ship','clip':'turn'}}}");
    int finished = 0;
    world_observe(w, "animation:finished", count, &finished);
    test_restores(w, empty_world, NULL, 20);
    assert_near(local(w, "a/node2").position, 0, 0, 0);
    assert_near(local(w, "b/node2").position, 4.0F / 3, 0, 0);
    cr_assert(
        test_same_turn(local(w, "n").rotation, world_quat_from_axis_angle((world_vec3){0, 1, 0}, (float)WORLD_PI / 6)));
    test_restores(w, empty_world, NULL, 9);
    cr_assert_eq(finished, 0);
    test_restores(w, empty_world, NULL, 1);
    cr_assert_eq(finished, 1);
    assert_near(test_position(w, world_lookup(w, "a/node2")), -2, 0, 0);
    test_call(w, "set", "{'entity':'a','component':'animation','value':{'playing':false,'time':0.25}}");
    test_restores(w, empty_world, NULL, 3);
    assert_near(test_position(w, world_lookup(w, "a/node2")), -1, 0, 0);
    cr_assert_eq(finished, 1);
    test_finish(w);
}

Test(model_nodes, are_animated_again_after_a_future_in_which_another_model_had_the_slot)
{
    world *w = world_with("{'key':'a','components':{'model':{'asset':'ship'},'animation':{}}}");
    test_call(w, "setParent", "{'entity':'hull','parent':null}");
    world_snapshot *kept = world_snapshot_take(w);
    test_call(w, "delete", "{'entity':'a'}");
    test_step(w, 1);
    test_create(w, "{'components':{'model':{},'animation':{}}}");
    test_step(w, 1);
    assert_ok(w, world_restore(w, kept));
    world_snapshot_release(kept);
    test_step(w, 15);
    assert_near(local(w, "a/node2").position, 1, 0, 0);
    test_finish(w);
}
