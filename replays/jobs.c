// Keyframes and syncs, each split in three so that its slow middle can run on another thread.

#include "replays/recorder.h"

#include "base/memory.h"
#include "replays/state.h"

#include <stdlib.h>
#include <time.h>

struct recorder_job {
    record_kind kind; // of the record that it ends with
    bool ran, succeeded;
    world_error error;

    // A keyframe
    world_snapshot *snapshot;
    world_writer host_value;
    format_keyframe keyframe;
    world_buffer state;

    // A sync
    const appender *file;
    format_mark mark;
};

uint64_t recorder_time_ms(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec < 0 ? 0 : (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

bool recorder_keyframe_due(const world_recorder *recorder)
{
    return recorder->tick >= recorder->next_keyframe_tick && !recorder->keyframe_out && !recorder->inputs_since_seal &&
           recorder->failure.reason == WORLD_OK;
}

recorder_job *recorder_begin_keyframe(world_recorder *recorder, world_value host_value)
{
    world_snapshot *snapshot = recorder_keyframe_due(recorder) ? world_snapshot_take(recorder->world) : NULL;
    if (snapshot == NULL) {
        return NULL;
    }
    recorder_job *job = memory_zeroed(1, sizeof *job);
    job->kind = RECORD_KEYFRAME;
    job->snapshot = snapshot;
    world_write_value(&job->host_value, NULL, host_value);
    job->keyframe.tick = recorder->tick;
    job->keyframe.time_ms = recorder_time_ms();
    job->keyframe.hash = world_hash(recorder->world);
    job->keyframe.read_on = appender_offset(&recorder->file);
    recorder->keyframe_out = true;
    recorder->next_keyframe_tick = recorder->tick + recorder->keyframe_ticks;
    return job;
}

static recorder_job *begin_sync(world_recorder *recorder, record_kind kind)
{
    uint64_t offset = appender_offset(&recorder->file);
    times_settle(&recorder->times, &recorder->file);
    if (offset < appender_offset(&recorder->file)) {
        recorder_write_or_take_back(recorder, offset); // a full disk must not keep what is written from being synced
    }
    // The mark counts every seal so far, so none may still be waiting. An earlier failure is left for the host to
    // clear.
    if (recorder->file.broken || (recorder->file.pending.size > 0 && !recorder_flush(recorder))) {
        return NULL;
    }
    recorder_job *job = memory_zeroed(1, sizeof *job);
    job->kind = kind;
    job->file = &recorder->file;
    job->mark = (format_mark){
        .offset = recorder->file.size_bytes, .tick = recorder->tick, .keyframe = recorder->last_keyframe_offset};
    recorder->sync_out = true;
    return job;
}

recorder_job *recorder_begin_sync(world_recorder *recorder)
{
    bool needed = recorder->written_bytes > recorder->synced_bytes && !recorder->sync_out;
    return needed ? begin_sync(recorder, RECORD_SYNC) : NULL;
}

void recorder_job_run(recorder_job *job)
{
    if (job->kind == RECORD_KEYFRAME) {
        job->succeeded = state_pack(job->snapshot, world_writer_value(&job->host_value), &job->state,
                                    &job->keyframe.state_bytes, &job->error);
    } else {
        job->succeeded = appender_sync(job->file, &job->error);
    }
    job->ran = true;
}

static bool append_keyframe(world_recorder *recorder, recorder_job *job)
{
    appender *file = &recorder->file;
    format_keyframe *keyframe = &job->keyframe;
    if (recorder->last_keyframe_offset != 0) {
        format_link_keyframe(keyframe, &recorder->last_keyframe, recorder->last_keyframe_offset);
    }
    keyframe->state_offset = appender_offset(file);
    appender_add(file, RECORD_STATE, job->state.bytes, job->state.size);
    uint64_t offset = appender_offset(file);
    recorder->payload.size = 0;
    format_put_keyframe(&recorder->payload, keyframe);
    appender_add(file, RECORD_KEYFRAME, recorder->payload.bytes, recorder->payload.size);
    if (!recorder_write_or_take_back(recorder, keyframe->state_offset)) {
        return false;
    }
    recorder->last_keyframe = *keyframe;
    recorder->last_keyframe_offset = offset;
    return true;
}

static bool append_mark(world_recorder *recorder, const recorder_job *job)
{
    appender *file = &recorder->file;
    uint64_t offset = appender_offset(file);
    // Were a mark itself in need of a sync, an idle world would sync for ever.
    uint64_t written_bytes = file->pending.size > 0 ? offset : recorder->written_bytes;
    recorder->synced_bytes = job->mark.offset;
    format_put_mark(&file->pending, file->salt, offset, job->kind, job->mark);
    if (!recorder_write_or_take_back(recorder, offset)) {
        return false;
    }
    recorder->written_bytes = written_bytes;
    return true;
}

bool recorder_finish_job(world_recorder *recorder, recorder_job *job)
{
    bool is_keyframe = job->kind == RECORD_KEYFRAME;
    *(is_keyframe ? &recorder->keyframe_out : &recorder->sync_out) = false;
    bool finished = !job->ran;
    if (job->succeeded) {
        finished = is_keyframe ? append_keyframe(recorder, job) : append_mark(recorder, job);
    } else if (job->ran) {
        recorder_fail(recorder, &job->error);
        recorder->sync_failed = recorder->sync_failed || !is_keyframe;
        recorder->file.broken = recorder->file.broken || !is_keyframe;
    }
    world_snapshot_release(job->snapshot);
    world_writer_free(&job->host_value);
    world_buffer_free(&job->state);
    free(job);
    return finished;
}

bool recorder_write_keyframe(world_recorder *recorder, recorder_job *job)
{
    recorder_job_run(job);
    bool written = job->succeeded ? append_keyframe(recorder, job) : recorder_fail(recorder, &job->error);
    job->ran = job->succeeded = false;
    recorder->keyframe_out = false;
    return written;
}

bool recorder_keyframe_now(world_recorder *recorder)
{
    recorder_job *job = recorder_begin_keyframe(recorder, (world_value){0});
    if (job == NULL) {
        return recorder_fail(recorder, world_last_error(recorder->world));
    }
    recorder_job_run(job);
    return recorder_finish_job(recorder, job);
}

bool recorder_sync_now(world_recorder *recorder, record_kind mark)
{
    INVARIANT(!recorder->sync_out && !recorder->keyframe_out);
    recorder_job *job = begin_sync(recorder, mark);
    if (job == NULL) {
        return false;
    }
    recorder_job_run(job);
    world_error error;
    return recorder_finish_job(recorder, job) &&
           (mark != RECORD_END || appender_sync(&recorder->file, &error) || recorder_fail(recorder, &error));
}
