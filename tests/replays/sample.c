#include "tests/replays/sample.h"

#include <sys/stat.h>

size_t sample_file_size(const char *path)
{
    struct stat status;
    cr_assert(stat(path, &status) == 0);
    return (size_t)status.st_size;
}

sample sample_record(uint64_t ticks, uint64_t keyframe_ticks)
{
    sample made = {.path = scratch_path("sample.replay")};
    world *w = test_world(&(world_settings){.rate = 50, .seed = 7});
    test_create(w, "{'key':'first'}");
    world_error error;
    world_recorder_options options = {.keyframe_ticks = keyframe_ticks};
    world_recorder *recorder = world_recorder_start(w, made.path, &options, &error);
    cr_assert(recorder != NULL, "%s", error.message);
    for (uint64_t tick = 0; tick <= ticks; tick++) {
        if (tick % 3 == 1) {
            test_create(w, "{'components':{'velocity':{'linear':[%d,0,0]}}}", (int)tick);
        }
        cr_assert(tick == 0 || world_step(w));
        made.hashes[tick] = world_hash(w);
        made.ends[tick] = sample_file_size(made.path);
    }
    cr_assert(world_recorder_close(recorder, &error), "%s", error.message);
    test_finish(w);
    made.bytes = (uint8_t *)scratch_read(made.path, &made.size);
    return made;
}

world_replay_status sample_verify(const char *path, world_replay_info *info, world_error *error)
{
    world_replay *replay = world_replay_open(path, error);
    if (replay == NULL) {
        return WORLD_REPLAY_FAILED;
    }
    world *w = test_world(NULL);
    world_replay_status status = world_replay_verify(replay, w, error);
    if (info != NULL) {
        *info = *world_replay_describe(replay);
    }
    world_replay_close(replay);
    world_destroy(w);
    return status;
}
