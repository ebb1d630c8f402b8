// HTTP and WebSocket, byte by byte. scripts/check-clients does the same through other people's clients.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/end_to_end/clock.h"
#include "tests/end_to_end/web.h"

#define CREATE "{'id':1,'method':'create'}"

static int64_t entities_of(const served *daemon)
{
    return integer_at(client_call(client_connect(daemon), "status", NULL), "entities");
}

static int read_close_code(client *peer)
{
    const uint8_t *payload = (const uint8_t *)read_frame(peer, 8);
    return payload[0] << 8 | payload[1];
}

Test(http, pipelined_posts_are_answered_in_order_on_one_connection)
{
    served daemon = SERVE("--fsync", "always");
    client *peer = client_connect(&daemon);
    say(peer, scratch_text("%s%s%s%s", post_text("/rpc", JSON, "[{'method':'create'},{'method':'create'}]"),
                           post_text("/rpc?world=main", JSON, "\xEF\xBB\xBF[\r\n{'id':5,'method':'status'}\r\n]\r\n"),
                           post_text("/worlds/main/rpc", JSON, "{'id':6,'method':'subscribe','params':{'hashes':1}}"),
                           post_text("/rpc", JSON, "")));
    client_end_sending(peer);
    cr_assert_eq(read_response(peer).status, 204);
    const char *status = read_response(peer).body;
    assert_contains(status, "\"entities\":2");
    const char *refusal = read_response(peer).body;
    assert_contains(refusal, "forbidden");
    const char *complaint = read_response(peer).body;
    assert_contains(complaint, "-32700");
    cr_assert_null(client_read_line(peer));
}

