// `replay --serve`, as its clients see it. The recording has a keyframe every 600 ticks.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/end_to_end/client.h"

#define HOST(...)                                                                                                      \
    served_start_as(                                                                                                   \
        &(process_def){.arguments = WORDS("replay", "a.replay", "--serve", "--listen", "127.0.0.1:0", __VA_ARGS__)})

// The mover's x is its tick, until it is deleted in tick 1500.
static void record(void)
{
    scratch_write("level.json", quoted("{'entities':[{'key':'a','components':{'velocity':{'linear':[10,0,0]}}}]}"));
    scratch_write("inputs.jsonl", quoted("{'tick':5,'method':'emit','params':{'name':'bell','data':1}}\n"
                                         "{'tick':600,'method':'emit','params':{'name':'bell','data':2}}\n"
                                         "{'tick':601,'method':'emit','params':{'name':'bell','data':3}}\n"
                                         "{'tick':1500,'method':'delete','params':{'entity':'a'}}\n"));
    process_result made = WORLDD("run", "level.json", "--rate", "10", "--ticks", "2000", "--inputs", "inputs.jsonl",
                                 "--record", "a.replay", "--hashes", "hashes.txt");
    cr_assert_eq(made.status, 0, "%s", made.err);
}

static void assert_at(world_value seal, int tick)
{
    cr_assert_eq(integer_at(seal, "tick"), tick, "%s", json_of(seal));
    assert_contains(scratch_read("hashes.txt", NULL), scratch_text("%d %s\n", tick, text_at(seal, "hash")));
}

static world_value next_notification(client *peer, const char *method)
{
    world_value message = client_read(peer);
    cr_assert_str_eq(text_at(message, "method"), method, "%s", json_of(message));
    return member_at(message, "params");
}

static world_value await_verdict(client *peer)
{
    world_value status = client_call(peer, "status", NULL);
    while (world_value_boolean(member_at(status, "replay.verifying"))) {
        status = client_call(peer, "status", NULL);
    }
    return member_at(status, "replay");
}

Test(playback, a_seek_goes_either_way_and_subscribers_hear_only_of_the_jump)
{
    record();
    served daemon = HOST("--paused");
    client *peer = client_connect(&daemon);
    client *watcher = client_connect(&daemon);
    client_call(watcher, "subscribe", "{'events':['bell'],'hashes':1}");
    assert_at(client_call(peer, "seek", "{'tick':1700}"), 1700);
    cr_assert_str_eq(text_at(client_ask(peer, "get", "{'entity':'a'}"), "error.data.reason"), "not_found");
    assert_at(client_call(peer, "seek", "{'tick':599}"), 599);
    client_call(peer, "get", "{'entity':'a'}");
    assert_at(client_call(peer, "step", NULL), 600);

    assert_at(next_notification(watcher, "seek"), 1700);
    cr_assert_eq(integer_at(next_notification(watcher, "seek"), "from"), 1700);
    cr_assert_eq(integer_at(next_notification(watcher, "event"), "data"), 2);
    assert_at(next_notification(watcher, "hash"), 600);
    assert_at(client_call(peer, "run", "{'seconds':0.25}"), 602);
    assert_at(client_call(peer, "run", "{'seconds':0.05}"), 603);
    assert_contains(text_at(client_ask(peer, "seek", "{'tick':2001}"), "error.message"), "ticks 0 to 2000");
    client_call(peer, "shutdown", NULL);
    cr_assert_eq(process_wait(&daemon.process).status, 0);
}

Test(playback, writes_are_forbidden_and_the_clock_pauses_at_the_end)
{
    record();
    served daemon = HOST("--paused", "--since", "1000");
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(text_at(client_ask(peer, "create", NULL), "error.data.reason"), "forbidden");
    assert_at(client_call(peer, "status", NULL), 1000);
    client *watcher = client_connect(&daemon);
    client_call(watcher, "subscribe", "{'events':['none']}");
    client_call(peer, "speed", "{'speed':1000}");
    client_call(peer, "resume", NULL);
    cr_assert_str_eq(text_at(next_notification(watcher, "halt"), "reason"), "end");
    world_value status = client_call(peer, "status", NULL);
    assert_at(status, 2000);
    cr_assert(world_value_boolean(member_at(status, "paused")));
    cr_assert_eq(integer_at(status, "replay.speed"), 1000);
    cr_assert(world_value_boolean(member_at(client_call(peer, "step", NULL), "interrupted")));
    world_value verdict = await_verdict(peer);
    cr_assert_eq(integer_at(verdict, "verifiedTick"), 2000);
    cr_assert_eq(world_value_shape(member_at(verdict, "divergence")), WORLD_NULL);
}

Test(playback, inputs_and_events_are_listed_in_pages_without_moving_the_world)
{
    record();
    served daemon = HOST("--paused", "--since", "7");
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(
        json_of(client_call(peer, "events", "{'pattern':'bell','limit':2}")),
        quoted("{'events':[{'data':1,'name':'bell','tick':5},{'data':2,'name':'bell','tick':600}],'next':601}"));
    cr_assert_str_eq(json_of(client_call(peer, "events", "{'pattern':'bell','from':601}")),
                     quoted("{'events':[{'data':3,'name':'bell','tick':601}]}"));
    cr_assert_eq(world_value_count(member_at(client_call(peer, "inputs", NULL), "inputs")), 4);
    cr_assert_eq(world_value_count(member_at(client_call(peer, "inputs", "{'from':600,'to':600}"), "inputs")), 1);
    cr_assert_str_eq(json_of(client_call(peer, "inputs", "{'pattern':'del*'}")),
                     quoted("{'inputs':[{'method':'delete','params':{'entity':'a'},'tick':1500}]}"));
    assert_contains(text_at(client_ask(peer, "inputs", "{'from':9,'to':8}"), "error.message"), "is after");
    assert_at(client_call(peer, "step", NULL), 8);
}

Test(playback, a_property_is_sampled_and_is_null_once_its_entity_has_gone)
{
    record();
    served daemon = HOST("--paused");
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(
        json_of(client_call(peer, "sample", "{'entity':'a','property':'transform.position.x','every':700,'from':100}")),
        quoted("{'samples':[{'tick':100,'value':100},{'tick':800,'value':800},{'tick':1500,'value':null}]}"));
    assert_contains(
        text_at(client_ask(peer, "sample", "{'entity':'a','property':'transform.positon'}"), "error.message"),
        "\"position\"");
}

Test(playback, a_divergence_is_found_unasked_and_halts_the_world)
{
    cr_assert_eq(WORLDD("run", "--ticks", "50", "--plugin", built_plugin("probe"), "--record", "a.replay").status, 0);
    served daemon = HOST("--paused", "--plugin", built_plugin("changed"));
    client *peer = client_connect(&daemon);
    cr_assert_eq(integer_at(await_verdict(peer), "divergence.tick"), 1);
    cr_assert_eq(integer_at(client_call(peer, "step", "{'ticks':9}"), "tick"), 1);
    cr_assert_str_eq(text_at(client_call(peer, "status", NULL), "replay.halt"), "diverged");
    cr_assert_eq(integer_at(client_call(peer, "seek", "{'tick':0}"), "tick"), 0);
    cr_assert_eq(integer_at(client_call(peer, "seek", "{'tick':30}"), "diverged"), 1);
    cr_assert_eq(integer_at(client_call(peer, "events", NULL), "diverged"), 1);
    cr_assert_eq(process_stop(&daemon.process, SIGINT).status, 0);
}
