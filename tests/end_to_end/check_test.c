// `worldd check`, on plug-ins with planted faults and on sound levels.

#include <criterion/criterion.h>
#include <string.h>

#include "tests/end_to_end/process.h"

static const char gauge_level[] =
    "{\"version\":1,\"entities\":[{\"key\":\"floor\"},{\"key\":\"crate\",\"transform\":{\"position\":[1,2,3]},"
    "\"components\":{\"gauge\":{},\"behaviours\":[{\"name\":\"meter\"}]}}]}";

static const char plain_level[] = "{\"version\":1,\"entities\":[{\"key\":\"rock\"}]}";

static process_result check_gauge(const char *plugin)
{
    scratch_write("gauge.json", gauge_level);
    return WORLDD("check", "gauge.json", "--ticks=40", "--json", "--plugin", plugin);
}

static process_result assert_meter_is_caught(const char *plugin)
{
    process_result run = check_gauge(plugin);
    cr_assert_eq(run.status, 1, "%s%s", run.out, run.err);
    assert_contains(run.out, "\"outcome\":\"differed\",\"tick\":25,");
    assert_contains(run.out, "\"entity\":2,\"entityName\":\"crate\",\"property\":\"gauge.level\"");
    assert_contains(run.out, "\"writer\":\"behaviour \\\"meter\\\" (update)\"");
    return run;
}

Test(check, catches_a_static_counter)
{
    // The first run counts ticks 25 to 40, so the second goes on from 17.
    process_result run = assert_meter_is_caught(built_plugin("fault-counter"));
    assert_contains(run.out, "\"way\":\"twice\"");
    assert_contains(run.out, "\"expected\":1,\"actual\":17,");
}

Test(check, reports_a_failure_as_the_page_on_ci_shows)
{
    scratch_write("gauge.json", gauge_level);
    process_result run = WORLDD("check", "gauge.json", "--ticks=40", "--plugin", built_plugin("fault-counter"));
    cr_assert_eq(run.status, 1, "%s%s", run.out, run.err);
    assert_contains(run.out, "FAIL");
    const char *page = scratch_read(SOURCE_ROOT "/docs/ci.md", NULL);
    for (const char *line = run.out; *line != 0; line = strchr(line, '\n') + 1) {
        assert_contains(page, scratch_text("\n    %.*s\n", (int)strcspn(line, "\n"), line));
    }
}

Test(check, catches_a_fault_that_never_happens_again)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-once")).out, "\"expected\":1,\"actual\":0,");
}

Test(check, catches_a_clock_that_counts_whole_seconds)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-clock")).err, "imports time, and a clock");
}

Test(check, catches_rand)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-rand")).err, "imports rand, whose");
}

Test(check, catches_an_order_taken_from_addresses)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-addresses")).out, "address");
}

// AddressSanitizer has a heap and a stack of its own, which a check cannot shuffle or fill.
#ifndef __SANITIZE_ADDRESS__
Test(check, catches_a_sort_by_address)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-sorted")).out, "address");
}

Test(check, catches_an_uninitialised_float_on_the_heap)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-heap")).out, "uninitialised memory");
}

Test(check, catches_an_uninitialised_float_on_the_stack)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-stack")).out, "uninitialised memory");
}
#endif

Test(check, catches_state_kept_outside_the_world)
{
    process_result run = assert_meter_is_caught(built_plugin("fault-outside"));
    assert_contains(run.out, "\"way\":\"restored\"");
    assert_contains(run.out, "\"expected\":1,\"actual\":0,");
}

Test(check, catches_a_cache_that_outlasts_a_rollback)
{
    assert_contains(assert_meter_is_caught(built_plugin("fault-undone")).out, "\"way\":\"rolled-back\"");
}

Test(check, gives_up_on_a_tick_that_never_ends_and_goes_on_to_the_next_file)
{
    scratch_write("gauge.json", gauge_level);
    scratch_write("plain.json", plain_level);
    process_result run = WORLDD("check", "gauge.json", "plain.json", "--ticks=30", "--timeout=600", "--plugin",
                                built_plugin("fault-hang"));
    cr_assert_eq(run.status, 1, "%s%s", run.out, run.err);
    assert_contains(run.out, "FAIL gauge.json: tick 25 fails in a plain run\n  cause:    it was not finished after 600 "
                             "s, in behaviour \"meter\" (update);");
    assert_contains(run.err, "1 of 2 files passed");
}

