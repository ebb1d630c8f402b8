// --plugin: real libraries in the real program.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <xxhash.h>

#include "tests/end_to_end/client.h"

static const char orchard_level[] = SOURCE_ROOT "/examples/plugin/level.json";
static const char latest[] = "worldd-data/main/latest";

static void assert_refused(process_result result, const char *cause)
{
    cr_assert_eq(result.status, 2, "%s", result.err);
    cr_assert_str_empty(result.out);
    assert_contains(result.err, cause);
}

// Returns the closing line.
static const char *record_probe(void)
{
    process_result run = WORLDD("run", "--ticks=5", "--plugin", built_plugin("probe"), "--record", "a.replay");
    cr_assert_eq(run.status, 0, "%s", run.err);
    return run.out;
}

Test(plugin_option, names_the_file_and_what_is_wrong_with_it)
{
    size_t size = 0;
    const char *library = scratch_read(built_plugin("probe"), &size);
    const char *const cases[][2] = {
        {"absent.so", "no such file"},
        {scratch_folder("folder.so"), "folder"},
        {scratch_write("empty.so", ""), "is not a shared library"},
        {SOURCE_ROOT "/examples/plugin/orchard.c", "is not a shared library"},
        {scratch_write_bytes("half.so", library, size / 2), "is cut short"},
        {built_plugin("no-entry"), "is a library but no plug-in"},
        {built_plugin("other-abi"), "was built for plug-in ABI"},
        {built_plugin("unresolved"), "world_function_of_a_later_release"},
        {built_plugin("rounds-up"), "round differently"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        process_result run = WORLDD("run", "--ticks=1", "--plugin", cases[i][0], "--record", "a.replay");
        assert_refused(run, cases[i][1]);
        assert_contains(run.err, strrchr(scratch_text("/%s", cases[i][0]), '/') + 1);
        cr_assert_not(scratch_exists("a.replay"));
    }
}

Test(plugin_option, refuses_names_that_are_taken)
{
    assert_refused(WORLDD("run", "--ticks=1", "--plugin", built_plugin("takes-create")),
                   "\"probe\" failed to install: there is already a command named \"create\"");
    assert_refused(WORLDD("run", "--ticks=1", "--plugin", built_plugin("takes-status")), "a method of the daemon");
    assert_refused(WORLDD("run", "--ticks=1", "--plugin", built_plugin("probe"), "--plugin", built_plugin("changed")),
                   "\"probe\" is given twice");
}

Test(plugin_option, finds_a_bare_name_in_the_current_folder_and_never_overwrites_it)
{
    size_t size = 0;
    const char *library = scratch_read(built_plugin("probe"), &size);
    scratch_write_bytes("my game.so", library, size);
    assert_refused(WORLDD("run", "--ticks=1", "--plugin", "my game.so", "--state", "./my game.so"), "the same file");
    assert_refused(WORLDD("run", "--ticks=1", "--plugin", "my game.so", "--record", "my game.so", "--force"),
                   "the same file");
    cr_assert_str_eq(WORLDD("run", "--ticks=5", "--plugin", "my game.so").out, record_probe());
}

Test(plugin_option, gives_one_hash_in_any_order_and_from_the_environment)
{
    const char *probe = built_plugin("probe");
    const char *second = built_plugin("second");
    const char *both = WORLDD("run", "--ticks=5", "--plugin", probe, "--plugin", second).out;
    cr_assert_str_neq(both, record_probe());
    cr_assert_str_eq(both, WORLDD("run", "--ticks=5", "--plugin", second, "--plugin", probe).out);

    served daemon = served_start(&(process_def){
        .arguments = WORDS("--paused", "--no-record"),
        .environment = WORDS(scratch_text("WORLDD_PLUGIN=%s:%s", second, probe)),
    });
    assert_contains(both, text_at(client_call(client_connect(&daemon), "step", "{'ticks':5}"), "hash"));
}

Test(plugin_recording, names_each_plugin_with_the_digest_of_its_file)
{
    record_probe();
    size_t size = 0;
    const char *library = scratch_read(built_plugin("probe"), &size);
    unsigned long long digest = XXH3_64bits(library, size);
    assert_contains(WORLDD("info", "a.replay").out,
                    scratch_text("\"plugins\":[{\"digest\":\"%016llx\",\"name\":\"probe\"}]", digest));
}

Test(plugin_recording, needs_its_plugin_and_leaves_another_build_to_the_hashes)
{
    const char *ending = record_probe();
    assert_refused(WORLDD("replay", "a.replay"), "needs the plug-in \"probe\"");

    process_result same = WORLDD("replay", "a.replay", "--plugin", built_plugin("probe"));
    cr_assert_str_eq(same.out, ending);
    cr_assert_str_empty(same.err);

    size_t size = 0;
    const char *library = scratch_read(built_plugin("probe"), &size);
    process_result padded = WORLDD("replay", "a.replay", "--plugin", scratch_write_bytes("b.so", library, size + 1));
    cr_assert_eq(padded.status, 0);
    cr_assert_str_eq(padded.out, ending);
    assert_contains(padded.err, "warning: tick 0: plugin: \"probe\" is build ");

    process_result changed = WORLDD("replay", "a.replay", "--plugin", built_plugin("changed"));
    cr_assert_eq(changed.status, 1, "%s", changed.err);
    assert_contains(changed.err, "\"probe\" is build ");
}

Test(plugin_recording, is_resumed_with_its_own_plugins_and_no_others)
{
    record_probe();
    size_t size = 0;
    const char *before = scratch_read("a.replay", &size);
    const char *probe = built_plugin("probe");
    assert_refused(WORLDD("serve", "--listen=127.0.0.1:0", "--resume=a.replay"), "needs the plug-in \"probe\"");
    assert_refused(WORLDD("serve", "--listen=127.0.0.1:0", "--resume=a.replay", "--plugin", probe, "--plugin",
                          built_plugin("second")),
                   "began without the plug-in \"second\"");
    size_t size_after = 0;
    const char *after = scratch_read("a.replay", &size_after);
    cr_assert(size_after == size && memcmp(before, after, size) == 0);

    served daemon = SERVE("--paused", "--resume=a.replay", "--plugin", probe);
    world_value stepped = client_call(client_connect(&daemon), "step", "{'ticks':3}");
    assert_contains(WORLDD("run", "--ticks=8", "--plugin", probe).out, text_at(stepped, "hash"));
}

Test(plugin_command, is_listed_callable_and_recorded)
{
    const char *orchard = built_plugin("orchard");
    served daemon = SERVE(orchard_level, "--paused", "--plugin", orchard);
    client *peer = client_connect(&daemon);
    const char *listed = json_of(client_call(peer, "commands", NULL));
    assert_contains(listed, quoted("'description':'Puts a ripe apple into the basket.','name':'pick'"));

    cr_assert_eq(integer_at(client_ask(peer, "pick", "{}"), "error.code"), -32602);
    cr_assert_str_eq(text_at(client_ask(peer, "pick", "{'entity':'windfall'}"), "error.data.reason"), "forbidden");
    client_call(peer, "step", "{'ticks':70}");
    cr_assert_str_eq(json_of(client_call(peer, "pick", "{'entity':'windfall'}")), "{\"apples\":1,\"tick\":71}");
    const char *hash = text_at(client_call(peer, "step", "{'ticks':230}"), "hash");
    process_stop(&daemon.process, SIGKILL);

    assert_contains(WORLDD("info", latest, "--inputs", "-").out, "{\"tick\":71,\"method\":\"pick\"");
    // Two trees, with 300 / 60 and 300 / 100 apples.
    process_result replayed = WORLDD("replay", latest, "--plugin", orchard);
    cr_assert_str_eq(replayed.out, scratch_text("{\"tick\":300,\"hash\":\"%s\",\"entities\":10}\n", hash));
    assert_contains(replayed.err, "info: tick 71: orchard: apples in the basket: 1\n");
}

Test(plugin_frames, follow_the_daemons_ticks_and_change_no_hash)
{
    const char *probe = built_plugin("probe");
    served daemon = SERVE("--paused", "--rate=50", "--plugin", probe, "--log-level=debug");
    client *peer = client_connect(&daemon);
    client_call(peer, "step", NULL);
    process_await_err(&daemon.process, "debug: tick 1: frame: count 1 after 0.02 s");

    client_call(peer, "subscribe", "{'log':{'level':'debug','scopes':['frame']}}");
    client_call(peer, "resume", NULL);
    world_value frame = client_read(peer);
    int64_t tick = integer_at(frame, "params.tick");
    cr_assert_gt(tick, 1);
    assert_contains(text_at(frame, "params.message"), scratch_text("count %d after", (int)tick));

    process_stop(&daemon.process, SIGTERM);
    process_result replayed = WORLDD("replay", latest, "--plugin", probe, "--log-level=debug");
    cr_assert_eq(replayed.status, 0, "%s", replayed.err);
    cr_assert_str_empty(replayed.err, "a replay presents nothing");
}
