// Players, their authority, and what they are shown.

#include "runtime/command.h"
#include "support.h"

static const world_viewer ann = {WORLD_PLAYER, "ann"};
static const world_viewer bob = {WORLD_PLAYER, "bob"};
static const world_viewer watcher = {WORLD_SPECTATOR, "ann"};

#define BUILDERS ",'may':{'create':['empty','hero'],'change':['hand','link','material'],'reparent':true,'delete':true}"

static world_value level_with(const char *rules)
{
    return test_json(
        "{'schemas':{'hand':'value','plan':'value','link':{'to':{'type':'entity'}}},"
        "'prefabs':{'hero':{'components':{'character':{},'hand':{'ace':1},'plan':{}},'children':[{'name':'hat'}]}},"
        "'entities':[{'key':'rock'},{'key':'trap','name':'twin','components':{'hidden':{}}},{'name':'twin'},"
        "{'key':'spike','parent':'trap'},{'tags':['start'],'transform':{'position':[1,2,3]}},"
        "{'tags':['start'],'transform':{'position':[9,2,3]}}],"
        "'players':{'prefab':'hero','spawn':'start','max':3,'visibility':{'hand':'owner','plan':'server'}%s}}",
        rules);
}

static world *make_game(const char *rules)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, level_with(rules)));
    test_call(w, "join", "{'player':'ann','data':{'team':'red'}}");
    test_call(w, "join", "{'player':'bob'}");
    return w;
}

static unsigned avatar(world *w, const char *name)
{
    world_player player;
    cr_assert(world_find_player(w, name, &player));
    return (unsigned)player.entity;
}

// The result, or else the error's reason and message.
static const char *ask(world *w, world_viewer who, const char *method, world_value params)
{
    world_writer result = {0};
    if (!world_call(w, &(world_request){method, params, who.player, who.role}, &result)) {
        const world_error *error = world_last_error(w);
        world_write_array(&result, NULL);
        world_write_text(&result, NULL, world_reason_name(error->reason));
        world_write_text(&result, NULL, error->message);
        world_write_end(&result);
    }
    const char *printed = test_print(world_writer_value(&result));
    world_writer_free(&result);
    return printed;
}

static void check_answer(const char *answer, const char *part, bool wanted)
{
    cr_assert_eq(strstr(answer, part) != NULL, wanted, "%s, looking for %s", answer, part);
}

#define assert_has(w, who, method, part, ...) check_answer(ask(w, who, method, test_json(__VA_ARGS__)), part, true)
#define assert_lacks(w, who, method, part, ...) check_answer(ask(w, who, method, test_json(__VA_ARGS__)), part, false)

static unsigned build(world *w, world_viewer who)
{
    world_value result = test_json("%s", ask(w, who, "create", test_json("{}")));
    return (unsigned)world_resolve(w, world_value_get(result, "entity"));
}

Test(players, each_gets_an_avatar_at_a_spawn_point_until_the_world_is_full)
{
    world *w = make_game("");
    assert_near(test_position(w, avatar(w, "ann")), 1, 2, 3);
    assert_near(test_position(w, avatar(w, "bob")), 9, 2, 3);
    test_call(w, "input", "{'player':'ann','actions':{'move':[1,0]}}");
    test_step(w, 10);
    cr_assert(test_position(w, avatar(w, "ann")).x > 1 && test_position(w, avatar(w, "bob")).x == 9);
    test_call(w, "setConnected", "{'player':'ann','connected':false}");
    cr_assert_not(world_input_down(w, "ann", "move"));
    cr_assert_eq(test_refusal(w, "join", "{'player':'ann'}")->reason, WORLD_EXISTS);
    test_call(w, "join", "{'player':'cy'}");
    cr_assert_eq(test_refusal(w, "join", "{'player':'di'}")->reason, WORLD_LIMIT);
    test_finish(w);
}

Test(players, what_a_leaver_carried_stays_whatever_becomes_of_the_rest)
{
    static const char *const fates[] = {BUILDERS, BUILDERS ",'onLeave':'release'", BUILDERS ",'onLeave':'delete'"};
    for (size_t i = 0; i < WORLD_COUNT(fates); i++) {
        world *w = make_game(fates[i]);
        size_t before = world_entity_count(w);
        world_entity carried = build(w, ann);
        world_entity dropped = build(w, ann);
        assert_ok(w, world_set_parent(w, carried, avatar(w, "ann"), false));
        test_call(w, "leave", "{'player':'ann'}");
        assert_near(test_position(w, carried), 1, 2, 3);
        cr_assert_eq(world_entity_count(w), i == 2 ? before - 1 : before);
        cr_assert_str_eq(world_get_owner(w, dropped), i == 0 ? "ann" : "");
        cr_assert_not(world_find_player(w, "ann", NULL));
        test_finish(w);
    }
}

