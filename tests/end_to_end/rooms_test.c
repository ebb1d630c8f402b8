// Many worlds in one daemon: creating, entering, finishing, deleting and resuming them.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "tests/end_to_end/client.h"

static world_value create(client *admin, const char *name)
{
    return client_call(admin, "createWorld", scratch_text("{'world':'%s','paused':true}", name));
}

static client *enter(const served *daemon, const char *name)
{
    client *peer = client_connect(daemon);
    client_call(peer, "hello", scratch_text("{'world':'%s'}", name));
    return peer;
}

// Absent if it is not listed.
static world_value entry_of(client *admin, const char *name)
{
    return world_value_at(member_at(client_call(admin, "worlds", scratch_text("{'world':'%s'}", name)), "worlds"), 0);
}

static const char *reason_of(client *peer, const char *method, const char *params)
{
    return text_at(client_ask(peer, method, params), "error.data.reason");
}

static int64_t entities_in(const served *daemon, const char *name)
{
    return integer_at(client_call(enter(daemon, name), "status", NULL), "entities");
}

static world_value await_notice(client *peer)
{
    world_value message = client_read(peer);
    while (strstr(json_of(message), "\"method\":\"closed\"") == NULL) {
        message = client_read(peer);
    }
    return member_at(message, "params");
}

Test(rooms, worlds_are_spread_over_the_threads_and_share_no_state)
{
    served daemon = SERVE("--threads=3");
    client *admin = client_connect(&daemon);
    int on_thread[3] = {1};
    for (int i = 1; i <= 5; i++) {
        world_value made = client_call(admin, "createWorld", scratch_text("{'world':'r%d'}", i));
        cr_assert_str_eq(text_at(made, "url"), scratch_text("/worlds/r%d", i));
        on_thread[integer_at(made, "thread")]++;
        client *peer = enter(&daemon, text_at(made, "world"));
        for (int j = 0; j < i; j++) {
            client_call(peer, "create", NULL);
        }
        cr_assert_eq(integer_at(client_call(peer, "worlds", NULL), "total"), i + 1);
    }
    cr_assert(on_thread[0] == 2 && on_thread[1] == 2 && on_thread[2] == 2);
    cr_assert_eq(entities_in(&daemon, "main"), 0);
    cr_assert_eq(entities_in(&daemon, "r4"), 4);

    cr_assert_eq(process_stop(&daemon.process, SIGTERM).status, 0);
    for (int i = 1; i <= 5; i++) {
        process_result replayed = WORLDD("replay", scratch_text("worldd-data/r%d/latest", i));
        cr_assert_eq(replayed.status, 0);
        cr_assert_str_empty(replayed.err);
        assert_contains(replayed.out, scratch_text("\"entities\":%d", i));
    }
}

Test(rooms, requests_sent_behind_a_hello_run_in_its_world)
{
    served daemon = SERVE("--threads=2", "--paused");
    client *peer = client_connect(&daemon);
    client_send(peer, "[{'id':1,'method':'createWorld','params':{'world':'a'}},"
                      "{'id':2,'method':'hello','params':{'world':'a'}},{'id':3,'method':'create'}]\n"
                      "{'id':4,'method':'status'}");
    cr_assert_eq(world_value_count(client_read(peer)), 3);
    assert_contains(text_at(client_read(peer), "result.recording"), "/a/000001.replay");
    cr_assert_eq(entities_in(&daemon, "a"), 1);
    assert_contains(WORLDD("call", "--connect", daemon.address, "--world=a", "status").out, "\"entities\":1");
    assert_contains(WORLDD("call", "--connect", daemon.address, "--world=b", "status").err, "no world \"b\"");
    cr_assert_eq(entities_in(&daemon, "main"), 0);
}

