// Rig documents that move, and the way back from a world.

#include <math.h>
#include <stdio.h>
#include <world/level_file.h>

#include "protocol/levels/rig.h"
#include "tests/support.h"

static const char scene[] =
    "{'rig':'0.26.0','document':{'title':'Mill'},'entities':["
    "{'id':'sail','components':{'rig.spatial.transform':{},'rig.meta.named':{'name':'Sail','stableId':'s-1'},"
    "'rig.spatial.relationship':{'parent':'mill','order':2},'x.acme.cloth':{'wear':0,'rgba':[0,0,0,1]}}},"
    "{'id':'door','components':{'rig.spatial.relationship':{'parent':'mill','order':1},"
    "'rig.render.visibility':{'visible':false},'rig.media.asset_ref':{'kind':'image','path':'door.png'}}},"
    "{'id':'mill','components':{'rig.spatial.transform':{},'rig.spatial.vertex':{}}},"
    "{'id':'sack','components':{'rig.spatial.transform':{},"
    "'rig.sim.rigidbody':{'velocity':[2,0,0],'gravity':[0,0,120]}}},"
    "{'id':'turn','components':{"
    "'rig.anim.tween':{'target':'sail','propertyKey':'Rotation_Y','from':0,'to':3,'duration':1}}},"
    "{'id':'wind','components':{'rig.mod.lfo':{'waveform':'saw','frequency':0.75},"
    "'rig.mod.binding':{'source':'wind','target':'sail','propertyKey':'wear','depth':4},"
    "'rig.anim.tween':{'target':'sail','propertyKey':'color.g','from':0,'to':1,'duration':1}}}]}";

static world *make(void)
{
    return test_world(NULL);
}

static bool load_into(world *w, const char *json)
{
    static char text[8192];
    size_t size = strlen(json);
    cr_assert_lt(size, sizeof text);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(json[i] == '\'' ? '"' : json[i]);
    }
    return world_load_level_text(w, text, size, "mill.rig");
}

static world *load(const char *json)
{
    world *w = make();
    assert_ok(w, load_into(w, json));
    return w;
}

// Also checks that the document gives the same world.
static const char *round_trip(world *w)
{
    world_writer document = {0};
    world_writer native = {0};
    assert_ok(w, rig_export(w, world_export_level(w, NULL, &native), &document, NULL));
    world_writer_free(&native);
    const char *json = test_print(world_writer_value(&document));
    world_writer_free(&document);
    world *again = load(json);
    cr_assert_str_eq(test_print(test_call(w, "get", "{'entity':'sail'}")),
                     test_print(test_call(again, "get", "{'entity':'sail'}")));
    test_finish(again);
    return json;
}

Test(rig, keys_drive_angles_and_numbers_in_kept_data)
{
    world *w = load(scene);
    world_entity sail = world_lookup(w, "sail");
    cr_assert_lt(world_lookup(w, "door"), sail);
    cr_assert_not(world_is_visible(w, world_lookup(w, "door")));
    cr_assert_str_eq(world_find_asset(w, "door").path, "data/door.png");
    test_restores(w, make, NULL, 60);
    cr_assert(test_same_turn(world_get_transform(w, sail).rotation, (world_quat){0, sinf(1.5F), 0, cosf(1.5F)}));
    world_value cloth = world_get_value(w, sail, world_find_property(w, "x.acme.cloth.value"));
    cr_assert_float_eq(world_value_number(world_value_get(cloth, "wear")), 4 * (2 * 0.75 - 1), 1e-9);
    cr_assert_str_eq(test_print(world_value_get(cloth, "rgba")), "[0,1,0,1]");
    assert_near(test_position(w, world_lookup(w, "sack")), 2, 0, 61);
    test_finish(w);
}

Test(rig, a_document_comes_back_with_all_that_it_said)
{
    static const char *const kept[] = {"'document':{'title':'Mill'}",
                                       "'stableId':'s-1'",
                                       "'order':2",
                                       "'Rotation_Y'",
                                       "'x.acme.cloth':{'rgba':[0,0,0,1],'wear':0}",
                                       "'rig.spatial.vertex':{}"};
    world *w = load(scene);
    const char *json = round_trip(w);
    for (size_t i = 0; i < WORLD_COUNT(kept); i++) {
        cr_assert(strstr(json, kept[i]), "%s lacks %s", json, kept[i]);
    }
    cr_assert_null(strstr(json, "x.worldd"), "%s", json);
    world *again = load(json);
    cr_assert_eq(world_hash(again), world_hash(w));
    test_finish(again);
    test_finish(w);
}

Test(rig, an_anchor_is_checked_and_kept_and_moves_no_transform)
{
    world *w = load("{'rig':'0.26.0','entities':[{'id':'sail','components':{'rig.spatial.transform':"
                    "{'position':[1,2,3]},'rig.spatial.anchor':{'point':'top-left','offset':[4,5]}}}]}");
    test_step(w, 1);
    assert_near(test_position(w, world_lookup(w, "sail")), 1, 2, 3);
    cr_assert(strstr(round_trip(w), "'rig.spatial.anchor':{'offset':[4,5],'point':'top-left'}"));
    cr_assert_not(
        load_into(w, "{'rig':'0.26.0','entities':[{'id':'a','components':{'rig.spatial.anchor':{'point':'up'}}}]}"));
    cr_assert(strstr(world_last_error(w)->message, "[\"rig.spatial.anchor\"].point: "));
    test_finish(w);
}