Test(players, a_level_with_a_mistake_in_its_rules_is_refused)
{
    static const char *const mistakes[] = {",'may':{'change':['owner']}", ",'may':{'change':['script']}",
                                           ",'may':{'change':['joint']}", ",'may':{'create':['heroo']}",
                                           ",'quotas':{'byte':1}",        ",'onLeave':'burn'"};
    world *w = make_game("");
    uint64_t hash = world_hash(w);
    for (size_t i = 0; i < WORLD_COUNT(mistakes); i++) {
        assert_fails(w, world_load_level(w, level_with(mistakes[i])), WORLD_INVALID);
        cr_assert_eq(world_hash(w), hash);
    }
    test_finish(w);
}

Test(players, every_command_but_a_few_is_closed_to_players_and_spectators)
{
    world *w = make_game("");
    for (size_t i = 0; world_command_at(w, i) != NULL; i++) {
        const char *name = world_command_at(w, i)->name;
        const char *quoted = test_print(test_json("'%s'", name));
        bool is_read = strstr("'get' 'find' 'schemas' 'assets' 'players'", quoted) != NULL;
        bool is_input = strstr("'input' 'releaseInput'", quoted) != NULL;
        check_answer(ask(w, ann, name, test_json("{}")), "'forbidden'", !is_read && !is_input);
        check_answer(ask(w, watcher, name, test_json("{}")), "'forbidden'", !is_read);
    }
    test_finish(w);
}

Test(players, a_builder_is_held_to_what_the_level_lists_and_to_its_own)
{
    static const char *const creations[] = {"{'kind':'cube'}",
                                            "{'key':'boss'}",
                                            "{'name':'rock'}",
                                            "{'tags':['start']}",
                                            "{'persistent':true}",
                                            "{'parent':'rock'}",
                                            "{'parent':1}",
                                            "{'kind':'hero','overrides':{}}",
                                            "{'params':{}}",
                                            "{'components':{'owner':{'player':'bob'}}}",
                                            "{'components':{'link':{'to':1}}}",
                                            "{'components':{'parentId':{'parentId':1}}}",
                                            "{'components':{'material':{'name':'gold'}}}"};
    world *w = make_game(BUILDERS);
    unsigned own = build(w, ann);
    unsigned other = build(w, bob);
    uint64_t hash = world_hash(w);
    for (size_t i = 0; i < WORLD_COUNT(creations); i++) {
        assert_has(w, ann, "create", "'forbidden'", "%s", creations[i]);
    }
    assert_has(w, watcher, "create", "'forbidden'", "{}");
    assert_has(w, ((world_viewer){WORLD_PLAYER}), "delete", "'forbidden'", "{'entity':'rock'}");
    assert_has(w, ann, "set", "'forbidden'", "{'entity':%u,'component':'hand'}", other);
    assert_has(w, ann, "set", "'forbidden'", "{'entity':%u,'component':'hand'}", avatar(w, "ann"));
    assert_has(w, ann, "remove", "'forbidden'", "{'entity':%u,'component':'owner'}", own);
    assert_has(w, ann, "setParent", "'forbidden'", "{'entity':%u,'parent':%u}", own, other);
    assert_has(w, ann, "delete", "'forbidden'", "{'entity':%u}", avatar(w, "ann"));
    cr_assert_eq(world_hash(w), hash);

    assert_has(w, ann, "set", "'tick'", "{'entity':%u,'component':'link','value':{'to':%u}}", own, own);
    assert_has(w, ann, "setParent", "'tick'", "{'entity':%u,'parent':%u}", own, avatar(w, "ann"));
    assert_ok(w, world_set_parent(w, other, own, true));
    assert_has(w, ann, "delete", "'deleted':1", "{'entity':%u}", own);
    cr_assert(world_exists(w, other));
    test_finish(w);
}

static bool count_inputs(world *w, const world_request *const *inputs, size_t count, world_error *error, void *context)
{
    *(size_t *)context += count;
    return true;
}

