// The command table: who may call what, and what the journal is told.

#include "runtime/command.h"
#include "tests/support.h"

static world *w;
static world_buffer trace;
static bool disk_is_full;

static bool run_greet(world *unused, const world_invocation *call)
{
    world_write_text(call->result, "player", call->player);
    world_write_number(call->result, "times", call->params[0].number);
    return true;
}

static bool run_spawn(world *unused, const world_invocation *call)
{
    return world_call(w, &(world_request){.method = "create"}, NULL);
}

static const world_field greet_params[] = {{.name = "times", .type = WORLD_U32, .initial = {1}, .min = 1, .max = 3}};

static const world_command_def commands[] = {
    {.name = "greet", .params = WORLD_FIELDS(greet_params), .role = WORLD_PLAYER, .writes = true, .run = run_greet},
    {.name = "spawn", .writes = true, .run = run_spawn},
    {.name = "sneak", .run = run_spawn},
};

static void set_up(void)
{
    w = test_world(NULL);
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        assert_ok(w, world_register_command(w, &commands[i]));
    }
}

static void tear_down(void)
{
    world_buffer_free(&trace);
    test_finish(w);
}

TestSuite(commands, .init = set_up, .fini = tear_down);

static bool note_inputs(world *unused, const world_request *const *inputs, size_t count, world_error *error,
                        void *context)
{
    for (size_t i = 0; i < count; i++) {
        world_buffer_print(&trace, "%s%s", inputs[i]->method, i + 1 < count ? "+" : " ");
    }
    return !disk_is_full || world_error_set(error, WORLD_UNAVAILABLE, "the disk is full");
}

static void note_seal(world *unused, uint64_t tick, uint64_t hash, void *context)
{
    cr_assert_eq(hash, world_hash(w));
    world_buffer_print(&trace, "seal%d ", (int)tick);
}

static void note_reply(size_t index, world_value result, const world_error *error, void *context)
{
    world_buffer_print(&trace, "%zu:%s ", index, error != NULL ? world_reason_name(error->reason) : "done");
}

static const command_journal journal = {.inputs = note_inputs, .seal = note_seal};

Test(commands, are_open_to_their_role_and_those_above_it)
{
    for (world_role role = WORLD_ADMIN; role <= WORLD_SPECTATOR; role++) {
        cr_assert_eq(world_call(w, &(world_request){.method = "create", .role = role}, NULL), role == WORLD_ADMIN);
        cr_assert_eq(world_call(w, &(world_request){.method = "greet", .role = role}, NULL), role != WORLD_SPECTATOR);
        assert_ok(w, world_call(w, &(world_request){.method = "find", .role = role}, NULL));
    }
    assert_fails(w, world_call(w, &(world_request){.method = "create", .role = WORLD_PLAYER}, NULL), WORLD_FORBIDDEN);
}

Test(commands, get_the_player_and_defaults_and_answer_with_the_next_tick)
{
    test_step(w, 2);
    world_writer result = {0};
    assert_ok(w, world_call(w, &(world_request){.method = "greet", .player = "p1"}, &result));
    cr_assert_str_eq(test_print(world_writer_value(&result)), "{'tick':3,'player':'p1','times':1}");
    world_writer_free(&result);
}

Test(commands, that_fail_change_nothing)
{
    static const char *const cases[][3] = {
        {"craete", "{}", "did you mean \"create\""},
        {"create", "[]", "params: "},
        {"create", "{'key':'a'}", "key: is taken"},
        {"create", "{'key':'b','tags':['x',1]}", "tags[1]: "},
        {"create", "{'key':'b','components':{'velocity':{},'zzz':{}}}", "components.zzz: "},
        {"create", "{'key':'b','components':{'parentId':{'parentId':'b'}}}", "its own parent"},
        {"delete", "{}", "entity: is required"},
        {"delete", "{'entity':'twin'}", "several entities"},
        {"set", "{'entity':'a','component':'velocity','value':{'angular':[1,1,1],'linear':1}}", "velocity.linear: "},
        {"remove", "{'entity':'a','component':'transform'}", "cannot be removed"},
        {"emit", "{'name':''}", "name: "},
        {"find", "{'with':['velocity','velocty']}", "with[1]: "},
        {"greet", "{'times':4}", "times: must be at most 3"},
        {"sneak", "{}", "read-only"},
    };
    test_create(w, "{'key':'a','name':'twin'}");
    test_create(w, "{'name':'twin'}");
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *message = test_refusal(w, cases[i][0], "%s", cases[i][1])->message;
        cr_assert_not_null(strstr(message, cases[i][2]), "%s", message);
    }
}

