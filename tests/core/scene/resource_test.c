// Geometries and materials that entities share.

#include "tests/support.h"

// Each resource as "name:users ", with '#' for any name that was derived.
static const char *listed(world *w, const char *plural)
{
    world_buffer text = {0};
    WORLD_EACH_ITEM(world_value_get(test_call(w, "resources", "{}"), plural), item) {
        const char *name = world_value_text(world_value_get(item.value, "name"));
        world_buffer_print(&text, "%s:%s ", strlen(name) == 17 ? "#" : name,
                           test_print(world_value_get(item.value, "users")));
    }
    const char *kept = world_value_text(test_json("'%s'", world_buffer_text(&text)));
    world_buffer_free(&text);
    return kept;
}

static double roughness(world *w, const char *entity)
{
    return world_get_number(w, world_lookup(w, entity), world_find_property(w, "material.roughness"));
}

Test(resources, that_are_equal_are_shared_and_listed_with_their_users)
{
    world *w = test_world(NULL);
    test_create(w, "{'kind':'cube','params':{'color':'#f00'}}");
    test_create(w, "{'kind':'cube','params':{'size':[1,1,1]},'components':{'material':{'color':[1,0,0]}}}");
    test_create(w, "{'kind':'cube','params':{'size':[2,1,1],'color':'#00f'}}");
    test_create(w, "{'kind':'sphere'}");
    cr_assert_str_eq(listed(w, "geometries"), "#box:[1,2] #:[3] #sphere:[4] ");
    cr_assert_str_eq(listed(w, "materials"), "#:[1,2] #:[3] ");
    test_finish(w);
}

Test(resources, outlive_a_plain_delete)
{
    world *w = test_world(NULL);
    cr_assert_eq(world_delete_entity(w, test_create(w, "{'kind':'cube','params':{'color':'#f00'}}"), false), 1);
    cr_assert_str_eq(listed(w, "geometries"), "#box:[] ");
    cr_assert_str_eq(listed(w, "materials"), "#:[] ");
    test_create(w, "{'kind':'cube'}");
    cr_assert_eq(world_value_number(world_value_get(test_call(w, "disposeUnused", "{}"), "freed")), 1);
    cr_assert_str_eq(listed(w, "geometries"), "#box:[2] ");
    test_finish(w);
}

Test(resources, dispose_frees_those_of_the_subtree_that_nothing_else_uses)
{
    world *first = test_world(NULL);
    test_create(first, "{'key':'top','kind':'cube','components':{'material':{'name':'wood','roughness':1}}}");
    test_create(first, "{'parent':'top','kind':'sphere','components':{'material':{'name':'tin','metalness':1}}}");
    test_create(first, "{'kind':'cube','params':{'material':'tin'}}");
    world_delete_entity(first, test_create(first, "{'kind':'cone'}"), false);
    world *w = test_world(NULL);
    test_copy_state(first, w);
    world *both[] = {first, w};
    for (size_t i = 0; i < WORLD_COUNT(both); i++) {
        test_call(both[i], "delete", "{'entity':'top','dispose':true}");
        cr_assert_str_eq(listed(both[i], "geometries"), "#box:[3] #cone:[] ");
        cr_assert_str_eq(listed(both[i], "materials"), "tin:[3] ");
    }
    cr_assert_eq(world_hash(first), world_hash(w));
    test_finish(first);
    test_finish(w);
}

