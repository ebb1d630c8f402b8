// Changing the level of a running world, and the core's side of assets.

#include <world/service.h>

#include "scene/loading.h"
#include "tests/support.h"

static world *w;
static world_buffer heard;

static void note(world *unused, const world_event *event, void *context)
{
    world_buffer_print(&heard, "%s%s", heard.size > 0 ? " " : "", event->name);
    if (context != NULL) {
        world_buffer_print(&heard, "%s", test_print(event->data));
    }
}

#define assert_heard(expected)                                                                                         \
    do {                                                                                                               \
        cr_assert_str_eq(world_buffer_text(&heard), expected);                                                         \
        heard.size = 0;                                                                                                \
    } while (0)

static void set_up(void)
{
    w = test_world(NULL);
}

static void tear_down(void)
{
    test_finish(w);
    world_buffer_free(&heard);
}

TestSuite(level_change, .init = set_up, .fini = tear_down);
TestSuite(assets, .init = set_up, .fini = tear_down);

static void load(const char *level)
{
    test_call(w, "loadLevel", "{'document':%s}", level);
}

static bool note_load(const world_request *wanted, void *context)
{
    world_buffer_print(&heard, "%s%s", wanted->method, test_print(wanted->params));
    return true;
}

static void list_loads(world *in)
{
    loading_each(in, &(uint64_t){0}, note_load, NULL);
}

Test(level_change, nothing_is_added_that_the_author_left_out)
{
    test_step(w, 2);
    cr_assert_eq(world_entity_count(w), 0);
    load("{'entities':[{'key':'only'}]}");
    test_step(w, 2);
    cr_assert_eq(world_entity_count(w), 1);
    cr_assert_eq(world_value_count(world_value_get(test_call(w, "get", "{'entity':'only'}"), "components")), 1);
    cr_assert_str_eq(test_print(test_call(w, "assets", "{}")), "{'assets':[]}");
}

Test(level_change, the_old_level_goes_then_assets_begin_then_entities_come)
{
    load("{'entities':[{}]}");
    world_observe(w, "*", note, NULL);
    load("{'assets':{'a':{'path':'a.json','priority':'background'}},'entities':[{}]}");
    assert_heard("level:unloading entity:deleted asset:requested entity:created level:loaded");
}

Test(level_change, a_refused_level_changes_nothing)
{
    load("{'assets':{'a':{'data':1}},'entities':[{}]}");
    assert_ok(w, world_request_create(w, NULL, NULL, (world_value){0}));
    assert_ok(w, world_request_level(w, "next.json", (world_value){0}));
    world_observe(w, "*", note, NULL);
    const world_error *error =
        test_refusal(w, "loadLevel", "{'path':'b.json','document':{'assets':{'b':{'data':2}},'entities':[3]}}");
    cr_assert_not_null(strstr(error->message, "b.json: entities[0]: "), "%s", error->message);
    test_refusal(w, "loadLevel", "{}");
    test_refusal(w, "loadLevel", "{'path':'unread.json'}");
    assert_heard("");
}

Test(level_change, a_keyed_persistent_entity_is_made_once_and_then_kept)
{
    static const char level[] = "{'entities':[{'key':'ship'},{'key':'hat','parent':'hero'},"
                                "{'key':'hero','parent':'ship','persistent':true}]}";
    load(level);
    world_entity hero = world_lookup(w, "hero");
    test_call(w, "set", "{'entity':'ship','component':'transform','value':{'position':[4,0,0]}}");
    world_observe(w, "entity:created", note, NULL);
    load(level);
    assert_heard("entity:created entity:created");
    cr_assert_eq(world_lookup(w, "hero"), hero);
    cr_assert_eq(world_get_parent(w, hero), 0);
    cr_assert_eq(world_get_parent(w, world_lookup(w, "hat")), hero);
    assert_near(test_position(w, hero), 4, 0, 0);

    static const char *const refused[] = {
        "{'key':'hero'}",
        "{'key':'hero','persistent':true},{'key':'hero','persistent':true}",
        "{'key':'new','persistent':true},{'key':'new','persistent':true}",
        "{'key':'hero','persistent':true,'components':{'velocty':{}}}",
        "{'key':'hero','persistent':true,'parent':'nobody'}",
    };
    for (size_t i = 0; i < WORLD_COUNT(refused); i++) {
        test_refusal(w, "loadLevel", "{'document':{'entities':[%s]}}", refused[i]);
    }
}

