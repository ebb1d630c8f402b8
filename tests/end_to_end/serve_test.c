// The daemon's methods, and the order in which it answers.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/end_to_end/client.h"

static client *connect_to_paused(void)
{
    served daemon = SERVE("--paused");
    return client_connect(&daemon);
}

Test(serve, a_write_to_a_paused_world_is_the_first_part_of_the_next_tick)
{
    client *peer = connect_to_paused();
    world_value before = client_call(peer, "status", NULL);
    cr_assert_eq(integer_at(client_call(peer, "create", "{'key':'a'}"), "tick"), 1);
    world_value after = client_call(peer, "status", NULL);
    cr_assert_eq(integer_at(after, "tick"), 0);
    cr_assert_eq(integer_at(after, "entities"), 1);
    cr_assert_str_eq(text_at(after, "hash"), text_at(before, "hash"));
    world_value stepped = client_call(peer, "step", NULL);
    cr_assert_eq(integer_at(stepped, "tick"), 1);
    cr_assert_str_neq(text_at(stepped, "hash"), text_at(before, "hash"));
}

Test(serve, a_read_sees_its_connections_earlier_writes_and_not_its_later_ones)
{
    enum { PAIRS = 500 };
    served daemon = SERVE("--rate", "20");
    client *peer = client_connect(&daemon);
    for (int i = 0; i < PAIRS; i++) {
        client_send(peer, "{'id':1,'method':'create'}\n{'id':2,'method':'status'}\n{'id':3,'method':'find'}\nbad");
    }
    int64_t first_tick = 0;
    int64_t last_tick = 0;
    for (int i = 1; i <= PAIRS; i++) {
        last_tick = integer_at(client_read(peer), "result.tick");
        first_tick = i == 1 ? last_tick : first_tick;
        cr_assert_eq(integer_at(client_read(peer), "result.entities"), i);
        cr_assert_eq(world_value_count(member_at(client_read(peer), "result.entities")), (size_t)i);
        cr_assert_eq(integer_at(client_read(peer), "error.code"), -32700);
    }
    cr_assert_lt(last_tick - first_tick, PAIRS - 1, "each pair took a tick");
}

Test(serve, a_pause_behind_a_write_lets_its_tick_finish)
{
    served daemon = SERVE("--no-record");
    client *peer = client_connect(&daemon);
    client_send(peer, "[{'id':1,'method':'create'},{'method':'create'},{'id':2,'method':'pause'}]");
    world_value replies = client_read(peer);
    cr_assert_eq(world_value_count(replies), 2);
    int64_t tick = integer_at(world_value_at(replies, 1), "result.tick");
    cr_assert_geq(tick, integer_at(world_value_at(replies, 0), "result.tick"));
    cr_assert_eq(integer_at(client_call(peer, "resume", NULL), "tick"), tick);
    cr_assert_gt(integer_at(client_call(peer, "create", NULL), "tick"), tick);
    cr_assert_not(scratch_exists("worldd-data"));
}

Test(serve, errors_have_their_codes_and_suggest_the_nearest_name)
{
    client *peer = connect_to_paused();
    client_call(peer, "create", "{'key':'a'}");
    world_value cycle = client_ask(peer, "setParent", "{'entity':'a','parent':'a'}");
    cr_assert_eq(integer_at(cycle, "error.code"), -32000);
    cr_assert_str_eq(text_at(cycle, "error.data.reason"), "cycle");
    cr_assert_str_eq(text_at(client_ask(peer, "get", "{'entity':'b'}"), "error.data.reason"), "not_found");
    cr_assert_eq(integer_at(client_ask(peer, "crate", NULL), "error.code"), -32601);
    assert_contains(text_at(client_ask(peer, "crate", NULL), "error.message"), "\"create\"");
    assert_contains(text_at(client_ask(peer, "staus", NULL), "error.message"), "\"status\"");
    assert_contains(text_at(client_ask(peer, "step", "{'tick':2}"), "error.message"), "\"ticks\"");
    cr_assert_eq(integer_at(client_ask(peer, "run", "{'seconds':-1}"), "error.code"), -32602);
    cr_assert_eq(integer_at(client_ask(peer, "subscribe", "{'events':['a',1]}"), "error.code"), -32602);
    cr_assert_eq(integer_at(client_ask(peer, "create", "{'seq':1.5}"), "error.code"), -32602);
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 1);
}

