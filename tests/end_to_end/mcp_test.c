// `worldd mcp` between a pipe and the real daemon. scripts/check-mcp does the like through the official client.

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <world/json.h>

#include "tests/end_to_end/client.h"

#define LIST_CHANGED "notifications/tools/list_changed"

static process server;
static int pipe_in, last_id;
static world_writer parsed;

static void say(const char *text)
{
    const char *line = scratch_text("%s\n", quoted(text));
    cr_assert_eq(write(pipe_in, line, strlen(line)), (ssize_t)strlen(line));
}

static int send_request(const char *method, const char *params)
{
    say(scratch_text("{'jsonrpc':'2.0','id':%d,'method':'%s','params':%s}", ++last_id, method, params));
    return last_id;
}

// It lasts until the next.
static world_value ask(const char *method, const char *params)
{
    const char *line =
        process_await_out(&server, scratch_text("{\"jsonrpc\":\"2.0\",\"id\":%d,", send_request(method, params)));
    return world_json_parse(line, strcspn(line, "\n"), &parsed, NULL);
}

static world_value try_tool(const char *name, const char *arguments)
{
    return member_at(ask("tools/call", scratch_text("{'name':'%s','arguments':%s}", name, arguments)), "result");
}

static world_value use(const char *name, const char *arguments)
{
    world_value result = try_tool(name, arguments);
    cr_assert_str_eq(json_of(member_at(result, "isError")), "false", "%s", json_of(result));
    return member_at(result, "structuredContent");
}

static const char *refusal_of(const char *name, const char *arguments)
{
    world_value result = try_tool(name, arguments);
    cr_assert(world_value_boolean(member_at(result, "isError")), "%s", json_of(result));
    return text_at(world_value_at(member_at(result, "content"), 0), "text");
}

static world_value listed(const char *name)
{
    WORLD_EACH_ITEM(member_at(ask("tools/list", "{}"), "result.tools"), item) {
        if (strcmp(text_at(item.value, "name"), name) == 0) {
            return item.value;
        }
    }
    return (world_value){0};
}

static void start(const char *const *arguments)
{
    cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    pipe_in = open(scratch_path("pipe"), O_RDWR | O_CLOEXEC);
    server = process_start(&(process_def){.arguments = arguments, .input_path = "pipe"});
    cr_assert_str_eq(text_at(ask("initialize", "{'protocolVersion':'2025-06-18'}"), "result.protocolVersion"),
                     "2025-06-18");
    say("{'jsonrpc':'2.0','method':'notifications/initialized'}");
}

static served start_both(void)
{
    served daemon = SERVE("--paused", "--no-record");
    start(WORDS("mcp", "--connect", daemon.address));
    return daemon;
}

Test(mcp, offers_commands_and_host_methods_with_hints_and_schemas)
{
    start_both();
    static const char *const hints[][3] = {
        {"get", "true", "false"},    {"status", "true", "false"},   {"profile", "true", "false"},
        {"step", "false", "false"},  {"create", "false", "false"},  {"delete", "false", "true"},
        {"worlds", "true", "false"}, {"shutdown", "false", "true"},
    };
    for (size_t i = 0; i < WORLD_COUNT(hints); i++) {
        world_value tool = listed(hints[i][0]);
        cr_assert_str_eq(json_of(member_at(tool, "annotations.readOnlyHint")), hints[i][1], "%s", hints[i][0]);
        cr_assert_str_eq(json_of(member_at(tool, "annotations.destructiveHint")), hints[i][2], "%s", hints[i][0]);
    }
    cr_assert_str_eq(json_of(member_at(listed("get"), "inputSchema.required")), quoted("['entity']"));
    cr_assert_null(listed("hello").bytes);
}

Test(mcp, calls_tools_and_explains_refusals)
{
    start_both();
    int64_t id = integer_at(use("create", "{'key':'crate'}"), "entity");
    cr_assert_eq(integer_at(use("get", "{'entity':'crate'}"), "id"), id);
    assert_contains(refusal_of("setParent", "{'entity':'crate','parent':'crate'}"), "cycle: ");
    assert_contains(refusal_of("get", "{'entity':'barrel'}"), "`find` lists entities");
    assert_contains(refusal_of("create", "{'nmae':'a'}"), "did you mean \"name\"");
    assert_contains(refusal_of("recentEvents", "{'limit':0}"), "limit");

    world_value unknown = ask("tools/call", "{'name':'craete'}");
    cr_assert_eq(integer_at(unknown, "error.code"), -32602);
    assert_contains(text_at(unknown, "error.message"), "did you mean \"create\"");
    cr_assert_eq(integer_at(ask("tools/call", "{'name':'get','arguments':[]}"), "error.code"), -32602);
    cr_assert_eq(integer_at(ask("resources/list", "{}"), "error.code"), -32601);
}

Test(mcp, answers_batches_bad_lines_and_unknown_versions_before_it_ends_with_its_input)
{
    served daemon = SERVE("--paused", "--no-record");
    process_result result = process_run(&(process_def){
        .arguments = WORDS("mcp", "--connect", daemon.address),
        .input = quoted("\xEF\xBB\xBF{'id':1,'method':'initialize','params':{'protocolVersion':'1999-01-01'}}\r\n\n{\n"
                        "[{'id':'a','method':'ping'},{'method':'notifications/initialized'}]\n"
                        "{'id':2,'method':'tools/call','params':{'name':'step','arguments':{'ticks':7}}}"),
    });
    cr_assert_eq(result.status, 0, "%s", result.err);
    assert_contains(result.out, quoted("'protocolVersion':'2025-11-25'"));
    assert_contains(result.out, quoted("'id':null,'error':{'code':-32700"));
    assert_contains(result.out, quoted("\n[{'jsonrpc':'2.0','id':'a','result':{}}]\n"));
    assert_contains(result.out, quoted("'tick':7}"));
}

