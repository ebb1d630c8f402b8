// The log, as it reaches standard error and clients.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/end_to_end/client.h"

static const char three_lines[] = "{'tick':1,'method':'say','params':{'level':'debug','scope':'game:a','text':'one'}}\n"
                                  "{'tick':2,'method':'say','params':{'level':'info','scope':'game:b','text':'two'}}\n"
                                  "{'tick':3,'method':'say','params':{'level':'error','scope':'ai','text':'three'}}\n";

static process_result run_with(const char *inputs, const char *option, const char *another)
{
    return process_run(&(process_def){
        .arguments = WORDS("run", "--ticks=3", "--inputs=-", "--plugin", built_plugin("probe"), option, another),
        .input = quoted(inputs),
    });
}

Test(log_options, choose_levels_and_scopes_and_change_no_hash)
{
    process_result plain = run_with(three_lines, NULL, NULL);
    cr_assert_str_eq(plain.err, "info: tick 2: game:b: two\nerror: tick 3: ai: three\n");
    cr_assert_str_eq(run_with(three_lines, "--log-level=warning", NULL).err, "error: tick 3: ai: three\n");

    process_result scoped = run_with(three_lines, "--log-level=debug", "--log-scopes=*:a, ai");
    cr_assert_str_eq(scoped.err, "debug: tick 1: game:a: one\nerror: tick 3: ai: three\n");
    cr_assert_str_eq(scoped.out, plain.out);
}

Test(log_options, make_json_of_the_worlds_lines_and_the_programs)
{
    cr_assert_str_eq(run_with(three_lines, "--log-format=json", "--log-scopes=ai").err,
                     quoted("{'tick':3,'level':'error','scope':'ai','message':'three'}\n"));
    assert_contains(WORLDD("run", "absent.json", "--ticks=1", "--log-format=json", "--log-scopes=ai").err,
                    quoted("{'level':'error','scope':'worldd','message':'absent.json: "));
}

Test(log_options, that_are_wrong_are_named)
{
    const char *const cases[][2] = {
        {"--log-level=loud", "--log-level: expected debug, info, warning or error"},
        {"--log-format=xml", "--log-format: expected text or json"},
        {"--log-scopes=a,,b", "--log-scopes: a scope has 1 to"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        process_result run = WORLDD("run", "--ticks=1", cases[i][0]);
        cr_assert_eq(run.status, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

Test(log_text, of_users_cannot_forge_a_line_or_steer_a_terminal)
{
    const char *text = "a\\nerror: b\\u001b[2J\\u009b\\u2028%s";
    const char *input = scratch_text("{'tick':1,'method':'say','params':{'text':'%s'}}", text);
    cr_assert_str_eq(run_with(input, NULL, NULL).err, scratch_text("info: tick 1: probe: %s\n", text));
    assert_contains(run_with(input, "--log-format=json", NULL).err, scratch_text("\"message\":\"%s\"}\n", text));

    served daemon = SERVE("--paused", "--no-record", "--plugin", built_plugin("probe"));
    process watcher = process_start(&(process_def){.arguments = WORDS("watch", "--log", "--connect", daemon.address)});
    process_await_err(&watcher, "watching");
    client_call(client_connect(&daemon), "say", scratch_text("{'text':'%s'}", text));
    assert_contains(process_await_out(&watcher, "\"message\""), text);
}

Test(log_subscription, gives_each_client_its_own_levels_and_scopes_until_it_ends)
{
    served daemon = SERVE("--paused", "--no-record", "--plugin", built_plugin("probe"), "--log-level=error");
    client *actor = client_connect(&daemon);
    client *all = client_connect(&daemon);
    client *some = client_connect(&daemon);
    client_call(all, "subscribe", "{'log':true}");
    client_call(some, "subscribe", "{'log':{'level':'debug','scopes':['game:*']}}");
    client_call(actor, "say", "{'scope':'game:a','level':'debug','text':'one'}");
    client_call(actor, "say", "{'scope':'ai','text':'two'}");
    cr_assert_str_eq(client_read_line(some), quoted("{'jsonrpc':'2.0','method':'log','params':"
                                                    "{'tick':1,'level':'debug','scope':'game:a','message':'one'}}"));
    cr_assert_str_eq(text_at(client_read(all), "params.message"), "two");

    client_call(all, "unsubscribe", "{'log':true}");
    client_call(actor, "say", "{'scope':'game:b','text':'three'}");
    cr_assert_str_eq(text_at(client_read(some), "params.message"), "three");
    cr_assert_str_empty(process_stop(&daemon.process, SIGTERM).err);
    cr_assert_null(client_read_line(all));
}

Test(log_subscription, that_is_wrong_is_refused_whole)
{
    served daemon = SERVE("--paused", "--no-record");
    client *peer = client_connect(&daemon);
    const char *const wrong[] = {"'loud'", "3", "{'levle':'info'}", "{'scopes':['a',7]}", "{'scopes':['']}"};
    for (size_t i = 0; i < WORLD_COUNT(wrong); i++) {
        world_value reply = client_ask(peer, "subscribe", scratch_text("{'hashes':1,'log':%s}", wrong[i]));
        cr_assert_eq(integer_at(reply, "error.code"), -32602);
        assert_contains(text_at(reply, "error.message"), "log");
    }
    client_send(peer, "{'id':99,'method':'step'}");
    cr_assert_eq(integer_at(client_read(peer), "id"), 99, "no hash comes first");
    assert_contains(WORLDD("watch", "--log", "debug", "--connect", daemon.address).err, "--log=debug");
}
