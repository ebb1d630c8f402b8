// A new part is written under a draft's name, synced, and then renamed. Before that the old part is the recording's
// last, and after it the new one is, so there is no moment at which a crash finds neither.

#include "replays/succession.h"

#include "base/memory.h"
#include "replays/recorder.h"
#include "replays/replay.h"

struct succession {
    world_recorder *next;
    recorder_job *keyframe;
    world_buffer inputs; // a record's payload, for the new part to begin with

    appender *previous; // NULL if it is to be left as it is
    format_mark end;
    bool previous_is_unsure; // it cannot be gone on with
    bool succeeded;
};

static succession *prepare(world *w, const recorder_lineage *lineage, world_value host_value, world_error *error)
{
    world_recorder *next = memory_zeroed(1, sizeof *next);
    *next = (world_recorder){.world = w, .name = memory_copy_text("a new part"), .tick = world_tick(w)};
    next->file.descriptor = -1;
    recorder_job *keyframe = recorder_add_header(next, lineage) ? recorder_begin_keyframe(next, host_value) : NULL;
    if (keyframe == NULL) {
        *error = next->failure.reason != WORLD_OK ? next->failure : *world_last_error(w);
        recorder_free(next);
        return NULL;
    }
    succession *self = memory_allocate(sizeof *self);
    *self = (succession){.next = next, .keyframe = keyframe};
    return self;
}

static void succession_free(succession *self)
{
    recorder_finish_job(self->next, self->keyframe);
    recorder_free(self->next);
    world_buffer_free(&self->inputs);
    free(self);
}

bool succession_is_due(const world_recorder *recorder, uint64_t part_bytes)
{
    uint64_t state_bytes = recorder->last_keyframe_offset - recorder->last_keyframe.state_offset;
    return recorder->file.size_bytes >= part_bytes && recorder->file.size_bytes >= 2 * state_bytes;
}

succession *succession_begin(world_recorder *recorder, world_value host_value, world_error *error)
{
    INVARIANT(!recorder->sync_out && !recorder->keyframe_out && recorder->refusal != NULL);
    appender *file = &recorder->file;
    if (!file->broken) {
        times_settle(&recorder->times, file);
    }
    if (file->pending.size > 0 && !recorder_flush(recorder)) {
        *error = recorder->failure;
        return NULL;
    }
    recorder_lineage lineage = {.previous = {parts_number(recorder->name), file->salt, file->size_bytes,
                                             recorder->last_keyframe_offset, recorder->last_keyframe.number + 1},
                                .is_inside_tick = recorder->inputs_since_seal,
                                .sealed_hash = recorder->hash};
    succession *self = prepare(recorder->world, &lineage, host_value, error);
    if (self != NULL) {
        self->previous = file;
        self->previous_is_unsure = recorder->sync_failed;
        self->end = (format_mark){file->size_bytes, recorder->tick, recorder->last_keyframe_offset};
    }
    return self;
}

static bool write_draft(succession *self, const char *path, world_error *error)
{
    world_recorder *next = self->next;
    free(next->name);
    next->name = memory_copy_text(path);
    if (!appender_open_draft(&next->file, path, error)) {
        return world_error_at(error, "%s", path);
    }
    bool written = recorder_write_keyframe(next, self->keyframe);
    if (written && self->inputs.size > 0) {
        appender_add(&next->file, RECORD_INPUTS, self->inputs.bytes, self->inputs.size);
    }
    if (!written || !recorder_sync_now(next, RECORD_SYNC)) {
        *error = next->failure;
        return false;
    }
    return true;
}

// The new part stands without this, so a failure only leaves the old one unclosed.
static void end_previous(succession *self)
{
    appender *file = self->previous;
    world_error ignored;
    format_put_mark(&file->pending, file->salt, file->size_bytes, RECORD_END, self->end);
    if (appender_write(file, &ignored)) {
        appender_sync(file, &ignored);
    }
}

bool succession_run(succession *self, const char *path, world_error *error)
{
    bool is_synced = self->previous != NULL && !self->previous_is_unsure && appender_sync(self->previous, error);
    bool is_drafted = write_draft(self, path, error);
    self->succeeded = is_drafted && (appender_publish(path, error) || world_error_at(error, "%s", path));
    // A name that was withdrawn may be back after a power cut, and would hide whatever the old part had gained.
    self->previous_is_unsure = !is_synced || is_drafted;
    if (!self->succeeded) {
        appender_discard_draft(path);
    } else if (is_synced) {
        end_previous(self);
    }
    return self->succeeded;
}

static void take_over(world_recorder *recorder, world_recorder *next)
{
    appender file = recorder->file;
    char *name = recorder->name;
    recorder->file = next->file;
    recorder->name = next->name;
    next->file = file;
    next->name = name;
    recorder->written_bytes = next->written_bytes;
    recorder->synced_bytes = next->synced_bytes;
    recorder->last_keyframe = next->last_keyframe;
    recorder->last_keyframe_offset = next->last_keyframe_offset;
    recorder->next_keyframe_tick = recorder->tick + recorder->keyframe_ticks;
    recorder->failure.reason = WORLD_OK;
    recorder->sync_failed = false;
    if (recorder->traced != NULL) {
        world_snapshot_release(recorder->traced);
        recorder->traced = world_snapshot_take(recorder->world);
    }
}

void succession_finish(world_recorder *recorder, succession *self, const world_error *failure)
{
    if (self->succeeded) {
        take_over(recorder, self->next);
    } else if (self->previous_is_unsure) {
        recorder->failure = *failure;
        recorder->sync_failed = recorder->file.broken = true;
    }
    succession_free(self);
}

// Setting inputs aside

// Copies the first of the inputs after the last seal, and finds where they begin.
static bool copy_inputs(world_replay *replay, uint64_t count, world_buffer *copies, uint64_t *start, world_error *error)
{
    *start = replay->end_offset;
    for (record found = {.next_offset = replay->offset}; found.next_offset < replay->end_offset;) {
        if (!source_record(&replay->file, found.next_offset, &found, error)) {
            return false;
        }
        *start = found.kind == RECORD_INPUTS && found.offset < *start ? found.offset : *start;
        world_request input = {0};
        for (; count > 0 && found.kind == RECORD_INPUTS && found.payload.at < found.payload.end; count--) {
            if (!replay_take_input(&found, &input, error)) {
                return false;
            }
            format_put_input(copies, &input, NULL);
        }
    }
    return true;
}

succession *succession_begin_without(world_replay *replay, world *w, uint64_t kept_inputs, world_value host_value,
                                     world_error *error)
{
    const world_replay_info *info = &replay->info;
    recorder_lineage lineage = {
        .previous = {parts_number(replay->name), replay->file.salt, 0, replay->last_keyframe_offset, info->keyframes},
        .set_aside = 1};
    if (info->last_tick == info->first_tick) {
        lineage.set_aside += parts_set_aside_count(info->header);
        lineage.is_inside_tick = parts_read_word(info->header, "sealed", &lineage.sealed_hash);
    }
    world_buffer inputs = {0};
    bool copied = copy_inputs(replay, kept_inputs, &inputs, &lineage.previous.end, error);
    succession *self = copied ? prepare(w, &lineage, host_value, error) : NULL;
    if (self != NULL) {
        self->inputs = inputs;
    } else {
        world_buffer_free(&inputs);
    }
    return self;
}

bool succession_complete(succession *self, const char *path, world_error *error)
{
    bool succeeded = succession_run(self, path, error);
    succession_free(self);
    return succeeded;
}
