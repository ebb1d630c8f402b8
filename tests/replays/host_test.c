// What a host relies on: jobs that finish late, sync marks, recovery, and a disk that fills up.

#include "replays/host.h"
#include "runtime/command.h"
#include "tests/replays/sample.h"

#include <signal.h>
#include <sys/resource.h>

typedef struct hosted {
    world *world;
    world_recorder *recorder;
    const char *path;
} hosted;

static hosted start_hosted(void)
{
    hosted h = {.world = test_world(NULL), .path = scratch_path("live.replay")};
    world_error error;
    h.recorder = recorder_start_hosted(h.world, h.path, &(world_recorder_options){.keyframe_ticks = 4}, &error);
    cr_assert(h.recorder != NULL, "%s", error.message);
    return h;
}

static void stop_hosted(hosted h)
{
    world_error error;
    cr_assert(world_recorder_close(h.recorder, &error), "%s", error.message);
    world_replay_info info;
    cr_assert_eq(sample_verify(h.path, &info, &error), WORLD_REPLAY_OK, "%s", error.message);
    cr_assert_eq(info.last_tick, world_tick(h.world));
    test_finish(h.world);
}

static void complete(hosted h, recorder_job *job)
{
    cr_assert_not_null(job);
    recorder_job_run(job);
    cr_assert(recorder_finish_job(h.recorder, job));
}

static void note_restored(world_value host_value, void *context)
{
    world_buffer_print(context, "%s", test_print(host_value));
}

static void note_applied(const world_request *input, world_value result, const world_error *error, void *context)
{
    world_buffer_print(context, " %s:%s", input->method,
                       error != NULL ? world_reason_name(error->reason) : test_print(world_value_get(result, "tick")));
}

Test(host, resuming_takes_a_late_keyframe_and_the_inputs_after_the_last_seal)
{
    hosted h = start_hosted();
    test_create(h.world, "{'key':'early'}");
    test_step(h.world, 4);
    recorder_job *job = recorder_begin_keyframe(h.recorder, test_json("{'answers':[1]}"));
    test_create(h.world, "{'key':'meanwhile'}");
    test_step(h.world, 5);
    cr_assert_not(recorder_keyframe_due(h.recorder), "one is out");
    complete(h, job);
    cr_assert(recorder_keyframe_due(h.recorder));
    test_refusal(h.world, "delete", "{'entity':'nobody'}");
    test_create(h.world, "{'key':'unsealed'}");
    cr_assert_not(recorder_keyframe_due(h.recorder), "the world is no longer as it was sealed");

    size_t size = 0;
    const char *bytes = scratch_read(h.path, &size);
    hosted again = {.world = test_world(NULL), .path = scratch_write_bytes("killed", bytes, size)};
    world_buffer heard = {0};
    replay_listener listener = {note_restored, note_applied, &heard};
    recorder_recovery recovery;
    world_error error;
    again.recorder = recorder_resume_hosted(again.world, again.path, NULL, &listener, &recovery, &error);
    cr_assert(again.recorder != NULL, "%s", error.message);
    cr_assert_str_eq(world_buffer_text(&heard), "{'answers':[1]} create:5 delete:not_found create:10");
    cr_assert(recovery.keyframe_tick == 4 && recovery.tick == 9 && recovery.unsealed_inputs == 2 && !recovery.closed);
    test_step(h.world, 1);
    test_step(again.world, 1);
    cr_assert_eq(world_hash(again.world), world_hash(h.world));
    world_buffer_free(&heard);
    stop_hosted(again);
    stop_hosted(h);
}

Test(host, damage_is_an_error_only_where_a_sync_had_finished)
{
    hosted h = start_hosted();
    cr_assert_null(recorder_begin_sync(h.recorder), "nothing is new");
    test_step(h.world, 2);
    uint64_t synced = recorder_written_bytes(h.recorder);
    recorder_job *job = recorder_begin_sync(h.recorder);
    test_step(h.world, 1);
    complete(h, job);
    cr_assert_eq(recorder_synced_bytes(h.recorder), synced);

    size_t size = 0;
    char *bytes = scratch_read(h.path, &size);
    world_replay_info info;
    world_error error;
    bytes[synced + 3] ^= 1;
    cr_assert_eq(sample_verify(scratch_write_bytes("torn", bytes, size), &info, &error), WORLD_REPLAY_OK);
    cr_assert(info.last_tick == 2 && info.size_bytes == synced && info.torn_bytes == size - synced);
    bytes[synced - 3] ^= 1;
    cr_assert_eq(sample_verify(scratch_write_bytes("damaged", bytes, size), &info, &error), WORLD_REPLAY_FAILED);
    cr_assert_eq(error.reason, WORLD_DAMAGED);
    stop_hosted(h);
}

static void count_success(size_t index, world_value result, const world_error *error, void *context)
{
    (void)index;
    (void)result;
    *(size_t *)context += error == NULL;
}

Test(host, a_batch_too_large_for_one_record_replays)
{
    hosted h = start_hosted();
    world_request requests[40];
    world_value params = test_json("{'name':'blob','data':'%0100000d'}", 0);
    for (size_t i = 0; i < WORLD_COUNT(requests); i++) {
        requests[i] = i % 4 == 3 ? (world_request){.method = "create"} : (world_request){"emit", params};
    }
    size_t succeeded = 0;
    commands_call_many(h.world, requests, WORLD_COUNT(requests), count_success, &succeeded);
    cr_assert_eq(succeeded, WORLD_COUNT(requests));
    test_step(h.world, 1);
    stop_hosted(h);
}

Test(host, a_full_disk_refuses_inputs_and_keeps_seals_until_there_is_room)
{
    hosted h = start_hosted();
    size_t size = sample_file_size(h.path);
    struct rlimit before;
    cr_assert(getrlimit(RLIMIT_FSIZE, &before) == 0);
    signal(SIGXFSZ, SIG_IGN);
    cr_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size + 5, before.rlim_max}) == 0);
    bool created = world_call(h.world, &(world_request){.method = "create"}, NULL);
    world_reason reason = world_last_error(h.world)->reason;
    world_step(h.world);
    bool flushed = recorder_flush(h.recorder);
    cr_assert(setrlimit(RLIMIT_FSIZE, &before) == 0);

    cr_assert(!created && reason == WORLD_UNAVAILABLE && world_entity_count(h.world) == 0 && !flushed);
    cr_assert(world_recorder_failure(h.recorder) != NULL && sample_file_size(h.path) == size);
    cr_assert(recorder_flush(h.recorder) && world_recorder_failure(h.recorder) == NULL);
    test_create(h.world, "{}");
    test_step(h.world, 1);
    stop_hosted(h);
}
