// Levels, and the components that they declare.

#include "runtime/runtime.h"
#include "runtime/validate.h"
#include "tests/support.h"

static world *w;

static void set_up(void)
{
    w = test_world(NULL);
}

static void tear_down(void)
{
    test_finish(w);
}

TestSuite(loading, .init = set_up, .fini = tear_down);

#define HEALTH "'schemas':{'health':{'hp':{'type':'i32','default':100,'min':0}}}"

static void load(const char *level)
{
    assert_ok(w, world_load_level(w, test_json("%s", level)));
}

static const char *component_of(const char *entity, const char *name)
{
    return test_print(
        world_value_get(world_value_get(test_call(w, "get", "{'entity':'%s'}", entity), "components"), name));
}

static void count(world *unused, const world_event *event, void *context)
{
    ++*(int *)context;
}

Test(loading, entities_may_refer_to_later_ones)
{
    load("{'schemas':{'aim':{'at':{'type':'entity'}}},'entities':["
         "{'key':'leaf','parent':'Branch','transform':{'position':[1,0,0]},'components':{'aim':{'at':'root'}}},"
         "{'name':'Branch','parent':'root','transform':{'position':[0,2,0]}},"
         "{'key':'root','transform':{'position':[0,0,3]}}]}");
    assert_near(test_position(w, world_lookup(w, "leaf")), 1, 2, 3);
    cr_assert_str_eq(component_of("leaf", "aim"), "{'at':3}");
}

Test(loading, a_bad_level_names_its_fault_and_nothing_changes_or_is_heard)
{
    static const char *const cases[][2] = {
        {"[]", "expected an object"},
        {"{'version':2,'future':1}", "version: "},
        {"{'entites':[]}", "did you mean \"entities\""},
        {"{'settings':{'rate':0}}", "settings.rate: "},
        {"{'settings':{'gravity':[0,0,0]},'entities':[{},3]}", "entities[1]: "},
        {"{'schemas':{'velocity':{}}}", "schemas.velocity: "},
        {"{'schemas':{'tags':'value'}}", "schemas.tags: "},
        {"{'schemas':{'world:mine':{}}}", "schemas.world:mine: "},
        {"{'schemas':{'a':{},'b':{'x':{'type':'int'}}}}", "schemas.b.x.type: "},
        {"{'schemas':{'a':{'x':{'type':'u32','default':-1}}}}", "schemas.a.x.default: "},
        {"{'schemas':{'a':{'x':{'type':'enum'}}}}", "schemas.a.x.values: "},
        {"{'schemas':{'a':{'x':{'type':'string','min':1}}}}", "schemas.a.x: "},
        {"{'entities':[{'key':'a'},{'key':'a'}]}", "entities[1].key: "},
        {"{'entities':[{'parent':'nobody'}]}", "entities[0].parent: "},
        {"{'entities':[{'key':'a','parent':'b'},{'key':'b','parent':'a'}]}", "entities[1].parent: "},
        {"{'entities':[{'kind':'cub'}]}", "did you mean \"cube\""},
        {"{'entities':[{'components':{'health':{}}}]}", "entities[0].components.health: "},
        {"{" HEALTH ",'entities':[{},{'components':{'health':{'hp':-1}}}]}", "entities[1].components.health.hp: "},
    };
    load("{" HEALTH ",'entities':[{'key':'old','components':{'health':{'hp':5}}},{'parent':'old'}]}");
    uint64_t hash = world_hash(w);
    int heard = 0;
    world_observe(w, "*", count, &heard);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(world_load_level(w, test_json("%s", cases[i][0])), "%s", cases[i][0]);
        cr_assert_not_null(strstr(world_last_error(w)->message, cases[i][1]), "%s", world_last_error(w)->message);
        assert_ok(w, runtime_validate(w));
        cr_assert_eq(world_hash(w), hash);
        cr_assert_str_eq(component_of("old", "health"), "{'hp':5}");
    }
    cr_assert_eq(heard, 0);
    load("{'entities':[{}]}");
    cr_assert_eq(heard, 5, "the level's two events, two deletions and a creation");
}