Test(players, quotas_bound_what_is_owned_and_what_is_recorded)
{
    world *w = make_game(BUILDERS ",'quotas':{'entities':2,'bytes':300,'writesPerTick':5,'bytesPerTick':900}");
    size_t recorded = 0;
    commands_set_journal(w, &(command_journal){count_inputs, .context = &recorded});
    assert_has(w, ann, "create", "'entity'", "{'components':{'hand':'%0200d'}}", 0);
    assert_has(w, ann, "create", "300 bytes", "{'components':{'hand':'%0200d'}}", 0);
    assert_has(w, ann, "create", "2 entities", "{'kind':'hero'}");
    assert_has(w, ann, "create", "for one tick", "{'key':'%0900d'}", 0);
    for (int i = 0; i < 100; i++) {
        assert_has(w, ann, "delete", i < 2 ? "'forbidden'" : "'limit'", "{'entity':'rock'}");
    }
    cr_assert_eq(recorded, 5);
    cr_assert(build(w, bob));
    test_step(w, 1);
    cr_assert(build(w, ann));
    test_finish(w);
}

Test(players, reads_and_errors_show_no_more_than_the_viewer_may_see)
{
    world *w = make_game("");
    unsigned hero = avatar(w, "ann");
    assert_has(w, ann, "get", "'ace'", "{'entity':%u}", hero);
    assert_lacks(w, ann, "get", "'plan'", "{'entity':%u}", hero);
    assert_lacks(w, bob, "get", "'ace'", "{'entity':%u}", hero);
    assert_lacks(w, watcher, "get", "'ace'", "{'entity':%u}", hero);
    assert_has(w, ann, "find", test_print(test_json("[%u]", hero)), "{'with':'hand'}");
    assert_has(w, ann, "find", "unknown component", "{'with':'plan'}");
    assert_lacks(w, ann, "find", "plan", "{'with':'plam'}");
    assert_lacks(w, ann, "schemas", "'plan'", "{}");
    assert_has(w, ann, "players", "'red'", "{}");
    assert_lacks(w, bob, "players", "'red'", "{}");

    assert_has(w, ann, "get", "'id':3", "{'entity':'twin'}");
    assert_has(w, ann, "find", "[3]", "{'name':'twin','limit':1}");
    const char *hidden = ask(w, ann, "get", test_json("{'entity':'spike'}"));
    assert_ok(w, world_set_owner(w, world_lookup(w, "trap"), "bob"));
    assert_has(w, bob, "get", "'id':4", "{'entity':'spike'}");
    test_call(w, "delete", "{'entity':'trap'}");
    cr_assert_str_eq(ask(w, ann, "get", test_json("{'entity':'spike'}")), hidden);
    test_finish(w);
}

static void note_hearers(world *w, const world_event *event, void *context)
{
    *(int *)context =
        100 * world_may_hear(w, ann, event) + 10 * world_may_hear(w, bob, event) + world_may_hear(w, watcher, event);
}

Test(players, events_reach_only_those_whom_they_are_for)
{
    static const struct {
        const char *method, *params;
        int hearers; // a digit each for ann, bob and the spectator
    } cases[] = {
        {"emit", "{'name':'news'}", 111},
        {"emit", "{'name':'news','to':'bob'}", 10},
        {"emit", "{'name':'news','to':null}", 0},
        {"emit", "{'name':'news','data':{'entity':2}}", 0},
        {"input", "{'player':'ann','actions':{'fire':true}}", 100},
        {"create", "{}", 111},
        {"create", "{'parent':'trap'}", 0},
        {"create", "{'components':{'hidden':{},'owner':{'player':'bob'}}}", 10},
        {"delete", "{'entity':'spike'}", 0},
        {"setConnected", "{'player':'bob','connected':false}", 111},
        {"setConnected", "{'player':'bob','connected':true}", 111},
        {"leave", "{'player':'bob'}", 111},
    };
    world *w = make_game("");
    int hearers = 0;
    world_observe(w, "*", note_hearers, &hearers);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        hearers = -1;
        test_call(w, cases[i].method, "%s", cases[i].params);
        cr_assert_eq(hearers, cases[i].hearers, "%s gave %d", cases[i].params, hearers);
    }
    test_finish(w);
}

Test(players, only_admins_hear_of_a_queued_creation_that_failed)
{
    world *w = make_game("");
    int hearers = -1;
    world_observe(w, "entity:failed", note_hearers, &hearers);
    assert_ok(w, world_request_create(w, &(world_entity_def){.key = "trap"}, NULL, (world_value){0}));
    test_step(w, 1);
    cr_assert_eq(hearers, 0);
    test_finish(w);
}

