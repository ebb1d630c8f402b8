// The second promise of docs/compatibility.md: what each release stored under replays/golden still gives its hashes.

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

#include "replays/format.h"
#include "tests/end_to_end/client.h"
#include "tests/support.h"

#define GOLDEN SOURCE_ROOT "/replays/golden/"
#define ADVICE "\nWhat a release stored must go on giving its hashes; see docs/compatibility.md."

// A line of a release's expected.txt.
typedef struct stored {
    const char *release, *name, *path;
    const char *tick, *hash;
} stored;

static bool can_run(const char *name)
{
#ifdef WITH_LUA
    return true;
#else
    return !world_pattern_matches("lua.*", name);
#endif
}

// Visits the files of every release whose names match one of the patterns.
static void each_stored(const char *const *patterns, void (*visit)(const stored *file))
{
    glob_t lists;
    cr_assert_eq(glob(GOLDEN "*/expected.txt", 0, NULL, &lists), 0);
    size_t visited = 0;
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        const char *list = lists.gl_pathv[i];
        stored file = {.release = scratch_text("%.*s", (int)(strrchr(list, '/') - list), list)};
        char *rest = scratch_read(list, NULL);
        while ((file.name = strtok_r(rest, " \n", &rest)) != NULL) {
            file.path = scratch_text("%s/%s", file.release, file.name);
            file.tick = strtok_r(rest, " \n", &rest);
            file.hash = strtok_r(rest, " \n", &rest);
            for (const char *const *pattern = patterns; *pattern != NULL; pattern++) {
                if (world_pattern_matches(*pattern, file.name) && can_run(file.name)) {
                    visit(&file);
                    visited++;
                }
            }
        }
    }
    globfree(&lists);
    cr_assert_gt(visited, 0);
}

static void assert_ends_as_expected(const stored *file, process_result ran)
{
    const char *ending = scratch_text("{\"tick\":%s,\"hash\":\"%s\"", file->tick, file->hash);
    cr_assert(ran.status == 0 && strstr(ran.out, ending) != NULL, "%s should come to %s, not %s%s" ADVICE, file->path,
              file->hash, ran.out, ran.err);
}

static void replay(const stored *file)
{
    assert_ends_as_expected(file, WORLDD("replay", file->path));
    assert_ends_as_expected(file, WORLDD("replay", file->path, "--portable"));
    assert_ends_as_expected(file, WORLDD("replay", file->path, "--to", file->tick));
}

Test(golden, recordings_replay)
{
    each_stored(WORDS("*.replay", "data/*"), replay);
}

static void resume(const stored *file)
{
    const char *copy = scratch_text("data-%s", file->hash);
    const char *original = scratch_text("%s/data", file->release);
    cr_assert_eq(process_run(&(process_def){.program = "cp", .arguments = WORDS("-RP", original, copy)}).status, 0);
    cr_assert_eq(process_run(&(process_def){.program = "chmod", .arguments = WORDS("-R", "u+w", copy)}).status, 0);
    served daemon = SERVE("--resume", "--paused", "--data", copy);
    client *peer = client_connect(&daemon);
    cr_assert_str_eq(text_at(client_call(peer, "status", NULL), "hash"), file->hash, "%s" ADVICE, file->path);
    const char *later = text_at(client_call(peer, "step", "{'ticks':5}"), "hash");
    client_call(peer, "shutdown", NULL);
    client_close(peer);
    cr_assert_eq(process_wait(&daemon.process).status, 0);
    assert_contains(WORLDD("replay", scratch_text("%s/main", copy)).out, later);
}

Test(golden, a_data_folder_resumes)
{
    each_stored(WORDS("data/main"), resume);
}

// The rules that a release's files were made under.
static uint32_t rules_of(const stored *file)
{
    world_error error;
    world_replay *opened = world_replay_open(scratch_text("%s/data/main", file->release), &error);
    cr_assert_not_null(opened, "%s", error.message);
    uint32_t rules = world_replay_describe(opened)->rules;
    world_replay_close(opened);
    return rules;
}

static void run_native(const stored *file)
{
    assert_ends_as_expected(file, WORLDD("run", file->path, "--ticks", file->tick));
}

