// Writing a world as a level, and loading that again.

#include <world/json.h>
#include <world/level_file.h>

#include "tests/support.h"

static world *make(void)
{
    static const world_field params[] = {{.name = "target", .type = WORLD_ENTITY}};
    static const world_field state[] = {{.name = "laps", .type = WORLD_U32}};
    world *w = test_world(NULL);
    assert_ok(w, world_register_behaviour(w, &(world_behaviour_def){.name = "chase",
                                                                    .params = WORLD_FIELDS(params),
                                                                    .state = WORLD_FIELDS(state)}));
    return w;
}

static world *load(world_value level)
{
    world *w = make();
    assert_ok(w, world_load_level(w, level));
    return w;
}

static void print_level(world *w, world_buffer *text)
{
    world_writer level = {0};
    assert_ok(w, world_export_level(w, NULL, &level).bytes != NULL);
    world_json_print_indented(world_writer_value(&level), text);
    world_writer_free(&level);
}

// Also checks that the new world gives the same text.
static world *reload(world *w)
{
    world_buffer first = {0};
    world_buffer second = {0};
    print_level(w, &first);
    world *again = make();
    assert_ok(again, world_load_level_text(again, (const char *)first.bytes, first.size, NULL));
    print_level(again, &second);
    cr_assert_str_eq(world_buffer_text(&first), world_buffer_text(&second));
    world_buffer_free(&first);
    world_buffer_free(&second);
    return again;
}

static const char *exported(world *w, const char *member)
{
    world_writer level = {0};
    const char *text = test_print(world_value_get(world_export_level(w, NULL, &level), member));
    world_writer_free(&level);
    return text;
}

static void assert_same_entities(world *a, world *b)
{
    cr_assert_eq(world_entity_count(a), world_entity_count(b));
    for (world_entity each = world_next_entity(a, 0); each != 0; each = world_next_entity(a, each)) {
        cr_assert_str_eq(test_print(test_call(a, "get", "{'entity':%d}", (int)each)),
                         test_print(test_call(b, "get", "{'entity':%d}", (int)each)));
    }
}

Test(export, a_level_with_every_section_comes_back_the_same)
{
    world *w = load(test_json(
        "{'settings':{'rate':30,'seed':0,'gravity':[0,-1.62,0]},"
        "'schemas':{'notes':'value','health':{'hp':{'type':'i32','default':9},'foe':{'type':'entity'}}},"
        "'resources':{'materials':{'brass':{'metalness':1}},'geometries':{'spare':{'shape':'cone'}}},"
        "'assets':{'rules':{'data':{'lives':3},'persistent':true},'later':{'path':'a.txt','type':'text','priority':'"
        "lazy'}},"
        "'prefabs':{'lamp':{'kind':'cylinder','children':[{'key':'bulb','kind':'light'}]}},"
        "'behaviours':[{'name':'chase','params':{'target':'ball'}}],"
        "'entities':[{'key':'ball','kind':'sphere','parent':'l/bulb','tags':['b','a'],'persistent':true,"
        "'params':{'radius':0.1,'material':'brass'},'components':{'velocity':{'linear':[0.1,0,0],'angular':[0,1,0]},"
        "'notes':{'a':[1e-9,'x, y: \\\\']},'health':{'hp':0,'foe':'l'},"
        "'behaviours':[{'name':'chase','enabled':false,'state':{'laps':2}}]}},{'key':'l','kind':'lamp'}]}"));
    test_step(w, 7);
    world *again = reload(w);
    assert_same_entities(w, again);
    cr_assert(world_rate(again) == 30 && world_seed(again) == 0 && world_gravity(again).y == -1.62F);
    cr_assert_str_eq(test_print(world_find_asset(again, "rules").data), "{'lives':3}");
    cr_assert_eq(world_find_asset(again, "later").status, WORLD_ASSET_UNUSED);
    cr_assert_str_eq(exported(again, "behaviours"), "[{'name':'chase','params':{'target':'ball'}}]");
    cr_assert_str_eq(exported(again, "resources"),
                     "{'geometries':{'spare':{'shape':'cone'}},'materials':{'brass':{'metalness':1}}}");
    test_create(again, "{'kind':'lamp'}");
    test_finish(w);
    test_finish(again);
}

Test(export, every_component_that_needs_no_field_comes_back_the_same)
{
    world *w = make();
    size_t tried = 0;
    WORLD_EACH_ITEM(world_value_get(test_call(w, "schemas", "{}"), "schemas"), schema) {
        const char *name = world_value_text(world_value_get(schema.value, "name"));
        world_entity entity = test_create(w, "{'key':'%s'}", name);
        tried += world_create_component_now(w, name, entity, test_json("{}"));
    }
    cr_assert_geq(tried, 15);
    world *again = reload(w);
    assert_same_entities(w, again);
    test_finish(w);
    test_finish(again);
}

Test(export, only_entities_that_are_referred_to_get_keys)
{
    world *w = load(test_json("{'schemas':{'aim':{'at':{'type':'entity'}}},'entities':[{'name':'a'},{'name':'gone'},"
                              "{'key':'entity-1','parent':'a'},{'components':{'aim':{'at':'b'}}},{'name':'b'},"
                              "{'components':{'aim':{'at':'gone'}}}]}"));
    test_call(w, "delete", "{'entity':'gone'}");
    cr_assert_str_eq(exported(w, "entities"),
                     "[{'key':'entity-1-2','name':'a'},{'key':'entity-1','parent':'entity-1-2'},"
                     "{'components':{'aim':{'at':'entity-5'}}},{'key':'entity-5','name':'b'},"
                     "{'components':{'aim':{}}}]");
    test_finish(reload(w));
    test_finish(w);
}

Test(export, a_change_to_one_users_material_stays_its_own)
{
    world *w = load(test_json("{'resources':{'materials':{'brass':{'metalness':1}}},'entities':["
                              "{'components':{'material':{'name':'brass'}}},"
                              "{'key':'faded','components':{'material':{'name':'brass'}}}]}"));
    assert_ok(w, world_set_number(w, world_lookup(w, "faded"), world_find_property(w, "material.opacity"), 0.5));
    cr_assert_str_eq(exported(w, "entities"),
                     "[{'components':{'material':{'name':'brass'}}},"
                     "{'key':'faded','components':{'material':{'opacity':0.5,'metalness':1}}}]");
    test_finish(reload(w));
    test_finish(w);
}