Test(loading, persistent_entities_stay_where_they_are_with_their_components)
{
    load("{" HEALTH ",'entities':[{'key':'ship','transform':{'position':[5,0,0]}},"
         "{'key':'hero','parent':'ship','persistent':true,'components':{'health':{}}},{'parent':'hero'}]}");
    load("{}");
    cr_assert_eq(world_entity_count(w), 1);
    assert_near(test_position(w, world_lookup(w, "hero")), 5, 0, 0);
    cr_assert_str_eq(component_of("hero", "health"), "{'hp':100}");
    load("{" HEALTH "}");
    assert_fails(w, world_load_level(w, test_json("{'schemas':{'health':'value'}}")), WORLD_EXISTS);
}

Test(loading, the_rate_and_seed_count_only_at_first_and_where_none_was_given)
{
    test_finish(w);
    w = test_world(&(world_settings){.zero_seed = true});
    load("{'settings':{'rate':30,'seed':9}}");
    test_step(w, 1);
    load("{'settings':{'rate':20,'gravity':[1,2,3]}}");
    cr_assert(world_rate(w) == 30 && world_seed(w) == 0);
    assert_near(world_gravity(w), 1, 2, 3);
}

Test(loading, a_level_declares_fields_of_every_type)
{
    load("{'schemas':{'all':{'a':{'type':'bool','default':true},'b':{'type':'i64','max':-2},"
         "'c':{'type':'f32','default':0.1,'min':0.1},'d':{'type':'vec2','min':1},'e':{'type':'quat'},"
         "'f':{'type':'color','default':'#f00'},'g':{'type':'enum','values':['x','y'],'default':'y'},"
         "'h':{'type':'string','default':'hi'},'i':{'type':'value','default':3},'j':{'type':'entity'}}},"
         "'entities':[{'key':'it','components':{'all':{}}}]}");
    cr_assert_str_eq(component_of("it", "all"), "{'a':true,'b':-2,'c':0.1,'d':[1,1],'e':[0,0,0,1],'f':[1,0,0,1],"
                                                "'g':'y','h':'hi','i':3,'j':null}");
}

Test(loading, restoring_brings_back_the_declarations_of_that_moment)
{
    world_snapshot *none = world_snapshot_take(w);
    load("{" HEALTH ",'entities':[{'key':'it','components':{'health':{}}}]}");
    world_schema *first = world_find_component(w, "health");
    world_snapshot *numeric = world_snapshot_take(w);
    load("{'schemas':{'health':{'hp':{'type':'string'}}},'entities':[{'key':'it','components':{'health':{'hp':'ok'}}}]"
         "}");
    world *fresh = test_world(NULL);
    test_copy_state(w, fresh);

    assert_ok(w, world_restore(w, none));
    cr_assert_null(world_find_component(w, "health"));
    assert_fails(w, world_add(w, world_spawn(w, NULL), first), WORLD_INVALID);
    assert_ok(w, world_restore(w, numeric));
    cr_assert_eq(world_find_component(w, "health"), first);
    cr_assert_str_eq(component_of("it", "health"), "{'hp':100}");
    test_copy_state(fresh, w);
    cr_assert_str_eq(component_of("it", "health"), "{'hp':'ok'}");
    cr_assert_eq(world_hash(w), world_hash(fresh));
    world_snapshot_release(none);
    world_snapshot_release(numeric);
    test_finish(fresh);
}

