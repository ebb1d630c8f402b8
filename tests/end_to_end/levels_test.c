// Levels and assets as files: what `run`, `serve`, `--resume` and `replay` do about them.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <world/recording.h>

#include "tests/end_to_end/client.h"

static const char recording[] = "worldd-data/main/000001.replay";

static void write_json(const char *name, const char *text)
{
    scratch_write(name, quoted(text));
}

static void write_game(void)
{
    scratch_folder("game");
    scratch_folder("game/rooms");
    write_json("game/main.json", "{'assets':{'rules':'rules.json','map':{'path':'map.json','priority':'background'},"
                                 "'story':{'path':'rooms\\\\story.txt','priority':'lazy'},"
                                 "'lost':{'path':'lost.png','priority':'lazy'}},"
                                 "'entities':[{'key':'hall'},{'key':'hero','parent':'hall','persistent':true}]}");
    write_json("game/rules.json", "{'lives':3}");
    write_json("game/map.json", "[1,2,3]");
    scratch_write("game/rooms/story.txt", "\xef\xbb\xbfOnce\r\nupon");
    write_json("game/rooms/cellar.json", "{'assets':{'rules':'../rules.json','story':{'path':'story.txt',"
                                         "'priority':'background'}},'entities':[{'key':'barrel'}]}");
}

static void remove_game(void)
{
    cr_assert_eq(rename(scratch_path("game"), scratch_path("elsewhere")), 0);
}

static world_value await_asset(client *peer, const char *name)
{
    for (;;) {
        world_value assets = member_at(client_call(peer, "assets", scratch_text("{'asset':'%s'}", name)), "assets");
        if (strcmp(text_at(world_value_at(assets, 0), "status"), "loading") != 0) {
            return world_value_at(assets, 0);
        }
    }
}

static const char *succeed(process_result result)
{
    cr_assert_eq(result.status, 0, "%s", result.err);
    return result.out;
}

Test(level_files, run_delivers_each_file_in_the_next_tick_and_replay_needs_none)
{
    write_game();
    write_json("inputs.jsonl", "{'tick':3,'method':'loadAsset','params':{'asset':'story'}}\n"
                               "{'tick':3,'method':'loadAsset','params':{'asset':'lost'}}\n"
                               "{'tick':6,'method':'loadLevel','params':{'path':'rooms/cellar.json'}}\n");
    const char *ran = succeed(WORLDD("run", "game/main.json", "--ticks", "8", "--inputs", "inputs.jsonl", "--record",
                                     "a.replay", "--events", "ran.events"));
    const char *events = scratch_read("ran.events", NULL);
    static const char *const expected[] = {
        "{'tick':1,'name':'asset:loaded','data':{'asset':'map','type':'json','path':'map.json'}}",
        "{'tick':4,'name':'asset:loaded','data':{'asset':'story','type':'text','path':'rooms/story.txt'}}",
        "{'tick':4,'name':'asset:failed','data':{'asset':'lost','type':'image','path':'lost.png',",
        "'reason':'not_found','message':'lost.png: no such file'}}",
        "{'tick':6,'name':'level:loaded','data':{'path':'rooms/cellar.json'}}",
        "{'tick':7,'name':'asset:loaded','data':{'asset':'story','type':'text','path':'rooms/story.txt'}}",
    };
    for (size_t i = 0; i < WORLD_COUNT(expected); i++) {
        assert_contains(events, quoted(expected[i]));
    }
    remove_game();
    cr_assert_str_eq(succeed(WORLDD("run", "elsewhere/main.json", "--ticks", "8", "--inputs", "inputs.jsonl")), ran);
    cr_assert_str_eq(succeed(WORLDD("replay", "a.replay", "--events", "again.events", "--state", "state.json")), ran);
    cr_assert_str_eq(scratch_read("again.events", NULL), events);
    assert_contains(scratch_read("state.json", NULL), "\"Once\\nupon\"");
    assert_contains(scratch_read("state.json", NULL), "{\"lives\":3}");
}

