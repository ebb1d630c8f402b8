// `diff`, --trace, and what `replay` says of a divergence. The plug-in "changed" counts in twos, "probe" in ones.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <xxhash.h>

#include "tests/end_to_end/client.h"

#define RUN(...) assert_status(WORLDD("run", __VA_ARGS__), 0)

static process_result assert_status(process_result result, int status)
{
    cr_assert_eq(result.status, status, "status %d:\n%s%s", result.status, result.out, result.err);
    return result;
}

static void write_level_and_inputs(void)
{
    scratch_write("level.json", "{\"entities\":[{\"key\":\"crate\"}]}");
    for (int y = 1; y <= 2; y++) {
        scratch_write(scratch_text("%d.jsonl", y),
                      scratch_text("{\"tick\":4,\"method\":\"set\",\"params\":{\"entity\":\"crate\",\"component\":"
                                   "\"transform\",\"value\":{\"position\":[0,%d.5,0]}}}\n",
                                   y));
    }
}

Test(diff_command, names_the_input_the_tick_and_the_field)
{
    write_level_and_inputs();
    RUN("level.json", "--ticks=9", "--inputs=1.jsonl", "--record=a.replay", "--state=a.json");
    RUN("level.json", "--ticks=9", "--inputs=2.jsonl", "--record=b.replay", "--state=b.json");
    const char *out = assert_status(WORLDD("diff", "a.replay", "b.replay"), 1).out;
    assert_contains(out, "first differing input, number 1 of tick 4");
    assert_contains(out, "\n  params.value.position[1]: A 1.5, B 2.5\n");
    assert_contains(out, "at tick 4: 1\n  entity 1 (\"crate\") transform.position.y: A 1.5, B 2.5\n");

    static const char field[] =
        "[{\"entity\":1,\"key\":\"crate\",\"property\":\"transform.position.y\",\"a\":1.5,\"b\":2.5}";
    out = assert_status(WORLDD("diff", "a.replay", "b.replay", "--json"), 1).out;
    assert_contains(out, "\"tick\":4,");
    assert_contains(out, field);
    assert_contains(assert_status(WORLDD("diff", "a.json", "b.json", "--json"), 1).out, field);
    assert_contains(assert_status(WORLDD("diff", "a.json", "b.json", "--limit=1"), 1).out, "and 1 more");
    assert_status(WORLDD("diff", "a.json", "a.json"), 0);
    assert_status(WORLDD("diff", "a.replay", "a.replay"), 0);
}

Test(diff_command, names_the_lanes_of_a_declared_component_in_state_files)
{
    for (int y = 1; y <= 2; y++) {
        scratch_write("level.json", scratch_text("{\"schemas\":{\"wind\":{\"gust\":{\"type\":\"vec3\"}}},"
                                                 "\"entities\":[{\"components\":{\"wind\":{\"gust\":[0,%d,0]}}}]}",
                                                 y));
        RUN("level.json", "--ticks=0", scratch_text("--state=%d.json", y));
    }
    assert_contains(assert_status(WORLDD("diff", "1.json", "2.json"), 1).out, "entity 1 wind.gust.y: A 1, B 2\n");
}

Test(diff_command, reports_other_lengths_settings_and_first_states)
{
    write_level_and_inputs();
    RUN("--ticks=5", "--record=a.replay");
    RUN("--ticks=5", "--record=traced.replay", "--trace");
    RUN("--ticks=7", "--record=long.replay");
    RUN("--ticks=5", "--seed=3", "--record=seed.replay");
    RUN("level.json", "--ticks=5", "--record=level.replay");
    assert_status(WORLDD("diff", "a.replay", "traced.replay"), 0);
    cr_assert_str_eq(assert_status(WORLDD("diff", "a.replay", "long.replay"), 1).out,
                     "last tick: A 5, B 7\nthe inputs and hashes agree from tick 0 to 5\n");
    assert_contains(assert_status(WORLDD("diff", "a.replay", "seed.replay"), 1).out, "row 1 seed: A 1, B 3");
    assert_contains(assert_status(WORLDD("diff", "a.replay", "level.replay"), 1).out,
                    "entity 1 (\"crate\"): A absent, B {");
}

Test(diff_command, falls_back_on_a_trace_or_a_later_state_when_it_cannot_reproduce_a_run)
{
    RUN("--ticks=5", "--plugin", built_plugin("probe"), "--record=a.replay");
    RUN("--ticks=5", "--plugin", built_plugin("changed"), "--record=plain.replay");
    RUN("--ticks=5", "--plugin", built_plugin("changed"), "--record=traced.replay", "--trace");
    process_result traced = WORLDD("diff", "a.replay", "traced.replay", "--plugin", built_plugin("probe"));
    assert_contains(assert_status(traced, 1).out, "state.count: A 1, B 2\n");
    process_result plain = WORLDD("diff", "a.replay", "plain.replay", "--plugin", built_plugin("probe"));
    assert_contains(assert_status(plain, 1).out, "first differing hash, at tick 1");
    assert_contains(plain.out, "state.count: A 5, B 10\n");
    process_result without = assert_status(WORLDD("diff", "a.replay", "plain.replay"), 1);
    assert_contains(without.err, "needs the plug-in \"probe\"");
    assert_contains(without.out, "state.count: A 5, B 10\n");
}

