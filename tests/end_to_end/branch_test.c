// Taking a recording up at a moment: by its time, in a live world, or with other scripts.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "tests/end_to_end/client.h"

static const char first_recording[] = "worldd-data/main/000001.replay";

static const char *stepper(int stride)
{
    return scratch_text("return {state = {x = 0}, update = function(self) self.state.x = self.state.x + %d; "
                        "self.entity:set_position(self.state.x, 0, 0) end}",
                        stride);
}

// x grows by 1 a tick, and by 2 from tick 701, in which the script is reloaded. The fix makes it 10.
static void record(void)
{
    scratch_folder("scripts");
    scratch_folder("fix");
    scratch_write("scripts/walk.lua", stepper(1));
    scratch_write("fix/walk.lua", stepper(10));
    scratch_write("level.json", quoted("{'scripts':{'walker':'scripts/walk.lua'},"
                                       "'entities':[{'key':'a','components':{'script':{'name':'walker'}}}]}"));
    scratch_write("inputs.jsonl",
                  quoted(scratch_text("{'tick':701,'method':'reload','params':{'scripts':{'walker':{'source':'%s'}}}}\n"
                                      "{'tick':800,'method':'create','params':{'key':'late'}}\n",
                                      stepper(2))));
    process_result made = WORLDD("run", "level.json", "--rate", "10", "--ticks", "1300", "--inputs", "inputs.jsonl",
                                 "--record", "a.replay", "--hashes", "hashes.txt");
    cr_assert_eq(made.status, 0, "%s", made.err);
}

static int x_of(client *peer)
{
    return (int)world_value_number(
        world_value_at(member_at(client_call(peer, "get", "{'entity':'a'}"), "world.position"), 0));
}

static void assert_refused(process_result result, const char *part)
{
    cr_assert_eq(result.status, 2, "%s", result.err);
    assert_contains(result.err, part);
}

Test(branch, a_live_world_starts_at_the_tick_and_its_recording_replays_alone)
{
    record();
    size_t size = 0;
    const char *source = scratch_read("a.replay", &size);
    served daemon = SERVE("--from", "a.replay", "--at", "650", "--paused");
    client *peer = client_connect(&daemon);
    assert_contains(scratch_read("hashes.txt", NULL),
                    scratch_text("\n650 %s", text_at(client_call(peer, "status", NULL), "hash")));
    client_call(peer, "create", "{'key':'new'}");
    const char *hash = text_at(client_call(peer, "step", "{'ticks':100}"), "hash");
    cr_assert_eq(x_of(peer), 750);
    cr_assert_eq(process_stop(&daemon.process, SIGINT).status, 0);

    size_t size_after = 0;
    const char *after = scratch_read("a.replay", &size_after);
    cr_assert(size == size_after && memcmp(source, after, size) == 0);
    cr_assert_eq(remove(scratch_path("a.replay")), 0);
    assert_contains(WORLDD("replay", first_recording).out, scratch_text("{\"tick\":750,\"hash\":\"%s\"", hash));
}

Test(branch, hashes_cover_the_range_from_since)
{
    record();
    cr_assert_eq(WORLDD("replay", "a.replay", "--since", "598", "--to", "1201", "--hashes", "part.txt").status, 0);
    const char *all = scratch_read("hashes.txt", NULL);
    const char *from = strstr(all, "\n598 ") + 1;
    cr_assert_str_eq(scratch_read("part.txt", NULL),
                     scratch_text("%.*s", (int)(strstr(all, "\n1202 ") + 1 - from), from));
}

