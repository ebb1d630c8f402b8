// What a daemon does as one host of several. scripts/check-proxy runs three behind nginx.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/end_to_end/client.h"

// The status line of the answer.
static const char *request(const served *daemon, const char *method_and_path, const char *body)
{
    client *peer = client_connect(daemon);
    const char *text = scratch_text("%s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                                    "Content-Length: %zu\r\n\r\n%s",
                                    method_and_path, strlen(body), quoted(body));
    cr_assert(client_send_bytes(peer, text, strlen(text)));
    return scratch_text("%s", client_read_line(peer));
}

static void assert_status(const served *daemon, const char *method_and_path, const char *body, const char *status)
{
    const char *line = request(daemon, method_and_path, body);
    assert_contains(line, status);
}

Test(drain, refuses_new_worlds_serves_the_rest_and_exits_after_the_last)
{
    served daemon = SERVE("--threads=2");
    client *admin = client_connect(&daemon);
    client_call(admin, "createWorld", "{'world':'a'}");
    client_call(admin, "createWorld", "{'world':'b'}");
    cr_assert_eq(integer_at(client_call(admin, "drain", NULL), "worlds"), 2);
    cr_assert_str_eq(text_at(client_ask(admin, "createWorld", NULL), "error.data.reason"), "unavailable");
    assert_status(&daemon, "POST /rpc", "{'id':1,'method':'createWorld'}", "503");
    assert_status(&daemon, "GET /readyz", "", "503");
    assert_status(&daemon, "GET /healthz", "", "200");

    client_call(admin, "deleteWorld", "{'world':'a'}");
    client *latecomer = client_connect(&daemon);
    client_call(latecomer, "hello", "{'world':'b'}");
    client_call(latecomer, "create", NULL);
    client_call(latecomer, "finish", "{'result':7}");
    cr_assert_eq(process_wait(&daemon.process).status, 0);

    daemon = SERVE("--resume");
    assert_contains(json_of(client_call(client_connect(&daemon), "worlds", "{'world':'b'}")), "\"result\":7");
}

Test(drain, waits_for_main_only_while_it_has_players)
{
    served daemon = SERVE("--no-record");
    client *admin = client_connect(&daemon);
    client_call(admin, "join", "{'player':'red'}");
    client_call(admin, "create", NULL);
    cr_assert_eq(integer_at(client_call(admin, "drain", NULL), "worlds"), 1);
    client_call(admin, "leave", "{'player':'red'}");
    cr_assert_eq(process_wait(&daemon.process).status, 0);
}

Test(drain, sigterm_begins_it_and_its_deadline_leaves_worlds_to_resume)
{
    served daemon = SERVE("--drain-seconds=3600");
    client *admin = client_connect(&daemon);
    client_call(admin, "createWorld", "{'world':'a'}");
    kill(daemon.process.id, SIGTERM);
    process_await_err(&daemon.process, "draining");
    client_call(admin, "drain", "{'seconds':0.05}");
    process_result ended = process_wait(&daemon.process);
    cr_assert_eq(ended.status, 0);
    assert_contains(ended.err, "left for --resume: 1");

    daemon = SERVE("--resume", "--drain-seconds=3600");
    client_call(client_connect(&daemon), "hello", "{'world':'a'}");
    cr_assert_eq(process_stop(&daemon.process, SIGINT).status, 0);
}

Test(drain, a_full_host_declines_only_a_lone_request_that_another_could_take)
{
    served daemon = SERVE("--no-main", "--max-worlds=1");
    assert_status(&daemon, "POST /rpc", "{'id':1,'method':'createWorld','params':{'world':'a'}}", "200");
    assert_status(&daemon, "POST /rpc", "{'id':1,'method':'createWorld'}", "503");
    assert_status(&daemon, "POST /rpc", "{'id':1,'method':'createWorld','params':{'world':'a'}}", "200");
    assert_status(&daemon, "POST /rpc", "[{'id':1,'method':'worlds'},{'id':2,'method':'createWorld'}]", "200");
    assert_status(&daemon, "GET /readyz", "", "200");
}

Test(drain, a_host_declines_a_world_that_it_cannot_record_but_not_a_bad_level)
{
    served daemon = SERVE("--no-main");
    scratch_write("worldd-data/a", "A file stands where the folder would.");
    assert_status(&daemon, "POST /rpc", "{'id':1,'method':'createWorld','params':{'world':'a'}}", "503");
    assert_status(&daemon, "POST /rpc", "{'id':1,'method':'createWorld','params':{'document':{'entities':7}}}", "200");
}

Test(drain, a_host_without_main_checks_its_level_and_never_has_one)
{
    scratch_write("broken.json", "{");
    assert_contains(WORLDD("serve", "broken.json", "--no-main", "--listen=127.0.0.1:0").err, "broken.json");
    assert_contains(WORLDD("serve", "--resume=a", "--no-main", "--listen=127.0.0.1:0").err, "--no-main");
    served daemon = SERVE("--no-main", "--resume");
    client *admin = client_connect(&daemon);
    assert_contains(text_at(client_ask(admin, "createWorld", "{'world':'main'}"), "error.message"), "--no-main");
    cr_assert_eq(integer_at(client_call(admin, "worlds", NULL), "total"), 0);
    cr_assert_not(scratch_exists("worldd-data/main"));
}

Test(drain, a_worlds_url_begins_with_the_public_one)
{
    static const char *const cases[][2] = {
        {"https://play.example.com/hosts/a/", "wss://play.example.com/hosts/a/worlds/w"},
        {"http://[::1]:80", "ws://[::1]:80/worlds/w"},
        {"/hosts/a", "/hosts/a/worlds/w"},
        {"/", "/worlds/w"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        served daemon = SERVE("--no-record", "--public-url", cases[i][0]);
        cr_assert_str_eq(text_at(client_call(client_connect(&daemon), "createWorld", "{'world':'w'}"), "url"),
                         cases[i][1]);
    }
    for (const char *const *bad = WORDS("play.example.com", "https://", "//a", "/a?b", "/a b"); *bad != NULL; bad++) {
        assert_contains(WORLDD("serve", "--listen=127.0.0.1:0", "--public-url", *bad).err, "expected an address");
    }
}
