// What the daemon has said is in its recording, however it ends.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/end_to_end/client.h"

static const char mover[] = "{'key':'a','components':{'velocity':{'linear':[1,2,3],'angular':[0,1,0]}}}";
static const char first_recording[] = "worldd-data/main/000001.replay";

// Reads a subscriber's stream to its end, and holds each hash against a replay. Returns how many there were.
static int assert_replay_agrees(client *watcher)
{
    int count = 0;
    world_buffer seen = {0};
    for (const char *line = client_read_line(watcher); line != NULL; line = client_read_line(watcher)) {
        const char *tick = strstr(line, "\"params\":{\"tick\":");
        if (tick != NULL) {
            long number = strtol(tick + strlen("\"params\":{\"tick\":"), NULL, 10);
            world_buffer_print(&seen, "\n%ld %.16s", number, strstr(tick, "\"hash\":\"") + strlen("\"hash\":\""));
            count++;
        }
    }
    process_result replayed = WORLDD("replay", first_recording, "--hashes", "hashes.txt");
    cr_assert_eq(replayed.status, 0, "%s", replayed.err);
    cr_assert_not_null(strstr(scratch_read("hashes.txt", NULL), world_buffer_text(&seen)));
    world_buffer_free(&seen);
    return count;
}

static void play_and_replay(const char *sync_mode, int signal_number)
{
    served daemon = SERVE("--rate", "200", "--fsync", sync_mode);
    client *watcher = client_connect(&daemon);
    client *actor = client_connect(&daemon);
    client_call(watcher, "subscribe", "{'hashes':1}");
    client_call(actor, "create", mover);
    client_call(actor, "create", "{'key':'b'}");
    client_call(actor, "setParent", "{'entity':'b','parent':'a'}");
    client_ask(actor, "setParent", "{'entity':'a','parent':'b'}");
    client_call(actor, "step", "{'ticks':50}");
    client_call(actor, "delete", "{'entity':'b'}");
    cr_assert_eq(process_stop(&daemon.process, signal_number).status, signal_number == SIGKILL ? 128 + SIGKILL : 0);
    cr_assert_geq(assert_replay_agrees(watcher), 54);
}

Test(serve_recording, replay_gives_the_very_hashes_that_a_subscriber_saw)
{
    play_and_replay("second", SIGINT);
}

Test(serve_recording, replay_gives_them_after_a_kill_too)
{
    play_and_replay("always", SIGKILL);
}

Test(serve_recording, resume_after_a_kill_has_every_acknowledged_write)
{
    served killed = SERVE("--paused", "--rate", "30", "--seed", "9");
    client *peer = client_connect(&killed);
    client_call(peer, "create", mover);
    world_value sealed = client_call(peer, "step", "{'ticks':4000}");
    client_call(peer, "create", "{'key':'unsealed'}");
    const char *moved = json_of(client_call(peer, "get", "{'entity':'a'}"));
    process_stop(&killed.process, SIGKILL);

    served resumed = SERVE("--paused", "--resume");
    process_await_err(&resumed.process, "at tick 4000");
    peer = client_connect(&resumed);
    world_value status = client_call(peer, "status", NULL);
    cr_assert_str_eq(text_at(status, "hash"), text_at(sealed, "hash"));
    cr_assert_eq(integer_at(status, "rate"), 30);
    cr_assert_eq(integer_at(status, "entities"), 2);
    cr_assert_str_eq(json_of(client_call(peer, "get", "{'entity':'a'}")), moved);

    const char *last = text_at(client_call(peer, "step", "{'ticks':5}"), "hash");
    client_call(peer, "shutdown", NULL);
    assert_contains(WORLDD("replay", first_recording).out, last);
    cr_assert_eq(process_wait(&resumed.process).status, 0);
}

// Makes one tick and shuts down, without waiting for the process: the reply alone must free the folder.
static int64_t step_once(served daemon)
{
    client *peer = client_connect(&daemon);
    int64_t tick = integer_at(client_call(peer, "step", NULL), "tick");
    client_call(peer, "shutdown", NULL);
    return tick;
}