Test(players, schemas_lists_the_engines_events_to_admins_only)
{
    world *w = make_game("");
    assert_has(w, (world_viewer){.role = WORLD_ADMIN}, "schemas", "'name':'script:error'", "{}");
    assert_lacks(w, ann, "schemas", "'events'", "{}");
    test_finish(w);
}

// Who hears the event that `name` matches when ann's avatar appears in a zone, and a ball lands on the floor.
static int hearers_of(const char *name, const char *zone, const char *floor, const char *rules)
{
    world *w = test_world(NULL);
    assert_ok(
        w, world_load_level(
               w, test_json(
                      "{'prefabs':{'hero':{'components':{'character':{}}}},'players':{'prefab':'hero'%s},'entities':["
                      "{'components':{'zone':{}%s}},"
                      "{'transform':{'position':[9,0,0]},'components':{'physics':{'collider':{}}%s}},"
                      "{'transform':{'position':[9,1.1,0]},'components':{'physics':{'rigidbody':{},'collider':{'"
                      "reportContacts':true}}}}]}",
                      rules, zone, floor)));
    int hearers = -1;
    world_observe(w, name, note_hearers, &hearers);
    test_call(w, "join", "{'player':'ann','data':1}");
    test_step(w, 30);
    test_finish(w);
    return hearers;
}

Test(players, triggers_contacts_and_arrivals_are_heard_as_the_level_allows)
{
    const char *bobs = ",'owner':{'player':'bob'}";
    const char *hidden = ",'owner':{'player':'bob'},'hidden':{}";
    cr_assert_eq(hearers_of("trigger:enter", "", "", ""), 111);
    cr_assert_eq(hearers_of("trigger:enter", hidden, "", ""), 10);
    cr_assert_eq(hearers_of("trigger:enter", ",'owner':{'player':'bob'},'hidden':{'fromOwner':true}", "", ""), 0);
    cr_assert_eq(hearers_of("trigger:enter", bobs, "", ",'visibility':{'zone':'owner'}"), 10);
    cr_assert_eq(hearers_of("physics:contact", "", "", ""), 111);
    cr_assert_eq(hearers_of("physics:contact", "", hidden, ""), 10);
    cr_assert_eq(hearers_of("physics:contact", "", "", ",'visibility':{'physics.collider':'server'}"), 0);
    cr_assert_eq(hearers_of("player:joined", "", "", ""), 100);
    cr_assert_eq(hearers_of("player:joined", "", "", ",'shareData':true"), 111);
}

Test(players, params_the_avatar_and_others_data_are_open_only_where_the_level_says)
{
    world *w = make_game(",'may':{'create':['cube'],'change':['hand']}");
    assert_has(w, ann, "create", "forbidden", "{'kind':'cube','params':{'color':'#ff0000'}}");
    assert_has(w, ann, "set", "forbidden", "{'entity':%u,'component':'hand','value':1}", avatar(w, "ann"));
    test_finish(w);

    w = make_game(",'shareData':true,'may':{'create':['cube'],'change':['hand'],'giveParams':true,'changeAvatar':true,'"
                  "delete':true}");
    assert_has(w, ann, "create", "'entity'", "{'kind':'cube','params':{'color':'#ff0000'}}");
    assert_has(w, ann, "set", "'tick'", "{'entity':%u,'component':'hand','value':1}", avatar(w, "ann"));
    assert_has(w, ann, "set", "forbidden", "{'entity':%u,'component':'hand','value':1}", avatar(w, "bob"));
    assert_has(w, ann, "set", "forbidden", "{'entity':%u,'component':'transform','value':{}}", avatar(w, "ann"));
    assert_has(w, ann, "delete", "forbidden", "{'entity':%u}", avatar(w, "ann"));
    assert_has(w, watcher, "players", "'red'", "{}");
    test_finish(w);
}

Test(players, a_secret_part_of_a_body_shows_under_none_of_its_names)
{
    static const char *const names[] = {"physics", "physics.rigidbody", "physics.collider"};
    for (size_t i = 0; i < WORLD_COUNT(names); i++) {
        world *w = test_world(NULL);
        assert_ok(w, world_load_level(w, test_json("{'players':{'visibility':{'%s':'server'}},'entities':["
                                                   "{'components':{'physics':{'rigidbody':{},'collider':{}}}}]}",
                                                   names[i])));
        assert_lacks(w, ann, "get", "physics", "{'entity':1}");
        assert_lacks(w, ann, "schemas", "'name':'physics", "{}");
        assert_has(w, ann, "find", "unknown component", "{'with':'physics.rigidbody'}");
        test_finish(w);
    }
}

