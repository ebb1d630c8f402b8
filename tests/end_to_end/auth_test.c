// Tokens, roles, and the limits on those who are not admins.

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/end_to_end/clock.h"
#include "tests/end_to_end/hello.h"

// Signed with JWT_KEY by npm's jsonwebtoken. The good one expires in the year 3000.
static const char stock_token[] =
    "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJ3b3JsZCI6Im1haW4iLCJleHAiOjMyNTAzNjgwMDA"
    "wLCJkYXRhIjp7InRlYW0iOjJ9fQ.gClTVZQ2EvTHB1GRhlcKVPzO8YH1js2C76dl6v-pA-M";

static const struct {
    const char *complaint, *token;
} bad_tokens[] = {
    {"has expired", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJleHAiOjEwMDAwMDAwMDB9.UrgXIZSMCr9Zop_HXK"
                    "_-230jzNbDqclvpIIeJ6iCXXk"},
    {"not valid yet", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJleHAiOjMyNTAzNjgwMDAwLCJuYmYiOjMyNTAzNjc"
                      "5OTk5fQ.Dgqm7tTBU5w9W_XaGhumJ5QdfCpJObG_tkfS9lFxJeQ"},
    {"needs \"exp\"", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQifQ.-0nvmkw8m4eDIetyYFtwK6DXP180e86zjeIVzvsq"
                      "AT0"},
    {"another world", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJ3b3JsZCI6Im90aGVyIiwiZXhwIjozMjUwMzY4MDA"
                      "wMH0.xZRwhXykIXL2DuF0sHsmJBKl_RO0pbX9-Fg3kElcOis"},
    {"\"role\"", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJyb2xlIjoiYWRtaW4iLCJleHAiOjMyNTAzNjgwMDA"
                 "wfQ.pbaDwkI7Aq46DOVdQbkUoHUagVnRXFBzD9CDzD123Ro"},
    {"needs \"sub\"", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJleHAiOjMyNTAzNjgwMDAwfQ.GijWesL1-f5jVuV3Fu8ywGD_XAqz7pj2"
                      "DdQHrb4QMEQ"},
    {"nor a JWT signed",
     "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJleHAiOjMyNTAzNjgwMDAwfQ.sB15d9AD5TyRWQHH"
     "EMHNDVQwNjOCvgxCYOhPxtl6jZQ"},
    {"nor a JWT signed", "eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0.eyJzdWIiOiJyZWQiLCJleHAiOjMyNTAzNjgwMDAwfQ."},
    {"nor a JWT signed",
     "eyJhbGciOiJIUzUxMiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJyZWQiLCJleHAiOjMyNTAzNjgwMDAwfQ.xdJZP7QzClzlbMv5"
     "Au_rE6s5PW0hTZh1UJf-NAOf4PxWxp1ckxywsikSueR6XWEd7LEqPUEsI-QZFhvdvG5CWw"},
    {"nor a JWT signed", ADMIN_TOKEN "x"},
    {"nor a JWT signed", ""},
};

Test(auth, a_stock_librarys_token_joins_with_its_data)
{
    served daemon = SERVE_GUARDED("--no-record");
    client *admin = greeted_admin(&daemon);
    client_call(admin, "subscribe", "{'events':['player:joined']}");
    guest red = greeted(&daemon, scratch_text("{'token':'%s'}", stock_token));
    cr_assert_str_eq(text_at(red.welcome, "role"), "player");
    cr_assert_str_eq(text_at(red.welcome, "player"), "red");
    world_value joined = await_notice(admin, "event");
    cr_assert_eq(integer_at(joined, "data.data.team"), 2);
    cr_assert_eq(integer_at(joined, "data.entity"), integer_at(red.welcome, "entity"));
}

Test(auth, bad_tokens_are_refused_even_where_guests_are_welcome)
{
    served daemon = SERVE_GUARDED("--no-record", "--guests");
    for (size_t i = 0; i < WORLD_COUNT(bad_tokens); i++) {
        world_value reply = try_hello(&daemon, scratch_text("{'world':'main','token':'%s'}", bad_tokens[i].token));
        assert_refused(reply, "forbidden");
        assert_contains(text_at(reply, "error.message"), bad_tokens[i].complaint);
    }
    assert_contains(json_of(try_hello(&daemon, scratch_text("{'token':'%08193d'}", 0))), "limit of 8192 bytes");
    cr_assert_str_eq(json_of(client_call(greeted_admin(&daemon), "players", NULL)), "{\"players\":[]}");
}