Test(http, a_chunked_body_is_asked_for_and_then_run)
{
    served daemon = SERVE("--paused");
    client *peer = client_connect(&daemon);
    say(peer, "POST /rpc HTTP/1.1\r\n" JSON "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
    cr_assert_eq(read_head(peer).status, 100);
    say(peer, "8\r\n{'id':1,\r\n12\r\n'method':'create'}\r\n0\r\n\r\n");
    cr_assert_str_eq(read_response(peer).body, quoted("{'jsonrpc':'2.0','id':1,'result':{'tick':1,'entity':1}}"));
}

Test(http, a_foreign_page_cannot_drive_a_local_daemon)
{
    served daemon = SERVE("--paused", "--allow-origin", "https://game.example");
    const char *const refused[] = {
        LOCAL "Origin: https://elsewhere.example\r\n",
        LOCAL "Origin: https://game.example.elsewhere.example\r\n",
        LOCAL "Origin: http://game.example\r\n",
        LOCAL "Origin: http://localhost:8000\r\n",
        LOCAL "Origin: null\r\n",
        LOCAL "Origin:\r\n",
        LOCAL "X-Forwarded-For: 192.0.2.1\r\n",
        LOCAL "forwarded: for=192.0.2.1\r\n",
        "Host: rebound.example\r\nOrigin: http://rebound.example\r\n",
        "Host: 127.0.0.1.rebound.example\r\n",
        "Host: localhost.rebound.example\r\n",
    };
    for (size_t i = 0; i < WORLD_COUNT(refused); i++) {
        response got = post(&daemon, "/rpc", scratch_text("%sContent-Type: application/json\r\n", refused[i]), CREATE);
        cr_assert_eq(got.status, 403, "%s", refused[i]);
        cr_assert_null(strstr(got.head, "Access-Control"));
        cr_assert_eq(get(&daemon, "/worlds/main", scratch_text("%s" UPGRADE, refused[i])).status, 403);
    }
    cr_assert_eq(post(&daemon, "/rpc", LOCAL "Content-Type: text/plain; x=application/json\r\n", CREATE).status, 415);
    cr_assert_eq(entities_of(&daemon), 0);
}

Test(http, its_own_pages_and_allowed_ones_are_heard)
{
    served daemon =
        SERVE("--allow-origin", "https://Game.example:443/", "--allow-origin", "http://a.example,http://b.example");
    cr_assert_eq(get(&daemon, "/worlds/main", "Host: [::1]:80\r\nOrigin: http://[::1]:80\r\n" UPGRADE).status, 101);
    cr_assert_eq(get(&daemon, "/worlds/main", LOCAL "Origin: http://b.example\r\n" UPGRADE).status, 101);
    response preflight = ask(&daemon, "OPTIONS /rpc HTTP/1.1\r\n" LOCAL "Origin: https://game.example\r\n\r\n");
    cr_assert_eq(preflight.status, 204);
    assert_contains(preflight.head, "Access-Control-Allow-Headers: Authorization, Content-Type\r");
    response got = post(&daemon, "/rpc", JSON "Origin: https://game.example\r\n", CREATE);
    assert_contains(got.head, "Access-Control-Allow-Origin: https://game.example\r");
}

Test(http, bad_options_are_refused_before_anything_starts)
{
    const char *const bad[][2] = {
        {"--allow-origin", "null"}, {"--allow-origin", "https://a.example/game"}, {"--static", "missing"}};
    for (size_t i = 0; i < WORLD_COUNT(bad); i++) {
        process_result result = WORLDD("serve", "--listen", "127.0.0.1:0", bad[i][0], bad[i][1]);
        cr_assert_eq(result.status, 2);
        assert_contains(result.err, bad[i][0]);
    }
    cr_assert_not(scratch_exists("worldd-data"));
}

Test(http, a_bad_request_gets_its_status)
{
    served daemon = SERVE("--paused");
    cr_assert_eq(get(&daemon, "/nowhere", LOCAL).status, 404);
    cr_assert_eq(get(&daemon, "/rpc", LOCAL).status, 405);
    cr_assert_eq(get(&daemon, "/%00", LOCAL).status, 400);
    cr_assert_eq(get(&daemon, "/worlds/main", LOCAL).status, 426);
    cr_assert_eq(get(&daemon, "/worlds/Other", LOCAL UPGRADE).status, 404);
    cr_assert_eq(get(&daemon, "/", scratch_text(LOCAL "Long: %017000d\r\n", 0)).status, 431);
    cr_assert_eq(post(&daemon, "/rpc?world=other", JSON, CREATE).status, 404);
    cr_assert_eq(post(&daemon, "/rpc", JSON LOCAL, CREATE).status, 400);
    cr_assert_eq(post(&daemon, "/rpc", JSON "Transfer-Encoding: chunked\r\n", CREATE).status, 400);
    cr_assert_eq(
        ask(&daemon, "POST /rpc HTTP/1.1\r\n" JSON "Expect: 100-continue\r\nContent-Length: 16777217\r\n\r\n").status,
        413);
    cr_assert_eq(entities_of(&daemon), 0);
}

Test(http, slow_requests_and_dead_websockets_time_out_and_a_quiet_tcp_client_does_not)
{
    clock_hold();
    served daemon = SERVE("--paused", "--peer-timeout", "10");
    client *quiet = client_connect(&daemon);
    client *slow_line = client_connect(&daemon);
    client *slow_head = client_connect(&daemon);
    client *slow_body = client_connect(&daemon);
    client *idle = client_connect(&daemon);
    say(slow_line, "GET /ga");
    say(slow_head, "POST /rpc HTTP/1.1\r\nHo");
    say(slow_body, "POST /rpc HTTP/1.1\r\n" JSON "Content-Length: 99\r\n\r\n" CREATE);
    say(idle, "GET /nowhere HTTP/1.1\r\n" LOCAL "\r\n");
    client *dead = open_websocket(&daemon);
    cr_assert_eq(read_response(idle).status, 404);
    client *slow[] = {slow_line, slow_head, slow_body};
    for (size_t i = 0; i < WORLD_COUNT(slow); i++) {
        clock_run_until_heard(slow[i]);
        cr_assert_eq(read_response(slow[i]).status, 408);
    }
    clock_run_until_heard(idle);
    cr_assert_null(client_read_line(idle));
    clock_run_until_heard(dead);
    clock_advance(5000);
    process_await_err(&daemon.process, "did not answer a ping");
    cr_assert_null(client_read_line(dead));
    cr_assert_eq(integer_at(client_call(quiet, "status", NULL), "entities"), 0);
}

Test(http, what_a_websocket_or_a_post_was_told_survives_a_kill)
{
    served daemon = SERVE("--paused");
    client *peer = open_websocket(&daemon);
    send_frame(peer, CREATE);
    cr_assert_not_null(strstr(read_frame(peer, 1), "\"entity\":1"));
    cr_assert_eq(post(&daemon, "/rpc", JSON, "{'method':'create'}").status, 204);
    process_stop(&daemon.process, SIGKILL);
    served resumed = SERVE("--paused", "--resume");
    cr_assert_eq(entities_of(&resumed), 2);
}

static served serve_on_a_small_disk(const char *folder)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){16 << 10, usual.rlim_max});
    served daemon = SERVE("--paused", "--data", folder);
    setrlimit(RLIMIT_FSIZE, &usual);
    return daemon;
}

