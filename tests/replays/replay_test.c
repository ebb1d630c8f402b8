// Recording and replaying through the public calls.

#include "tests/replays/sample.h"

Test(replay, a_recording_verifies_and_describes_itself)
{
    sample made = sample_record(25, 10);
    world_replay_info info;
    world_error error;
    cr_assert_eq(sample_verify(made.path, &info, &error), WORLD_REPLAY_OK, "%s", error.message);
    cr_assert(info.first_tick == 0 && info.last_tick == 25 && info.keyframes == 3 && info.closed);
    cr_assert(info.settings.rate == 50 && info.settings.seed == 7 && info.last_hash == made.hashes[25]);
    cr_assert(info.size_bytes == made.size && info.torn_bytes == 0);
    cr_assert_eq(made.ends[3] - made.ends[2], 14, "an idle tick is a kind, a size, a hash and a checksum");
}

static void count_tick(world *w, const world_event *event, void *context)
{
    (void)w;
    (void)event;
    ++*(uint64_t *)context;
}

Test(replay, seeking_reaches_every_tick_from_its_nearest_keyframe)
{
    sample made = sample_record(200, 3);
    world_error error;
    world_replay *replay = world_replay_open(made.path, &error);
    world *w = test_world(NULL);
    uint64_t steps = 0;
    world_observe(w, "world:step", count_tick, &steps);
    for (uint64_t i = 0; i <= 200; i++) {
        uint64_t tick = i * 77 % 201;
        steps = 0;
        cr_assert_eq(world_replay_seek(replay, w, tick, &error), WORLD_REPLAY_OK, "%s", error.message);
        cr_assert(world_tick(w) == tick && world_hash(w) == made.hashes[tick] && steps == tick % 3);
    }
    cr_assert_eq(world_replay_seek(replay, w, 201, &error), WORLD_REPLAY_FAILED);
    assert_contains(error.message, "ticks 0 to 200");
    world_replay_close(replay);
    test_finish(w);
}

Test(replay, seeking_does_not_read_what_it_skips)
{
    sample made = sample_record(100, 10);
    made.bytes[made.ends[14] - 1] ^= 1;
    made.bytes[made.ends[94] - 1] ^= 1;
    world_error error;
    world_replay *replay = world_replay_open(scratch_write_bytes("holes", made.bytes, made.size), &error);
    world *w = test_world(NULL);
    cr_assert_eq(world_replay_seek(replay, w, 55, &error), WORLD_REPLAY_OK, "%s", error.message);
    cr_assert_eq(world_replay_seek(replay, w, 15, &error), WORLD_REPLAY_FAILED);
    world_replay_close(replay);
    test_finish(w);
}

static void spawn_in_tick_five(world *w, float dt, double time, void *context)
{
    (void)dt;
    (void)time;
    (void)context;
    if (world_tick(w) == 4) {
        world_spawn(w, NULL);
    }
}

Test(replay, other_code_diverges_at_its_first_tick)
{
    sample made = sample_record(10, 0);
    world_error error;
    world_replay *replay = world_replay_open(made.path, &error);
    world *w = test_world(NULL);
    assert_ok(w, world_register_system(w, &(world_system_def){.name = "stray", .update = spawn_in_tick_five}));
    cr_assert_eq(world_replay_verify(replay, w, &error), WORLD_REPLAY_DIVERGED);
    assert_contains(error.message,
                    scratch_text("tick 5: the recorded hash is %016llx", (unsigned long long)made.hashes[5]));
    world_replay_close(replay);
    test_finish(w);
}

static bool do_nothing(world *w, const world_invocation *call)
{
    (void)w;
    (void)call;
    return true;
}

static void check_input(uint64_t tick, const world_request *input, void *context)
{
    cr_assert(tick == 4 && input->role == WORLD_PLAYER && input->session == UINT64_MAX && input->seq == 9);
    cr_assert_str_eq(input->method, "wave");
    cr_assert_str_eq(input->player, "Zoë");
    ++*(int *)context;
}

Test(replay, a_later_start_keeps_its_sender_and_names_a_missing_command)
{
    world *w = test_world(NULL);
    world_command_def wave = {.name = "wave", .role = WORLD_PLAYER, .writes = true, .run = do_nothing};
    assert_ok(w, world_register_command(w, &wave));
    test_step(w, 3);
    world_error error;
    const char *path = scratch_path("late.replay");
    world_recorder *recorder = world_recorder_start(w, path, NULL, &error);
    world_request request = {.method = "wave", .player = "Zoë", .role = WORLD_PLAYER, .session = UINT64_MAX, .seq = 9};
    assert_ok(w, world_call(w, &request, NULL));
    request.player = "\xff";
    cr_assert_not(world_call(w, &request, NULL), "no reader would accept this name");
    test_step(w, 1);
    cr_assert(world_recorder_close(recorder, &error));
    test_finish(w);

    world_replay *replay = world_replay_open(path, &error);
    int inputs = 0;
    cr_assert(world_replay_scan(replay, check_input, &inputs, &error), "%s", error.message);
    cr_assert(inputs == 1 && world_replay_describe(replay)->first_tick == 3);
    world_replay_close(replay);
    cr_assert_eq(sample_verify(path, NULL, &error), WORLD_REPLAY_FAILED);
    cr_assert_eq(error.reason, WORLD_UNSUPPORTED);
    assert_contains(error.message, "\"wave\"");
}

Test(replay, a_file_has_one_writer_and_is_not_replaced_unasked)
{
    sample made = sample_record(2, 0);
    world *first = test_world(NULL);
    world *second = test_world(NULL);
    world_error error;
    cr_assert(world_recorder_start(first, made.path, NULL, &error) == NULL && error.reason == WORLD_EXISTS);
    world_recorder *recorder = world_recorder_resume(first, made.path, NULL, &error);
    cr_assert(recorder != NULL, "%s", error.message);
    cr_assert(world_recorder_resume(second, made.path, NULL, &error) == NULL && error.reason == WORLD_UNAVAILABLE);
    cr_assert_null(world_recorder_start(second, made.path, &(world_recorder_options){.overwrite = true}, &error));
    assert_contains(error.message, "another writer");
    cr_assert(world_recorder_close(recorder, &error));
    cr_assert_eq(sample_verify(made.path, NULL, &error), WORLD_REPLAY_OK, "%s", error.message);
    test_finish(first);
    test_finish(second);
}
