// Replaying: restore a keyframe, then feed the world the recorded inputs and compare each tick's hash with its seal.

#include "replays/replay.h"

#include "replays/plugins.h"
#include "replays/state.h"
#include "runtime/tick.h"
#include "runtime/watchdog.h"

#include <inttypes.h>

// Names the file in the error. The world may be partway through a tick, so only a seek can follow.
static world_replay_status stop(world_replay *replay, world_replay_status status, world_error *error)
{
    replay->diverged_offset = status == WORLD_REPLAY_DIVERGED ? replay->offset : 0;
    replay->offset = 0;
    world_error_at(error, "%s", replay->name);
    return status;
}

static world_replay_status compare_hash(world_replay *replay, uint64_t hash, uint64_t recorded, world_error *error)
{
    if (replay->tick == replay->info.last_tick) {
        replay->info.last_hash = recorded;
    }
    if (hash == recorded || replay->tick > replay_last_compared_tick(replay)) {
        return WORLD_REPLAY_OK;
    }
    world_error_set(error, WORLD_INVALID,
                    "diverged at tick %" PRIu64 ": the recorded hash is %016" PRIx64 ", the replayed one %016" PRIx64,
                    replay->tick, recorded, hash);
    return stop(replay, WORLD_REPLAY_DIVERGED, error);
}

bool replay_take_input(record *found, world_request *input, world_error *error)
{
    return format_take_input(&found->payload, input) ||
           source_damaged(found->offset, "the record at this offset holds a malformed input", error);
}

// Whether the tick that is being made has left the recorded course.
static bool is_on_detour(const world_replay *replay)
{
    return replay->detour.begin != NULL && replay->tick >= replay->detour.tick;
}

// An input that fails did so when it was recorded too, unless its command is missing now.
static bool apply_input(world_replay *replay, world *w, const world_request *recorded, world_error *error)
{
    const replay_listener *listener = &replay->listener;
    world_request amended = *recorded;
    const world_request *input = &amended;
    if (is_on_detour(replay) && !replay->detour.amend(w, &amended, replay->detour.context, error)) {
        return false;
    }
    bool succeeded = world_call(w, input, listener->applied != NULL ? &replay->result : NULL);
    if (!succeeded && !is_on_detour(replay) && world_last_error(w)->reason == WORLD_NO_COMMAND &&
        world_find_command(w, input->method) == NULL) {
        return world_error_set(error, WORLD_UNSUPPORTED,
                               "tick %" PRIu64 " needs the command \"%.100s\", whose code is not registered",
                               replay->tick + 1, input->method);
    }
    if (!succeeded && !watchdog_check(w)) {
        *error = *world_last_error(w);
        return false;
    }
    if (listener->applied != NULL) {
        listener->applied(input, succeeded ? world_writer_value(&replay->result) : (world_value){0},
                          succeeded ? NULL : world_last_error(w), listener->context);
    }
    replay->inputs_since_seal++;
    return true;
}

// Applies inputs until it has read a seal, which it leaves in `found`, or the last record.
static bool apply_until_seal(world_replay *replay, world *w, record *found, world_error *error)
{
    *found = (record){0};
    while (found->kind != RECORD_SEAL && replay->offset < replay->end_offset) {
        if (!source_record(&replay->file, replay->offset, found, error)) {
            return false;
        }
        replay->offset = found->next_offset;
        world_request input = {0};
        while (found->kind == RECORD_INPUTS && found->payload.at < found->payload.end) {
            if (!replay_take_input(found, &input, error) || !apply_input(replay, w, &input, error)) {
                return false;
            }
        }
    }
    return true;
}

bool replay_apply_unsealed(world_replay *replay, world *w, world_error *error)
{
    record found;
    return apply_until_seal(replay, w, &found, error) || world_error_at(error, "%s", replay->name);
}