Test(http, ticks_that_cannot_be_recorded_are_not_told_of)
{
    const char *step = "{'id':1,'method':'step','params':{'ticks':1000000}}";
    served first = serve_on_a_small_disk("first");
    response got = post(&first, "/rpc", JSON, step);
    cr_assert_not_null(strstr(got.body, "unavailable"), "%s", got.body);
    cr_assert_null(strstr(got.body, "result"));

    served second = serve_on_a_small_disk("second");
    client *peer = open_websocket(&second);
    send_frame(peer, "{'id':0,'method':'subscribe','params':{'hashes':1}}");
    send_frame(peer, step);
    process_await_err(&second.process, "is paused until");
    cr_assert_eq(process_stop(&second.process, SIGTERM).status, 2);
    while (strstr(read_frame(peer, 1), "unavailable") == NULL) {
    }
    cr_assert_eq(read_close_code(peer), 1011);
}

Test(http, static_files_have_their_types_and_nothing_else_is_served)
{
    scratch_folder("public");
    scratch_folder("public/.git");
    scratch_write("public/index.html", "<p>");
    scratch_write("public/a b.JS", "");
    scratch_write("public/.env", "secret");
    scratch_write("public/.git/config", "secret");
    cr_assert_eq(symlink(scratch_write("outside", "secret"), scratch_path("public/link")), 0);
    served daemon = SERVE("--static", "public");
    response page = get(&daemon, "/game/?room=1", LOCAL);
    cr_assert_str_eq(page.body, "<p>");
    assert_contains(page.head, "Content-Type: text/html");
    cr_assert_not_null(strstr(get(&daemon, "/game/a%20b.JS", LOCAL).head, "Content-Type: text/javascript"));
    cr_assert_not_null(strstr(get(&daemon, "/game?room=1", LOCAL).head, "Location: game/?room=1\r"));
    const char *const hidden[] = {".env",          "%2eenv", ".git/config",          "../outside", "%2e%2e%2foutside",
                                  "x%5c..%5c.env", "link",   scratch_path("outside")};
    for (size_t i = 0; i < WORLD_COUNT(hidden); i++) {
        cr_assert_eq(get(&daemon, scratch_text("/game/%s", hidden[i]), LOCAL).status, 404, "%s", hidden[i]);
    }
}

Test(http, a_large_file_arrives_whole_while_others_are_served_or_walk_away)
{
    static uint32_t words[(6 << 20) + 1];
    for (uint32_t i = 0; i < WORLD_COUNT(words); i++) {
        words[i] = i;
    }
    scratch_write_bytes("large", words, sizeof words);
    served daemon = SERVE("--static", ".");
    client *reader = client_connect(&daemon);
    client *quitter = client_connect(&daemon);
    say(reader, "HEAD /game/large HTTP/1.1\r\n" LOCAL "\r\nGET /game/large HTTP/1.1\r\n" LOCAL "\r\n");
    say(quitter, "GET /game/large HTTP/1.1\r\n" LOCAL "\r\n");
    cr_assert_eq(read_head(reader).size, sizeof words);
    cr_assert_eq(read_head(quitter).status, 200);
    client_reset(quitter);
    cr_assert_eq(entities_of(&daemon), 0);
    response got = read_response(reader);
    cr_assert(got.size == sizeof words && memcmp(got.body, words, sizeof words) == 0);
    cr_assert_eq(process_stop(&daemon.process, SIGTERM).status, 0);
}

// Through tests/server/relay.c

static served start_relay(void)
{
    clock_hold();
    served relay = {.process = process_start(&(process_def){.program = RELAY_PATH, .arguments = WORDS(NULL)})};
    relay.port = (uint16_t)strtoul(strchr(process_await_out(&relay.process, "listening on"), ':') + 1, NULL, 10);
    return relay;
}

Test(moving, a_connection_changes_threads_with_its_unread_input_and_unsent_output)
{
    served relay = start_relay();
    client *peer = client_connect(&relay);
    say(peer, scratch_text("trust\nflood\n%0200d\nhal", 7));
    cr_assert_str_eq(client_read_line(peer), "1 trust");
    long in_order = 0;
    for (long i = 0; i < 1000000; i++) {
        const char *line = client_read_line(peer);
        in_order += line != NULL && strlen(line) == 9 && strtol(line, NULL, 10) == i;
    }
    cr_assert_eq(in_order, 1000000);
    cr_assert_str_eq(client_read_line(peer), "0 flood");
    cr_assert_str_eq(client_read_line(peer), scratch_text("1 %0200d", 7));
    cr_assert_str_eq(get(&relay, "/count", LOCAL).body, "2\n");
    say(peer, "f");
    client_end_sending(peer);
    cr_assert_str_eq(client_read_line(peer), "0 half");
    cr_assert_null(client_read_line(peer));
}