static void run_imported(const stored *file)
{
    const char *rules = scratch_text("%" PRIu32, rules_of(file));
    assert_ends_as_expected(file, WORLDD("run", file->path, "--ticks", file->tick, "--rules", rules));
}

Test(golden, levels_run)
{
    each_stored(WORDS("*.json"), run_native);
    each_stored(WORDS("*.gltf", "*.iwsdk", "*.rig"), run_imported);
}

// The expected hash is from a run that never stopped.
static void restore_and_go_on(const stored *file)
{
    size_t size = 0;
    const char *bytes = scratch_read(file->path, &size);
    world_error error;
    world_snapshot *snapshot = world_snapshot_decode(bytes, size, &error);
    cr_assert_not_null(snapshot, "%s: %s" ADVICE, file->path, error.message);
    world *w = test_world(NULL);
    assert_ok(w, world_restore(w, snapshot));
    world_snapshot_release(snapshot);
    cr_assert_eq(world_rules(w), rules_of(file));
    while (world_tick(w) < strtoull(file->tick, NULL, 10)) {
        assert_ok(w, world_step(w));
    }
    cr_assert_str_eq(scratch_text("%016" PRIx64, world_hash(w)), file->hash, "%s went another way." ADVICE, file->path);
    test_finish(w);
}

Test(golden, snapshots_restore_and_go_on)
{
    each_stored(WORDS("*.snapshot"), restore_and_go_on);
}

// Whether some file that matches begins with these bytes.
static bool any_begins(const char *pattern, const void *head, size_t head_size)
{
    glob_t files;
    bool found = false;
    cr_assert_eq(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        size_t size = 0;
        const char *bytes = scratch_read(files.gl_pathv[i], &size);
        found |= size >= head_size && memcmp(bytes, head, head_size) == 0;
    }
    globfree(&files);
    return found;
}

Test(golden, there_is_a_file_of_each_version_that_this_build_writes)
{
    static const char advice[] = "a version has risen, so run scripts/record-golden for the coming release";
    world_buffer head = {0};
    format_put_preamble(&head, (format_preamble){WORLD_RECORDING_FORMAT, WORLD_RULES});
    cr_assert(any_begins(GOLDEN "*/*.replay", head.bytes, FORMAT_MAGIC_BYTES + 2 * sizeof(uint32_t)), "%s", advice);

    world *w = test_world(NULL);
    world_snapshot *snapshot = world_snapshot_take(w);
    head.size = 0;
    world_snapshot_encode(snapshot, &head);
    cr_assert(any_begins(GOLDEN "*/*.snapshot", head.bytes, strlen("WSNP") + 1), "%s", advice);
    world_snapshot_release(snapshot);
    world_buffer_free(&head);
    test_finish(w);

    const char *level = scratch_text("{\n  \"version\": %d,", WORLD_LEVEL_VERSION);
    cr_assert(any_begins(GOLDEN "*/*.json", level, strlen(level)), "%s", advice);
}

Test(golden, the_daemons_parts_hold_every_kind_of_record)
{
    glob_t parts;
    bool seen[UINT8_MAX + 1] = {0};
    cr_assert_eq(glob(GOLDEN "*/data/main/*.replay", 0, NULL, &parts), 0);
    cr_assert_gt(parts.gl_pathc, 1);
    for (size_t i = 0; i < parts.gl_pathc; i++) {
        size_t size = 0;
        const uint8_t *bytes = (const uint8_t *)scratch_read(parts.gl_pathv[i], &size);
        for (size_t at = FORMAT_PREAMBLE_BYTES; at < size;) {
            bytes_reader rest = {bytes + at + 1, bytes + size};
            uint64_t payload_bytes = bytes_take_varint(&rest);
            seen[bytes[at]] = true;
            at = (size_t)(rest.at - bytes) + payload_bytes + FORMAT_CHECKSUM_BYTES;
        }
    }
    globfree(&parts);
    for (int kind = RECORD_HEADER; kind < RECORD_KINDS_END; kind++) {
        cr_assert(seen[kind], "no golden recording has a record of kind %d", kind);
    }
}
