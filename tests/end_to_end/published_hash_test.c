// docs/hash.md against scripts/hash-snapshot, which was written from it, and both against the program.

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "tests/end_to_end/process.h"

static const char *hashes_by_script(const char *path)
{
    process_result script =
        process_run(&(process_def){.program = SOURCE_ROOT "/scripts/hash-snapshot", .arguments = WORDS(path)});
    cr_assert_eq(script.status, 0, "%s", script.err);
    return script.out;
}

static void assert_page_has_hash(const char *line)
{
    cr_assert_eq(strlen(line), 17, "%s", line);
    assert_contains(scratch_read(SOURCE_ROOT "/docs/hash.md", NULL), scratch_text("has the hash `%.16s`", line));
}

Test(published_hash, the_snapshot_on_the_page_has_the_hash_on_the_page)
{
    const char *text = strstr(scratch_read(SOURCE_ROOT "/docs/hash.md", NULL), "57534e50");
    cr_assert_not_null(text);
    unsigned char bytes[256];
    size_t size = 0;
    for (const char *end = strstr(text, "\n\n"); text < end && size < sizeof bytes; text += 2) {
        text += strspn(text, " \n");
        bytes[size++] = (unsigned char)strtoul(scratch_text("%.2s", text), NULL, 16);
    }
    assert_page_has_hash(hashes_by_script(scratch_write_bytes("snapshot", bytes, size)));
}

Test(published_hash, an_empty_world_has_the_hash_on_the_page)
{
    process_result run = WORLDD("run", "--ticks=0", "--record=empty.replay");
    const char *line = scratch_text("%.17s", hashes_by_script("empty.replay"));
    assert_page_has_hash(line);
    assert_contains(run.out, scratch_text("%.16s", line));
}

static void assert_golden(const char *name)
{
    const char *path = scratch_text(SOURCE_ROOT "/replays/golden/0.1.0/%s.replay", name);
    process_result replay = WORLDD("replay", path, "--hashes=hashes");
    cr_assert_eq(replay.status, 0, "%s", replay.err);

    const char *hashes = scratch_read("hashes", NULL);
    const char *last = strrchr(hashes, ' ') + 1;
    cr_assert_str_eq(hashes_by_script(path), scratch_text("%.17s%s", hashes + strlen("0 "), last));
}

Test(published_hash, the_states_in_the_golden_recordings_have_the_hashes_that_the_page_defines)
{
    assert_golden("hierarchy");
    assert_golden("animation");
    assert_golden("physics");
    assert_golden("characters");
#ifdef WITH_LUA
    assert_golden("lua");
#endif
}