Test(level_change, queued_creations_go_with_their_level_unless_persistent)
{
    world_register_handler(w, "done", note, NULL);
    world_request_create(w, &(world_entity_def){.key = "bullet"}, "done", (world_value){0});
    world_request_create(w, &(world_entity_def){.key = "first", .persistent = true}, "done", (world_value){0});
    load("{}");
    assert_heard("entity:failed");
    world_request_create(w, &(world_entity_def){.key = "second"}, NULL, (world_value){0});
    test_step(w, 1);
    assert_heard("entity:created");
    cr_assert_eq(world_entity_count(w), 2);
    cr_assert(world_lookup(w, "first") == 1 && world_lookup(w, "second") == 2);
}

static void leave(world *in, const world_event *event, void *context)
{
    world_request now = {"loadLevel", test_json("{'document':{}}")};
    assert_fails(in, world_call(in, &now, NULL), WORLD_FORBIDDEN);
    assert_fails(in, world_load_level(in, test_json("{}")), WORLD_FORBIDDEN);
    assert_ok(in, world_request_level(in, NULL, test_json("{'entities':[{'key':'next'}]}")));
}

Test(level_change, code_inside_a_tick_gets_its_level_in_the_next_even_across_a_restore)
{
    world *fresh = test_world(NULL);
    world_once(w, "world:step", leave, NULL);
    world_once(fresh, "world:step", leave, NULL);
    world_observe(w, "level:*", note, NULL);
    test_create(w, "{'key':'old'}");
    test_step(w, 1);
    assert_heard("level:requested");
    cr_assert_neq(world_lookup(w, "old"), 0);

    test_copy_state(w, fresh);
    test_step(w, 1);
    test_step(fresh, 1);
    assert_heard("level:unloading level:loaded");
    cr_assert(world_lookup(w, "old") == 0 && world_lookup(w, "next") != 0);
    cr_assert_eq(world_hash(w), world_hash(fresh));
    test_finish(fresh);
}

static void count_entities(world *in, const world_self *self)
{
    world_buffer_print(&heard, "%zu", (size_t)world_entity_count(in));
}

Test(level_change, the_service_runs_after_input_and_before_the_games_own)
{
    world_once(w, "input:pressed", leave, NULL);
    world_register_service(w, &(world_service_def){.name = "census", .fixed_update = count_entities});
    test_call(w, "input", "{'actions':{'exit':true},'tick':2}");
    test_step(w, 2);
    assert_heard("01");
}

Test(level_change, a_requested_level_that_is_bad_fails_once_and_the_old_one_goes_on)
{
    world_entity mover = test_create(w, "{'components':{'velocity':{'linear':[60,0,0]}}}");
    assert_fails(w, world_request_level(w, NULL, (world_value){0}), WORLD_INVALID);
    assert_fails(w, world_request_level(w, "a.json", test_json("{}")), WORLD_INVALID);
    test_step(w, 1);
    assert_ok(w, world_request_level(w, NULL, test_json("{'entities':[{},{'parent':'nobody'}]}")));
    world_observe(w, "level:*", note, NULL);
    test_step(w, 2);
    assert_heard("level:failed");
    assert_near(test_position(w, mover), 3, 0, 0);
}

Test(level_change, a_requested_path_waits_for_the_host_and_the_last_request_wins)
{
    assert_ok(w, world_request_level(w, "a.json", (world_value){0}));
    assert_ok(w, world_request_level(w, "b.json", (world_value){0}));
    test_step(w, 2);
    list_loads(w);
    assert_heard("deliverLevel{'path':'b.json','request':2}");
    cr_assert_eq(test_refusal(w, "deliverLevel", "{'request':1,'data':{}}")->reason, WORLD_NOT_FOUND);
    world_observe(w, "level:loaded", note, w);
    test_call(w, "deliverLevel", "{'request':2,'data':{'entities':[{}]}}");
    test_step(w, 1);
    assert_heard("level:loaded{'path':'b.json'}");
    cr_assert_eq(world_entity_count(w), 1);

    assert_ok(w, world_request_level(w, "c.json", (world_value){0}));
    load("{}");
    heard.size = 0;
    list_loads(w);
    assert_heard("");
}