Test(serve, commands_lists_world_commands_and_host_methods)
{
    const char *listed = json_of(client_call(connect_to_paused(), "commands", NULL));
    const char *const *names =
        WORDS("create", "delete", "setParent", "set", "remove", "emit", "get", "find", "schemas", "status", "commands",
              "subscribe", "unsubscribe", "pause", "resume", "step", "run", "shutdown");
    for (; *names != NULL; names++) {
        assert_contains(listed, scratch_text("\"name\":\"%s\"", *names));
    }
}

Test(serve, a_resend_is_applied_once_and_gets_its_first_answer)
{
    served daemon = SERVE("--no-record");
    client *peer = client_connect(&daemon);
    client_send(peer, "{'id':8,'method':'create','params':{'seq':5}}\n{'id':9,'method':'create','params':{'seq':5}}");
    const char *first = json_of(member_at(client_read(peer), "result"));
    world_value resent = client_read(peer);
    cr_assert_eq(integer_at(resent, "id"), 9);
    cr_assert_str_eq(json_of(member_at(resent, "result")), first);
    client_call(peer, "create", "{'seq':7}");
    cr_assert_str_eq(json_of(client_call(peer, "create", "{'seq':5}")), first);
    assert_contains(text_at(client_ask(peer, "create", "{'seq':6}"), "error.message"), "needs 8 or more");
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 2);
}

Test(serve, run_makes_whole_ticks_and_carries_the_rest)
{
    client *peer = connect_to_paused();
    cr_assert_eq(integer_at(client_call(peer, "run", "{'seconds':1}"), "tick"), 60);
    for (int i = 0; i < 10; i++) {
        client_call(peer, "run", "{'seconds':0.1}");
    }
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "tick"), 120);
    for (int i = 0; i < 100; i++) {
        client_call(peer, "run", "{'seconds':0.01}");
    }
    cr_assert_eq(integer_at(client_call(peer, "step", "{'ticks':0}"), "tick"), 180);
}

static void await_a_tick(client *peer)
{
    while (integer_at(client_call(peer, "status", NULL), "tick") == 0) {
    }
}

Test(serve, a_long_run_leaves_others_served_and_pause_ends_it)
{
    served daemon = SERVE("--paused", "--no-record");
    client *runner = client_connect(&daemon);
    client *other = client_connect(&daemon);
    client_send(runner, "{'id':1,'method':'run','params':{'seconds':1e9}}");
    await_a_tick(other);
    client_call(other, "create", NULL);
    world_value paused = client_call(other, "pause", NULL);
    world_value ended = client_read(runner);
    cr_assert(world_value_boolean(member_at(ended, "result.interrupted")));
    cr_assert_eq(integer_at(ended, "result.tick"), integer_at(paused, "tick"));
}

Test(serve, a_signal_ends_a_run_and_answers_what_is_behind_it)
{
    served daemon = SERVE("--paused");
    client *runner = client_connect(&daemon);
    client_send(runner, "{'id':1,'method':'run','params':{'seconds':1e9}}\n{'id':2,'method':'create'}");
    await_a_tick(client_connect(&daemon));
    cr_assert_eq(process_stop(&daemon.process, SIGTERM).status, 0);
    cr_assert(world_value_boolean(member_at(client_read(runner), "result.interrupted")));
    cr_assert_str_eq(text_at(client_read(runner), "error.data.reason"), "unavailable");
    cr_assert_null(client_read_line(runner));
}

