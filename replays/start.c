// The two ways to get a recorder: start a new file, or resume one that was stopped or killed.

#include "replays/recorder.h"

#include "base/memory.h"
#include "base/text.h"
#include "replays/plugins.h"
#include "replays/replay.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <unistd.h>

enum { DEFAULT_KEYFRAME_SECONDS = 60, MAX_SET_ASIDE_IN_A_ROW = 4 };

static const world_recorder_options default_options;

static world_recorder *open_recorder(world *w, const char *path, appender_mode mode, bool as_draft, world_error *error)
{
    world_recorder *recorder = memory_zeroed(1, sizeof *recorder);
    recorder->world = w;
    recorder->name = memory_copy_text(text_equal(path, "-") ? "standard output" : path);
    recorder->file.descriptor = -1;
    if (!(as_draft ? appender_open_draft(&recorder->file, path, error)
                   : appender_open(&recorder->file, path, mode, error))) {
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

void recorder_write_header(world_writer *header, const world *w, const recorder_lineage *lineage)
{
    world_write_object(header, NULL);
    world_write_number(header, "firstTick", (double)world_tick(w));
    plugins_describe(w, header, "plugins");
    if (lineage->previous.number != 0) {
        parts_write_link(header, &lineage->previous);
    }
    if (lineage->is_inside_tick) {
        parts_write_word(header, "sealed", lineage->sealed_hash);
    }
    if (lineage->set_aside > 0) {
        world_write_number(header, "setAside", (double)lineage->set_aside);
    }
    world_write_object(header, "settings");
    world_write_number(header, "rate", world_rate(w));
    world_write_number(header, "seed", (double)world_seed(w));
    world_write_end(header);
    world_write_number(header, "started", (double)recorder_time_ms());
    world_write_text(header, "writer", world_version());
    world_write_end(header);
}

bool recorder_add_header(world_recorder *recorder, const recorder_lineage *lineage)
{
    appender *file = &recorder->file;
    world_error error;
    if (!appender_draw_salt(file, &error)) {
        return recorder_fail(recorder, &error);
    }
    format_preamble preamble = {WORLD_RECORDING_FORMAT, world_rules(recorder->world), file->salt};
    format_put_preamble(&file->pending, preamble);
    world_writer header = {0};
    recorder_write_header(&header, recorder->world, lineage);
    appender_add(file, RECORD_HEADER, header.buffer.bytes, header.buffer.size);
    world_writer_free(&header);
    return true;
}

static bool write_beginning(world_recorder *recorder, bool is_draft)
{
    world_error error;
    bool written = recorder_add_header(recorder, &(recorder_lineage){0}) && recorder_keyframe_now(recorder) &&
                   (!recorder->hosted || recorder_sync_now(recorder, RECORD_SYNC));
    recorder->hash = recorder->last_keyframe.hash;
    return written && (!is_draft || appender_publish(recorder->name, &error) || recorder_fail(recorder, &error));
}

static world_recorder *start(world *w, const char *path, const world_recorder_options *options, bool hosted,
                             world_error *error)
{
    options = options != NULL ? options : &default_options;
    // A host that is killed meanwhile must find no recording, and not one that holds no tick.
    bool is_draft = hosted && !options->overwrite;
    world_recorder *recorder =
        open_recorder(w, path, options->overwrite ? APPENDER_OVERWRITE : APPENDER_CREATE, is_draft, error);
    if (recorder == NULL) {
        return NULL;
    }
    configure(recorder, options, hosted);
    recorder->traced = options->trace ? world_snapshot_take(w) : NULL;
    if (!write_beginning(recorder, is_draft)) {
        *error = recorder->failure;
        if (is_draft) {
            appender_discard_draft(path);
        } else if (recorder->file.regular && !options->overwrite) {
            (void)unlink(path);
        }
        recorder_free(recorder);
        return NULL;
    }
    if (recorder->file.regular && !is_draft) {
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

bool recorder_reach_last_tick(world_replay *replay, world *w, const replay_listener *host, world_error *error)
{
    watchdog guard = w->watchdog;
    replay->listener = *host;
    world_set_watchdog(w, NULL, NULL);
    bool reached = world_replay_seek(replay, w, replay->info.last_tick, error) == WORLD_REPLAY_OK;
    world_set_watchdog(w, guard.is_overdue, guard.context);
    return reached;
}

static bool refuse_fatal_inputs(const world_replay *replay, recorder_recovery *recovery, world_error *error)
{
    const world_replay_info *info = &replay->info;
    // Game code that crashes on what the host itself submits after a resume would otherwise do so for ever.
    bool gives_up =
        info->last_tick == info->first_tick && parts_set_aside_count(info->header) >= MAX_SET_ASIDE_IN_A_ROW;
    recovery->fatal_inputs = gives_up ? 0 : info->unsealed_inputs - recovery->verdict.kept_inputs;
    return world_error_set(error, WORLD_UNAVAILABLE, "%s: tick %" PRIu64 " %s%s", replay->name, info->last_tick + 1,
                           recovery->verdict.cause, gives_up ? ", again and again; mend the game's code" : "");
}

// Only native code can crash, so a world without plug-ins is spared the rehearsal.
static bool apply_unsealed(world_replay *replay, world_recorder *recorder, recorder_recovery *recovery,
                           world_error *error)
{
    const world_replay_info *info = &replay->info;
    rehearsal_verdict *verdict = &recovery->verdict;
    bool has_plugins = world_value_first(world_value_get(info->header, "plugins")).value.bytes != NULL;
    if (recorder->hosted && has_plugins && !info->closed) {
        *verdict = rehearsal_judge(replay, recorder->world);
        if (verdict->kept_inputs < info->unsealed_inputs) {
            return refuse_fatal_inputs(replay, recovery, error);
        }
    }
    bool applied = replay_apply_unsealed(replay, recorder->world, error);
    recovery->unsealed_inputs = replay->inputs_since_seal;
    if (recorder->world->watchdog.is_spoilt) {
        *verdict = (rehearsal_verdict){replay->inputs_since_seal,
                                       .cause = "has an input whose scripts run out of time or memory"};
        return refuse_fatal_inputs(replay, recovery, error);
    }
    return applied;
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
        !recorder_reach_last_tick(replay, w, &replay->listener, error)) {
        return false;
    }
    *recovery = (recorder_recovery){.keyframe_tick = replay->last_keyframe.tick,
                                    .tick = info->last_tick,
                                    .hash = world_hash(w),
                                    .torn_offset = info->size_bytes,
                                    .torn_bytes = info->torn_bytes,
                                    .closed = info->closed};
    recorder->traced = trace ? world_snapshot_take(w) : NULL;
    recorder->inputs_since_seal =
        info->last_tick == info->first_tick && parts_read_word(info->header, "sealed", &recovery->hash);
    recorder->hash = recovery->hash;
    return apply_unsealed(replay, recorder, recovery, error);
}

static bool take_over(world_recorder *recorder, const world_replay *replay, world_error *error)
{
    recorder->file.salt = replay->file.salt;
    recorder->inputs_since_seal = recorder->inputs_since_seal || replay->inputs_since_seal > 0;
    recorder->last_keyframe = replay->last_keyframe;
    recorder->last_keyframe_offset = replay->last_keyframe_offset;
    recorder->next_keyframe_tick = replay->last_keyframe.tick + recorder->keyframe_ticks;
    recorder->written_bytes = replay->info.size_bytes;
    if (!appender_cut(&recorder->file, replay->info.size_bytes, error)) {
        return world_error_at(error, "%s", recorder->name);
    }
    // A host can wait for the disk, as it does when that fills later on.
    if (!recorder_sync_now(recorder, RECORD_SYNC) && !recorder->hosted) {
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
    world_recorder *recorder = open_recorder(w, path, APPENDER_CONTINUE, false, error);
    world_replay *replay = recorder != NULL ? world_replay_open(path, error) : NULL;
    if (replay != NULL && host != NULL) {
        replay->listener = *host;
        recorder->hosted = true;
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
    char *latest = parts_is_folder(path) ? parts_latest(path) : NULL;
    world_recorder *recorder = resume(w, latest != NULL ? latest : path, options, NULL, &recovery, error);
    free(latest);
    if (recorder != NULL && recovery.torn_bytes > 0) {
        world_log(w, WORLD_WARNING, "recording", "%s: cut off a torn tail of %" PRIu64 " bytes at byte %" PRIu64, path,
                  recovery.torn_bytes, recovery.torn_offset);
    }
    return recorder;
}

world_recorder *recorder_resume_hosted(world *w, const char *path, const world_recorder_options *options,
                                       const replay_listener *host, recorder_recovery *recovery, world_error *error)
{
    *recovery = (recorder_recovery){0};
    return resume(w, path, options, host != NULL ? host : &(replay_listener){0}, recovery, error);
}