Test(commands, that_succeed_leave_the_last_error_alone)
{
    assert_fails(w, world_lookup(w, "nobody"), WORLD_NOT_FOUND);
    test_create(w, "{'kind':'cube'}");
    cr_assert_eq(world_last_error(w)->reason, WORLD_NOT_FOUND);
}

Test(commands, from_outside_reach_the_journal_if_they_may_write)
{
    commands_set_journal(w, &journal);
    test_call(w, "spawn", "{}");
    test_call(w, "find", "{}");
    test_refusal(w, "delete", "{'entity':'nobody'}");
    assert_fails(w, world_call(w, &(world_request){.method = "create", .role = WORLD_PLAYER}, NULL), WORLD_FORBIDDEN);
    assert_fails(w, world_spawn(w, NULL), WORLD_FORBIDDEN);
    test_step(w, 1);
    cr_assert_str_eq(world_buffer_text(&trace), "spawn delete seal1 ");
    commands_set_journal(w, NULL);
    assert_ok(w, world_spawn(w, NULL));
}

Test(commands, in_a_batch_are_journalled_together_and_none_writes_if_that_fails)
{
    const world_request requests[] = {
        {.method = "create"},
        {.method = "nothing"},
        {.method = "get", .params = test_json("{'entity':1}")},
        {.method = "delete", .params = test_json("{'entity':9}")},
    };
    commands_set_journal(w, &journal);
    commands_call_many(w, requests, 0, note_reply, NULL);
    disk_is_full = true;
    commands_call_many(w, requests, WORLD_COUNT(requests), note_reply, NULL);
    cr_assert_eq(world_entity_count(w), 0);
    disk_is_full = false;
    commands_call_many(w, requests, WORLD_COUNT(requests), note_reply, NULL);
    cr_assert_str_eq(world_buffer_text(&trace), "create+delete 0:unavailable 1:no_command 2:not_found 3:unavailable "
                                                "create+delete 0:done 1:no_command 2:done 3:not_found ");
}

Test(commands, include_find_with_its_filters_and_pages)
{
    test_create(w, "{'key':'top','tags':['t']}");
    test_create(w, "{'parent':'top','name':'n','tags':['t'],'components':{'velocity':{}}}");
    test_create(w, "{'name':'n'}");
    static const char *const cases[][2] = {
        {"{}", "[1,2,3]"},           {"{'name':'n'}", "[2,3]"},        {"{'tag':'t','parent':null}", "[1]"},
        {"{'parent':'top'}", "[2]"}, {"{'with':'velocity'}", "[2]"},   {"{'limit':0}", "[]"},
        {"{'limit':2}", "[1,2]"},    {"{'after':1,'limit':1}", "[2]"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_str_eq(test_print(world_value_get(test_call(w, "find", "%s", cases[i][0]), "entities")), cases[i][1]);
    }
}

Test(commands, include_schemas_which_gives_json_schema)
{
    assert_ok(w, world_load_level(w, test_json("{'schemas':{'health':{'hp':{'type':'u32','default':5,'max':9}}}}")));
    const char *listed = test_print(test_call(w, "schemas", "{}"));
    cr_assert_not_null(strstr(listed, "{'name':'health','description':'','params':{'type':'object','properties':{'hp':"
                                      "{'type':'integer','minimum':0,'maximum':9,'x-type':'u32','default':5}},"
                                      "'required':[],'additionalProperties':false}}"),
                       "%s", listed);
    cr_assert_not_null(strstr(listed, "'name':'cube'"));
    cr_assert_null(strstr(test_print(world_value_get(test_call(w, "schemas", "{}"), "schemas")), "world:"));
}