Test(auth, a_start_that_would_be_unsafe_is_refused)
{
    write_guarded_files();
    scratch_write("empty", "\xEF\xBB\xBF \r\n");
    scratch_write("two", "one\ntwo\n");
    assert_contains(WORLDD("serve", "--token-file", "empty").err, "--token-file: empty: the file is empty");
    assert_contains(WORLDD("serve", "--jwt-key-file", "empty").err, "--jwt-key-file: empty: the file is empty");
    assert_contains(WORLDD("serve", "--token-file", "two").err, "one line");
    assert_contains(WORLDD("serve", "--token-file", "jwt.key", "--jwt-key-file", "jwt.key").err, "of their own");
    process_result open = WORLDD("serve", "--listen", "0.0.0.0:0", "--jwt-key-file", "jwt.key", "--guests");
    cr_assert_eq(open.status, 2);
    assert_contains(open.err, "--token-file");
}

Test(auth, a_stranger_may_only_say_hello_and_only_three_times)
{
    served daemon = SERVE_GUARDED("--no-record");
    client *stranger = client_connect(&daemon);
    for (const char *const *method = WORDS("status", "ping", "get", "shutdown", "nonsense"); *method != NULL;
         method++) {
        assert_refused(client_ask(stranger, *method, NULL), "forbidden");
    }
    for (const char *const *params = WORDS("{}", "{'session':'1.a'}", "{'token':'a'}"); *params != NULL; params++) {
        assert_refused(client_ask(stranger, "hello", *params), "forbidden");
    }
    cr_assert_str_eq(text_at(await_notice(stranger, "closed"), "reason"), "refused");
    cr_assert_null(client_read_line(stranger));
}

Test(auth, only_those_who_say_hello_outlive_the_deadline)
{
    clock_hold();
    served daemon = SERVE_GUARDED("--no-record", "--hello-timeout", "1");
    client *admin = greeted_admin(&daemon);
    client *silent = client_connect(&daemon);
    client *talker = client_connect(&daemon);
    client_ask(talker, "status", NULL);
    clock_advance(1000);
    assert_contains(client_read_line(silent), "hello in time");
    assert_contains(client_read_line(talker), "hello in time");
    client_call(admin, "ping", NULL);
}

Test(auth, a_hello_that_came_in_time_counts_though_the_daemon_was_held_up_past_the_deadline)
{
    cr_assert_eq(mkfifo(scratch_path("gate"), 0600), 0);
    clock_hold();
    served daemon = SERVE_GUARDED("--no-record", "--paused", "--plugin", built_plugin("staller"));
    client *admin = greeted_admin(&daemon);
    client *silent = client_connect(&daemon);
    client *punctual = client_connect(&daemon);
    client_ask(punctual, "status", NULL);
    client_send(admin, "{'method':'stall'}");
    int gate = open(scratch_path("gate"), O_WRONLY | O_CLOEXEC);
    client_send(punctual, "{'id':0,'method':'hello','params':{'token':'" ADMIN_TOKEN "'}}");
    clock_advance(10000);
    // The daemon's timers keep real time, and its look at deadlines, every 100 ms, must be due when it goes on.
    cr_assert_not(client_await_input(punctual, 150));
    close(gate);
    cr_assert_str_eq(text_at(client_read(punctual), "result.role"), "admin");
    assert_contains(client_read_line(silent), "hello in time");
}

Test(auth, commands_lists_exactly_what_a_role_may_call)
{
    served daemon = SERVE_GUARDED("--no-record", "--guests");
    world_value all = member_at(client_call(greeted_admin(&daemon), "commands", NULL), "commands");
    for (const char *const *role = WORDS("{'role':'player'}", "{'role':'spectator'}"); *role != NULL; role++) {
        client *peer = greeted(&daemon, *role).peer;
        const char *listed = json_of(client_call(peer, "commands", NULL));
        assert_contains(listed, "\"name\":\"ping\"");
        cr_assert_eq(strstr(listed, "\"name\":\"input\"") != NULL, strstr(*role, "player") != NULL);
        WORLD_EACH_ITEM(all, command) {
            const char *name = text_at(command.value, "name");
            if (strstr(listed, scratch_text("\"name\":\"%s\"", name)) == NULL) {
                assert_refused(client_ask(greeted(&daemon, *role).peer, name, NULL), "forbidden");
            }
        }
        for (const char *const *name = WORDS("kick", "join", "pause", "shutdown", "worlds"); *name != NULL; name++) {
            cr_assert_null(strstr(listed, scratch_text("\"name\":\"%s\"", *name)));
        }
        world_value status = client_call(peer, "status", NULL);
        cr_assert(member_at(status, "hash").bytes == NULL && member_at(status, "recording").bytes == NULL);
        assert_refused(client_ask(peer, "subscribe", "{'hashes':1}"), "forbidden");
        assert_refused(client_ask(peer, "hello", NULL), "forbidden");
    }
    assert_refused(try_hello(&daemon, "{'role':'admin'}"), "forbidden");
}

