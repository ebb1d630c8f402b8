// Sessions across lost connections and restarts.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/end_to_end/hello.h"

static guest come_back(const served *daemon, guest earlier)
{
    guest again = greeted(daemon, scratch_text("{'session':'%s'}", earlier.session));
    cr_assert(world_value_boolean(member_at(again.welcome, "resumed")));
    cr_assert_eq(integer_at(again.welcome, "entity"), integer_at(earlier.welcome, "entity"));
    return again;
}

static const char *create_numbered(client *peer, int seq)
{
    return json_of(client_call(peer, "create", scratch_text("{'kind':'cube','seq':%d}", seq)));
}

static int64_t count_entities(client *admin)
{
    return integer_at(client_call(admin, "status", NULL), "entities");
}

static void assert_next_event(client *admin, const char *name)
{
    const char *heard = text_at(await_notice(admin, "event"), "name");
    cr_assert_str_eq(heard, name);
}

Test(sessions, a_write_whose_reply_was_lost_is_applied_once)
{
    served daemon = SERVE_GUARDED("--no-record");
    client *admin = greeted_admin(&daemon);
    guest red = greeted_player(&daemon, "red");
    client_call(admin, "subscribe", "{'events':['entity:created']}");
    client_send(red.peer, "{'id':1,'method':'create','params':{'kind':'cube','seq':7}}");
    int64_t created = integer_at(await_notice(admin, "event"), "data.entity");
    client_reset(red.peer);

    red = come_back(&daemon, red);
    cr_assert_eq(integer_at(red.welcome, "seq"), 8);
    cr_assert_eq(integer_at(client_call(red.peer, "create", "{'kind':'cube','seq':7}"), "entity"), created);
    cr_assert_eq(count_entities(admin), 2);
}

Test(sessions, a_disconnect_releases_input_and_the_grace_ends_in_leaving)
{
    served daemon = SERVE_GUARDED("--paused", "--grace", "0.2");
    client *admin = greeted_admin(&daemon);
    guest red = greeted_player(&daemon, "red");
    client_call(red.peer, "subscribe", "{'events':['never']}");
    client_call(red.peer, "input", "{'actions':{'jump':true}}");
    client_call(admin, "step", NULL);
    client_call(admin, "subscribe", "{'events':['player:*','input:*']}");
    client_close(red.peer);
    assert_next_event(admin, "player:disconnected");
    assert_next_event(admin, "input:released");
    cr_assert_str_eq(text_at(await_notice(admin, "event"), "data.reason"), "timeout");
    cr_assert_eq(count_entities(admin), 0);
    assert_refused(try_hello(&daemon, scratch_text("{'session':'%s'}", red.session)), "forbidden");
}

Test(sessions, a_second_connection_replaces_the_first_and_keeps_the_avatar)
{
    served daemon = SERVE_GUARDED("--no-record");
    guest first = greeted_player(&daemon, "red");
    create_numbered(first.peer, 1);
    guest second = greeted_player(&daemon, "red");
    cr_assert_str_eq(text_at(await_notice(first.peer, "closed"), "reason"), "replaced");
    cr_assert_null(client_read_line(first.peer));
    cr_assert_eq(integer_at(second.welcome, "entity"), integer_at(first.welcome, "entity"));
    cr_assert_eq(integer_at(second.welcome, "seq"), 0);
    assert_refused(try_hello(&daemon, scratch_text("{'session':'%s'}", first.session)), "forbidden");
    come_back(&daemon, second);
    cr_assert_str_eq(text_at(await_notice(second.peer, "closed"), "reason"), "replaced");
}

Test(sessions, a_session_is_only_its_owners)
{
    served daemon = SERVE_GUARDED("--no-record", "--guests");
    guest admin = greeted(&daemon, "{'token':'" ADMIN_TOKEN "'}");
    guest red = greeted_player(&daemon, "red");
    const char *blue = token_for("blue", "main");
    assert_refused(try_hello(&daemon, scratch_text("{'token':'%s','session':'%s'}", blue, red.session)), "forbidden");
    assert_refused(try_hello(&daemon, scratch_text("{'session':'%s'}", admin.session)), "forbidden");
    guest guesser = greeted(&daemon, scratch_text("{'session':'%.20s'}", red.session));
    cr_assert_str_neq(text_at(guesser.welcome, "player"), "red");
    client_call(red.peer, "ping", NULL);
}