#define THREE_ASSETS                                                                                                   \
    "{'assets':{'a':{'data':[1]},'b':{'path':'b.json','type':'json','priority':'background'},"                         \
    "'c':{'path':'c.txt','type':'text','priority':'lazy'}}}"

Test(assets, critical_ones_are_there_background_ones_begin_and_lazy_ones_wait_for_use)
{
    load(THREE_ASSETS);
    cr_assert_str_eq(test_print(world_find_asset(w, "a").data), "[1]");
    cr_assert_eq(world_find_asset(w, "c").status, WORLD_ASSET_UNUSED);
    uint64_t seen = 0;
    loading_each(w, &seen, note_load, NULL);
    assert_heard("deliverAsset{'path':'b.json','request':2,'type':'json'}");
    test_step(w, 2);
    loading_each(w, &seen, note_load, NULL);
    assert_heard("");

    world_observe(w, "asset:loaded", note, w);
    test_call(w, "deliverAsset", "{'request':2,'data':{'n':5}}");
    assert_heard("asset:loaded{'asset':'b','type':'json','path':'b.json'}");
    cr_assert_str_eq(test_print(world_use_asset(w, "b").data), "{'n':5}");
    cr_assert_eq(world_use_asset(w, "c").status, WORLD_ASSET_LOADING);
    loading_each(w, &seen, note_load, NULL);
    assert_heard("deliverAsset{'path':'c.txt','request':3,'type':'text'}");
}

Test(assets, a_failed_one_says_why_and_can_be_asked_for_again)
{
    load(THREE_ASSETS);
    world_observe(w, "asset:failed", note, w);
    test_call(w, "deliverAsset", "{'request':2,'reason':'not_found','message':'gone'}");
    assert_heard("asset:failed{'asset':'b','type':'json','path':'b.json','reason':'not_found','message':'gone'}");
    cr_assert_str_eq(world_use_asset(w, "b").failure, "gone");
    test_call(w, "loadAsset", "{'asset':'b'}");
    test_call(w, "deliverAsset", "{'request':2,'data':7}");
    cr_assert_str_eq(test_print(test_call(w, "assets", "{'asset':'b'}")),
                     "{'assets':[{'name':'b','type':'json','path':'b.json','priority':'background',"
                     "'status':'loaded','data':7}]}");
}

Test(assets, an_answer_counts_once_and_only_for_the_level_that_asked)
{
    load(THREE_ASSETS);
    test_refusal(w, "deliverAsset", "{'request':1,'data':0}");
    test_refusal(w, "deliverAsset", "{'request':3,'data':0}");
    test_refusal(w, "deliverAsset", "{'request':0,'data':0}");
    test_step(w, 1);
    load(THREE_ASSETS);
    test_refusal(w, "deliverAsset", "{'request':2,'data':0}");
    cr_assert_eq(world_find_asset(w, "b").status, WORLD_ASSET_LOADING);
}

Test(assets, a_restored_world_waits_for_the_same_files)
{
    load(THREE_ASSETS);
    world *fresh = test_world(NULL);
    uint64_t seen = 0;
    loading_each(fresh, &seen, note_load, NULL);
    test_copy_state(w, fresh);
    loading_each(fresh, &seen, note_load, NULL);
    assert_heard("deliverAsset{'path':'b.json','request':2,'type':'json'}");
    test_finish(fresh);
}

Test(assets, only_persistent_ones_outlive_their_level)
{
    load("{'assets':{'kept':{'data':1,'persistent':true},'gone':{'data':2}}}");
    load("{}");
    cr_assert_eq(world_find_asset(w, "kept").status, WORLD_ASSET_LOADED);
    cr_assert_null(world_find_asset(w, "gone").name);
    cr_assert_not_null(strstr(test_refusal(w, "loadAsset", "{'asset':'kep'}")->message, "did you mean \"kept\""));
}