Test(auth, a_token_leads_to_its_world_until_that_is_full)
{
    served daemon = SERVE_GUARDED("--no-record", "--threads", "2");
    client *admin = greeted_admin(&daemon);
    client_call(admin, "createWorld", "{'world':'duel','maxPlayers':1}");
    client *red = client_connect(&daemon);
    client_send(red, scratch_text("{'id':1,'method':'hello','params':{'token':'%s'}}\n{'id':2,'method':'players'}",
                                  token_for("red", "duel")));
    cr_assert_str_eq(text_at(client_read(red), "result.world"), "duel");
    assert_contains(client_read_line(red), "\"red\"");
    const char *blue = token_for("blue", "*");
    assert_refused(try_hello(&daemon, scratch_text("{'token':'%s','world':'duel'}", blue)), "limit");
    assert_refused(try_hello(&daemon, scratch_text("{'token':'%s','world':'none'}", blue)), "not_found");
    greeted(&daemon, scratch_text("{'token':'%s','world':'duel','role':'spectator'}", blue));
    client_call(admin, "deleteWorld", "{'world':'duel'}");
    cr_assert_str_eq(text_at(await_notice(red, "closed"), "reason"), "deleted");
}

Test(auth, guests_are_counted_until_they_leave)
{
    served daemon = SERVE("--no-record", "--guests", "--max-guests", "2");
    guest admin = greeted(&daemon, "{}");
    cr_assert_str_eq(text_at(admin.welcome, "role"), "admin");
    const char *first = text_at(greeted(&daemon, "{'role':'player'}").welcome, "player");
    cr_assert_str_neq(first, text_at(greeted(&daemon, "{'role':'player'}").welcome, "player"));
    assert_refused(try_hello(&daemon, "{'role':'player'}"), "limit");
    client_call(admin.peer, "kick", scratch_text("{'player':'%s'}", first));
    greeted(&daemon, "{'role':'player'}");
}

Test(auth, a_flood_is_refused_and_then_dropped_while_others_play_on)
{
    clock_hold();
    served daemon = SERVE_GUARDED("--no-record");
    client *red = greeted_player(&daemon, "red").peer;
    client *blue = greeted_player(&daemon, "blue").peer;
    for (int i = 0; i < 5000 && client_send(red, "{'id':1,'method':'ping'}"); i++) {
    }
    size_t answered = 0;
    size_t refused = 0;
    const char *line = client_read_line(red);
    for (; line != NULL && strstr(line, "\"flood\"") == NULL; line = client_read_line(red)) {
        answered += strstr(line, "\"result\"") != NULL;
        refused += strstr(line, "\"limit\"") != NULL;
    }
    cr_assert(line != NULL && answered >= 350 && answered <= 400 && refused == 1000, "%zu answered, %zu refused",
              answered, refused);
    client_call(blue, "input", "{'actions':{'jump':true}}");
}

Test(auth, only_admins_send_large_messages)
{
    served daemon = SERVE_GUARDED("--no-record");
    const char *large = scratch_text("{'id':1,'method':'emit','params':{'name':'a','data':'%040000d'}}", 0);
    client *peers[] = {greeted_admin(&daemon), greeted_player(&daemon, "red").peer, client_connect(&daemon)};
    for (size_t i = 0; i < WORLD_COUNT(peers); i++) {
        client_send(peers[i], large);
        const char *reply = client_read_line(peers[i]);
        assert_contains(reply, i == 0 ? "\"result\"" : "\"limit\"");
    }
}

Test(auth, call_takes_a_token_from_a_file_or_the_environment)
{
    served daemon = SERVE_GUARDED("--no-record");
    assert_contains(WORLDD("call", "status", "--connect", daemon.address).err, "forbidden");
    assert_contains(WORLDD("call", "status", "--connect", daemon.address, "--token-file", "admin.token").out, "hash");
    process_def def = {WORDS("call", "worlds", "--connect", daemon.address), WORDS("WORLDD_TOKEN=" ADMIN_TOKEN)};
    assert_contains(process_run(&def).out, "main");
}

