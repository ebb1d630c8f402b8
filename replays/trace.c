#include "replays/trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

#include "replays/state.h"
#include "store/snapshot_delta.h"

enum { LEAST_COMPRESSED_BYTES = 128 };

// Writing

// A payload begins with the size once decompressed, or with 0 if it is not compressed.
static void pack_trace(const world_buffer *delta, world_buffer *payload)
{
    if (delta->size >= LEAST_COMPRESSED_BYTES) {
        bytes_put_varint(payload, delta->size);
        size_t size =
            ZSTD_compress(world_buffer_reserve(payload, delta->size), delta->size, delta->bytes, delta->size, 1);
        if (!ZSTD_isError(size)) {
            payload->size += size;
            return;
        }
        payload->size = 0;
    }
    bytes_put_varint(payload, 0);
    world_buffer_append(payload, delta->bytes, delta->size);
}

void trace_add_tick(world_recorder *recorder)
{
    world_snapshot *now = world_snapshot_take(recorder->world);
    world_buffer delta = {0};
    if (now != NULL) {
        snapshot_delta_encode(recorder->traced, now, &delta);
    }
    if (now != NULL && delta.size < FORMAT_MAX_PAYLOAD_BYTES - BYTES_MAX_VARINT) {
        recorder->payload.size = 0;
        pack_trace(&delta, &recorder->payload);
        appender_add(&recorder->file, RECORD_TRACE, recorder->payload.bytes, recorder->payload.size);
    }
    world_buffer_free(&delta);
    world_snapshot_release(recorder->traced);
    recorder->traced = now;
}

void trace_add_last_state(world_recorder *recorder)
{
    bool is_held = recorder->tick == recorder->last_keyframe.tick && !recorder->inputs_since_seal;
    if (is_held || world_recorder_failure(recorder) != NULL || !recorder_flush(recorder)) {
        return;
    }
    world_snapshot *state = world_snapshot_take(recorder->world);
    world_buffer packed = {0};
    uint64_t state_bytes = 0;
    world_error error;
    if (state != NULL && state_pack(state, (world_value){0}, &packed, &state_bytes, &error) &&
        packed.size < FORMAT_MAX_PAYLOAD_BYTES - BYTES_MAX_VARINT) {
        uint64_t offset = appender_offset(&recorder->file);
        recorder->payload.size = 0;
        bytes_put_varint(&recorder->payload, state_bytes);
        world_buffer_append(&recorder->payload, packed.bytes, packed.size);
        appender_add(&recorder->file, RECORD_LAST_STATE, recorder->payload.bytes, recorder->payload.size);
        recorder_write_or_take_back(recorder, offset);
    }
    world_buffer_free(&packed);
    world_snapshot_release(state);
}

// Reading

static world_snapshot *unpack(const record *found, uint64_t state_bytes, world_error *error)
{
    world_writer host_value = {0};
    world_snapshot *state = state_unpack(found->payload, state_bytes, &host_value, error);
    world_writer_free(&host_value);
    if (state == NULL) {
        world_error_at(error, "the state at byte %" PRIu64, found->offset);
    }
    return state;
}

static world_snapshot *read_keyframe_state(world_replay *replay, const format_keyframe *keyframe, world_error *error)
{
    record found;
    return source_record(&replay->file, keyframe->state_offset, &found, error)
               ? unpack(&found, keyframe->state_bytes, error)
               : NULL;
}

static bool apply_trace(record *found, world_snapshot **state, world_error *error)
{
    uint64_t plain_bytes = bytes_take_varint(&found->payload);
    size_t size = (size_t)(found->payload.end - found->payload.at);
    world_snapshot *next = NULL;
    if (plain_bytes == 0 && !found->payload.failed) {
        next = snapshot_delta_apply(*state, found->payload.at, size);
    } else if (plain_bytes > 0 && plain_bytes <= FORMAT_MAX_PAYLOAD_BYTES) {
        uint8_t *plain = malloc(plain_bytes); // the size is only a claim, so a lack of memory must not abort
        if (plain != NULL && ZSTD_decompress(plain, plain_bytes, found->payload.at, size) == plain_bytes) {
            next = snapshot_delta_apply(*state, plain, plain_bytes);
        }
        free(plain);
    }
    world_snapshot_release(*state);
    *state = next;
    return next != NULL || source_damaged(found->offset, "the trace at this offset is malformed", error);
}

// Walks the records from a keyframe on, and knows the state for as long as every seal has its trace.
typedef struct walk {
    world_replay *replay;
    uint64_t wanted;     // no earlier tick's state is of interest for itself
    uint64_t tick;       // of the last seal passed
    bool follows_inputs; // some came after that seal
    trace_found known;
} walk;