Test(resources, change_for_all_users_by_name_and_otherwise_for_one)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'a','components':{'material':{'name':'tin','roughness':0.5}}}");
    test_create(w, "{'key':'b','components':{'material':{'name':'tin'}}}");
    test_call(w, "set", "{'entity':'a','component':'material','value':{'name':'tin','roughness':0.25}}");
    cr_assert_eq(roughness(w, "b"), 0.25);
    for (int i = 0; i < 5; i++) {
        test_call(w, "set", "{'entity':'a','component':'material','value':{'opacity':0.%d}}", i);
    }
    cr_assert_eq(roughness(w, "a"), 0.25);
    cr_assert_eq(world_get_number(w, world_lookup(w, "b"), world_find_property(w, "material.opacity")), 1);
    cr_assert_str_eq(listed(w, "materials"), "tin:[2] #:[1] ");
    test_call(w, "remove", "{'entity':'a','component':'material'}");
    cr_assert_str_eq(listed(w, "materials"), "tin:[2] ");
    test_finish(w);
}

Test(resources, of_a_level_go_with_it_unless_a_persistent_entity_uses_them)
{
    world *w = test_world(NULL);
    assert_ok(w,
              world_load_level(w, test_json("{'resources':{'materials':{'a':{'roughness':0.5},'b':{}}},'entities':["
                                            "{'key':'hero','persistent':true,'components':{'material':{'name':'a'}}},"
                                            "{'kind':'cube','params':{'material':'b'}}]}")));
    cr_assert_eq(roughness(w, "hero"), 0.5);
    assert_ok(w, world_load_level(w, test_json("{'resources':{'materials':{'a':{'roughness':0.25}}}}")));
    cr_assert_eq(roughness(w, "hero"), 0.25);
    cr_assert_str_eq(listed(w, "materials"), "a:[1] ");
    cr_assert_str_eq(listed(w, "geometries"), "");
    test_finish(w);
}

Test(resources, made_of_triangles_are_checked)
{
    static const char *const cases[][2] = {
        {"", "needs positions"},
        {",'positions':[0,0,0,1,0,0]", "positions: has 6 numbers, which is not a multiple of 9"},
        {",'positions':[0,0,'x']", "positions[2]: expected a number"},
        {",'positions':[0,0,0,1,0,0,0,1,0],'indices':[0,1,3]", "indices[2]: there is no vertex 3"},
    };
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const world_error *error =
            test_refusal(w, "create", "{'components':{'meshGeometry':{'shape':'triangles'%s}}}", cases[i][0]);
        cr_assert_not_null(strstr(error->message, cases[i][1]), "%s", error->message);
    }
    test_create(w, "{'components':{'meshGeometry':{'shape':'triangles','positions':[0,0,0,1,0,0,0,1,0]}}}");
    cr_assert_str_eq(listed(w, "geometries"), "#:[1] ");
    test_finish(w);
}

Test(resources, keep_the_lanes_that_a_set_leaves_out)
{
    world *w = test_world(NULL);
    test_create(w, "{'key':'a','components':{'meshGeometry':{'size':[2,3,4]}}}");
    test_create(w, "{'key':'b','components':{'meshGeometry':{'name':'slab','size':[2,3,4]}}}");
    for (const char *key = "ab"; *key != 0; key++) {
        test_call(w, "set", "{'entity':'%c','component':'meshGeometry','value':{'size':{'y':5}}}", *key);
        world_value components = world_value_get(test_call(w, "get", "{'entity':'%c'}", *key), "components");
        cr_assert_str_eq(test_print(world_value_get(world_value_get(components, "meshGeometry"), "size")), "[2,5,4]");
    }
    test_finish(w);
}

Test(resources, keep_their_names_in_a_level_written_after_a_restore)
{
    world *w = test_world(NULL);
    world *copy = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'assets':{'bark':{'data':1}},"
                                               "'resources':{'materials':{'wood':{'texture':'bark'}}},"
                                               "'entities':[{'components':{'material':{'name':'wood'}}}]}")));
    test_copy_state(w, copy);
    world_writer level = {0};
    world_describe_level(copy, &level);
    cr_assert_str_eq(test_print(world_value_get(world_writer_value(&level), "entities")),
                     "[{'components':{'material':{'name':'wood'}}}]");
    world_writer_free(&level);
    test_finish(copy);
    test_finish(w);
}