Test(sessions, a_kick_ends_the_session_and_says_why)
{
    served daemon = SERVE_GUARDED("--no-record");
    client *admin = greeted_admin(&daemon);
    guest red = greeted_player(&daemon, "red");
    guest blue = greeted_player(&daemon, "blue");
    client_call(admin, "kick", "{'player':'red','reason':'idle'}");
    cr_assert_str_eq(json_of(await_notice(red.peer, "closed")), quoted("{'message':'idle','reason':'kicked'}"));
    cr_assert_null(client_read_line(red.peer));
    assert_refused(try_hello(&daemon, scratch_text("{'session':'%s'}", red.session)), "forbidden");
    assert_refused(client_ask(admin, "kick", "{'player':'red'}"), "not_found");
    client_call(admin, "leave", "{'player':'blue'}");
    cr_assert_str_eq(text_at(await_notice(blue.peer, "closed"), "reason"), "left");
    cr_assert_eq(count_entities(admin), 0);
}

Test(sessions, a_player_has_its_last_128_answers)
{
    served daemon = SERVE_GUARDED("--paused");
    client *red = greeted_player(&daemon, "red").peer;
    for (int seq = 1; seq <= 300; seq++) {
        client_call(red, "input", scratch_text("{'actions':{},'seq':%d}", seq));
    }
    client_call(red, "input", "{'actions':{},'seq':173}");
    assert_contains(json_of(client_ask(red, "input", "{'actions':{},'seq':172}")), "not among the last 128");
}

// Keyframes are written off the loop, so only the file can say that one is there.
static void run_past_a_keyframe(client *admin, const char *recording)
{
    do {
        client_call(admin, "run", "{'seconds':60}");
    } while (strstr(WORLDD("info", recording).out, "\"keyframes\":1,") != NULL);
}

Test(sessions, sessions_and_their_answers_outlive_a_kill)
{
    served daemon = SERVE_GUARDED("--paused", "--guests");
    guest admin = greeted(&daemon, "{'token':'" ADMIN_TOKEN "'}");
    const char *recording = text_at(client_call(admin.peer, "status", NULL), "recording");
    guest red = greeted_player(&daemon, "red");
    const char *before_keyframe = create_numbered(red.peer, 1);
    const char *admins = create_numbered(admin.peer, 1);
    guest kicked = greeted(&daemon, "{}");
    run_past_a_keyframe(admin.peer, recording);
    const char *after_keyframe = create_numbered(red.peer, 2);
    guest late = greeted(&daemon, "{}");
    client_call(admin.peer, "kick", scratch_text("{'player':'%s'}", text_at(kicked.welcome, "player")));
    process_stop(&daemon.process, SIGKILL);

    daemon = SERVE_GUARDED("--paused", "--resume");
    admin = greeted(&daemon, scratch_text("{'token':'" ADMIN_TOKEN "','session':'%s'}", admin.session));
    const char *players = json_of(client_call(admin.peer, "players", NULL));
    cr_assert(strstr(players, "\"red\"") != NULL && strstr(players, "true") == NULL, "%s", players);
    red = come_back(&daemon, red);
    come_back(&daemon, late);
    assert_refused(try_hello(&daemon, scratch_text("{'session':'%s'}", kicked.session)), "forbidden");
    cr_assert_str_eq(create_numbered(red.peer, 1), before_keyframe);
    cr_assert_str_eq(create_numbered(red.peer, 2), after_keyframe);
    cr_assert_str_eq(create_numbered(admin.peer, 1), admins);
    cr_assert_eq(count_entities(admin.peer), 5);
    cr_assert_null(strstr(json_of(client_call(admin.peer, "players", NULL)), "false"));

    const char *hash = text_at(client_call(admin.peer, "step", NULL), "hash");
    process_stop(&daemon.process, SIGTERM);
    assert_contains(WORLDD("replay", recording).out, hash);
}

Test(sessions, a_new_recording_ends_the_old_secrets)
{
    served daemon = SERVE_GUARDED("--paused");
    guest earlier = greeted_player(&daemon, "red");
    process_stop(&daemon.process, SIGTERM);
    daemon = SERVE_GUARDED("--paused");
    greeted_player(&daemon, "red");
    assert_refused(try_hello(&daemon, scratch_text("{'session':'%s'}", earlier.session)), "forbidden");
}

