// A daemon whose disk fails or whose plug-in crashes, and short runs of the campaigns in checks/soak.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/end_to_end/client.h"

static const char first_part[] = "worldd-data/main/000001.replay";

static void soak(const char *campaign, const char *rounds)
{
    process_result ran = process_run(
        &(process_def){.program = "python3",
                       .arguments = WORDS("-B", (SOURCE_ROOT "/checks/soak/main.py"), campaign, "--rounds", rounds,
                                          "--program", WORLDD_PATH, "--disk", built_plugin("disk"))});
    cr_assert_eq(ran.status, 0, "%s", ran.err);
}

Test(durability, random_kills_lose_no_acknowledged_write_and_contradict_no_hash)
{
    soak("kills", "8");
}

Test(durability, a_power_cut_loses_only_what_the_fsync_mode_allows)
{
    soak("power", "1");
}

Test(durability, what_clients_saw_amid_restarts_and_disk_faults_is_what_replays)
{
    soak("mixed", "4");
}

// A failing disk

static served serve_on_a_faulty_disk_with(const char *option)
{
    const char *books = scratch_exists("books") ? scratch_path("books") : scratch_folder("books");
    return served_start(&(process_def){.arguments = WORDS("--paused", "--resume", option),
                                       .environment = WORDS(scratch_text("LD_PRELOAD=%s", built_plugin("disk")),
                                                            "ASAN_OPTIONS=verify_asan_link_order=0",
                                                            scratch_text("DISK_ROOT=%s", scratch_path("worldd-data")),
                                                            scratch_text("DISK_BOOKS=%s", books))});
}

static served serve_on_a_faulty_disk(void)
{
    return serve_on_a_faulty_disk_with(NULL);
}

static void assert_unavailable(client *peer, const char *method)
{
    cr_assert_str_eq(text_at(client_ask(peer, method, NULL), "error.data.reason"), "unavailable");
}

static void mend_the_disk(const served *daemon, const char *fault)
{
    cr_assert_eq(unlink(scratch_path(fault)), 0);
    process_await_err(&daemon->process, "world main goes on");
}

static void assert_readiness(const served *daemon, const char *status)
{
    client *prober = client_connect(daemon);
    client_send(prober, "GET /readyz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r");
    const char *line = client_read_line(prober);
    if (strncmp(line, "HTTP/", strlen("HTTP/")) == 0) { // a build may have no HTTP
        assert_contains(line, status);
    }
}

Test(durability, a_full_disk_pauses_the_world_until_there_is_room)
{
    served daemon = serve_on_a_faulty_disk();
    client *peer = client_connect(&daemon);
    client_call(peer, "create", NULL);
    scratch_write("books/full", "");
    assert_unavailable(peer, "create");
    assert_unavailable(peer, "create");
    assert_unavailable(peer, "step");
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 1);
    assert_contains(json_of(client_call(peer, "worlds", NULL)), "\"stalled\":true");
    assert_readiness(&daemon, "503");

    mend_the_disk(&daemon, "books/full");
    client_call(peer, "create", NULL);
    assert_readiness(&daemon, "200");
    const char *hash = text_at(client_call(peer, "step", NULL), "hash");
    cr_assert_eq(process_stop(&daemon.process, SIGTERM).status, 0);
    assert_contains(WORLDD("replay", first_part).out, scratch_text("\"hash\":\"%s\",\"entities\":2", hash));
}

Test(durability, a_tick_whose_seal_cannot_be_written_is_told_of_only_once_it_has_been)
{
    served daemon = serve_on_a_faulty_disk();
    client *watcher = client_connect(&daemon);
    client *actor = client_connect(&daemon);
    client_call(watcher, "subscribe", "{'hashes':1}");
    scratch_write("books/broken", "");
    assert_unavailable(actor, "step");
    assert_unavailable(actor, "status");
    mend_the_disk(&daemon, "books/broken");
    const char *hash = text_at(client_read(watcher), "params.hash");
    process_stop(&daemon.process, SIGKILL);
    assert_contains(WORLDD("replay", first_part).out, scratch_text("\"tick\":1,\"hash\":\"%s\"", hash));
}

Test(durability, a_world_that_is_resumed_on_a_failing_disk_waits_for_it)
{
    static const char *const faults[] = {"books/full", "books/broken", "books/unsyncable"};
    served daemon = serve_on_a_faulty_disk();
    client *peer = client_connect(&daemon);
    client_call(peer, "createWorld", "{'world':'other','paused':true}");
    for (size_t i = 0; i < WORLD_COUNT(faults); i++) {
        client_call(peer, "create", NULL);
        process_stop(&daemon.process, SIGKILL);
        scratch_write(faults[i], "");
        daemon = serve_on_a_faulty_disk();
        peer = client_connect(&daemon);
        assert_unavailable(peer, "create");
        assert_readiness(&daemon, "503");
        mend_the_disk(&daemon, faults[i]);
        process_await_err(&daemon.process, "world other goes on");
        assert_readiness(&daemon, "200");
    }
    const char *hash = text_at(client_call(peer, "step", NULL), "hash");
    cr_assert_eq(process_stop(&daemon.process, SIGTERM).status, 0);
    assert_contains(WORLDD("replay", "worldd-data/main").out, scratch_text("\"hash\":\"%s\",\"entities\":3", hash));
}