Test(check, catches_a_write_that_skips_the_page_stamp)
{
    scratch_write("gauge.json", gauge_level);
    process_result run = WORLDD("check", "gauge.json", "--plugin", built_plugin("fault-stamp"));
    cr_assert_eq(run.status, 1, "%s", run.err);
    assert_contains(run.out, "FAIL gauge.json: tick 25 differs with every page hashed\n"
                             "  entity:   2 (\"crate\")\n"
                             "  property: transform.position\n"
                             "  expected: [1,2,3]\n"
                             "  actual:   [1,3,3]\n"
                             "  writer:   system \"nudge\"\n"
                             "  hint:     a write skipped its page's stamp");
}

Test(check, passes_a_sound_plugin_with_the_hash_that_run_gives)
{
    process_result check = check_gauge(built_plugin("fault-none"));
    cr_assert_eq(check.status, 0, "%s", check.out);
    cr_assert_str_empty(check.err);
    process_result run = WORLDD("run", "gauge.json", "--ticks=40", "--plugin", built_plugin("fault-none"));
    assert_contains(check.out, scratch_text("%.35s", run.out + 1));
}

Test(check, warns_of_inexact_imports_and_still_passes)
{
    process_result run = check_gauge(built_plugin("fault-libm"));
    cr_assert_eq(run.status, 0, "%s", run.out);
    assert_contains(run.err, "sinf, ");
    assert_contains(run.err, "pow, ");
}

Test(check, fails_for_warnings_only_if_it_is_strict_and_there_are_some)
{
    scratch_write("gauge.json", gauge_level);
    process_result run =
        WORLDD("check", "gauge.json", "--ticks=2", "--strict", "--junit=a.xml", "--plugin", built_plugin("fault-libm"));
    cr_assert_eq(run.status, 1, "%s%s", run.out, run.err);
    assert_contains(run.out, "FAIL gauge.json: the check is strict, and has warnings\n  cause: ");
    assert_contains(run.out, "sinf, ");
    assert_contains(scratch_read("a.xml", NULL), "failures=\"1\" errors=\"0\"");
    assert_contains(scratch_read("a.xml", NULL), "<failure type=\"warned\"");

    run = WORLDD("check", "gauge.json", "--ticks=2", "--strict", "--plugin", built_plugin("fault-none"));
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
}

Test(check, passes_physics_and_scripts_with_inputs)
{
    scratch_write(
        "yard.json",
        "{\"version\":1,\"entities\":["
        "{\"key\":\"floor\",\"transform\":{\"scale\":[20,1,20]},\"components\":{\"physics\":{\"collider\":{}}}},"
        "{\"key\":\"low\",\"transform\":{\"position\":[0,1.2,0]},"
        "\"components\":{\"physics\":{\"rigidbody\":{},\"collider\":{}}}},"
        "{\"key\":\"high\",\"transform\":{\"position\":[0.4,2.4,0]},"
        "\"components\":{\"physics\":{\"rigidbody\":{},\"collider\":{\"shape\":\"sphere\"}}}}"
#ifdef WITH_LUA
        ",{\"components\":{\"script\":{\"name\":\"bob\"}}}],\"scripts\":{\"bob\":{\"source\":\"return { "
        "state = { age = 0.0 }, update = function(self, dt) self.state.age = self.state.age + dt "
        "self.entity:set_position(math.random(), math.sin(self.state.age), 0) end }\"}}}"
#else
        "]}"
#endif
    );
    scratch_write("inputs.jsonl", "{\"tick\":45,\"method\":\"delete\",\"params\":{\"entity\":\"low\"}}\n");
    process_result run = WORLDD("run", "yard.json", "--seconds=2", "--rate=30", "--seed=7", "--inputs=inputs.jsonl",
                                "--record=a.replay");
    cr_assert_eq(run.status, 0, "%s", run.err);
    process_result check =
        WORLDD("check", "yard.json", "a.replay", "--seconds=2", "--rate=30", "--seed=7", "--inputs=inputs.jsonl");
    cr_assert_eq(check.status, 0, "%s%s", check.out, check.err);
    cr_assert_str_eq(check.err, "worldd: 2 of 2 files passed\n");
    const char *ending = scratch_text("the same in every way to tick 60, with hash %.16s", strstr(run.out, "hash") + 7);
    cr_assert_str_eq(check.out, scratch_text("ok   yard.json: %s\nok   a.replay: %s\n", ending, ending));
}

