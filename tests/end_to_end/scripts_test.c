// Scripts as files: what `run`, `serve`, `convert` and `replay` do about them.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tests/end_to_end/client.h"

static const char *script_that_says(const char *word)
{
    return scratch_text("return { state = { n = 0 }, update = function(self) self.state.n = self.state.n + 1 end,\r\n"
                        "  commands = { say = { run = function() return { word = '%s' } end } } }\r\n",
                        word);
}

static void write_game(void)
{
    scratch_folder("game");
    scratch_write("game/level.json",
                  quoted("{'scripts':{'s':'s.lua'},'entities':[{'key':'a','components':{'script':{'name':'s'}}}]}"));
    scratch_write("game/s.lua", scratch_text("\xef\xbb\xbf%s", script_that_says("one")));
}

static const char *said(client *peer)
{
    client_call(peer, "step", NULL);
    return text_at(client_call(peer, "say", NULL), "word");
}

static void stop_and_replay_without_files(const served *daemon)
{
    cr_assert_eq(process_stop(&daemon->process, SIGINT).status, 0);
    cr_assert_eq(remove(scratch_path("game/s.lua")), 0);
    process_result replayed = WORLDD("replay", "worldd-data/main/000001.replay");
    cr_assert_eq(replayed.status, 0, "%s", replayed.err);
}

Test(script_files, cannot_take_the_name_of_anything_that_the_daemon_answers)
{
    served daemon = SERVE("--paused", "--no-record");
    client *peer = client_connect(&daemon);
    static const char level[] =
        "{'document':{'scripts':{'s':{'source':'return {commands={%s={run=function() end}}}'}}}}";
    WORLD_EACH_ITEM(member_at(client_call(peer, "commands", NULL), "commands"), item) {
        const char *name = text_at(item.value, "name");
        assert_contains(text_at(client_ask(peer, "loadLevel", scratch_text(level, name)), "error.message"), name);
    }
    client_call(peer, "loadLevel", scratch_text(level, "free"));
}

Test(script_files, reload_reads_the_files_again_and_the_session_replays)
{
    write_game();
    served daemon = SERVE("game/level.json", "--paused");
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(said(peer), "one");
    scratch_write("game/s.lua", "return {\n\n = }");
    assert_contains(text_at(client_ask(peer, "reload", NULL), "error.message"), "s.lua:3:");
    cr_assert_str_eq(said(peer), "one");
    scratch_write("game/s.lua", script_that_says("two"));
    cr_assert_str_eq(json_of(member_at(client_call(peer, "reload", NULL), "changed")), "[\"s\"]");
    cr_assert_str_eq(said(peer), "two");
    cr_assert_eq(integer_at(client_call(peer, "get", "{'entity':'a'}"), "components.script.state.n"), 3);
    stop_and_replay_without_files(&daemon);
}

Test(script_files, requests_sent_behind_a_level_find_its_commands_and_its_files)
{
    write_game();
    scratch_write("game/empty.json", "{}");
    static const char load[] = "{'id':1,'method':'loadLevel','params':{'path':'%s.json'}}\n%s";
    for (const char *const *option = WORDS("--paused", "--rate=20"); *option != NULL; option++) {
        served daemon = SERVE("game/empty.json", "--no-record", *option);
        client *peer = client_connect(&daemon);
        client_send(peer, scratch_text(load, "level", "{'id':2,'method':'say'}\n{'id':3,'method':'sya'}"));
        client_read(peer);
        cr_assert_str_eq(text_at(client_read(peer), "result.word"), "one");
        cr_assert_eq(integer_at(client_read(peer), "error.code"), -32601);

        client_send(peer, scratch_text(load, "empty", "{'id':2,'method':'reload'}\n{'id':3,'method':'scripts'}"));
        client_read(peer);
        client_read(peer);
        cr_assert_str_eq(json_of(client_read(peer)), quoted("{'id':3,'jsonrpc':'2.0','result':{'scripts':{}}}"));
    }
}

Test(script_files, watch_follows_a_file_that_is_broken_and_then_renamed_into_place)
{
    write_game();
    served daemon = SERVE("game/level.json", "--watch");
    client *peer = client_connect(&daemon);
    scratch_write("game/s.lua", "return {\n = }");
    process_await_err(&daemon.process, "s.lua:2:");
    cr_assert_str_eq(text_at(client_call(peer, "say", NULL), "word"), "one");
    cr_assert_eq(rename(scratch_write("game/s.lua~", script_that_says("two")), scratch_path("game/s.lua")), 0);
    process_await_err(&daemon.process, "reloaded");
    cr_assert_str_eq(text_at(client_call(peer, "say", NULL), "word"), "two");
    stop_and_replay_without_files(&daemon);
}

Test(script_files, a_converted_level_needs_no_file_and_keeps_its_hashes)
{
    write_game();
    const char *expected = WORLDD("run", "game/level.json", "--ticks", "5").out;
    assert_contains(expected, "\"tick\":5");
    cr_assert_str_eq(WORLDD("run", "game/level.json", "--ticks", "5", "--rebuild-scripts").out, expected);
    const char *const names[] = {"copy.json", "copy.rig"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        process_result converted = WORLDD("convert", "game/level.json", names[i]);
        cr_assert_eq(converted.status, 0, "%s", converted.err);
        cr_assert_str_eq(WORLDD("run", names[i], "--ticks", "5").out, expected, "%s", names[i]);
    }
}