Test(durability, a_world_that_cannot_be_recorded_from_its_start_is_refused_and_leaves_nothing)
{
    served daemon = serve_on_a_faulty_disk();
    client *peer = client_connect(&daemon);
    scratch_write("books/full", "");
    world_value refusal = client_ask(peer, "createWorld", "{'world':'a'}");
    cr_assert_str_eq(text_at(refusal, "error.data.reason"), "unavailable");
    assert_contains(text_at(refusal, "error.message"), "No space left");
    cr_assert_not(scratch_exists("worldd-data/a"));
    cr_assert_eq(unlink(scratch_path("books/full")), 0);
    client_call(peer, "createWorld", "{'world':'a'}");
    cr_assert(scratch_exists("worldd-data/a/000001.replay"));
}

Test(durability, a_batch_that_moves_to_another_world_is_answered_only_once_its_writes_are_synced)
{
    served daemon = serve_on_a_faulty_disk_with("--fsync=always");
    client *peer = client_connect(&daemon);
    client_call(peer, "createWorld", "{'world':'other','paused':true}");
    client_send(peer, "[{'id':1,'method':'create'},{'id':2,'method':'hello','params':{'world':'other'}}]");
    cr_assert_eq(integer_at(world_value_at(client_read(peer), 0), "result.entity"), 1);
    struct stat status;
    cr_assert_eq(stat(scratch_path(first_part), &status), 0);
    const char *synced = scratch_text("books/kept-%lu", (unsigned long)status.st_ino);
    assert_contains(WORLDD("info", synced, "--inputs", "-").out, "\"create\"");
}

// Crashes

#define FATAL "--plugin", built_plugin("fatal")

static const char doomed[] = "{'key':'doomed','transform':{'position':[1,0,0]}}";

static void crash_with(const served *daemon, client *peer, const char *request)
{
    client_send(peer, request);
    cr_assert_eq(process_wait(&daemon->process).status, 128 + SIGABRT);
    cr_assert_eq(WORLDD("replay", first_part, FATAL).status, 128 + SIGABRT);
}

Test(durability, an_input_that_crashes_is_set_aside_and_those_before_it_stay)
{
    served daemon = SERVE("--paused", FATAL);
    client *peer = client_connect(&daemon);
    client_call(peer, "createWorld", "{'world':'other'}");
    const char *hash = text_at(client_call(peer, "step", "{'ticks':3}"), "hash");
    client_call(peer, "create", "{'key':'innocent'}");
    crash_with(&daemon, peer, "{'id':0,'method':'crash'}");

    daemon = SERVE("--paused", "--resume", "--part-bytes=4096", "--keep-parts=1", FATAL);
    process_await_err(&daemon.process, "tick 4 crashes the process with signal 6; inputs set aside: 1");
    peer = client_connect(&daemon);
    client_call(peer, "get", "{'entity':'innocent'}");
    cr_assert_str_eq(text_at(client_call(peer, "status", NULL), "hash"), hash);
    cr_assert_eq(integer_at(client_call(peer, "worlds", "{'status':'running'}"), "total"), 2);
    hash = text_at(client_call(peer, "step", NULL), "hash");
    assert_contains(WORLDD("replay", "worldd-data/main", FATAL).out, hash);

    client_call(peer, "step", "{'ticks':1000}");
    cr_assert_not(scratch_exists("worldd-data/main/000002.replay"));
    assert_contains(WORLDD("info", first_part, "--inputs", "-").out, "\"crash\"");
}

Test(durability, inputs_that_crash_the_step_after_them_are_set_aside)
{
    served daemon = SERVE(FATAL);
    crash_with(&daemon, client_connect(&daemon), scratch_text("{'id':0,'method':'create','params':%s}", doomed));
    daemon = SERVE("--resume", FATAL);
    process_await_err(&daemon.process, "inputs set aside: 1");
    client *peer = client_connect(&daemon);
    client_call(peer, "step", NULL);
    cr_assert_eq(integer_at(client_call(peer, "status", NULL), "entities"), 0);
}

Test(durability, a_step_that_crashes_with_no_input_comes_back_paused)
{
    served daemon = SERVE("--paused", FATAL);
    client *peer = client_connect(&daemon);
    client_call(peer, "create", "{'key':'runner','components':{'velocity':{'linear':[6,0,0]}}}");
    crash_with(&daemon, peer, "{'id':0,'method':'resume'}");
    daemon = SERVE("--resume", FATAL);
    process_await_err(&daemon.process, "even with no input");
    peer = client_connect(&daemon);
    cr_assert(world_value_boolean(member_at(client_call(peer, "status", NULL), "paused")));
    client_call(peer, "delete", "{'entity':'runner'}");
    client_call(peer, "step", "{'ticks':20}");
}

Test(durability, a_kill_sets_nothing_aside)
{
    served daemon = SERVE("--paused", FATAL);
    client_call(client_connect(&daemon), "create", "{'key':'kept'}");
    process_stop(&daemon.process, SIGKILL);
    cr_assert_eq(WORLDD("replay", first_part, FATAL).status, 0);
    daemon = SERVE("--paused", "--resume", FATAL);
    client_call(client_connect(&daemon), "get", "{'entity':'kept'}");
    cr_assert_not(scratch_exists("worldd-data/main/000002.replay"));
}
