// Prefabs: their parts, nesting, overrides and limits.

#include "tests/support.h"

static const char *const prefabs =
    "'schemas':{'wire':{'to':{'type':'entity'}}},'resources':{'materials':{'brass':{'metalness':1}}},'prefabs':{"
    "'lamp':{'key':'base','kind':'cube','name':'Lamp','tags':['prop'],'transform':{'position':[0,5,0],'scale':[2,2,2]},"
    "  'components':{'wire':{'to':'bulb'},'material':{'name':'brass'}},'children':["
    "  {'key':'bulb','kind':'light','params':{'intensity':2,'range':7},'transform':{'position':[0,1,0]},"
    "   'components':{'wire':{'to':'base'},'velocity':{}}}]},"
    "'desk':{'children':[{'key':'left','kind':'lamp','overrides':{'bulb':{'params':{'intensity':3}}}},"
    "  {'key':'switch','components':{'wire':{'to':'left/bulb'}}}]},"
    "'dud':{'children':[{'kind':'cube'},{'key':'fuse','kind':'broken'}]}}";

static bool fail_to_make(world *w, world_entity entity, const world_datum *params, void *context)
{
    return world_fail(w, WORLD_INVALID, "out of wire");
}

static void count_event(world *w, const world_event *event, void *context)
{
    ++*(int *)context;
}

static world *bare_world(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_register_factory(w, &(world_factory_def){.name = "broken", .create = fail_to_make}));
    return w;
}

static world *world_with(const char *entities)
{
    world *w = bare_world();
    assert_ok(w, world_load_level(w, test_json("{%s,'entities':[%s]}", prefabs, entities)));
    return w;
}

static double number(world *w, const char *entity, const char *property)
{
    return world_get_number(w, world_lookup(w, entity), world_find_property(w, property));
}

static const char *wired(world *w, const char *entity)
{
    return world_get_key(w, world_get_entity(w, world_lookup(w, entity), world_find_property(w, "wire.to")));
}

Test(prefabs, make_a_tree_under_the_creators_own_members)
{
    world *w = world_with("");
    world_entity lamp = test_create(w, "{'kind':'lamp','key':'a','tags':['new'],'transform':{'position':[1,0,0]}}");
    cr_assert_eq(world_entity_count(w), 2);
    cr_assert_str_eq(world_get_name(w, lamp), "Lamp");
    cr_assert_str_eq(test_print(world_get_tags(w, lamp)), "['new','prop']");
    cr_assert_eq(world_get_parent(w, world_lookup(w, "a/bulb")), lamp);
    assert_near(test_position(w, world_lookup(w, "a/bulb")), 1, 2, 0);
    cr_assert_eq(number(w, "a/bulb", "light.intensity"), 2);
    test_finish(w);
}

Test(prefabs, nest_and_the_outermost_override_wins)
{
    world *w = world_with("");
    test_create(w, "{'kind':'desk','key':'a'}");
    test_create(w, "{'kind':'desk','key':'b','overrides':{'left/bulb':"
                   "{'params':{'intensity':4},'components':{'velocity':null},'transform':{'position':[0,0,0]}}}}");
    cr_assert_eq(number(w, "a/left/bulb", "light.intensity"), 3);
    cr_assert_eq(number(w, "b/left/bulb", "light.intensity"), 4);
    cr_assert_eq(number(w, "b/left/bulb", "light.range"), 7);
    cr_assert_eq(world_count(w, world_find_component(w, "velocity")), 1);
    assert_near(test_position(w, world_lookup(w, "b/left/bulb")), 0, 5, 0);
    test_finish(w);
}

Test(prefabs, parts_refer_to_those_of_their_own_copy)
{
    world *w = world_with("{'key':'bulb'},{'key':'moth','parent':'a/left/bulb'},{'kind':'desk','key':'a'}");
    test_create(w, "{'kind':'desk','key':'b'}");
    cr_assert_str_eq(wired(w, "a/left"), "a/left/bulb");
    cr_assert_str_eq(wired(w, "b/left/bulb"), "b/left");
    cr_assert_str_eq(wired(w, "b/switch"), "b/left/bulb");
    assert_near(test_position(w, world_lookup(w, "moth")), 0, 7, 0);

    world_entity keyless = test_create(w, "{'kind':'lamp'}");
    cr_assert_eq(world_get_parent(w, world_get_entity(w, keyless, world_find_property(w, "wire.to"))), keyless);
    test_finish(w);
}

Test(prefabs, an_override_of_a_shared_material_changes_one_copy)
{
    world *w = world_with("{'kind':'lamp','key':'a'}");
    test_create(w, "{'kind':'lamp','key':'b','components':{'material':{'opacity':0.5}}}");
    cr_assert_eq(number(w, "b", "material.opacity"), 0.5);
    cr_assert_eq(number(w, "b", "material.metalness"), 1);
    cr_assert_eq(number(w, "a", "material.opacity"), 1);
    test_finish(w);
}

Test(prefabs, are_state_so_a_restored_world_makes_the_same_copies)
{
    world *first = world_with("");
    world_entity_def def = {.kind = "lamp", .key = "a", .persistent = true};
    def.overrides = test_json("{'bulb':{'name':'Sun'}}");
    assert_ok(first, world_request_create(first, &def, NULL, (world_value){0}));
    world *w = bare_world();
    test_copy_state(first, w);
    test_step(first, 1);
    test_step(w, 1);
    cr_assert_eq(world_hash(w), world_hash(first));

    assert_ok(w, world_load_level(w, test_json("{}")));
    assert_near(test_position(w, world_lookup(w, "Sun")), 0, 7, 0);
    cr_assert_eq(test_refusal(w, "create", "{'kind':'lamp'}")->reason, WORLD_INVALID);
    test_finish(first);
    test_finish(w);
}

