// `convert`, as a user types it.

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "tests/end_to_end/process.h"

static const char level[] = "{\"entities\":[{\"key\":\"ball\",\"components\":{\"velocity\":{\"linear\":[1,0,0]}}}],"
                            "\"settings\":{\"rate\":4}}";

static process_result expect(int status, process_result result)
{
    cr_assert_eq(result.status, status, "status %d:\n%s", result.status, result.err);
    return result;
}

static void record(void)
{
    scratch_write("level.json", level);
    scratch_write("inputs", "{\"tick\":6,\"method\":\"startTimer\",\"params\":{\"ticks\":99,\"event\":\"ring\"}}");
    expect(0, WORLDD("run", "level.json", "--ticks", "8", "--inputs", "inputs", "--record", "run.replay"));
}

Test(convert, writes_an_indented_level_with_the_same_hash)
{
    scratch_write("level.json", level);
    cr_assert_str_empty(expect(0, WORLDD("convert", "level.json", "out.json")).err);
    assert_contains(
        scratch_read("out.json", NULL),
        "\n  \"entities\": [{\"key\": \"ball\", \"components\": {\"velocity\": {\"linear\": [1, 0, 0]}}}]\n}\n");
    cr_assert_str_eq(expect(0, WORLDD("run", "out.json", "--ticks", "5")).out,
                     WORLDD("run", "level.json", "--ticks", "5").out);
    cr_assert_str_eq(expect(0, WORLDD("convert", "out.json", "-")).out, scratch_read("out.json", NULL));
}

Test(convert, writes_a_recording_at_a_tick_or_at_its_end)
{
    record();
    process_result early = expect(0, WORLDD("convert", "run.replay", "-", "--to", "2"));
    assert_contains(early.out, "\"position\": [0.5, 0, 0]");
    cr_assert_str_empty(early.err);
    process_result last = expect(0, WORLDD("convert", "run.replay", "-"));
    assert_contains(last.out, "\"position\": [2, 0, 0]");
    assert_contains(last.err, "a level cannot hold timers: 1 left out");
    assert_contains(expect(2, WORLDD("convert", "run.replay", "-", "--to", "9")).err, "holds ticks 0 to 8");
    assert_contains(expect(2, WORLDD("convert", "level.json", "-", "--to", "1")).err, "only a recording has ticks");
}

Test(convert, the_output_needs_no_other_file)
{
    scratch_folder("source");
    scratch_write("source/a.txt", "first");
    scratch_write("source/b.txt", "second");
    scratch_write("source/level.json", "{\"assets\":{\"a\":\"a.txt\",\"b\":{\"path\":\"b.txt\",\"priority\":\"lazy\"},"
                                       "\"c\":{\"path\":\"c.txt\",\"priority\":\"lazy\"}}}");
    assert_contains(expect(0, WORLDD("convert", "source/level.json", "out.json")).err, "\"c\" stays a path");
    const char *state = expect(0, WORLDD("run", "out.json", "--ticks", "0", "--state", "-")).out;
    assert_contains(state, "\"data\":\"first\"");
    assert_contains(state, "\"data\":\"second\"");
    cr_assert_str_eq(WORLDD("convert", "out.json", "-").out, scratch_read("out.json", NULL));
}

Test(convert, a_refusal_leaves_every_file_as_it_was)
{
    record();
    cr_assert_eq(symlink("level.json", scratch_path("link.json")), 0);
    scratch_write("bad.json", "{\"entities\":[{\"parent\":\"nobody\"}]}");
    assert_contains(expect(2, WORLDD("convert", "level.json", "link.json")).err, "the same file");
    assert_contains(expect(2, WORLDD("convert", "level.json", "run.replay")).err, "is a recording");
    assert_contains(expect(2, WORLDD("convert", "bad.json", "level.json")).err, "nobody");
    assert_contains(expect(2, WORLDD("convert", "level.json", "out.glb")).err, "cannot be written");
    assert_contains(expect(2, WORLDD("convert", "level.json", "no/out.json")).err, "no/out.json: cannot write it");
    cr_assert_str_eq(scratch_read("level.json", NULL), level);
    expect(0, WORLDD("replay", "run.replay"));
}

Test(convert, rig_keeps_unknown_components_and_what_only_a_native_level_has)
{
    scratch_write("in.rig",
                  "{\"rig\":\"0.26.0\",\"entities\":[{\"id\":\"a\",\"components\":{\"x.my.data\":{\"n\":7}}}]}");
    assert_contains(expect(0, WORLDD("convert", "in.rig", "-", "--format", "rig")).out, "\"x.my.data\": {\"n\": 7}");

    scratch_folder("source");
    scratch_write("source/a.txt", "words");
    scratch_write("source/level.json",
                  "{\"assets\":{\"a\":\"a.txt\"},\"resources\":{\"materials\":{\"spare\":{\"opacity\":0.5}}},"
                  "\"entities\":[{\"key\":\"box\",\"kind\":\"cube\",\"params\":{\"material\":\"spare\"}}]}");
    expect(0, WORLDD("convert", "source/level.json", "out.rig"));
    assert_contains(scratch_read("out.rig", NULL), "\"rig\": \"0.26.0\"");
    const char *back = expect(0, WORLDD("convert", "out.rig", "-")).out;
    assert_contains(back, "\"data\": \"words\"");
    assert_contains(back, "\"spare\": {\"opacity\": 0.5}");
    assert_contains(back, "\"material\": {\"name\": \"spare\"}");
}