Test(serve_recording, each_start_is_a_new_recording_and_resume_takes_the_last_one_used)
{
    served fresh = SERVE("--paused", "--resume");
    process_await_err(&fresh.process, "nothing to resume");
    cr_assert_eq(step_once(fresh), 1);
    cr_assert_eq(step_once(SERVE("--paused", "--resume")), 2);
    cr_assert_eq(step_once(SERVE("--paused")), 1);
    cr_assert_eq(step_once(SERVE("--paused", scratch_text("--resume=%s", first_recording))), 3);
    cr_assert_eq(step_once(SERVE("--paused", "--resume")), 4);
    cr_assert_eq(unlink(scratch_path("worldd-data/main/latest")), 0);
    cr_assert_eq(step_once(SERVE("--paused", "--resume")), 2);
}

Test(serve_recording, resume_refuses_what_disagrees_with_the_recording)
{
    step_once(SERVE("--paused", "--seed", "5"));
    const char *const cases[][2] = {
        {"--seed=6", "seed 5, not 6"}, {"--rate=30", "rate 60, not 30"}, {"--resume=gone.replay", "gone.replay"}};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        process_result refused = process_run(&(process_def){
            .arguments = WORDS("serve", "--listen=127.0.0.1:0", cases[i][0]), .environment = WORDS("WORLDD_RESUME=1")});
        cr_assert_eq(refused.status, 2);
        assert_contains(refused.err, cases[i][1]);
    }
    cr_assert_eq(step_once(SERVE("--paused", "--resume", "--seed", "5", "--rate", "60")), 2);
}

Test(serve_recording, a_recording_is_not_taken_for_a_level)
{
    step_once(SERVE("--paused"));
    for (const char *const *path = WORDS(first_recording, "worldd-data/main/latest", "worldd-data/main"); *path != NULL;
         path++) {
        process_result refused = WORLDD("serve", "--listen=127.0.0.1:0", "--resume", *path);
        cr_assert_eq(refused.status, 2);
        assert_contains(refused.err, "is a recording, not a level; give it as --resume=FILE");
        assert_contains(WORLDD("run", *path, "--ticks=1").err, "is a recording, not a level");
    }
}

Test(serve_recording, two_daemons_cannot_share_a_data_folder)
{
    SERVE("--paused");
    process_result second = WORLDD("serve", "--listen", "127.0.0.1:0");
    cr_assert_eq(second.status, 2);
    assert_contains(second.err, "in use by another daemon");
    cr_assert_not(scratch_exists("worldd-data/main/000002.replay"));
    cr_assert_eq(symlink("worldd-data", scratch_path("alias")), 0);
    assert_contains(WORLDD("serve", "--listen=127.0.0.1:0", "--resume", "--data=alias").err,
                    "in use by another daemon");
    assert_contains(WORLDD("serve", "--listen=127.0.0.1:0", "--resume=alias/main", "--data=other").err,
                    "another writer");
}

static served serve_with_a_small_disk(void)
{
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){16 << 10, before.rlim_max}), 0);
    served daemon = SERVE("--paused");
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    return daemon;
}

Test(serve_recording, a_write_that_cannot_be_recorded_is_not_acknowledged)
{
    served daemon = serve_with_a_small_disk();
    client *peer = client_connect(&daemon);
    int acknowledged = -1;
    world_value reply;
    do {
        reply = client_ask(peer, "create", scratch_text("{'name':'%*d'}", 500, ++acknowledged));
    } while (member_at(reply, "result").bytes != NULL);
    cr_assert_str_eq(text_at(reply, "error.data.reason"), "unavailable");
    assert_contains(process_stop(&daemon.process, SIGKILL).err, "paused until its recording can be written");

    served resumed = SERVE("--paused", "--resume");
    cr_assert_gt(acknowledged, 0);
    cr_assert_eq(integer_at(client_call(client_connect(&resumed), "status", NULL), "entities"), acknowledged);
}

Test(serve_recording, a_hash_that_cannot_be_recorded_is_not_sent)
{
    served daemon = serve_with_a_small_disk();
    client *watcher = client_connect(&daemon);
    client *actor = client_connect(&daemon);
    client_call(watcher, "subscribe", "{'hashes':1}");
    world_value reply;
    do {
        client_send(actor, "{'id':0,'method':'step','params':{'ticks':100}}");
        reply = client_read(actor);
    } while (member_at(reply, "result").bytes != NULL);
    cr_assert_str_eq(text_at(reply, "error.data.reason"), "unavailable");
    process_result ended = process_stop(&daemon.process, SIGTERM);
    cr_assert_eq(ended.status, 2);
    assert_contains(ended.err, "the recording failed");
    cr_assert_gt(assert_replay_agrees(watcher), 100);
}