Test(branch, swapped_scripts_outlast_a_recorded_reload_and_later_keyframes)
{
    record();
    process_result swapped =
        WORLDD("replay", "a.replay", "--scripts", "fix", "--scripts-from", "650", "--to", "1250", "--state", "-");
    cr_assert_eq(swapped.status, 0, "%s", swapped.err);
    assert_contains(swapped.out, "[6650,0,0]");
    assert_contains(swapped.out, "\"late\"");

    served daemon =
        served_start_as(&(process_def){.arguments = WORDS("replay", "a.replay", "--serve", "--listen", "127.0.0.1:0",
                                                          "--paused", "--scripts", "fix", "--scripts-from", "650")});
    client *peer = client_connect(&daemon);
    client_call(peer, "seek", "{'tick':1250}");
    cr_assert_eq(x_of(peer), 6650);
    client_call(peer, "seek", "{'tick':640}");
    client_call(peer, "step", "{'ticks':12}");
    cr_assert_eq(x_of(peer), 670);
}

Test(branch, the_scripts_of_any_tick_are_saved_but_never_over_an_edit)
{
    record();
    for (int again = 0; again < 2; again++) {
        cr_assert_eq(WORLDD("replay", "a.replay", "--to", "700", "--save-scripts", "new/early").status, 0);
        cr_assert_str_eq(scratch_read("new/early/scripts/walk.lua", NULL), stepper(1));
    }
    cr_assert_eq(WORLDD("replay", "a.replay", "--save-scripts", "late").status, 0);
    cr_assert_str_eq(scratch_read("late/scripts/walk.lua", NULL), stepper(2));
    assert_contains(WORLDD("replay", "a.replay", "--scripts", "late", "--state", "-").out, "[2600,0,0]");

    assert_refused(WORLDD("replay", "a.replay", "--save-scripts", "new/early"), "walk.lua is not as recorded");
    cr_assert_str_eq(scratch_read("new/early/scripts/walk.lua", NULL), stepper(1));
    assert_refused(WORLDD("replay", "a.replay", "--save-scripts", "level.json"), "--save-scripts: ");
    assert_refused(WORLDD("replay", "a.replay", "--save-scripts", "x", "--serve"), "cannot be used with --serve");
    WORLDD("run", "--ticks", "1", "--record", "bare.replay");
    assert_refused(WORLDD("replay", "bare.replay", "--save-scripts", "x"), "has no scripts at tick 1");
}

Test(branch, a_saved_script_stays_in_the_folder_whatever_its_path)
{
    scratch_write("level.json", quoted("{'scripts':{'a':{'path':'../out.lua','source':'return {}'},"
                                       "'b':{'source':'return {} -- b'}}}"));
    cr_assert_eq(WORLDD("run", "level.json", "--ticks", "1", "--record", "a.replay").status, 0);
    cr_assert_eq(WORLDD("replay", "a.replay", "--save-scripts", "saved").status, 0);
    cr_assert_str_eq(scratch_read("saved/a.lua", NULL), "return {}");
    cr_assert_str_eq(scratch_read("saved/b.lua", NULL), "return {} -- b");
    cr_assert_not(scratch_exists("out.lua"));
}

Test(branch, a_later_level_gets_the_swapped_scripts_even_where_they_are_inline)
{
    const char *level = quoted(scratch_text(
        "{'scripts':{'walker':{'source':'%s'}},'entities':[{'key':'a','components':{'script':{'name':'walker'}}}]}",
        stepper(1)));
    scratch_write("level.json", level);
    scratch_write("inputs.jsonl",
                  quoted(scratch_text("{'tick':11,'method':'loadLevel','params':{'document':%s}}", level)));
    scratch_folder("fix");
    scratch_write("fix/walker.lua", stepper(10));
    WORLDD("run", "level.json", "--ticks", "15", "--inputs", "inputs.jsonl", "--record", "a.replay");
    process_result swapped = WORLDD("replay", "a.replay", "--scripts", "fix", "--state", "-");
    cr_assert_eq(swapped.status, 0, "%s", swapped.err);
    assert_contains(swapped.out, "[50,0,0]");
}