// Checks the records from `offset`, which follows the seal of `tick`, to the last.
static bool scan_from(world_replay *replay, uint64_t offset, uint64_t tick, world_input_function *each, void *context,
                      world_error *error)
{
    world_replay_info *info = &replay->info;
    info->unsealed_inputs = 0;
    for (record found; offset < replay->end_offset; offset = found.next_offset) {
        if (!source_record(&replay->file, offset, &found, error)) {
            return false;
        }
        if (found.kind == RECORD_SEAL) {
            tick++;
            info->last_hash = bytes_take_u64(&found.payload);
            info->unsealed_inputs = 0;
        }
        world_request input = {0};
        while (found.kind == RECORD_INPUTS && found.payload.at < found.payload.end) {
            if (!replay_take_input(&found, &input, error)) {
                return false;
            }
            info->unsealed_inputs++;
            if (each != NULL) {
                each(tick + 1, &input, context);
            }
        }
    }
    return tick == replay->info.last_tick ||
           source_damaged(offset, "the seals up to this offset do not add up to the last mark's tick", error);
}

bool world_replay_scan(world_replay *replay, world_input_function *each, void *context, world_error *error)
{
    return scan_from(replay, replay->body_offset, replay->info.first_tick, each, context, error) ||
           world_error_at(error, "%s", replay->name);
}

// Applies the next tick's inputs, and gives its recorded hash.
static bool read_tick(world_replay *replay, world *w, uint64_t *hash, world_error *error)
{
    if (source_quick_seal(&replay->file, replay->offset, hash)) {
        replay->offset += FORMAT_SEAL_BYTES;
        return true;
    }
    record seal;
    if (!apply_until_seal(replay, w, &seal, error)) {
        return false;
    }
    *hash = bytes_take_u64(&seal.payload);
    return (seal.kind == RECORD_SEAL && !seal.payload.failed) ||
           source_damaged(seal.offset, "a seal should be at this offset", error);
}

world_replay_status world_replay_step(world_replay *replay, world *w, world_error *error)
{
    if (replay->offset == 0 || world_tick(w) != replay->tick) {
        world_error_set(error, WORLD_FORBIDDEN, "the world is not where the replay left it; seek first");
        return stop(replay, WORLD_REPLAY_FAILED, error);
    }
    if (replay->tick >= replay->info.last_tick) {
        bool whole = scan_from(replay, replay->offset, replay->tick, NULL, NULL, error);
        return whole ? WORLD_REPLAY_END : stop(replay, WORLD_REPLAY_FAILED, error);
    }
    uint64_t recorded = 0;
    bool leaves_course = is_on_detour(replay) && replay->tick == replay->detour.tick;
    if ((leaves_course && !replay->detour.begin(w, replay->detour.context, error)) ||
        !read_tick(replay, w, &recorded, error)) {
        return stop(replay, WORLD_REPLAY_FAILED, error);
    }
    uint64_t hash = 0;
    if (!tick_step(w, &hash)) {
        *error = *world_last_error(w);
        return stop(replay, WORLD_REPLAY_FAILED, error);
    }
    replay->tick++;
    replay->inputs_since_seal = 0;
    return compare_hash(replay, hash, recorded, error);
}

// The last keyframe of the part to look in. A tick that two parts share is the later one's, if that has its very state.
static bool find_part(world_replay *replay, uint64_t tick, uint64_t time_ms, format_keyframe *keyframe,
                      world_error *error)
{
    *keyframe = replay->last_keyframe;
    if (replay->file.parts.count < 2) {
        return true;
    }
    const source_part *first = replay->file.parts.items;
    const source_part *part = first + replay->file.parts.count - 1;
    while (part > first && (part->first_tick + part->begins_inside_tick > tick || part->started_ms > time_ms)) {
        part--;
    }
    return replay_read_keyframe(replay, source_part_base(part) + part->link.keyframe, keyframe, error);
}

