// The two ways to get a recorder: start a new file, or resume one that was stopped or killed.

#include "replays/recorder.h"

#include "base/memory.h"
#include "base/text.h"
#include "replays/plugins.h"
#include "replays/replay.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

enum { DEFAULT_KEYFRAME_SECONDS = 60 };

static const world_recorder_options default_options;

static world_recorder *open_recorder(world *w, const char *path, appender_mode mode, world_error *error)
{
    world_recorder *recorder = memory_zeroed(1, sizeof *recorder);
    recorder->world = w;
    recorder->name = memory_copy_text(text_equal(path, "-") ? "standard output" : path);
    if (!appender_open(&recorder->file, path, mode, error)) {
        world_error_at(error, "%s", recorder->name);
        recorder_free(recorder);
        return NULL;
    }
    return recorder;
}

// Call it once the world is in the state to be recorded, which decides the rate.
static void configure(world_recorder *recorder, const world_recorder_options *options, bool hosted)
{
    uint64_t ticks = options->keyframe_ticks < WORLD_MAX_INTEGER ? options->keyframe_ticks : WORLD_MAX_INTEGER;
    recorder->keyframe_ticks = ticks != 0 ? ticks : (uint64_t)world_rate(recorder->world) * DEFAULT_KEYFRAME_SECONDS;
    recorder->hosted = hosted;
    recorder->times.rate = world_rate(recorder->world);
    recorder->buffered = options->buffered && !hosted;
    recorder->tick = world_tick(recorder->world);
}

static void write_header(world_writer *header, const world *w)
{
    world_write_object(header, NULL);
    world_write_number(header, "firstTick", (double)world_tick(w));
    plugins_describe(w, header, "plugins");
    world_write_object(header, "settings");
    world_write_number(header, "rate", world_rate(w));
    world_write_number(header, "seed", (double)world_seed(w));
    world_write_end(header);
    world_write_number(header, "started", (double)recorder_time_ms());
    world_write_text(header, "writer", world_version());
    world_write_end(header);
}

static bool write_beginning(world_recorder *recorder)
{
    appender *file = &recorder->file;
    if (getentropy(&file->salt, sizeof file->salt) != 0) {
        world_error error;
        world_error_set(&error, WORLD_UNAVAILABLE, "cannot get random bytes: %s", strerror(errno));
        return recorder_fail(recorder, &error);
    }
    format_preamble preamble = {WORLD_RECORDING_FORMAT, world_rules(recorder->world), file->salt};
    format_put_preamble(&file->pending, preamble);
    world_writer header = {0};
    write_header(&header, recorder->world);
    appender_add(file, RECORD_HEADER, header.buffer.bytes, header.buffer.size);
    world_writer_free(&header);
    return recorder_keyframe_now(recorder);
}

static world_recorder *start(world *w, const char *path, const world_recorder_options *options, bool hosted,
                             world_error *error)
{
    options = options != NULL ? options : &default_options;
    world_recorder *recorder = open_recorder(w, path, options->overwrite ? APPENDER_OVERWRITE : APPENDER_CREATE, error);
    if (recorder == NULL) {
        return NULL;
    }
    configure(recorder, options, hosted);
    recorder->traced = options->trace ? world_snapshot_take(w) : NULL;
    if (!write_beginning(recorder) || (hosted && !recorder_sync_now(recorder, RECORD_SYNC))) {
        *error = recorder->failure;
        if (recorder->file.regular && !options->overwrite) {
            (void)unlink(path);
        }
        recorder_free(recorder);
        return NULL;
    }
    if (recorder->file.regular) {
        appender_sync_folder(path);
    }
    recorder_attach(recorder);
    return recorder;
}

world_recorder *world_recorder_start(world *w, const char *path, const world_recorder_options *options,
                                     world_error *error)
{
    return start(w, path, options, false, error);
}

world_recorder *recorder_start_hosted(world *w, const char *path, const world_recorder_options *options,
                                      world_error *error)
{
    return start(w, path, options, true, error);
}

// Every record is checked, even before the keyframe: to go on would bury the damage under more history.
static bool catch_up(world_replay *replay, world_recorder *recorder, bool trace, recorder_recovery *recovery,
                     world_error *error)
{
    world *w = recorder->world;
    const world_replay_info *info = &replay->info;
    if (!plugins_refuse_others(w, world_value_get(info->header, "plugins"), error)) {
        return world_error_at(error, "%s", replay->name);
    }
    if (!world_replay_scan(replay, NULL, NULL, error) ||
        world_replay_seek(replay, w, info->last_tick, error) != WORLD_REPLAY_OK) {
        return false;
    }
    *recovery = (recorder_recovery){.keyframe_tick = replay->last_keyframe.tick,
                                    .tick = info->last_tick,
                                    .hash = world_hash(w),
                                    .torn_offset = info->size_bytes,
                                    .torn_bytes = info->torn_bytes,
                                    .closed = info->closed};
    recorder->traced = trace ? world_snapshot_take(w) : NULL;
    bool applied = replay_apply_unsealed(replay, w, error);
    recovery->unsealed_inputs = replay->inputs_since_seal;
    return applied;
}

static bool take_over(world_recorder *recorder, const world_replay *replay, world_error *error)
{
    recorder->file.salt = replay->file.salt;
    recorder->inputs_since_seal = replay->inputs_since_seal > 0;
    recorder->last_keyframe = replay->last_keyframe;
    recorder->last_keyframe_offset = replay->last_keyframe_offset;
    recorder->next_keyframe_tick = replay->last_keyframe.tick + recorder->keyframe_ticks;
    recorder->written_bytes = replay->info.size_bytes;
    if (!appender_cut(&recorder->file, replay->info.size_bytes, error)) {
        return world_error_at(error, "%s", recorder->name);
    }
    if (!recorder_sync_now(recorder, RECORD_SYNC)) {
        *error = recorder->failure;
        return false;
    }
    recorder_attach(recorder);
    return true;
}

static world_recorder *resume(world *w, const char *path, const world_recorder_options *options,
                              const replay_listener *host, recorder_recovery *recovery, world_error *error)
{
    // The lock comes first, so that no writer adds to the file after it has been read.
    world_recorder *recorder = open_recorder(w, path, APPENDER_CONTINUE, error);
    world_replay *replay = recorder != NULL ? world_replay_open(path, error) : NULL;
    if (replay != NULL && host != NULL) {
        replay->listener = *host;
    }
    bool resumed = replay != NULL && catch_up(replay, recorder, options != NULL && options->trace, recovery, error);
    if (resumed) {
        configure(recorder, options != NULL ? options : &default_options, host != NULL);
        resumed = take_over(recorder, replay, error);
    }
    world_replay_close(replay);
    if (!resumed && recorder != NULL) {
        recorder_free(recorder);
    }
    return resumed ? recorder : NULL;
}

world_recorder *world_recorder_resume(world *w, const char *path, const world_recorder_options *options,
                                      world_error *error)
{
    recorder_recovery recovery = {0};
    world_recorder *recorder = resume(w, path, options, NULL, &recovery, error);
    if (recorder != NULL && recovery.torn_bytes > 0) {
        world_log(w, WORLD_WARNING, "recording", "%s: cut off a torn tail of %" PRIu64 " bytes at byte %" PRIu64, path,
                  recovery.torn_bytes, recovery.torn_offset);
    }
    return recorder;
}

world_recorder *recorder_resume_hosted(world *w, const char *path, const world_recorder_options *options,
                                       const replay_listener *listener, recorder_recovery *recovery, world_error *error)
{
    return resume(w, path, options, listener != NULL ? listener : &(replay_listener){0}, recovery, error);
}