Test(auth, post_and_downloads_take_the_admin_token_as_a_bearer)
{
    served daemon = SERVE_GUARDED("--paused");
    const char *body = scratch_text("{'id':1,'method':'emit','params':{'name':'a','data':'%040000d'}}", 0);
    const char *tokens[] = {ADMIN_TOKEN, stock_token, "wrong"};
    for (size_t i = 0; i < WORLD_COUNT(tokens); i++) {
        client *peer = client_connect(&daemon);
        client_send(peer, scratch_text("POST /rpc HTTP/1.1\r\nHost: game.example\r\nAuthorization: Bearer %s\r\n"
                                       "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                                       tokens[i], strlen(body) + 1, body));
        const char *status = client_read_line(peer);
        assert_contains(status, i == 0 ? " 200 " : " 401 ");
        peer = client_connect(&daemon);
        client_send(peer, scratch_text("GET /recordings/main HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\n\r",
                                       tokens[i]));
        status = client_read_line(peer);
        assert_contains(status, i == 0 ? " 200 " : " 401 ");
    }
}

Test(auth, a_page_of_another_origin_is_no_admin_even_where_no_token_is_needed)
{
    served daemon = SERVE("--no-record", "--guests", "--allow-origin", "https://game.example");
    client *page = client_connect(&daemon);
    client_send(page, "GET /worlds/main HTTP/1.1\r\nHost: localhost\r\nOrigin: https://game.example\r\n"
                      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r");
    client *admin = client_connect(&daemon);
    client_call(admin, "subscribe", "{'events':['player:joined']}");
    const char *status = client_read_line(page);
    assert_contains(status, " 101 ");
    const char *batch = quoted("[{'method':'create'},{'method':'hello'},{'method':'create'},{'method':'ping'}]");
    const uint8_t text_frame[] = {0x81, (uint8_t)(0x80 | strlen(batch)), 0, 0, 0, 0};
    client_send_bytes(page, text_frame, sizeof text_frame);
    client_send_bytes(page, batch, strlen(batch));
    cr_assert_eq(strncmp(text_at(await_notice(admin, "event"), "data.player"), "guest-", 6), 0);
    client_call(admin, "step", "{'ticks':2}");
    cr_assert_eq(integer_at(client_call(admin, "status", NULL), "entities"), 0);
}

static bool holds(const char *bytes, size_t size, const char *text)
{
    for (size_t at = 0, length = strlen(text); at + length <= size; at++) {
        if (memcmp(bytes + at, text, length) == 0) {
            return true;
        }
    }
    return false;
}

Test(auth, no_secret_reaches_a_log_an_error_or_a_recording)
{
    served daemon = SERVE_GUARDED("--log-level", "debug");
    guest admin = greeted(&daemon, "{'token':'" ADMIN_TOKEN "'}");
    guest red = greeted(&daemon, scratch_text("{'token':'%s'}", stock_token));
    client_call(red.peer, "create", "{'kind':'cube','seq':1}");
    const char *secrets[] = {ADMIN_TOKEN, JWT_KEY, strrchr(stock_token, '.'), strchr(red.session, '.'),
                             strchr(admin.session, '.')};
    const char *errors = "";
    for (size_t i = 0; i < WORLD_COUNT(secrets); i++) {
        for (const char *const *shape =
                 WORDS("{'token':'%s?'}", "{'token':['%s']}", "{'session':'%s'}", "{'tokn':'%s'}");
             *shape != NULL; shape++) {
            const char *gap = strchr(*shape, '%');
            const char *params = scratch_text("%.*s%s%s", (int)(gap - *shape), *shape, secrets[i], gap + 2);
            errors = scratch_text("%s%s", errors, text_at(try_hello(&daemon, params), "error.message"));
        }
    }
    const char *path = text_at(client_call(admin.peer, "status", NULL), "recording");
    process_result ended = process_stop(&daemon.process, SIGTERM);
    const char *inputs = WORLDD("info", path, "--inputs", "-").out;
    assert_contains(inputs, "\"join\"");
    const char *text = scratch_text("%s%s%s%s", errors, ended.out, ended.err, inputs);
    size_t size = 0;
    const char *recording = scratch_read(path, &size);
    for (size_t i = 0; i < WORLD_COUNT(secrets); i++) {
        cr_assert(strstr(text, secrets[i]) == NULL && !holds(recording, size, secrets[i]), "%s", secrets[i]);
    }
}