Test(level_files, serve_loads_levels_and_assets_and_its_recording_needs_no_file)
{
    write_game();
    served daemon = SERVE("game/main.json", "--rate", "500");
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(json_of(member_at(await_asset(peer, "rules"), "data")), "{\"lives\":3}");
    cr_assert_str_eq(json_of(member_at(await_asset(peer, "map"), "data")), "[1,2,3]");
    cr_assert_str_eq(text_at(await_asset(peer, "story"), "status"), "unused");
    client_call(peer, "loadAsset", "{'asset':'lost'}");
    cr_assert_str_eq(text_at(await_asset(peer, "lost"), "message"), "lost.png: no such file");

    // What is sent behind a level waits for its file.
    client_send(peer, "{'id':1,'method':'loadLevel','params':{'path':'rooms/cellar.json'}}\n"
                      "{'id':2,'method':'get','params':{'entity':'barrel'}}");
    cr_assert_gt(integer_at(client_read(peer), "result.tick"), 0);
    cr_assert_str_eq(text_at(client_read(peer), "result.key"), "barrel");
    cr_assert_str_eq(json_of(member_at(client_call(peer, "get", "{'entity':'hero'}"), "parent")), "null");
    cr_assert_str_eq(text_at(await_asset(peer, "story"), "data"), "Once\nupon");

    client_call(peer, "loadLevel", "{'document':{'assets':{'m':'map.json'}}}");
    cr_assert_str_eq(json_of(member_at(await_asset(peer, "m"), "data")), "[1,2,3]");
    client_call(peer, "loadLevel", "{'document':{'rig':'0.26.0','entities':[{'id':'rigged','components':{}}]}}");
    client_call(peer, "get", "{'entity':'rigged'}");
    client_call(peer, "pause", NULL);
    world_value last = client_call(peer, "step", NULL);
    client_call(peer, "shutdown", NULL);

    succeed(WORLDD("info", recording, "--inputs", "inputs.jsonl"));
    const char *ticks = json_of(member_at(last, "tick"));
    assert_contains(
        succeed(WORLDD("run", "game/main.json", "--rate", "500", "--ticks", ticks, "--inputs", "inputs.jsonl")),
        text_at(last, "hash"));
    remove_game();
    assert_contains(succeed(WORLDD("replay", recording)), text_at(last, "hash"));
}

Test(level_files, resume_reads_what_was_still_loading_once_it_has_the_folder)
{
    write_game();
    succeed(WORLDD("run", "game/main.json", "--ticks", "0", "--record", "a.replay"));
    served without = SERVE("--paused", "--resume=a.replay");
    process_await_err(&without.process, "files stay unread");
    client *peer = client_connect(&without);
    client_call(peer, "step", "{'ticks':5}");
    assert_contains(json_of(client_call(peer, "assets", "{'asset':'map'}")), "loading");
    cr_assert_str_eq(text_at(client_ask(peer, "loadLevel", "{'path':'game/main.json'}"), "error.data.reason"),
                     "forbidden");
    process_stop(&without.process, SIGKILL);

    served with = SERVE("game/main.json", "--paused", "--resume=a.replay");
    peer = client_connect(&with);
    cr_assert_str_eq(json_of(member_at(await_asset(peer, "map"), "data")), "[1,2,3]");
    const char *hash = text_at(client_call(peer, "step", NULL), "hash");
    client_call(peer, "shutdown", NULL);
    remove_game();
    assert_contains(succeed(WORLDD("replay", "a.replay")), hash);
}

Test(level_files, serve_reads_the_level_that_game_code_asked_for)
{
    write_game();
    world_error error;
    world *w = world_create(NULL, &error);
    cr_assert(world_request_level(w, "rooms/cellar.json", (world_value){0}));
    cr_assert(world_recorder_close(world_recorder_start(w, scratch_path("a.replay"), NULL, &error), &error));
    world_destroy(w);

    served daemon = SERVE("game/main.json", "--resume=a.replay");
    client *peer = client_connect(&daemon);
    while (integer_at(client_call(peer, "status", NULL), "entities") == 0) {
        client_call(peer, "step", NULL);
    }
    client_call(peer, "get", "{'entity':'barrel'}");
    cr_assert_str_eq(text_at(await_asset(peer, "story"), "data"), "Once\nupon");
    client_call(peer, "shutdown", NULL);
    remove_game();
    assert_contains(succeed(WORLDD("replay", "a.replay")), "\"entities\":1}");
}

