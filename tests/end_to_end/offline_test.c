// `run`, `replay` and `info`, as a user types them.

#include <criterion/criterion.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>
#include <world/recording.h>

#include "tests/end_to_end/process.h"
#include "tests/support.h"

static void write_level(void)
{
    scratch_write("level.json", "{\"entities\":[{\"key\":\"crate\"},"
                                "{\"key\":\"ball\",\"components\":{\"velocity\":{\"linear\":[2,0,0]}}}]}");
    scratch_write("inputs", "{\"tick\":30,\"method\":\"delete\",\"params\":{\"entity\":\"crate\"}}\n"
                            "\n"
                            "{\"tick\":31,\"method\":\"delete\",\"params\":{\"entity\":\"crate\"}}\n"
                            "{\"tick\":5,\"method\":\"emit\",\"params\":{\"name\":\"ping\",\"data\":{\"x\":0.1}},"
                            "\"player\":\"p1\",\"role\":\"admin\"}\n");
}

static process_result expect_status(process_result result, int status, const char *message)
{
    cr_assert_eq(result.status, status, "status %d:\n%s", result.status, result.err);
    assert_contains(result.err, message);
    return result;
}

static process_result record(void)
{
    write_level();
    return expect_status(WORLDD("run", "level.json", "--seconds", "1", "--inputs", "inputs", "--record", "a.replay",
                                "--hashes", "hashes", "--events", "events", "--state", "state"),
                         0, "inputs: line 3: delete failed at tick 31");
}

static void assert_same_files(const char *a, const char *b)
{
    cr_assert_str_eq(scratch_read(a, NULL), scratch_read(b, NULL));
}

Test(offline, replay_writes_what_run_wrote_without_the_level)
{
    process_result ran = record();
    assert_contains(ran.out, "{\"tick\":60,\"hash\":\"");
    assert_contains(ran.out, "\",\"entities\":1}\n");
    assert_contains(scratch_read("events", NULL), "{\"tick\":30,\"name\":\"entity:deleted\"");
    assert_contains(scratch_read("events", NULL), "{\"tick\":5,\"name\":\"ping\",\"data\":{\"x\":0.1}}\n");
    cr_assert(strncmp(scratch_read("hashes", NULL), "0 ", 2) == 0);
    unlink(scratch_path("level.json"));
    process_result replayed = WORLDD("replay", "a.replay", "--hashes", "h", "--events", "e", "--state", "-");
    cr_assert(replayed.status == 0 && replayed.err[0] == 0, "%s", replayed.err);
    cr_assert_str_eq(replayed.out, scratch_text("%s%s", scratch_read("state", NULL), ran.out));
    assert_same_files("hashes", "h");
    assert_same_files("events", "e");
}

Test(offline, replay_to_a_tick_matches_a_shorter_run)
{
    write_level();
    expect_status(WORLDD("run", "level.json", "--rate", "2", "--ticks", "300", "--record", "a.replay"), 0, "");
    process_result ran = WORLDD("run", "level.json", "--rate", "2", "--ticks", "250", "--hashes", "hashes");
    process_result sought = WORLDD("replay", "a.replay", "--to", "250", "--state", "state");
    cr_assert_str_eq(sought.out, ran.out);
    assert_contains(scratch_read("state", NULL), "\"position\":[250,0,0]");
    expect_status(WORLDD("replay", "a.replay", "--to", "250", "--hashes", "h"), 0, "");
    assert_same_files("hashes", "h");
    expect_status(WORLDD("replay", "a.replay", "--to", "301"), 2, "ticks 0 to 300");
}

Test(offline, exported_inputs_give_the_same_hashes)
{
    process_result ran = record();
    process_result info = expect_status(WORLDD("info", "a.replay", "--inputs", "exported"), 0, "");
    assert_contains(info.out, scratch_text("%.35s", ran.out + 1));
    assert_contains(info.out, "\"inputs\":3,");
    assert_contains(scratch_read("exported", NULL), "\"player\":\"p1\",\"role\":\"admin\"}");
    expect_status(WORLDD("run", "level.json", "--ticks", "60", "--inputs", "exported", "--expect", "hashes"), 0, "");
}