static bool come_to_know(walk *w, world_snapshot *state, uint64_t tick, bool follows_inputs)
{
    world_snapshot_release(w->known.state);
    w->known = (trace_found){state, tick, follows_inputs};
    return state != NULL;
}

static bool pass_last_state(walk *w, record *found, world_error *error)
{
    // In the middle of a file, one that follows inputs is the state of no moment that a replay stops at.
    if (w->follows_inputs && found->next_offset + FORMAT_MARK_BYTES != w->replay->end_offset) {
        return true;
    }
    uint64_t state_bytes = bytes_take_varint(&found->payload);
    return come_to_know(w, unpack(found, state_bytes, error), w->tick, w->follows_inputs);
}

static bool pass_record(walk *w, record *found, world_error *error)
{
    format_keyframe keyframe;
    switch (found->kind) {
    case RECORD_INPUTS:
        w->follows_inputs = true;
        return true;
    case RECORD_SEAL:
        w->tick++;
        w->follows_inputs = false;
        return true;
    case RECORD_TRACE:
        if (w->known.tick + 1 != w->tick) {
            return true;
        }
        w->known.tick = w->tick;
        return apply_trace(found, &w->known.state, error);
    case RECORD_KEYFRAME:
        return replay_read_keyframe(w->replay, found->offset, &keyframe, error) &&
               (keyframe.tick < w->wanted || come_to_know(w, read_keyframe_state(w->replay, &keyframe, error),
                                                          keyframe.tick, w->follows_inputs && keyframe.number == 0));
    case RECORD_LAST_STATE:
        return pass_last_state(w, found, error);
    default:
        return true;
    }
}

static bool holds_none(uint64_t tick, const char *which, world_error *error)
{
    return world_error_set(error, WORLD_NOT_FOUND, "holds no state of tick %" PRIu64 "%s", tick, which);
}

static bool walk_to(walk *w, world_error *error)
{
    format_keyframe keyframe;
    if (!replay_find_keyframe(w->replay, w->wanted, &keyframe, error) ||
        !come_to_know(w, read_keyframe_state(w->replay, &keyframe, error), keyframe.tick, false)) {
        return false;
    }
    w->tick = keyframe.tick;
    for (record found = {.next_offset = keyframe.read_on}; w->known.tick < w->wanted;) {
        if (found.next_offset >= w->replay->end_offset) {
            return holds_none(w->wanted, " or later", error);
        }
        if (!source_record(&w->replay->file, found.next_offset, &found, error) || !pass_record(w, &found, error)) {
            return false;
        }
    }
    return true;
}

bool trace_state_from(world_replay *replay, uint64_t tick, trace_found *found, world_error *error)
{
    walk w = {.replay = replay, .wanted = tick};
    if (!walk_to(&w, error)) {
        world_snapshot_release(w.known.state);
        return world_error_at(error, "%s", replay->name);
    }
    *found = w.known;
    return true;
}

world_snapshot *trace_state_at(world_replay *replay, uint64_t tick, world_error *error)
{
    trace_found found = {0};
    if (trace_state_from(replay, tick, &found, error) && (found.tick != tick || found.follows_inputs)) {
        world_snapshot_release(found.state);
        holds_none(tick, "", error);
        world_error_at(error, "%s", replay->name);
        return NULL;
    }
    return found.state;
}

// Explaining

static bool step_on_regardless(world_replay *replay, world *w, const trace_found *target, world_error *error)
{
    replay->offset = replay->diverged_offset;
    while (replay->tick < target->tick) {
        world_replay_status status = world_replay_step(replay, w, error);
        if (status == WORLD_REPLAY_FAILED) {
            return false;
        }
        if (status == WORLD_REPLAY_END) {
            return holds_none(target->tick, "", error);
        }
        replay->offset = status == WORLD_REPLAY_DIVERGED ? replay->diverged_offset : replay->offset;
    }
    return !target->follows_inputs || replay_apply_unsealed(replay, w, error);
}

bool world_replay_explain(world_replay *replay, world *w, const world_diff_def *def, uint64_t *tick, world_error *error)
{
    if (replay->offset != 0 || replay->diverged_offset == 0 || world_tick(w) != replay->tick) {
        return world_error_set(error, WORLD_FORBIDDEN, "%s: the world is not where a replay diverged", replay->name);
    }
    trace_found recorded = {0};
    bool reached =
        trace_state_from(replay, replay->tick, &recorded, error) && step_on_regardless(replay, w, &recorded, error);
    replay->offset = replay->diverged_offset = 0;
    world_snapshot *replayed = reached ? world_snapshot_take(w) : NULL;
    if (replayed != NULL) {
        *tick = recorded.tick;
        world_diff(w, recorded.state, replayed, def);
    } else if (reached) {
        *error = *world_last_error(w);
    }
    world_snapshot_release(recorded.state);
    world_snapshot_release(replayed);
    return replayed != NULL;
}