Test(script_files, a_file_that_cannot_be_a_script_refuses_the_level)
{
    write_game();
    scratch_write("game/s.lua", "return {}\n-- caf\xe9");
    assert_contains(WORLDD("run", "game/level.json", "--ticks", "1").err, "s.lua: line 2, column 7: is not UTF-8");
    remove(scratch_path("game/s.lua"));
    assert_contains(WORLDD("run", "game/level.json", "--ticks", "1").err, "scripts.s");
    scratch_write("outside.lua", "return {}");
    scratch_write("game/level.json", quoted("{'scripts':{'s':'../outside.lua'}}"));
    cr_assert_neq(WORLDD("run", "game/level.json", "--ticks", "1").status, 0);
    assert_contains(WORLDD("serve", "--watch").err, "LEVEL");
}

// Going through an emptied table takes long and costs few instructions.
static void write_stalling_game(void)
{
    scratch_write("level.json", quoted("{'scripts':{'s':'s.lua'},'script':{'name':'s'}}"));
    scratch_write("s.lua", "local function stall() local t = {}\n"
                           "  for i = 1, 140000 do t[-i] = 1 end for i = 1, 140000 do t[-i] = nil end\n"
                           "  while true do pairs(t) end end\n"
                           "return { update = function() if world.tick() == 3 then stall() end end,\n"
                           "  commands = { stall = { run = stall } } }");
}

Test(script_files, a_run_that_stalls_fails_and_leaves_a_recording_that_replays)
{
    write_stalling_game();
    process_result ran = WORLDD("run", "level.json", "--ticks", "9", "--script-timeout", "0.1", "--record", "a.replay");
    cr_assert_eq(ran.status, 2);
    cr_assert(strstr(ran.err, "tick 3 was discarded: s.lua:"), "%s", ran.err);
    cr_assert_eq(WORLDD("replay", "a.replay").status, 0);
}

Test(script_files, a_served_world_that_stalls_is_paused_and_goes_on_once_it_is_mended)
{
    write_stalling_game();
    served daemon = SERVE("level.json", "--paused", "--script-timeout", "0.1");
    client *peer = client_connect(&daemon);
    cr_assert_eq(integer_at(client_call(peer, "step", "{'ticks':9}"), "tick"), 2);
    scratch_write("s.lua", "return { update = function() end }");
    client_call(peer, "reload", NULL);
    cr_assert_eq(integer_at(client_call(peer, "step", "{'ticks':9}"), "tick"), 11);
    process_result stopped = process_stop(&daemon.process, SIGINT);
    cr_assert(strstr(stopped.err, "paused: tick 3 was discarded"), "%s", stopped.err);
    cr_assert_eq(WORLDD("replay", "worldd-data/main/000001.replay").status, 0);
}

Test(script_files, a_script_finishes_its_world_with_a_result_that_replays)
{
    scratch_write(
        "game.lua",
        "return { commands = { win = { run = function() world.finish { mode = world.params().mode } end } } }");
    scratch_write("level.json", quoted("{'scripts':{'game':'game.lua'}}"));
    served daemon = SERVE("level.json", "--threads=2");
    client *backend = client_connect(&daemon);
    client_call(backend, "createWorld", "{'world':'match','params':{'mode':'duel'}}");
    client_call(backend, "hello", "{'world':'match'}");
    client_call(backend, "win", NULL);
    cr_assert_str_eq(text_at(client_read(backend), "params.result.mode"), "duel");
    world_value entry = client_call(backend, "deleteWorld", "{'world':'match'}");
    cr_assert_str_eq(text_at(entry, "status"), "finished");
    assert_contains(WORLDD("replay", "worldd-data/match/latest").out, text_at(entry, "hash"));
}

Test(script_files, resume_sets_aside_an_input_that_stalls_and_pauses_at_a_tick_that_does)
{
    write_stalling_game();
    served daemon = SERVE("level.json", "--paused", "--script-timeout", "0.1");
    client *peer = client_connect(&daemon);
    client_call(peer, "step", NULL);
    client_call(peer, "create", "{'key':'kept'}");
    cr_assert_str_eq(text_at(client_ask(peer, "stall", NULL), "error.data.reason"), "limit");
    process_stop(&daemon.process, SIGINT);

    for (int i = 0; i < 2; i++) {
        daemon = SERVE("level.json", "--resume", "--script-timeout", "0.1");
        process_await_err(&daemon.process, "paused: tick 3 was discarded");
        client_call(client_connect(&daemon), "get", "{'entity':'kept'}");
        const char *log = process_stop(&daemon.process, SIGKILL).err;
        cr_assert_eq(strstr(log, "inputs set aside: 1") != NULL, i == 0, "%s", log);
    }
    cr_assert_eq(WORLDD("replay", "worldd-data/main").status, 0);
}

Test(script_files, no_command_can_take_a_name_that_the_daemon_answers)
{
    served daemon = SERVE("--paused");
    client *admin = client_connect(&daemon);
    WORLD_EACH_ITEM(world_value_get(client_call(admin, "commands", NULL), "commands"), each) {
        const char *name = text_at(each.value, "name");
        const char *params =
            scratch_text("{'scripts':{'s':{'source':'return {commands = {%s = {run = print}}}'}}}", name);
        const char *message = text_at(client_ask(admin, "reload", params), "error.message");
        cr_assert(strstr(message, "already a command") || strstr(message, "the daemon has a method"), "%s", message);
    }
}