Test(offline, expect_names_the_first_tick_that_differs)
{
    record();
    process_result result = WORLDD("run", "level.json", "--ticks", "60", "--expect", "hashes");
    assert_contains(expect_status(result, 1, "diverged at tick 30").out, "{\"tick\":30,");
    expect_status(WORLDD("run", "level.json", "--ticks", "61", "--inputs", "inputs", "--expect", "hashes"), 1,
                  "no hash for tick 61");
    expect_status(WORLDD("run", "--ticks", "1", "--expect", scratch_write("empty", "\n")), 2, "holds no hash");
    expect_status(WORLDD("run", "--ticks", "1", "--expect", scratch_write("short", "\n0 abc\n")), 2, "short: line 2");
}

Test(offline, a_malformed_inputs_file_is_refused_before_anything_is_written)
{
    const char *const cases[][2] = {
        {"{\"tick\":2,", "bad: line 2, column"},
        {"[1", "'[' at line 2, column 1"},
        {"[", "bad: line 2: each line must be one whole request"},
        {"[]", "bad: line 2: expected an object"},
        {"{\"method\":\"create\"}", "tick"},
        {"{\"tick\":0,\"method\":\"create\"}", "loaded level"},
        {"{\"tick\":1.5,\"method\":\"create\"}", "bad: line 2: tick"},
        {"{\"tick\":2,\"method\":\"craete\"}", "did you mean \"create\""},
        {"{\"tick\":2,\"method\":\"create\",\"parms\":{}}", "did you mean \"params\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        scratch_write("bad", scratch_text("\xef\xbb\xbf{\"tick\":1,\"method\":\"create\"}\r\n%s\r\n", cases[i][0]));
        expect_status(WORLDD("run", "--ticks", "3", "--inputs", "bad", "--record", "r", "--state", "s"), 2,
                      cases[i][1]);
        cr_assert(!scratch_exists("r") && !scratch_exists("s"));
    }
    expect_status(WORLDD("run"), 2, "--seconds");
    expect_status(WORLDD("run", "--ticks", "1", "--seconds", "1"), 2, "--seconds");
}

Test(offline, no_output_overwrites_a_recording_or_an_input)
{
    process_result ran = record();
    const char *hashes = scratch_read("hashes", NULL);
    const char *const options[] = {"--record", "--state", "--hashes", "--events"};
    cr_assert(symlink("level.json", scratch_path("alias")) == 0);
    for (size_t i = 0; i < 4; i++) {
        expect_status(WORLDD("run", "--ticks", "1", options[i], "a.replay"), 2, "--force");
        expect_status(WORLDD("run", "level.json", "--ticks", "1", "--force", options[i], "alias"), 2, "same file");
    }
    expect_status(WORLDD("run", "--ticks", "1", "--expect", "hashes", "--hashes", "./hashes"), 2, "same file");
    expect_status(WORLDD("run", "--ticks", "1", "--hashes", "hashes", "--record", "no/folder"), 2, "no/folder");
    expect_status(WORLDD("run", "--ticks", "1", "--record", "new", "--state", "new"), 2, "same file");
    expect_status(WORLDD("replay", "a.replay", "--force", "--state", "a.replay"), 2, "same file");
    expect_status(WORLDD("info", "a.replay", "--force", "--inputs", "a.replay"), 2, "same file");
    cr_assert_str_eq(scratch_read("hashes", NULL), hashes);
    cr_assert_str_eq(WORLDD("replay", "a.replay").out, ran.out);
    expect_status(WORLDD("run", "level.json", "--ticks", "1", "--force", "--record", "a.replay"), 0, "");
    assert_contains(WORLDD("replay", "a.replay").out, "{\"tick\":1,");
}

Test(offline, a_recording_passes_through_standard_streams)
{
    write_level();
    process_result ran = expect_status(WORLDD("run", "level.json", "--ticks", "5000", "--record", "-"), 0, "");
    process_result replayed =
        process_run(&(process_def){.arguments = WORDS("replay", "-"), .input = ran.out, .input_size = ran.out_size});
    cr_assert_str_eq(expect_status(replayed, 0, "").out, ran.err);
}