Test(players, a_schema_says_who_sees_its_component_unless_the_rules_do)
{
    world *w = test_world(NULL);
    assert_ok(
        w, world_load_level(
               w, test_json(
                      "{'schemas':{'purse':{'visibility':'owner','yen':{'type':'u32'}},'mood':{'visibility':'server'},"
                      "'rank':{'visibility':'server'},'fog':{'visibility':{'type':'f32','default':9}}},"
                      "'players':{'visibility':{'rank':'public'}},'entities':[{'components':"
                      "{'owner':{'player':'ann'},'purse':{'yen':5},'mood':{},'rank':{},'fog':{}}}]}")));
    assert_has(w, ann, "get", "'purse':{'yen':5}", "{'entity':1}");
    assert_lacks(w, ann, "get", "mood", "{'entity':1}");
    assert_lacks(w, bob, "get", "purse", "{'entity':1}");
    assert_has(w, bob, "get", "rank", "{'entity':1}");
    assert_has(w, bob, "get", "'fog':{'visibility':9}", "{'entity':1}");
    cr_assert_not(world_load_level(w, test_json("{'schemas':{'a':{'visibility':'private'}}}")));
    check_answer(world_last_error(w)->message, "schemas.a.visibility: expected", true);
    test_finish(w);
}

static world *make_empty(void)
{
    return test_world(NULL);
}

static void play(world *w)
{
    if (world_tick(w) == 1) {
        test_call(w, "configure", "{'params':{'mode':'duel'},'maxPlayers':2}");
        cr_assert(build(w, ann));
    } else if (world_tick(w) == 2) {
        test_call(w, "leave", "{'player':'bob','reason':'kicked'}");
    } else if (world_tick(w) == 3) {
        test_call(w, "loadLevel", "{'document':%s}", test_print(level_with("")));
    } else if (world_tick(w) == 4) {
        test_call(w, "finish", "{'result':{'winner':'ann'}}");
    }
}

Test(players, they_and_the_match_outlive_restores_and_a_change_of_level)
{
    world *w = make_game(BUILDERS);
    unsigned first = avatar(w, "ann");
    test_restores(w, make_empty, play, 7);
    cr_assert(avatar(w, "ann") != first && world_exists(w, avatar(w, "ann")));
    cr_assert_eq(world_max_players(w), 2);
    cr_assert_str_eq(test_print(world_params(w)), "{'mode':'duel'}");
    cr_assert_str_eq(test_print(world_result(w)), "{'winner':'ann'}");
    cr_assert_eq(test_refusal(w, "finish", "{}")->reason, WORLD_EXISTS);
    cr_assert_eq(test_refusal(w, "join", "{'player':'cy'}")->reason, WORLD_UNAVAILABLE);
    test_finish(w);
}

static size_t count_seen(world *w, world_viewer viewer)
{
    static world_entity found[100000];
    return world_find(w, &(world_filter){.viewer = viewer}, found, WORLD_COUNT(found));
}

Test(players, hiding_follows_each_change_and_viewer_down_a_chain_of_100000)
{
    static world_entity chain[100000];
    world *w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(chain); i++) {
        chain[i] = world_spawn(w, &(world_entity_def){.parent = i > 0 ? chain[i - 1] : 0});
    }
    assert_ok(w, world_create_component_now(w, "hidden", chain[500], test_json("{}")));
    assert_ok(w, world_set_owner(w, chain[500], "ann"));
    cr_assert_eq(count_seen(w, ann), 100000);
    cr_assert_eq(count_seen(w, watcher), 500);
    cr_assert_eq(count_seen(w, bob), 500);
    assert_ok(w, world_set_owner(w, chain[500], "bob"));
    cr_assert_eq(count_seen(w, bob), 100000);
    assert_ok(w, world_create_component_now(w, "hidden", chain[500], test_json("{'fromOwner':true}")));
    cr_assert_eq(count_seen(w, bob), 500);
    assert_ok(w, world_set_parent(w, chain[90000], 0, false));
    cr_assert_eq(count_seen(w, bob), 10500);
    test_finish(w);
}
