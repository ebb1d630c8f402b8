// The journal of a recorded world.
//
// Inputs that cannot be written are refused, so they never happened. A tick has happened by the time its seal is
// written, so a seal that cannot be written waits, and goes in ahead of whatever is written next.

#include "replays/recorder.h"

#include "base/text.h"
#include "replays/trace.h"
#include "runtime/command.h"

#include <stdlib.h>

enum {
    FULL_INPUTS_RECORD_BYTES = 1 << 20, // readers hold a record in memory, so a large batch becomes several
    SEAL_BLOCK_BYTES = 4096,
    MAX_WAITING_SEAL_BYTES = 1 << 20,
};

bool recorder_fail(world_recorder *recorder, const world_error *error)
{
    recorder->failure = *error;
    return world_error_at(&recorder->failure, "%s", recorder->name);
}

const world_error *world_recorder_failure(const world_recorder *recorder)
{
    return recorder->failure.reason != WORLD_OK ? &recorder->failure : NULL;
}

bool recorder_flush(world_recorder *recorder)
{
    if (recorder->file.broken) {
        return false;
    }
    bool grows = recorder->file.pending.size > 0;
    world_error error;
    if (!appender_write(&recorder->file, &error)) {
        return recorder_fail(recorder, &error);
    }
    recorder->written_bytes = grows ? recorder->file.size_bytes : recorder->written_bytes;
    recorder->failure.reason = WORLD_OK;
    return true;
}

bool recorder_mend(world_recorder *recorder)
{
    appender *file = &recorder->file;
    world_error error;
    if (file->broken && !appender_cut(file, file->size_bytes, &error)) {
        return recorder_fail(recorder, &error);
    }
    file->broken = false;
    world_error earlier = recorder->failure;
    bool mended = recorder_flush(recorder) &&
                  (recorder->sync_failed || appender_probe(file, &error) || recorder_fail(recorder, &error));
    if (recorder->sync_failed) {
        file->broken = true;
        recorder->failure = mended ? earlier : recorder->failure;
    }
    return mended;
}

bool recorder_needs_new_part(const world_recorder *recorder)
{
    return recorder->sync_failed;
}

bool recorder_is_behind(const world_recorder *recorder)
{
    return recorder->file.pending.size > 0 || recorder->sync_failed;
}

void recorder_refuse(world_recorder *recorder, const world_error *refusal)
{
    recorder->refusal = refusal;
}

const char *recorder_path(const world_recorder *recorder)
{
    return recorder->name;
}

bool recorder_write_or_take_back(world_recorder *recorder, uint64_t offset)
{
    if (recorder_flush(recorder)) {
        return true;
    }
    appender_take_back(&recorder->file, offset);
    return false;
}

uint64_t recorder_written_bytes(const world_recorder *recorder)
{
    return recorder->written_bytes;
}

uint64_t recorder_synced_bytes(const world_recorder *recorder)
{
    return recorder->synced_bytes;
}

// A C program can build what no reader would accept. A host's requests have been through a parser.
static bool check_readable(const world_request *input, world_error *error)
{
    const char *player = text_or_empty(input->player);
    if (text_valid_prefix(player, strlen(player)) != strlen(player)) {
        return world_error_set(error, WORLD_INVALID, "the player's name is not UTF-8");
    }
    world_value params = input->params;
    return params.bytes == NULL || world_value_from_bytes(params.bytes, world_value_size(params), error).bytes != NULL;
}

static void add_inputs(world_recorder *recorder, const world_request *const *inputs, size_t count)
{
    world_buffer *payload = &recorder->payload;
    payload->size = 0;
    for (size_t i = 0; i < count; i++) {
        format_put_input(payload, inputs[i], payload->size > 0 ? inputs[i - 1] : NULL);
        if (i + 1 == count || payload->size >= FULL_INPUTS_RECORD_BYTES) {
            appender_add(&recorder->file, RECORD_INPUTS, payload->bytes, payload->size);
            payload->size = 0;
        }
    }
    if (payload->capacity > (size_t)4 * FULL_INPUTS_RECORD_BYTES) {
        world_buffer_free(payload);
    }
}

static bool write_inputs(world *w, const world_request *const *inputs, size_t count, world_error *error, void *context)
{
    (void)w;
    world_recorder *recorder = context;
    if (recorder->refusal != NULL) {
        *error = *recorder->refusal;
        return false;
    }
    for (size_t i = 0; i < count && !recorder->hosted; i++) {
        if (!check_readable(inputs[i], error)) {
            return false;
        }
    }
    uint64_t start = appender_offset(&recorder->file);
    add_inputs(recorder, inputs, count);
    if (!recorder_write_or_take_back(recorder, start)) {
        *error = recorder->failure;
        return false;
    }
    recorder->inputs_since_seal = recorder->inputs_since_seal || count > 0;
    return true;
}

static void write_seal(world *w, uint64_t tick, uint64_t hash, void *context)
{
    (void)w;
    world_recorder *recorder = context;
    appender *file = &recorder->file;
    if (file->broken) {
        return;
    }
    if (recorder->hosted) {
        times_note_tick(&recorder->times, file, (time_point){tick, recorder_time_ms()});
    }
    appender_add(file, RECORD_SEAL, &hash, sizeof hash);
    if (recorder->traced != NULL) {
        trace_add_tick(recorder);
    }
    recorder->tick = tick;
    recorder->hash = hash;
    recorder->inputs_since_seal = false;
    bool can_wait = recorder->buffered && file->pending.size < SEAL_BLOCK_BYTES;
    if (!can_wait && !recorder_flush(recorder)) {
        file->broken = file->broken || file->pending.size > MAX_WAITING_SEAL_BYTES;
    } else if (!recorder->hosted && recorder_keyframe_due(recorder)) {
        recorder_keyframe_now(recorder);
    }
}

void recorder_attach(world_recorder *recorder)
{
    commands_set_journal(recorder->world,
                         &(command_journal){.inputs = write_inputs, .seal = write_seal, .context = recorder});
}

void recorder_free(world_recorder *recorder)
{
    appender_close(&recorder->file);
    world_buffer_free(&recorder->payload);
    world_snapshot_release(recorder->traced);
    free(recorder->name);
    free(recorder);
}

void recorder_leave_world(world_recorder *recorder)
{
    if (recorder->world != NULL) {
        commands_set_journal(recorder->world, NULL);
        trace_add_last_state(recorder);
        world_snapshot_release(recorder->traced);
        recorder->traced = NULL;
        recorder->world = NULL;
    }
}

bool world_recorder_close(world_recorder *recorder, world_error *error)
{
    if (recorder == NULL) {
        return true;
    }
    recorder_leave_world(recorder);
    bool whole = recorder_sync_now(recorder, RECORD_END);
    if (!whole) {
        *error = recorder->failure;
    }
    recorder_free(recorder);
    return whole;
}