Test(prefabs, a_persistent_copy_is_made_once_however_often_its_level_loads)
{
    static const char entry[] = "{'kind':'desk','key':'a','persistent':true}";
    world *w = world_with(entry);
    world_entity bulb = world_lookup(w, "a/left/bulb");
    assert_ok(w, world_load_level(w, test_json("{%s,'entities':[%s]}", prefabs, entry)));
    cr_assert(world_exists(w, bulb) && world_entity_count(w) == 4);
    test_finish(w);
}

Test(prefabs, a_bad_copy_is_refused_by_name_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"'kind':'lamb'", "kind: unknown kind \"lamb\"; did you mean \"lamp\"?"},
        {"'kind':'lamp','key':'x'", "\"x/bulb\" of the prefab \"lamp\": key: is taken by entity 1 (\"x/bulb\")"},
        {"'kind':'lamp','overrides':{'bulp':{}}",
         "overrides.bulp: the prefab has no part with this key; did you mean \"bulb\"?"},
        {"'kind':'lamp','overrides':{'bulb':{'kind':'cube'}}", "overrides.bulb.kind: has no place in an override"},
        {"'kind':'lamp','overrides':{'bulb':{'params':{'range':-1}}}",
         "\"bulb\" of the prefab \"lamp\": params.range: must be at least 0, not -1"},
        {"'kind':'lamp','components':{'material':{'opacity':2}}",
         "\"Lamp\" of the prefab \"lamp\": components.material.opacity: must be at most 1, not 2"},
        {"'kind':'cube','overrides':{'a':{}}", "overrides: only a prefab takes them, and \"cube\" is none"},
    };
    world *w = world_with("{'key':'x/bulb'}");
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_str_eq(test_refusal(w, "create", "{%s}", cases[i][0])->message, cases[i][1]);
    }
    test_finish(w);
}

Test(prefabs, a_factory_that_fails_inside_one_leaves_no_entity_and_no_event)
{
    world *w = world_with("");
    int events = 0;
    assert_ok(w, world_on(w, "entity:*", count_event, &events));
    assert_fails(w, world_spawn(w, &(world_entity_def){.kind = "dud", .key = "a"}), WORLD_INVALID);
    cr_assert_not_null(strstr(world_last_error(w)->message, "failed for entity 3 (\"a/fuse\"): out of wire"));
    cr_assert(world_entity_count(w) == 0 && events == 0);
    test_create(w, "{'kind':'desk'}");
    cr_assert_eq(events, 4);
    test_finish(w);
}

static void assert_refused(const char *members, world_reason reason, const char *message)
{
    world *w = world_with("{'kind':'lamp'}");
    uint64_t before = world_hash(w);
    assert_fails(w, world_load_level(w, test_json("{%s}", members)), reason);
    cr_assert_str_eq(world_last_error(w)->message, message);
    cr_assert_eq(world_hash(w), before);
    test_finish(w);
}

Test(prefabs, that_are_faulty_refuse_the_level_even_if_unused)
{
    assert_refused("'prefabs':{'a':{'children':[{'kind':'b'}]},'b':{'kind':'a'}}", WORLD_CYCLE,
                   "prefabs.a: the prefab \"a\" contains itself, by way of \"b\"");
    assert_refused("'prefabs':{'a':{'children':[{'key':'k'},{'key':'k'}]}}", WORLD_EXISTS,
                   "prefabs.a.children[1].key: the prefab already has a \"k\"");
    assert_refused("'prefabs':{'a':{'components':{'light':{'colour':1}}}}", WORLD_INVALID,
                   "prefabs.a.components.light.colour: unknown field; did you mean \"color\"?");
    assert_refused("'prefabs':{'a':{'parent':'b'}}", WORLD_INVALID, "prefabs.a.parent: has no place in a prefab");
    assert_refused("'prefabs':{'a':null}", WORLD_INVALID, "prefabs.a: expected an object, not nothing");
}

// p0 holds `fan_out` of p1, and so on. The level has `copies` of p0.
static void assert_too_much(int levels, int fan_out, int copies, const char *message)
{
    world_buffer text = {0};
    world_buffer_print(&text, "'prefabs':{");
    for (int level = 0; level < levels; level++) {
        world_buffer_print(&text, "'p%d':{'children':[", level);
        for (int i = 0; i < fan_out; i++) {
            world_buffer_print(&text, "%s{'kind':'p%d'}", i > 0 ? "," : "", level + 1);
        }
        world_buffer_print(&text, "]},");
    }
    world_buffer_print(&text, "'p%d':{}},'entities':[{}", levels);
    for (int i = 0; i < copies; i++) {
        world_buffer_print(&text, ",{'kind':'p0'}");
    }
    world_buffer_print(&text, "]");
    assert_refused(world_buffer_text(&text), WORLD_LIMIT, message);
    world_buffer_free(&text);
}

Test(prefabs, that_expand_past_a_limit_are_refused_before_anything_is_made)
{
    assert_too_much(20, 10, 0, "prefabs.p0: a prefab may expand to 10000 entities at most");
    assert_too_much(1000, 1, 0, "prefabs.p0: children and prefabs may nest 64 deep at most");
    assert_too_much(12, 2, 3000, "entities: come to 24573001; a world holds 16777215 at most"); // 3000 (2^13 - 1) + 1
}

Test(prefabs, may_take_a_factorys_name_and_build_on_it)
{
    world *w = bare_world();
    assert_ok(w, world_load_level(w, test_json("{'prefabs':{'light':{'kind':'light','params':{'range':3}}},"
                                               "'entities':[{'kind':'light','key':'a'}]}")));
    cr_assert_eq(number(w, "a", "light.range"), 3);
    test_finish(w);
}
