// Where players, sessions, rooms and the state stream meet.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/end_to_end/clock.h"
#include "tests/end_to_end/hello.h"
#include "tests/end_to_end/web.h"

#define AS_SPECTATOR "{'token':'%s','role':'spectator'}"

// Everything that it is sent up to the event `end`.
static const char *hear_all(client *peer)
{
    const char *heard = "";
    while (strstr(heard, "\"name\":\"end\"") == NULL) {
        heard = scratch_text("%s%s\n", heard, json_of(client_read(peer)));
    }
    return heard;
}

Test(multiplayer, hashes_and_the_log_reach_a_player_only_while_the_level_shares_them)
{
    served daemon = SERVE_GUARDED("--paused");
    client *admin = greeted_admin(&daemon);
    client *red = greeted_player(&daemon, "red").peer;
    const char *status = json_of(client_call(red, "status", NULL));
    cr_assert(strstr(status, "hash") == NULL && strstr(status, "recording") == NULL, "%s", status);
    cr_assert_null(strstr(json_of(client_call(red, "ping", NULL)), "hash"));
    cr_assert_str_eq(json_of(client_call(red, "subscribe", "{'events':'end'}")), quoted("{'tick':0}"));
    assert_refused(client_ask(red, "subscribe", "{'hashes':1}"), "forbidden");
    assert_refused(client_ask(red, "subscribe", "{'log':true}"), "forbidden");

    // A lazy asset whose file is missing makes a line in the log.
    static const char *const rules[] = {"{'shareHashes':true,'shareLog':true}", "{}"};
    for (size_t i = 0; i < WORLD_COUNT(rules); i++) {
        bool shares = i == 0;
        client_call(
            admin, "loadLevel",
            scratch_text("{'document':{'players':%s,'assets':{'a':{'path':'a.json','priority':'lazy'}}}}", rules[i]));
        if (shares) {
            client_call(red, "subscribe", "{'hashes':1,'log':'debug'}");
        }
        client_call(admin, "loadAsset", "{'asset':'a'}");
        while (strstr(json_of(client_call(admin, "assets", NULL)), "failed") == NULL) {
        }
        client_call(admin, "step", NULL);
        client_call(admin, "emit", "{'name':'end'}");
        const char *heard = hear_all(red);
        cr_assert_eq(strstr(heard, "\"hash\"") != NULL, shares, "%s", heard);
        cr_assert_eq(strstr(heard, "a.json") != NULL, shares, "%s", heard);
        cr_assert_eq(member_at(client_call(red, "status", NULL), "hash").bytes != NULL, shares);
    }
}

Test(multiplayer, a_token_watches_on_four_connections_and_a_nameless_one_as_a_guest)
{
    served daemon = SERVE_GUARDED("--no-record", "--max-guests", "1");
    const char *red = scratch_text(AS_SPECTATOR, token_for("red", "main"));
    for (int i = 0; i < 4; i++) {
        greeted(&daemon, red);
    }
    assert_contains(json_of(try_hello(&daemon, red)), "4 connections at most");
    greeted(&daemon, scratch_text(AS_SPECTATOR, token_for("blue", "main")));
    greeted(&daemon, scratch_text(AS_SPECTATOR, ADMIN_TOKEN));

    // {"role":"spectator","exp":4102444800}, signed with JWT_KEY by openssl.
    const char *nameless =
        scratch_text(AS_SPECTATOR, "eyJhbGciOiJIUzI1NiJ9.eyJyb2xlIjoic3BlY3RhdG9yIiwiZXhwIjo0MTAyNDQ0ODAwfQ."
                                   "F6EgZk2zAf7E0Xy8FQBaBxY60TOgZZSP7qKTrIC-k0g");
    greeted(&daemon, nameless);
    assert_contains(json_of(try_hello(&daemon, nameless)), "limit of 1 guests");
}

Test(multiplayer, an_admin_is_told_that_its_world_has_ended_and_keeps_no_guests_place)
{
    served daemon = SERVE("--no-record", "--guests", "--max-guests", "1");
    client *backend = client_connect(&daemon);
    client_call(backend, "createWorld", "{'world':'match'}");
    client_call(backend, "hello", "{'world':'match'}");
    client *player = greeted(&daemon, "{'world':'match','role':'player'}").peer;
    client_call(backend, "finish", "{'result':7}");
    cr_assert_eq(integer_at(await_notice(backend, "ended"), "result"), 7);
    cr_assert_eq(integer_at(await_notice(player, "closed"), "result"), 7);
    client_call(backend, "deleteWorld", "{'world':'match'}");
    greeted(&daemon, "{'role':'player'}");
}