// Follows the oldest link that is still too late, or else the newest, which is to the keyframe just before.
static bool find_keyframe(world_replay *replay, uint64_t tick, uint64_t time_ms, format_keyframe *keyframe,
                          world_error *error)
{
    if (!find_part(replay, tick, time_ms, keyframe, error)) {
        return false;
    }
    while (keyframe->tick > tick || (keyframe->time_ms > time_ms && keyframe->number > 0)) {
        size_t count = format_link_count(keyframe->number);
        if (count == 0) {
            return source_damaged(keyframe->state_offset, "the first keyframe is not at the header's tick", error);
        }
        size_t link = 0;
        while (link + 1 < count && keyframe->links[link].tick <= tick && keyframe->links[link].time_ms <= time_ms) {
            link++;
        }
        if (!replay_read_keyframe(replay, keyframe->links[link].offset, keyframe, error)) {
            return false;
        }
    }
    return true;
}

bool replay_find_keyframe(world_replay *replay, uint64_t tick, format_keyframe *keyframe, world_error *error)
{
    return find_keyframe(replay, tick, UINT64_MAX, keyframe, error);
}

bool replay_find_keyframe_by_time(world_replay *replay, uint64_t time_ms, format_keyframe *keyframe, world_error *error)
{
    return find_keyframe(replay, UINT64_MAX, time_ms, keyframe, error);
}

bool replay_restore_keyframe(world_replay *replay, world *w, const format_keyframe *keyframe, world_error *error)
{
    record state;
    if (!source_record(&replay->file, keyframe->state_offset, &state, error)) {
        return false;
    }
    world_writer host_value = {0};
    world_snapshot *snapshot = state_unpack(state.payload, keyframe->state_bytes, &host_value, error);
    bool restored = snapshot != NULL && world_restore(w, snapshot);
    if (snapshot != NULL && !restored) {
        *error = *world_last_error(w);
    }
    if (restored && replay->listener.restored != NULL) {
        replay->listener.restored(world_writer_value(&host_value), replay->listener.context);
    }
    world_snapshot_release(snapshot);
    world_writer_free(&host_value);
    return restored || world_error_at(error, "the state at byte %" PRIu64, keyframe->state_offset);
}

static bool check_plugins(world_replay *replay, world *w, world_error *error)
{
    world_value recorded = world_value_get(replay->info.header, "plugins");
    if (!plugins_require(w, recorded, error)) {
        return false;
    }
    if (!replay->compared_plugins) {
        plugins_warn(w, recorded);
    }
    replay->compared_plugins = true;
    return true;
}

world_replay_status world_replay_seek(world_replay *replay, world *w, uint64_t tick, world_error *error)
{
    if (!check_plugins(replay, w, error)) {
        return stop(replay, WORLD_REPLAY_FAILED, error);
    }
    const world_replay_info *info = &replay->info;
    if (tick < info->first_tick || tick > info->last_tick) {
        world_error_set(error, WORLD_NOT_FOUND, "has no tick %" PRIu64 "; it holds ticks %" PRIu64 " to %" PRIu64, tick,
                        info->first_tick, info->last_tick);
        return stop(replay, WORLD_REPLAY_FAILED, error);
    }
    format_keyframe keyframe;
    uint64_t last_usable = replay_last_compared_tick(replay);
    if (!replay_find_keyframe(replay, tick < last_usable ? tick : last_usable, &keyframe, error) ||
        !replay_restore_keyframe(replay, w, &keyframe, error)) {
        return stop(replay, WORLD_REPLAY_FAILED, error);
    }
    replay->offset = keyframe.read_on;
    replay->tick = keyframe.tick;
    replay->inputs_since_seal = 0;
    world_replay_status status = compare_hash(replay, world_hash(w), keyframe.hash, error);
    while (status == WORLD_REPLAY_OK && replay->tick < tick) {
        status = world_replay_step(replay, w, error);
    }
    return status;
}

world_replay_status world_replay_verify(world_replay *replay, world *w, world_error *error)
{
    world_replay_status status = world_replay_seek(replay, w, replay->info.first_tick, error);
    while (status == WORLD_REPLAY_OK) {
        status = world_replay_step(replay, w, error);
    }
    return status == WORLD_REPLAY_END ? WORLD_REPLAY_OK : status;
}