Test(diff_command, a_missing_plug_in_is_an_error_if_the_files_hold_no_state_in_common)
{
    RUN("--ticks=5", "--plugin", built_plugin("probe"), "--record=a.replay");
    RUN("--ticks=7", "--plugin", built_plugin("changed"), "--record=b.replay");
    process_result without = assert_status(WORLDD("diff", "a.replay", "b.replay"), 2);
    assert_contains(without.err, "needs the plug-in \"probe\"");
    cr_assert_str_empty(without.out);
    assert_status(WORLDD("diff", "a.replay", "a.replay"), 0);
    assert_contains(assert_status(WORLDD("check", "a.replay"), 2).err, "needs the plug-in \"probe\"");
    assert_contains(assert_status(WORLDD("history", "a.replay", "crate"), 2).err, "needs the plug-in \"probe\"");
}

Test(trace, replay_names_the_field_at_the_tick_or_else_at_the_next_recorded_state)
{
    const char *const cases[][3] = {
        {"--trace", "--ticks=100", "state.count: recorded 1, replayed 2"},
        {"--force", "--ticks=100", "state.count: recorded 60, replayed 120"},
        {"--force", "--ticks=7", "state.count: recorded 7, replayed 14"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        RUN(cases[i][0], cases[i][1], "--rate=1", "--plugin", built_plugin("probe"), "--record=a.replay");
        assert_status(WORLDD("replay", "a.replay", "--plugin", built_plugin("probe")), 0);
        process_result replay = assert_status(WORLDD("replay", "a.replay", "--plugin", built_plugin("changed")), 1);
        assert_contains(replay.err, "diverged at tick 1:");
        assert_contains(replay.err, cases[i][2]);
        assert_contains(replay.out, "{\"tick\":1,");
    }
    assert_contains(assert_status(WORLDD("run", "--ticks=1", "--trace"), 2).err, "needs --record");
    assert_contains(assert_status(WORLDD("serve", "--no-record", "--trace"), 2).err, "cannot be used with");
}

// Steps a paused daemon, and stops it with an input that is in no tick.
static void serve_two_ticks(const char *option)
{
    process daemon =
        process_start(&(process_def){.arguments = WORDS("serve", "--paused", "--resume", "--listen=127.0.0.1:0", option,
                                                        "--plugin", built_plugin("probe"))});
    const char *line = process_await_out(&daemon, "127.0.0.1:");
    const char *address = scratch_text("--connect=%.*s", (int)strcspn(line, "\n"), line);
    assert_status(WORLDD("call", "step", "{\"ticks\":2}", address), 0);
    assert_status(WORLDD("call", "create", "{}", address), 0);
    assert_status(process_stop(&daemon, SIGTERM), 0);
}

Test(trace, a_daemon_traces_across_a_resume)
{
    serve_two_ticks("--trace");
    serve_two_ticks("--trace");
    scratch_write("in.jsonl", "{\"tick\":3,\"method\":\"create\",\"params\":{}}\n"
                              "{\"tick\":4,\"method\":\"create\",\"params\":{}}\n");
    RUN("--ticks=4", "--inputs=in.jsonl", "--plugin", built_plugin("probe"), "--record=b.replay", "--trace");
    process_result diff = assert_status(WORLDD("diff", "worldd-data/main/latest", "b.replay"), 1);
    assert_contains(diff.out, "at tick 4: 1\n  entity 2: A absent, B {}\n");
    cr_assert_str_empty(diff.err, "with both traced, no plug-in is needed: %s", diff.err);
}

Test(trace, a_last_state_that_follows_inputs_is_compared_after_them)
{
    serve_two_ticks("--fsync=second");
    process_result replay = WORLDD("replay", "worldd-data/main/latest", "--plugin", built_plugin("changed"));
    assert_contains(assert_status(replay, 1).err, "at tick 2, the next whose state was recorded: 1 ");
}

static void write_with_version(const char *name, size_t offset)
{
    size_t size = 0;
    char *bytes = scratch_read("a.replay", &size);
    bytes[offset] = 99;
    uint32_t checksum = (uint32_t)XXH3_64bits(bytes, 24);
    memcpy(bytes + 24, &checksum, sizeof checksum);
    scratch_write_bytes(name, bytes, size);
}

Test(diff_command, every_reader_says_what_is_wrong_with_a_file)
{
    RUN("--ticks=2", "--record=a.replay", "--state=a.json");
    write_with_version("format.replay", 8);
    write_with_version("rules.replay", 12);
    scratch_write("text.replay", "hello, and nothing more than that\n");
    const char *const cases[][2] = {
        {"format.replay", "format version 99"}, {"rules.replay", "rules version 99"}, {"text.replay", "not a"}};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const char *file = cases[i][0];
        process_result results[] = {WORLDD("replay", file),
                                    WORLDD("info", file),
                                    WORLDD("diff", "a.replay", file),
                                    WORLDD("diff", file, "a.replay"),
                                    WORLDD("check", file),
                                    WORLDD("history", file, "crate"),
                                    WORLDD("serve", "--listen=127.0.0.1:0", scratch_text("--resume=%s", file))};
        for (size_t tool = 0; tool < WORLD_COUNT(results); tool++) {
            assert_contains(assert_status(results[tool], 2).err, cases[i][1]);
            assert_contains(results[tool].err, file);
        }
    }
    scratch_write("text", "hello\n");
    assert_contains(assert_status(WORLDD("diff", "a.json", "text"), 2).err, "neither a recording nor a state");
    assert_status(WORLDD("diff", "a.json", "a.replay"), 2);
}