Test(check, compares_a_recording_with_its_own_hashes)
{
    scratch_write("gauge.json", gauge_level);
    WORLDD("run", "gauge.json", "--ticks=40", "--record=a.replay", "--plugin", built_plugin("fault-outside"));
    process_result changed = WORLDD("check", "a.replay", "--plugin", built_plugin("fault-none"));
    cr_assert_eq(changed.status, 1, "%s", changed.err);
    assert_contains(changed.out, "a.replay: tick 25 differs against the recorded hashes");
    assert_contains(changed.out, "gauge.");

    process_result same = WORLDD("check", "a.replay", "--plugin", built_plugin("fault-outside"));
    assert_contains(same.out, "a.replay: tick 25 differs when restored");

    process_result missing = WORLDD("check", "a.replay");
    cr_assert_eq(missing.status, 2);
    assert_contains(missing.err, "needs the plug-in \"faulty\"");
}

Test(check, goes_on_past_a_crash_and_an_unreadable_file_and_reports_all_as_junit)
{
    scratch_write("gauge.json", gauge_level);
    scratch_write("a<&\"\x01\xff.json", plain_level);
    process_result run = WORLDD("check", "gauge.json", "absent.json", "a<&\"\x01\xff.json", "--ticks=30",
                                "--junit=report.xml", "--plugin", built_plugin("fault-crash"));
    cr_assert_eq(run.status, 2, "%s", run.err);
    assert_contains(run.out, "FAIL gauge.json: tick 25 fails in a plain run\n  cause:    the process died of signal 6");
    assert_contains(run.out, "), in behaviour \"meter\" (update)\n");
    assert_contains(run.err, "absent.json: ");
    assert_contains(run.err, "1 of 3 files passed");

    const char *xml = scratch_read("report.xml", NULL);
    assert_contains(xml, "tests=\"3\" failures=\"1\" errors=\"1\"");
    assert_contains(xml, "<failure type=\"crashed\" message=\"gauge.json: tick 25 fails in a plain run\">");
    assert_contains(xml, "<error type=\"unusable\" message=\"absent.json: ");
    assert_contains(xml, "name=\"a&#60;&#38;&#34;??.json\"");
}

Test(check, refuses_a_stream_and_a_report_over_an_input)
{
    process_result stream = WORLDD("check", "-");
    cr_assert_eq(stream.status, 2);
    assert_contains(stream.err, "save it to a file first");

    scratch_write("a.json", plain_level);
    cr_assert_eq(WORLDD("check", "a.json", "--junit=a.json").status, 2);
    cr_assert_str_eq(scratch_read("a.json", NULL), plain_level);
}

Test(check, takes_the_options_of_run_for_one_level)
{
    scratch_write("a.json", "{\"entities\":[{\"components\":{\"velocity\":{\"linear\":[1,0,0]}}}]}");
    cr_assert_eq(WORLDD("run", "a.json", "--ticks=30", "--hashes=run.txt", "--state=run.json").status, 0);
    process_result same = WORLDD("check", "a.json", "--seconds=0.5", "--expect=run.txt", "--hashes=check.txt",
                                 "--state=check.json", "--record=a.replay", "--trace");
    cr_assert_eq(same.status, 0, "%s", same.err);
    cr_assert_eq(strchr(same.out, '\n')[1], 0, "%s", same.out);
    cr_assert_str_eq(scratch_read("check.txt", NULL), scratch_read("run.txt", NULL));
    cr_assert_str_eq(scratch_read("check.json", NULL), scratch_read("run.json", NULL));
    assert_contains(WORLDD("replay", "a.replay").out, "{\"tick\":30,");

    scratch_write("nudge.jsonl", "{\"tick\":7,\"method\":\"create\"}\n");
    process_result other =
        WORLDD("check", "a.json", "--ticks=30", "--inputs=nudge.jsonl", "--expect=run.txt", "--junit=report.xml");
    cr_assert_eq(other.status, 1, "%s", other.err);
    assert_contains(other.out, "FAIL run.txt: diverged at tick 7:");
    assert_contains(scratch_read("report.xml", NULL), "failures=\"1\"");

    cr_assert_eq(WORLDD("check", "a.json", "--ticks=1", "--expect=absent.txt").status, 2);
    assert_contains(WORLDD("check", "a.json", "a.json", "--expect=run.txt").err, "--expect: is for one level");
    assert_contains(WORLDD("check", "a.replay", "--hashes=b.txt").err, "is a recording, not a level");
    assert_contains(WORLDD("check", "a.json", "--state=-").err, "--state: a check needs a file");
}