Test(rig, a_document_holds_no_input_and_no_queued_creation)
{
    world *w = load(scene);
    const char *before = round_trip(w);
    test_call(w, "input", "{'actions':{'jump':true}}");
    assert_ok(w, world_request_create(w, &(world_entity_def){.key = "queued"}, NULL, (world_value){0}));
    cr_assert_str_eq(round_trip(w), before);
    test_finish(w);
}

Test(rig, native_components_travel_as_an_extension)
{
    world *w = load("{'settings':{'rate':30},'schemas':{'rope':{'to':{'type':'entity'}}},'entities':["
                    "{'key':'sail','kind':'cube','params':{'color':'#f80'},'persistent':true,'components':{'orbit':{},"
                    "'rope':{'to':'post'},'tween':{'property':'orbit.radius'}}},{'key':'post'}]}");
    const char *json = round_trip(w);
    cr_assert(strstr(json, "'rope':{'to':'post'}"));
    world *again = load(json);
    cr_assert_eq(world_hash(again), world_hash(w));
    test_finish(again);
    test_finish(w);
}

Test(rig, children_that_wait_for_a_model_keep_their_parents)
{
    world *w =
        load("{'assets':{'far':{'path':'a.glb','priority':'lazy'}},'entities':[{'key':'sail'},{'key':'a',"
             "'components':{'model':{'asset':'far'}}},{'key':'b','parent':'a'},{'key':'c','parent':'a/node0'}]}");
    world *again = load(round_trip(w));
    test_call(again, "deliverAsset", "{'request':1,'data':{'nodes':[{}]}}");
    test_step(again, 1);
    cr_assert_eq(world_get_parent(again, world_lookup(again, "b")), world_lookup(again, "a"));
    cr_assert_eq(world_get_parent(again, world_lookup(again, "c")), world_lookup(again, "a/node0"));
    cr_assert_neq(world_lookup(again, "a/node0"), 0);
    test_finish(again);
    test_finish(w);
}

Test(rig, a_reference_to_nothing_is_refused_even_in_kept_data)
{
    static const char *const cases[][2] = {
        {"'rig.cad.boolean':{'op':'union','operands':['a','gone']}", "[\"rig.cad.boolean\"].operands[1]: no entity"},
        {"'rig.cad.extrude':{'profile':'gone','height':1}", "].profile: no entity"},
        {"'rig.mod.trigger':{'source':null,'action':'play-sample','calendar':'gone'}", "].calendar: no entity"},
        {"'rig.mod.trigger':{'source':'a','action':'play-sample','samples':['gone']}", "].samples[0]: no entity"},
        {"'rig.mod.binding':{'source':'gone','target':'a','propertyKey':'x'}", "].source: no entity"},
        {"'rig.mod.binding':{'source':'a','target':['a'],'propertyKey':'x'}", "].target: expected an entity's id"},
    };
    world *w = load(scene);
    uint64_t before = world_hash(w);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        char json[256];
        snprintf(json, sizeof json, "{'rig':'0.26.0','entities':[{'id':'a','components':{%s}}]}", cases[i][0]);
        cr_assert_not(load_into(w, json), "%s", json);
        cr_assert(strstr(world_last_error(w)->message, cases[i][1]), "%s", world_last_error(w)->message);
        cr_assert_eq(world_hash(w), before);
    }
    test_finish(w);
}

Test(rig, an_empty_tag_and_two_dots_in_a_name_are_ordinary)
{
    world *w = load("{'rig':'0.26.0','entities':[{'id':'a','components':{'rig.meta.tags':{'tags':['b','','a','b']},"
                    "'rig.media.asset_ref':{'kind':'image','path':'sky..v2.png'}}}]}");
    cr_assert_str_eq(test_print(world_get_tags(w, world_lookup(w, "a"))), "['a','b']");
    cr_assert_str_eq(world_find_asset(w, "a").path, "data/sky..v2.png");
    test_finish(w);
}

Test(rig, an_archive_or_a_pointer_to_a_file_is_named_as_such)
{
    static const char *const cases[][2] = {
        {"PK\3\4", ".rigz"}, {"\x1f\x8b", "gzip"}, {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"}};
    world *w = make();
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(load_into(w, cases[i][0]));
        cr_assert(strstr(world_last_error(w)->message, cases[i][1]), "%s", world_last_error(w)->message);
    }
    test_finish(w);
}

Test(rig, euler_angles_give_back_their_rotation)
{
    world *w = make();
    for (int i = 0; i < 105; i++) {
        world_quat q =
            world_quat_normalize((world_quat){(float)(i % 3) - 1, (float)(i % 5) - 2, (float)(i % 7) - 3, 1});
        world_vec3 a = rig_euler_angles(q);
        world_entity e = test_create(w, "{'components':{'euler':{'angles':[%.9g,%.9g,%.9g]}}}", a.x, a.y, a.z);
        test_step(w, 1);
        cr_assert(test_same_turn(world_get_transform(w, e).rotation, q), "case %d", i);
    }
    test_finish(w);
}