Test(serve, an_event_that_matches_two_patterns_is_sent_once)
{
    served daemon = SERVE("--paused");
    client *watcher = client_connect(&daemon);
    client *actor = client_connect(&daemon);
    client_call(watcher, "subscribe", "{'events':['door:*','*:open','entity:created'],'hashes':2}");
    client_call(actor, "emit", "{'name':'door:open','data':{'by':3}}");
    client_call(actor, "emit", "{'name':'unheard'}");
    int64_t entity = integer_at(client_call(actor, "create", NULL), "entity");
    const char *hash = text_at(client_call(actor, "step", "{'ticks':2}"), "hash");
    cr_assert_str_eq(
        client_read_line(watcher),
        quoted("{'jsonrpc':'2.0','method':'event','params':{'tick':1,'name':'door:open','data':{'by':3}}}"));
    cr_assert_eq(integer_at(client_read(watcher), "params.data.entity"), entity);
    cr_assert_str_eq(client_read_line(watcher),
                     quoted(scratch_text("{'jsonrpc':'2.0','method':'hash','params':{'tick':2,'hash':'%s'}}", hash)));

    client_call(watcher, "unsubscribe", "{'events':['door:*'],'hashes':true}");
    client_call(actor, "step", "{'ticks':2}");
    client_call(actor, "emit", "{'name':'door:shut'}");
    client_call(actor, "emit", "{'name':'door:open'}");
    cr_assert_str_eq(text_at(client_read(watcher), "params.name"), "door:open");

    client_call(watcher, "unsubscribe", NULL);
    client_call(actor, "emit", "{'name':'door:open'}");
    client_end_sending(watcher);
    cr_assert_null(client_read_line(watcher));
}

Test(serve, a_pattern_can_leave_events_out_of_the_others)
{
    served daemon = SERVE("--paused");
    client *watcher = client_connect(&daemon);
    client *other = client_connect(&daemon);
    client *actor = client_connect(&daemon);
    client_call(other, "subscribe", "{'events':['*']}");
    client_call(watcher, "subscribe", "{'events':['*','!world:step','!door:*','door:open']}");
    client_call(actor, "step", NULL);
    client_call(actor, "emit", "{'name':'door:shut'}");
    client_call(actor, "emit", "{'name':'door:open'}");
    client_call(actor, "emit", "{'name':'bell'}");
    cr_assert_str_eq(text_at(client_read(other), "params.name"), "world:step");
    cr_assert_str_eq(text_at(client_read(watcher), "params.name"), "door:open");
    cr_assert_str_eq(text_at(client_read(watcher), "params.name"), "bell");

    client_call(watcher, "unsubscribe", "{'events':['!world:step']}");
    client_call(actor, "step", NULL);
    cr_assert_str_eq(text_at(client_read(watcher), "params.name"), "world:step");
}

Test(serve, options_come_from_the_environment_too)
{
    served daemon =
        served_start(&(process_def){.environment = WORDS("WORLDD_PAUSED=1", "WORLDD_RATE=25", "WORLDD_DATA=a/b")});
    world_value status = client_call(client_connect(&daemon), "status", NULL);
    cr_assert(world_value_boolean(member_at(status, "paused")));
    cr_assert_eq(integer_at(status, "rate"), 25);
    assert_contains(text_at(status, "recording"), "/a/b/main/000001.replay");
}

static void assert_refused(process_result result, const char *cause)
{
    cr_assert_eq(result.status, 2);
    cr_assert_str_empty(result.out);
    assert_contains(result.err, cause);
}

Test(serve, a_start_that_is_refused_says_why_and_leaves_nothing_behind)
{
    served first = SERVE("--no-record");
    assert_refused(WORLDD("serve", "--listen", first.address), "address already in use");
    assert_refused(WORLDD("serve", "--listen", "0.0.0.0:0"), "not a loopback address");
    assert_refused(WORLDD("serve", "--listen", "7777"), "HOST:PORT");
    assert_refused(WORLDD("serve", "--listen", "127.0.0.1:65536"), "0 to 65535");
    assert_refused(WORLDD("serve", "--listen", "127.0.0.1:0", "--fsync", "never"), "always");
    assert_refused(WORLDD("serve", "--listen", "127.0.0.1:0", "--resume", "--no-record"), "--no-record");
    assert_refused(WORLDD("serve", "--listen", "127.0.0.1:0", "missing.json"), "missing.json");
    cr_assert_not(scratch_exists("worldd-data"));
}