Test(moving, a_websocket_changes_threads_between_any_two_messages)
{
    served relay = start_relay();
    client *peer = open_websocket(&relay);
    send_frame(peer, "trust");
    for (int i = 0; i < 200; i++) {
        send_frame(peer, scratch_text("%0110d", i));
    }
    send_frame(peer, "bytes");
    cr_assert_str_eq(read_frame(peer, 1), "1 trust");
    for (int i = 0; i < 200; i++) {
        cr_assert_str_eq(read_frame(peer, 1), scratch_text("%d %0110d", i % 2, i));
    }
    cr_assert_eq(memcmp(read_frame(peer, 2), "\x00\xFF", 2), 0);
}

Test(moving, a_socket_that_is_kept_alive_comes_home_and_each_post_shows_its_own_token)
{
    served relay = start_relay();
    client *peer = client_connect(&relay);
    const char *proxied =
        post_text("/rpc", "Host: play.example\r\nVia: 1.1 proxy\r\nAuthorization: Bearer right\r\n", "a");
    say(peer,
        scratch_text("%s%s%s", proxied, proxied, post_text("/rpc", LOCAL "Authorization: bearer wrong\r\n", "b")));
    cr_assert_str_eq(read_response(peer).body, "1 a");
    cr_assert_str_eq(read_response(peer).body, "1 a");
    response refusal = read_response(peer);
    cr_assert_eq(refusal.status, 401);
    assert_contains(refusal.head, "WWW-Authenticate: Bearer");
}

Test(moving, a_stranger_is_held_to_the_listeners_size_and_deadline)
{
    served relay = start_relay();
    client *silent = client_connect(&relay);
    client *silent_page = open_websocket(&relay);
    client *wordy = client_connect(&relay);
    client *wordy_page = open_websocket(&relay);
    const char *too_long = scratch_text("%0101d", 0);
    client_send(wordy, too_long);
    send_frame(wordy_page, too_long);
    cr_assert_str_eq(text_at(client_read(wordy), "error.message"), "the line is too long: the limit is 100 bytes");
    read_frame(wordy_page, 1);
    cr_assert_eq(read_close_code(wordy_page), 1009);
    cr_assert_eq(post(&relay, "/rpc", LOCAL, too_long).status, 413);
    cr_assert_eq(
        ask(&relay, scratch_text("POST /rpc HTTP/1.1\r\n" LOCAL "Transfer-Encoding: chunked\r\n\r\n65\r\n%s", too_long))
            .status,
        413);
    clock_advance(1000);
    cr_assert_str_eq(text_at(client_read(silent), "error.data.reason"), "limit");
    read_frame(silent_page, 1);
    cr_assert_eq(read_close_code(silent_page), 1008);
}

Test(http, admins_download_the_recordings_of_live_and_deleted_worlds)
{
    served daemon = SERVE("--paused", "--threads=2", "--allow-origin=https://game.example");
    const char *creation = "{'id':1,'method':'createWorld','params':{'world':'a','paused':true}}";
    assert_contains(ask(&daemon, post_text("/rpc", JSON, creation)).body, "/worlds/a");
    assert_contains(
        ask(&daemon, post_text("/worlds/a/rpc", JSON, "{'id':1,'method':'step','params':{'ticks':9}}")).body,
        "\"tick\":9");
    response live = get(&daemon, "/recordings/a/latest", LOCAL);
    assert_contains(WORLDD("replay", scratch_write_bytes("live.replay", live.body, live.size)).out, "\"tick\":9");

    client_call(client_connect(&daemon), "deleteWorld", "{'world':'a'}");
    size_t size = 0;
    const char *kept = scratch_read("worldd-data/a/000001.replay", &size);
    assert_contains(get(&daemon, "/recordings/a", LOCAL).body,
                    scratch_text("\"/recordings/a/000001.replay\",\"bytes\":%zu", size));
    response whole = get(&daemon, "/recordings/a/000001.replay", LOCAL);
    cr_assert(whole.size == size && memcmp(whole.body, kept, size) == 0);

    cr_assert_eq(get(&daemon, "/recordings/a/latest", LOCAL "Origin: https://game.example\r\n").status, 401);
    const char *const *missing = WORDS("b", "a/000002.replay", "a/world.json", "daemon.lock", "a/../main/latest", "");
    for (size_t i = 0; missing[i] != NULL; i++) {
        cr_assert_eq(get(&daemon, scratch_text("/recordings/%s", missing[i]), LOCAL).status, 404, "%s", missing[i]);
    }
}