Test(mcp, keeps_recent_events_and_says_how_many_it_left_out)
{
    served daemon = start_both();
    use("status", "{}");
    client *other = client_connect(&daemon);
    for (int i = 1; i <= 4100; i++) {
        client_send(other, scratch_text("{'method':'emit','params':{'name':'bell:%d','data':%d}}", i % 2, i));
    }
    client_call(other, "step", "{'ticks':3}");
    world_value result = use("recentEvents", "{'pattern':'*:1','limit':1}");
    cr_assert_str_eq(json_of(result), quoted("{'events':[{'data':4099,'name':'bell:1','tick':1}],"
                                             "'forgotten':4,'last':4100,'skipped':2047}"));
    cr_assert_eq(world_value_count(member_at(use("recentEvents", "{'after':4098}"), "events")), 2);
}

static void begin_endless_run(client *other)
{
    int64_t tick = integer_at(client_call(other, "status", NULL), "tick");
    send_request("tools/call", "{'name':'run','arguments':{'seconds':1e9}}");
    while (integer_at(client_call(other, "status", NULL), "tick") == tick) {
    }
}

// A `step` waits in line behind a run, so its answer shows that the run is over.
Test(mcp, answers_pings_during_a_run_and_ends_it_when_cancelled_or_killed)
{
    served daemon = start_both();
    client *other = client_connect(&daemon);
    begin_endless_run(other);
    int run_id = last_id;
    cr_assert_str_eq(json_of(member_at(ask("ping", "{}"), "result")), "{}");
    send_request("tools/call", "{'name':'create'}");
    for (int id = last_id; id >= run_id; id -= 2) {
        say(scratch_text("{'method':'notifications/cancelled','params':{'requestId':%d}}", id));
    }
    use("step", "{}");
    cr_assert_eq(integer_at(use("status", "{}"), "entities"), 0);
    cr_assert_null(strstr(scratch_read(server.out_path, NULL), scratch_text("\"id\":%d,", run_id)));

    begin_endless_run(other);
    process_stop(&server, SIGKILL);
    client_call(other, "step", NULL);
}

Test(mcp, says_that_no_daemon_is_there_and_finds_one_that_starts_later)
{
    const char *address = reserve_address();
    start(WORDS("mcp", "--connect", address));
    cr_assert_null(listed("create").bytes);
    assert_contains(refusal_of("status", "{}"), "nothing listens there; start `worldd serve`");

    served daemon = served_start_as(&(process_def){.arguments = WORDS("serve", "--no-record", "--listen", address)});
    process_await_out(&server, LIST_CHANGED);
    use("create", "{}");
    process_stop(&daemon.process, SIGKILL);
    assert_contains(refusal_of("create", "{}"), "unavailable");
    cr_assert_not_null(listed("create").bytes);
}

Test(mcp, offers_no_writes_on_a_replay)
{
    cr_assert_eq(WORLDD("run", "--ticks", "5", "--record", "a.replay").status, 0);
    served daemon = served_start_as(
        &(process_def){.arguments = WORDS("replay", "a.replay", "--serve", "--paused", "--listen", "127.0.0.1:0")});
    start(WORDS("mcp", "--connect", daemon.address));
    cr_assert_null(listed("create").bytes);
    cr_assert_eq(integer_at(use("seek", "{'tick':3}"), "tick"), 3);
}

#ifdef WITH_AUTH
Test(mcp, offers_a_player_only_what_a_player_may_call)
{
    scratch_write("key", "a-key-of-more-than-thirty-two-bytes-for-this-test\n");
    served daemon = SERVE("--no-record", "--jwt-key-file", "key");
    scratch_write("token", WORLDD("token", "ann", "--jwt-key-file", "key").out);
    start(WORDS("mcp", "--connect", daemon.address, "--token-file", "token"));
    cr_assert_null(listed("delete").bytes);
    cr_assert_null(listed("profile").bytes);
    use("input", "{'actions':{'jump':true}}");
    assert_contains(json_of(use("players", "{}")), "ann");
}
#endif

#ifdef WITH_LUA
Test(mcp, follows_a_games_commands_through_a_reload_under_names_that_hosts_accept)
{
    served daemon = start_both();
    cr_assert_null(listed("shop_buy").bytes);
    client *other = client_connect(&daemon);
    client_call(other, "loadLevel", "{'document':{'scripts':{'shop':{'source':'return {}'}}}}");
    client_call(other, "reload",
                "{'scripts':{'shop':{'source':'return {commands={"
                "[ [[shop:buy]] ]={run=function() print([[sold]]) return 1 end},"
                "shop_buy={writes=false,run=function() return 2 end}}}'}}}");
    process_await_out(&server, LIST_CHANGED);
    cr_assert_eq(integer_at(use("shop_buy_2", "{}"), "value"), 1);
    cr_assert_eq(integer_at(use("shop_buy", "{}"), "value"), 2);
    cr_assert(world_value_boolean(member_at(listed("shop_buy"), "annotations.readOnlyHint")));
    assert_contains(json_of(use("recentLog", "{}")), "sold");
}
#endif