Test(branch, a_live_world_takes_the_swapped_scripts_into_its_recording)
{
    record();
    served daemon = SERVE("--from", "a.replay", "--at", "100", "--scripts", "fix", "--paused");
    client *peer = client_connect(&daemon);
    const char *hash = text_at(client_call(peer, "step", "{'ticks':3}"), "hash");
    cr_assert_eq(x_of(peer), 130);
    process_stop(&daemon.process, SIGINT);
    assert_contains(WORLDD("replay", first_recording).out, hash);
}

Test(branch, mistaken_options_are_refused_with_the_cause)
{
    record();
    assert_refused(WORLDD("replay", "a.replay", "--to", "25:00"), "--to: expected a tick, or a time");
    assert_refused(WORLDD("replay", "a.replay", "--to", "2001-02-29T10:00"), "--to: expected a tick, or a time");
    assert_refused(WORLDD("replay", "a.replay", "--to", "2000-03-01T01:00:00.5+02:30"),
                   "not at 2000-02-29T22:30:00.500Z");
    assert_refused(WORLDD("replay", "a.replay", "--since", "9", "--to", "8"), "is after --to");
    assert_refused(WORLDD("replay", "a.replay", "--paused"), "--paused: needs --serve");
    assert_refused(WORLDD("replay", "a.replay", "--scripts", "nowhere"), "--scripts: nowhere");
    assert_refused(WORLDD("replay", "a.replay", "--scripts", scratch_folder("empty")), "has no file for any script");
    scratch_write("fix/walk.lua", "return {");
    assert_refused(WORLDD("replay", "a.replay", "--scripts", "fix"), "walk.lua:1");
    assert_refused(WORLDD("serve", "--listen", "127.0.0.1:0", "--at", "5"), "--at: needs --from");
    assert_refused(WORLDD("serve", "--listen", "127.0.0.1:0", "--from", "a.replay", "--at", "1301"), "ticks 0 to 1300");
    cr_assert_not(scratch_exists("worldd-data"));
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// Lets the wall clock move on, and gives the middle of that while.
static int64_t idle(void)
{
    int64_t start_ms = now_ms();
    while (now_ms() < start_ms + 300) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    return start_ms + 150;
}

static void assert_time_is_tick(int64_t time_ms, int hours_ahead, bool has_date, const char *zone, int tick)
{
    time_t seconds = (time_t)(time_ms / 1000) + (time_t)hours_ahead * 3600;
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    const char *moment =
        scratch_text("%s.%03d%s", has_date ? text : strchr(text, 'T') + 1, (int)(time_ms % 1000), zone);
    process_result replayed = process_run(&(process_def){.arguments = WORDS("replay", first_recording, "--to", moment),
                                                         .environment = WORDS("TZ=EAST-9")});
    cr_assert_eq(replayed.status, 0, "%s", replayed.err);
    assert_contains(replayed.out, scratch_text("{\"tick\":%d,", tick));
}

Test(branch, a_time_of_day_finds_its_tick_across_pauses_bursts_and_restarts)
{
    served daemon = SERVE("--paused");
    client *peer = client_connect(&daemon);
    int64_t before_any = idle();
    client_call(peer, "step", "{'ticks':500}");
    int64_t paused = idle();
    client_call(peer, "step", "{'ticks':4000}");
    process_stop(&daemon.process, SIGINT);
    int64_t stopped = idle();
    daemon = SERVE("--paused", "--resume");
    peer = client_connect(&daemon);
    client_call(peer, "step", "{'ticks':2}");
    int64_t resumed = idle();
    client_call(peer, "step", NULL);
    process_stop(&daemon.process, SIGINT);

    assert_time_is_tick(before_any, 0, true, "Z", 0);
    assert_time_is_tick(paused, 9, false, "", 500);
    assert_time_is_tick(paused, -11, false, "-11:00", 500);
    assert_time_is_tick(stopped, 9, true, "", 4500);
    assert_time_is_tick(resumed, 2, true, "+0200", 4502);
}