Test(offline, damage_is_an_error_and_a_torn_tail_a_warning)
{
    record();
    size_t size = 0;
    char *bytes = scratch_read("a.replay", &size);
    uint64_t hash = strtoull(strstr(WORLDD("info", "a.replay").out, "\"hash\":\"") + strlen("\"hash\":\""), NULL, 16);
    size_t last_seal = 0;
    while (last_seal + 14 < size && memcmp(bytes + last_seal + 2, &hash, sizeof hash) != 0) {
        last_seal++;
    }
    scratch_write_bytes("torn", bytes, last_seal + 5);
    const char *warning = scratch_text("torn tail of 5 bytes at byte %zu", last_seal);
    assert_contains(expect_status(WORLDD("replay", "torn"), 0, warning).out, "{\"tick\":59,");
    expect_status(WORLDD("check", "torn"), 0, warning);
    bytes[last_seal + 5] ^= 1;
    scratch_write_bytes("damaged", bytes, size);
    expect_status(WORLDD("replay", "damaged"), 2, scratch_text("damaged at byte %zu", last_seal));
    expect_status(WORLDD("info", "damaged"), 2, scratch_text("damaged at byte %zu", last_seal));
    expect_status(WORLDD("replay", "level.json"), 2, "not a recording");
}

Test(offline, a_recording_with_a_damaged_signature_is_still_taken_for_one)
{
    record();
    size_t size = 0;
    char *bytes = scratch_read("a.replay", &size);
    bytes[0] ^= 1;
    scratch_write_bytes("a.replay", bytes, size);
    expect_status(WORLDD("run", "--ticks", "1", "--record", "a.replay"), 2, "--force");
    expect_status(WORLDD("diff", "a.replay", "a.replay"), 2, "lacks the signature");
    expect_status(WORLDD("convert", "a.replay", "out.json"), 2, "lacks the signature");
    expect_status(WORLDD("repair", "a.replay", "saved.replay"), 0, "has ticks 0 to 60");
    expect_status(WORLDD("run", "--ticks", "1", "--record", scratch_write("empty.replay", "")), 0, "");
}

Test(offline, whatever_leaves_out_the_inputs_after_the_last_tick_says_so)
{
    world *w = test_world(NULL);
    world_error error;
    test_create(w, "{'key':'crate'}");
    world_recorder *recorder = world_recorder_start(w, scratch_path("a.replay"), NULL, &error);
    test_step(w, 2);
    test_call(w, "delete", "{'entity':'crate'}");
    cr_assert(recorder != NULL && world_recorder_close(recorder, &error));
    test_finish(w);
    const char *note = "inputs follow the last tick";
    expect_status(WORLDD("replay", "a.replay"), 0, note);
    expect_status(WORLDD("history", "a.replay", "crate"), 0, note);
    expect_status(WORLDD("convert", "a.replay", "out.json"), 0, note);
    cr_assert_null(strstr(WORLDD("convert", "a.replay", "out.json", "--to", "1").err, note));
}

Test(offline, trying_an_unfinished_tick_adds_nothing_to_the_events)
{
    const char *plugin = built_plugin("fault-counter");
    process_result ran = WORLDD("run", "--ticks", "3", "--plugin", plugin, "--record", "a.replay", "--events", "-");
    size_t size = 0;
    const char *bytes = scratch_read("a.replay", &size);
    scratch_write_bytes("torn", bytes, size - 1);
    process_result replayed = WORLDD("replay", "torn", "--plugin", plugin, "--events", "-");
    cr_assert_str_eq(expect_status(replayed, 0, "trying tick 4").out, ran.out);
    expect_status(WORLDD("replay", "torn", "--plugin", plugin, "--events", "events"), 0, "trying tick 4");
}

Test(offline, an_interrupted_run_leaves_a_whole_recording)
{
    scratch_write("inputs", "{\"tick\":9,\"method\":\"delete\",\"params\":{\"entity\":\"nobody\"}}");
    process running = process_start(&(process_def){
        .arguments = WORDS("run", "--ticks", "1000000000", "--inputs", "inputs", "--record", "a.replay")});
    process_await_err(&running, "failed at tick 9");
    process_result stopped = expect_status(process_stop(&running, SIGINT), 128 + SIGINT, "interrupted");
    process_result replayed = WORLDD("replay", "a.replay");
    cr_assert_str_eq(replayed.err, "");
    cr_assert_str_eq(replayed.out, stopped.out);
}