Test(loading, a_free_form_component_keeps_what_set_does_not_name)
{
    load("{'schemas':{'notes':'value'},'entities':[{'key':'it','components':{'notes':{'a':1,'b':2}}}]}");
    test_call(w, "set", "{'entity':'it','component':'notes','value':{'b':[3],'c':4}}");
    cr_assert_str_eq(component_of("it", "notes"), "{'a':1,'b':[3],'c':4}");
    test_call(w, "set", "{'entity':'it','component':'notes'}");
    cr_assert_str_eq(component_of("it", "notes"), "{'a':1,'b':[3],'c':4}");
    test_call(w, "set", "{'entity':'it','component':'notes','value':'text'}");
    cr_assert_str_eq(component_of("it", "notes"), "'text'");
}

Test(loading, the_components_of_past_levels_are_freed)
{
    size_t columns = w->store.columns.count;
    size_t components = w->store.components.count;
    load("{" HEALTH ",'entities':[{'components':{'health':{}}}]}");
    world_property hp = world_find_property(w, "health.hp");
    for (int i = 0; i < 20; i++) {
        assert_ok(w, world_load_level(
                         w, test_json("{'schemas':{'c%d':'value'},'entities':[{'components':{'c%d':1}}]}", i, i)));
        test_call(w, "find", "{'with':['c%d']}", i);
        cr_assert_not(world_load_level(w, test_json("{'schemas':{'failed%d':{}},'entities':[7]}", i)));
    }
    load("{}");
    cr_assert(w->store.columns.count == columns && w->store.components.count == components);
    cr_assert(w->store.dormant.count == 1 && hp.schema->columns[0].page_count == 0);
    cr_assert_eq(world_get_number(w, 1, hp), 0);

    load("{" HEALTH ",'entities':[{'key':'it','components':{'health':{}}}]}");
    cr_assert_eq(world_get_number(w, world_lookup(w, "it"), hp), 100);
}

Test(loading, a_later_built_in_gives_way_to_a_level_that_declares_its_name)
{
    static const char *const own = "{'schemas':{'velocity':{'linear':{'type':'vec3'},'angular':{'type':'vec3'}}},"
                                   "'entities':[{'key':'it','components':{'velocity':{'linear':[60,0,0]}}}]}";
    world_find_component(w, "velocity")->yields = true;
    load("{'entities':[{'key':'it','persistent':true,'components':{'velocity':{'linear':[0,60,0]}}}]}");
    world_snapshot *built_in = world_snapshot_take(w);
    assert_fails(w, world_load_level(w, test_json("{'schemas':{'velocity':{}}}")), WORLD_EXISTS);
    test_call(w, "delete", "{'entity':'it'}");
    load(own);
    world_snapshot *declared = world_snapshot_take(w);
    for (int round = 0; round < 2; round++) {
        test_step(w, 1);
        assert_near(test_position(w, world_lookup(w, "it")), 0, 0, 0);
        cr_assert_str_eq(component_of("it", "velocity"), "{'angular':[0,0,0],'linear':[60,0,0]}");
        assert_ok(w, world_restore(w, built_in));
        test_step(w, 1);
        assert_near(test_position(w, world_lookup(w, "it")), 0, 1, 0);
        assert_ok(w, world_restore(w, declared));
    }
    world_snapshot_release(built_in);
    world_snapshot_release(declared);
}

Test(loading, a_restored_world_lists_components_in_the_same_order)
{
    load("{'schemas':{'a':{},'b':{}},'entities':[{'key':'it','persistent':true,'components':{'b':{}}}]}");
    load("{}");
    test_step(w, 1);
    load("{'schemas':{'c':{}}}");
    test_call(w, "set", "{'entity':'it','component':'c'}");
    world *fresh = test_world(NULL);
    test_copy_state(w, fresh);
    cr_assert_str_eq(test_print(test_call(fresh, "get", "{'entity':'it'}")),
                     test_print(test_call(w, "get", "{'entity':'it'}")));
    cr_assert_str_eq(test_print(test_call(fresh, "schemas", "{}")), test_print(test_call(w, "schemas", "{}")));
    test_finish(fresh);
}