Test(multiplayer, a_silent_websocket_loses_its_held_input)
{
    clock_hold();
    served daemon = SERVE("--no-record", "--guests", "--peer-timeout", "10");
    client *admin = client_connect(&daemon);
    client_call(admin, "subscribe", "{'events':['input:*','player:disconnected']}");
    client *page = open_websocket(&daemon);
    send_frame(page, "[{'method':'hello','params':{'role':'player'}},"
                     "{'method':'input','params':{'actions':{'jump':true}}}]");
    cr_assert_str_eq(text_at(await_notice(admin, "event"), "name"), "input:pressed");
    clock_advance(5000);
    read_frame(page, 9); // a ping
    clock_advance(5000);
    cr_assert_str_eq(text_at(await_notice(admin, "event"), "name"), "player:disconnected");
    cr_assert_str_eq(text_at(await_notice(admin, "event"), "name"), "input:released");
}

Test(multiplayer, watch_takes_a_token)
{
    served daemon = SERVE_GUARDED("--paused");
    cr_assert_eq(WORLDD("watch", "--connect", daemon.address).status, 2);
    process watcher = process_start(&(process_def){
        .arguments = WORDS("watch", "player:joined", "--connect", daemon.address, "--token-file", "admin.token")});
    process_await_err(&watcher, "watching");
    greeted_player(&daemon, "red");
    assert_contains(process_await_out(&watcher, "player:joined"), "\"red\"");
}

Test(multiplayer, a_hosted_replay_takes_tokens_and_shows_a_spectator_no_more_than_the_match_did)
{
    served daemon = SERVE_GUARDED("--paused");
    client *admin = greeted_admin(&daemon);
    client_call(admin, "create", "{'key':'secret','components':{'hidden':{}}}");
    client_call(admin, "step", "{'ticks':2}");
    client_call(admin, "shutdown", NULL);
    const char *path = "worldd-data/main/latest";
    assert_contains(WORLDD("replay", path, "--allow-origin", "*").err, "--allow-origin: needs --serve");

    daemon = served_start_as(&(process_def){.arguments = WORDS("replay", path, "--serve", "--paused", "--listen",
                                                               "127.0.0.1:0", "--token-file", "admin.token", "--guests",
                                                               "--allow-origin", "https://game.example")});
    assert_refused(client_ask(client_connect(&daemon), "status", NULL), "forbidden");
    assert_refused(try_hello(&daemon, "{}"), "forbidden");
    admin = greeted_admin(&daemon);
    client_call(admin, "seek", "{'tick':2}");
    client_call(admin, "get", "{'entity':'secret'}");
    client *onlooker = greeted(&daemon, "{'role':'spectator'}").peer;
    assert_refused(client_ask(onlooker, "get", "{'entity':'secret'}"), "not_found");
    static const char *const closed[] = {"seek", "speed", "inputs", "events", "sample"};
    for (size_t i = 0; i < WORLD_COUNT(closed); i++) {
        assert_refused(client_ask(onlooker, closed[i], NULL), "forbidden");
    }
}

Test(multiplayer, a_converted_match_keeps_its_rules_and_says_that_its_players_are_left_out)
{
    served daemon = SERVE_GUARDED("--paused");
    client *admin = greeted_admin(&daemon);
    greeted_player(&daemon, "red");
    client_call(admin, "step", NULL);
    client_call(admin, "shutdown", NULL);
    process_result converted = WORLDD("convert", "worldd-data/main/latest", "moment.json");
    cr_assert_eq(converted.status, 0, "%s", converted.err);
    assert_contains(converted.err, "cannot hold players, whose avatars stay as plain entities: 1 left out");

    daemon = SERVE("moment.json", "--no-record");
    client *player = greeted(&daemon, "{'role':'player'}").peer;
    client_call(player, "create", "{'kind':'cube'}");
    cr_assert_eq(world_value_count(member_at(client_call(player, "players", NULL), "players")), 1);
    cr_assert_eq(integer_at(client_call(player, "status", NULL), "entities"), 3);
}