Test(level_files, every_one_of_many_background_assets_arrives)
{
    enum { COUNT = 700 };
    world_buffer level = {0};
    for (int i = 0; i < COUNT; i++) {
        world_buffer_print(&level, "%s'a%03d':{'path':'a.txt','priority':'background'}", i > 0 ? "," : "", i);
    }
    write_json("main.json", scratch_text("{'assets':{%s}}", world_buffer_text(&level)));
    world_buffer_free(&level);
    scratch_write("a.txt", "");
    served daemon = SERVE("main.json", "--paused", "--no-record");
    client *peer = client_connect(&daemon);
    await_asset(peer, "a699");
    WORLD_EACH_ITEM(member_at(client_call(peer, "assets", NULL), "assets"), asset) {
        cr_assert_str_eq(text_at(asset.value, "status"), "loaded");
    }
}

Test(level_files, no_path_leaves_the_folder_and_a_refused_level_changes_nothing)
{
    write_game();
    scratch_folder("game2");
    const char *outside = scratch_write("game2/outside.json", "{}");
    cr_assert_eq(symlink(outside, scratch_path("game/link.json")), 0);
    cr_assert_eq(symlink("../game2", scratch_path("game/door")), 0);
    cr_assert_eq(symlink("rooms", scratch_path("game/inner")), 0);
    cr_assert_eq(mkfifo(scratch_path("game/pipe.json"), 0600), 0);
    scratch_write("game/broken.json", "{\n,}");
    write_json("game/bad.json", "{'entities':[{},{'kind':'cub'}]}");
    const char *const cases[][2] = {
        {"{'path':'../game2/outside.json'}", "leaves the level's folder"},
        {"{'path':'rooms/../../game/main.json'}", "leaves the level's folder"},
        {"{'path':'..\\\\game2\\\\outside.json'}", "leaves the level's folder"},
        {scratch_text("{'path':'%s'}", outside), "must be a path relative"},
        {"{'path':'link.json'}", "link.json: is a link that leaves"},
        {"{'path':'door/outside.json'}", "is a link that leaves"},
        {"{'path':'pipe.json'}", "is not a regular file"},
        {"{'path':'rooms'}", "is not a regular file"},
        {"{'path':'-'}", "-: no such file"},
        {"{'path':'.'}", "names no file"},
        {scratch_text("{'path':'%01025d'}", 0), "1024 bytes at most"},
        {"{'path':3}", "path: "},
        {"{'path':'broken.json'}", "broken.json: line 2"},
        {"{'path':'map.json'}", "map.json: expected an object"},
        {"{'path':'bad.json'}", "bad.json: entities[1].kind: "},
        {"{'document':{'assets':{'a':'link.json'}}}", "assets.a: link.json: is a link that leaves"},
        {"{'document':{'assets':{'a':{'path':'../a.json','priority':'lazy'}}}}", "leaves the level's folder"},
        {"{'document':{'assets':{'a':'none.json'}}}", "assets.a: none.json: no such file"},
        {"{'document':{'assets':{'a':'a.xyz'}}}", "assets.a.type: cannot be told"},
        {"{'document':{'assets':{'a':{'path':'map.json','priority':'soon'}}}}", "assets.a.priority: "},
    };
    served daemon = SERVE("game/main.json", "--paused");
    client *peer = client_connect(&daemon);
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world_value reply = client_ask(peer, "loadLevel", cases[i][0]);
        assert_contains(text_at(reply, "error.message"), cases[i][1]);
        cr_assert_neq(integer_at(reply, "error.code"), -32700);
    }
    client_call(peer, "get", "{'entity':'hall'}");
    client_call(peer, "loadLevel", "{'path':'./inner//cellar.json'}");
    client_call(peer, "loadLevel", "{'document':{'assets':{'a':{'path':'link.json','priority':'background'}}}}");
    assert_contains(text_at(await_asset(peer, "a"), "message"), "is a link that leaves");
}

Test(level_files, a_resent_level_gets_its_first_answer_though_the_file_has_gone)
{
    write_game();
    served daemon = SERVE("game/main.json", "--paused");
    client *peer = client_connect(&daemon);
    const char *first = json_of(client_call(peer, "loadLevel", "{'path':'main.json','seq':1}"));
    remove_game();
    cr_assert_str_eq(json_of(client_call(peer, "loadLevel", "{'path':'main.json','seq':1}")), first);
}