Test(rooms, a_level_comes_from_a_document_a_path_or_the_served_file)
{
    scratch_folder("game");
    scratch_write("game/one.json", "{\"entities\":[{}]}");
    scratch_write("game/two.json", "{\"settings\":{\"rate\":30},\"entities\":[{},{}]}");
    served daemon = SERVE("game/one.json", "--paused");
    client *admin = client_connect(&daemon);
    const char *fresh = text_at(client_call(admin, "createWorld", NULL), "world");
    client_call(admin, "createWorld", "{'world':'lock','path':'two.json','seed':77}");
    client_call(admin, "createWorld", "{'world':'given','document':{'entities':[{},{},{}]}}");
    cr_assert_eq(entities_in(&daemon, fresh), 1);
    cr_assert_eq(entities_in(&daemon, "lock"), 2);
    cr_assert_eq(entities_in(&daemon, "given"), 3);
    cr_assert_eq(integer_at(client_call(enter(&daemon, "lock"), "status", NULL), "rate"), 30);
    assert_contains(WORLDD("info", "worldd-data/lock/latest").out, "\"seed\":77");
}

Test(rooms, a_refused_world_leaves_nothing_behind)
{
    scratch_write("level.json", "{}");
    served daemon = SERVE("level.json", "--paused", "--max-worlds=2");
    client *admin = client_connect(&daemon);
    const char *cases[][2] = {
        {"{'world':'../a'}", "a-z"},
        {"{'world':''}", "a-z"},
        {scratch_text("{'world':'%065d'}", 0), "1 to 64"},
        {"{'world':'main'}", "exists"},
        {"{'world':'a','path':'gone.json'}", "gone.json"},
        {"{'world':'a','path':'../level.json'}", "../level.json"},
        {"{'world':'a','path':'level.json','document':{}}", "not both"},
        {"{'world':'a','document':{'entities':[{'kind':'cub'}]}}", "entities[0]"},
        {scratch_text("{'world':'a','params':{'a':'%20000d'}}", 0), "16 KiB"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        assert_contains(text_at(client_ask(admin, "createWorld", cases[i][0]), "error.message"), cases[i][1]);
    }
    cr_assert_not(scratch_exists("worldd-data/a"));
    create(admin, "a");
    cr_assert_str_eq(reason_of(admin, "createWorld", NULL), "limit");
    cr_assert_str_eq(reason_of(admin, "deleteWorld", "{'world':'b'}"), "not_found");
}

Test(rooms, worlds_lists_occupancy_and_params_in_pages)
{
    served daemon = SERVE("--paused", "--no-record", "--threads=2");
    client *admin = client_connect(&daemon);
    for (int i = 24; i > 0; i--) {
        client_call(admin, "createWorld", scratch_text("{'world':'r%02d','maxPlayers':1,'params':{'map':%d}}", i, i));
    }
    client *peer = enter(&daemon, "r07");
    client_call(peer, "join", "{'player':'first'}");
    cr_assert_str_eq(reason_of(peer, "join", "{'player':'second'}"), "limit");

    int number = 0;
    for (const char *after = "main"; after != NULL;) {
        world_value page = client_call(admin, "worlds", scratch_text("{'after':'%s','limit':8}", after));
        cr_assert_eq(world_value_count(member_at(page, "worlds")), 8);
        WORLD_EACH_ITEM(member_at(page, "worlds"), item) {
            cr_assert_eq(integer_at(item.value, "params.map"), ++number);
            cr_assert_eq(integer_at(item.value, "players"), number == 7);
            cr_assert_eq(integer_at(item.value, "maxPlayers"), 1);
        }
        after = world_value_text(member_at(page, "next"));
    }
    cr_assert_eq(number, 24);
    cr_assert_not(scratch_exists("worldd-data"));
}

Test(rooms, a_finished_world_keeps_its_result_across_a_kill_until_it_is_deleted)
{
    served daemon = SERVE("--threads=2");
    client_call(client_connect(&daemon), "createWorld", "{'world':'match'}");
    client *watcher = enter(&daemon, "match");
    client_call(watcher, "subscribe", "{'events':'world:finished'}");
    client *referee = enter(&daemon, "match");
    int64_t tick = integer_at(client_call(referee, "finish", "{'result':{'score':3}}"), "tick");
    world_value notice = await_notice(watcher);
    cr_assert_str_eq(text_at(notice, "reason"), "finished");
    cr_assert_eq(integer_at(notice, "result.score"), 3);
    cr_assert_null(client_read_line(watcher));
    cr_assert_str_eq(reason_of(referee, "create", NULL), "unavailable");
    cr_assert_eq(integer_at(entry_of(referee, "match"), "tick"), tick);
    cr_assert_str_empty(WORLDD("replay", "worldd-data/match/latest").err);
    process_stop(&daemon.process, SIGKILL);

    // As if the kill had come before the manifest was saved, and then as it is.
    scratch_write("worldd-data/match/world.json", "{\"status\":\"running\"}");
    for (int i = 0; i < 2; i++) {
        daemon = i == 0 ? SERVE("--resume") : SERVE("--paused");
        client *admin = client_connect(&daemon);
        while (strcmp(text_at(entry_of(admin, "match"), "status"), "finished") != 0) {
        }
        cr_assert_eq(integer_at(entry_of(admin, "match"), "result.score"), 3);
        cr_assert_eq(integer_at(entry_of(admin, "match"), "tick"), tick);
        cr_assert_str_eq(reason_of(admin, "createWorld", "{'world':'match'}"), "exists");
        client_call(admin, "shutdown", NULL);
    }
    daemon = SERVE("--resume");
    client *admin = client_connect(&daemon);
    cr_assert_eq(integer_at(client_call(admin, "deleteWorld", "{'world':'match'}"), "result.score"), 3);
    cr_assert_null(entry_of(admin, "match").bytes);
}

Test(rooms, a_deleted_world_stays_deleted_and_its_name_can_be_used_again)
{
    served daemon = SERVE("--paused", "--threads=2");
    client *admin = client_connect(&daemon);
    create(admin, "a");
    client *peer = enter(&daemon, "a");
    client_call(peer, "create", NULL);
    client_call(peer, "subscribe", "{'hashes':1}");
    client_call(admin, "deleteWorld", "{'world':'a'}");
    cr_assert_str_eq(text_at(await_notice(peer), "reason"), "deleted");
    client_call(admin, "deleteWorld", "{'world':'main'}");
    cr_assert_eq(integer_at(client_call(admin, "worlds", NULL), "total"), 0);
    process_stop(&daemon.process, SIGKILL);

    daemon = SERVE("--resume");
    admin = client_connect(&daemon);
    cr_assert_eq(integer_at(client_call(admin, "worlds", NULL), "total"), 0);
    cr_assert_str_eq(reason_of(admin, "status", NULL), "not_found");
    create(admin, "a");
    cr_assert_eq(entities_in(&daemon, "a"), 0);
    cr_assert(scratch_exists("worldd-data/a/000001.replay") && scratch_exists("worldd-data/a/000002.replay"));
    client_call(admin, "shutdown", NULL);
    cr_assert_eq(process_wait(&daemon.process).status, 0);
}

// Makes a world that expires after 0.2 s, and returns its name. If the daemon is held up for so long that the world has
// gone before the visitor is in, another is made.
static const char *visit_a_brief_world(client *visitor)
{
    for (int attempt = 0; attempt < 100; attempt++) {
        const char *name = scratch_text("visited-%d", attempt);
        client_call(visitor, "createWorld", scratch_text("{'world':'%s','emptySeconds':0.2}", name));
        if (member_at(client_ask(visitor, "hello", scratch_text("{'world':'%s'}", name)), "result").bytes != NULL &&
            member_at(client_ask(visitor, "create", NULL), "result").bytes != NULL) {
            return name;
        }
    }
    cr_assert_fail("no world lasted until its visitor came");
    return NULL;
}

Test(rooms, only_an_empty_world_expires_and_main_never_does)
{
    served daemon = SERVE("--paused", "--empty-seconds=0.05");
    client *admin = client_connect(&daemon);
    client_call(admin, "createWorld", "{'world':'kept','emptySeconds':0}");
    client *visitor = client_connect(&daemon);
    const char *visited = visit_a_brief_world(visitor);
    client_call(admin, "createWorld", "{'world':'later','emptySeconds':0.3}");
    create(admin, "idle");
    client_close(admin);
    process_await_err(&daemon.process, "world idle expired");
    process_await_err(&daemon.process, "world later expired");
    client_call(visitor, "create", NULL);
    client_close(visitor);
    process_await_err(&daemon.process, scratch_text("world %s expired", visited));
    client_call(client_connect(&daemon), "shutdown", NULL);

    daemon = SERVE("--resume");
    admin = client_connect(&daemon);
    cr_assert_eq(integer_at(client_call(admin, "worlds", NULL), "total"), 2);
    cr_assert(entry_of(admin, "main").bytes != NULL && entry_of(admin, "kept").bytes != NULL);
}

Test(rooms, resuming_brings_back_every_world_that_is_not_damaged_even_from_another_folder)
{
    served daemon = SERVE("--paused", "--threads=2");
    const char *const *names = WORDS("sound", "bad-recording", "bad-manifest", "moved");
    for (size_t i = 0; names[i] != NULL; i++) {
        client_call(client_connect(&daemon), "createWorld", scratch_text("{'world':'%s','params':{'n':7}}", names[i]));
        client_call(enter(&daemon, names[i]), "create", NULL);
    }
    process_stop(&daemon.process, SIGKILL);
    scratch_write("worldd-data/main/000001.replay", "This is not a recording at all.");
    scratch_write("worldd-data/bad-recording/000001.replay", "This is not a recording at all.");
    scratch_write("worldd-data/bad-manifest/world.json", "{");
    scratch_folder("elsewhere");
    cr_assert_eq(rename(scratch_path("worldd-data/moved"), scratch_path("elsewhere/renamed")), 0);

    daemon = SERVE("--resume", "--threads=3");
    client *admin = client_connect(&daemon);
    cr_assert_eq(entities_in(&daemon, "sound"), 1);
    cr_assert_eq(integer_at(client_call(admin, "worlds", "{'status':'failed'}"), "total"), 3);
    assert_contains(text_at(entry_of(admin, "bad-manifest"), "error"), "world.json");
    client_call(admin, "deleteWorld", "{'world':'bad-recording'}");

    served other = SERVE("--resume", "--data=elsewhere");
    cr_assert_eq(entities_in(&other, "renamed"), 1);
    cr_assert_eq(integer_at(entry_of(client_connect(&other), "renamed"), "params.n"), 7);
}

Test(rooms, a_world_whose_recording_fails_pauses_alone)
{
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 << 10, before.rlim_max}), 0);
    served daemon = SERVE("--paused", "--threads=1");
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    client *admin = client_connect(&daemon);
    create(admin, "full");
    client *peer = enter(&daemon, "full");
    while (member_at(client_ask(peer, "create", scratch_text("{'name':'%900d'}", 0)), "result").bytes != NULL) {
    }
    process_await_err(&daemon.process, "world full is paused");
    cr_assert(world_value_boolean(member_at(entry_of(admin, "full"), "stalled")));
    cr_assert_eq(integer_at(client_call(admin, "step", NULL), "tick"), 1);
}

Test(rooms, a_shutdown_amid_creating_entering_and_deleting_ends_cleanly)
{
    served daemon = SERVE("--threads=4");
    client *last = NULL;
    for (int i = 0; i < 24; i++) {
        last = client_connect(&daemon);
        for (int j = 0; j < 8; j++) {
            const char *const *methods = WORDS("createWorld", "hello", "worlds", "deleteWorld");
            for (size_t k = 0; methods[k] != NULL; k++) {
                client_send(last, scratch_text("{'id':1,'method':'%s','params':{'world':'r%d'}}", methods[k], i / 2));
            }
        }
        if (i % 5 == 0) {
            client_reset(last);
        }
    }
    for (int i = 0; i < 12; i++) {
        client_read(last);
    }
    process_result ended = process_stop(&daemon.process, SIGINT);
    cr_assert_eq(ended.status, 0, "%d: %s", ended.status, ended.err);
    daemon = SERVE("--resume");
    cr_assert_eq(integer_at(client_call(client_connect(&daemon), "worlds", "{'status':'failed'}"), "total"), 0);
}