static world_value await_frame_with(client *peer, const char *member)
{
    world_value frame = await_notice(peer, "state");
    while (member_at(frame, member).bytes == NULL) {
        frame = await_notice(peer, "state");
    }
    return frame;
}

Test(sessions, frames_name_the_last_write_from_before_a_restart)
{
    served daemon = SERVE_GUARDED("--paused");
    client *admin = greeted_admin(&daemon);
    guest players[] = {greeted_player(&daemon, "red"), greeted_player(&daemon, "blue")};
    int64_t ticks[2];
    ticks[0] = integer_at(client_call(players[0].peer, "input", "{'seq':5,'actions':{}}"), "tick");
    run_past_a_keyframe(admin, text_at(client_call(admin, "status", NULL), "recording"));
    ticks[1] = integer_at(client_call(players[1].peer, "input", "{'seq':5,'actions':{}}"), "tick");
    process_stop(&daemon.process, SIGKILL);

    daemon = SERVE_GUARDED("--paused", "--resume");
    for (size_t i = 0; i < WORLD_COUNT(players); i++) {
        client *back = come_back(&daemon, players[i]).peer;
        client_call(back, "subscribe", "{'state':true}");
        world_value frame = await_notice(back, "state");
        cr_assert(integer_at(frame, "seq") == 5 && integer_at(frame, "seqTick") == ticks[i], "%s", json_of(frame));
    }
}

Test(sessions, a_players_frames_keep_their_seq_across_connections_and_hold_nothing_hidden)
{
    served daemon = SERVE_GUARDED("--paused");
    client *admin = greeted_admin(&daemon);
    guest red = greeted_player(&daemon, "red");
    client_call(admin, "create", "{'key':'secret','components':{'hidden':{}}}");
    int64_t tick = integer_at(client_call(red.peer, "input", "{'seq':4,'actions':{'jump':true}}"), "tick");
    client_close(red.peer);

    red = come_back(&daemon, red);
    client_call(red.peer, "subscribe", "{'state':true,'events':['bell']}");
    world_value first = await_frame_with(red.peer, "whole");
    cr_assert(integer_at(first, "seq") == 4 && integer_at(first, "seqTick") == tick);
    cr_assert_eq(world_value_count(member_at(first, "entities")), 1);
    client_call(admin, "remove", "{'entity':'secret','component':'hidden'}");
    assert_contains(json_of(await_frame_with(red.peer, "entities")), "secret");

    client_call(admin, "emit", "{'name':'bell','data':1,'to':'blue'}");
    client_call(admin, "emit", "{'name':'bell','data':2,'to':'red'}");
    cr_assert_eq(integer_at(await_notice(red.peer, "event"), "data"), 2);
}

Test(sessions, answers_are_remembered_across_a_rollover_and_a_kill)
{
    served daemon = SERVE_GUARDED("--paused", "--part-bytes=4096", "--keep-parts=1");
    guest red = greeted_player(&daemon, "red");
    const char *answer = create_numbered(red.peer, 1);
    client_call(greeted_admin(&daemon), "step", "{'ticks':1000}");
    process_stop(&daemon.process, SIGKILL);
    cr_assert_not(scratch_exists("worldd-data/main/000001.replay"));
    daemon = SERVE_GUARDED("--paused", "--resume");
    cr_assert_str_eq(create_numbered(come_back(&daemon, red).peer, 1), answer);
}

Test(sessions, a_player_who_goes_while_the_disk_is_full_leaves_once_there_is_room)
{
    setenv("LD_PRELOAD", built_plugin("disk"), true);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", true);
    setenv("DISK_ROOT", scratch_path("worldd-data"), true);
    setenv("DISK_BOOKS", scratch_folder("books"), true);
    served daemon = SERVE_GUARDED("--paused", "--grace=0");
    client *admin = greeted_admin(&daemon);
    guest red = greeted_player(&daemon, "red");
    guest blue = greeted_player(&daemon, "blue");
    client_call(admin, "subscribe", "{'events':['player:left']}");
    scratch_write("books/full", "");
    client_reset(red.peer);
    process_await_err(&daemon.process, "is paused until");
    assert_refused(client_ask(blue.peer, "create", "{'kind':'cube','seq':1}"), "unavailable");
    cr_assert_eq(unlink(scratch_path("books/full")), 0);
    cr_assert_str_eq(text_at(await_notice(admin, "event"), "data.player"), "red");
    create_numbered(blue.peer, 2);
}
