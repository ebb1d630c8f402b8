// Opening a recording: its header, and where its whole records end.
//
// The last mark vouches for everything before the place that it names. Only what follows is read here, and the first
// bad record in that part begins a torn tail. A bad record in the part vouched for is damage, for whoever reads it.

#include "replays/replay.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_CHANGED_BYTES_IN_AN_END = 4 };

static bool take_integer(world_value object, const char *key, uint64_t max, uint64_t *integer)
{
    world_value value = world_value_get(object, key);
    double number = world_value_number(value);
    if (world_value_shape(value) != WORLD_NUMBER || number < 0 || number > (double)max) {
        return false;
    }
    *integer = (uint64_t)number;
    return true;
}

bool replay_read_header(world_replay *replay, world_error *error)
{
    record found;
    if (!source_record(&replay->file, FORMAT_PREAMBLE_BYTES, &found, error)) {
        return false;
    }
    world_replay_info *info = &replay->info;
    world_value header =
        world_value_from_bytes(found.payload.at, (size_t)(found.payload.end - found.payload.at), error);
    world_value settings = world_value_get(header, "settings");
    uint64_t rate = 0;
    if (found.kind != RECORD_HEADER || !take_integer(header, "firstTick", WORLD_MAX_INTEGER, &info->first_tick) ||
        !take_integer(header, "started", WORLD_MAX_INTEGER, &info->started_ms) ||
        !take_integer(settings, "seed", WORLD_MAX_INTEGER, &info->settings.seed) ||
        !take_integer(settings, "rate", WORLD_MAX_RATE, &rate) || rate == 0) {
        return source_damaged(found.offset, "the header is malformed", error);
    }
    info->settings.rate = (uint32_t)rate;
    info->settings.zero_seed = info->settings.seed == 0;
    world_write_value(&replay->header, NULL, header);
    info->header = world_writer_value(&replay->header);
    replay->body_offset = found.next_offset;
    return true;
}

// Whether the tail is the end that would belong there with a few bytes changed, rather than a record cut short.
static bool is_damaged_end(const uint8_t *tail, uint64_t salt, format_mark place)
{
    world_buffer end = {0};
    format_put_mark(&end, salt, place.offset, RECORD_END, place);
    size_t changed = 0;
    bool only_zeroes_since_change = true;
    for (size_t i = 0; i < FORMAT_MARK_BYTES; i++) {
        changed += tail[i] != end.bytes[i];
        only_zeroes_since_change = only_zeroes_since_change && (changed == 0 || tail[i] == 0);
    }
    world_buffer_free(&end);
    bool torn_sync_mark = tail[0] == RECORD_SYNC && changed > 1;
    return changed <= MAX_CHANGED_BYTES_IN_AN_END && !only_zeroes_since_change && !torn_sync_mark;
}

// Moves `place` on past every whole record.
static bool pass_whole_records(world_replay *replay, format_mark *place, world_error *error)
{
    source *file = &replay->file;
    record found = {0};
    while (place->offset < file->size_bytes) {
        if (!source_record(file, place->offset, &found, error)) {
            if (error->reason != WORLD_DAMAGED) {
                return false;
            }
            break;
        }
        place->tick += found.kind == RECORD_SEAL;
        place->keyframe = found.kind == RECORD_KEYFRAME ? found.offset : place->keyframe;
        place->offset = found.next_offset;
    }
    replay->info.closed = found.kind == RECORD_END;
    if (file->size_bytes - place->offset != FORMAT_MARK_BYTES) {
        return true;
    }
    const uint8_t *tail = source_bytes(file, place->offset, FORMAT_MARK_BYTES, error);
    return tail != NULL && (!is_damaged_end(tail, file->salt, *place) ||
                            source_damaged(place->offset, "the end record at this offset fails its checksum", error));
}

static bool holds_no_tick(uint64_t offset, world_error *error)
{
    return world_error_set(error, WORLD_NOT_FOUND,
                           "holds no tick: it is cut short or damaged at byte %" PRIu64 ", before its first state ends",
                           offset);
}

static bool survey(world_replay *replay, world_error *error)
{
    record mark;
    if (!source_last_mark(&replay->file, &mark, error)) {
        return false;
    }
    bool marked = mark.kind != 0;
    format_mark place = marked ? format_take_mark(&mark.payload) : (format_mark){0};
    if (!replay_read_header(replay, error)) {
        return !marked && error->reason == WORLD_DAMAGED && holds_no_tick(FORMAT_PREAMBLE_BYTES, error);
    }
    world_replay_info *info = &replay->info;
    if (!marked) {
        place = (format_mark){.offset = replay->body_offset, .tick = info->first_tick};
    } else if (place.offset > mark.offset || place.keyframe >= place.offset || place.tick < info->first_tick ||
               place.tick - info->first_tick > place.offset) {
        return source_damaged(mark.offset, "the mark at this offset is malformed", error);
    }
    if (!pass_whole_records(replay, &place, error)) {
        return false;
    }
    if (place.keyframe == 0) {
        return holds_no_tick(place.offset, error);
    }
    info->last_tick = place.tick;
    info->size_bytes = replay->end_offset = place.offset;
    info->torn_bytes = replay->file.size_bytes - place.offset;
    info->closed = info->closed && info->torn_bytes == 0;
    replay->last_keyframe_offset = place.keyframe;
    return replay_read_keyframe(replay, place.keyframe, &replay->last_keyframe, error);
}

bool replay_read_preamble(world_replay *replay, world_error *error)
{
    source *file = &replay->file;
    size_t size = file->size_bytes < FORMAT_PREAMBLE_BYTES ? file->size_bytes : FORMAT_PREAMBLE_BYTES;
    const uint8_t *bytes = source_bytes(file, 0, size, error);
    format_preamble preamble;
    if (bytes == NULL || !format_take_preamble(bytes, size, &preamble, error)) {
        return false;
    }
    replay->info.format = preamble.format;
    replay->info.rules = replay->info.settings.rules = preamble.rules;
    file->salt = preamble.salt;
    return true;
}

bool replay_read_keyframe(world_replay *replay, uint64_t offset, format_keyframe *keyframe, world_error *error)
{
    record found;
    if (!source_record(&replay->file, offset, &found, error)) {
        return false;
    }
    uint64_t base = replay->file.base;
    if (found.kind != RECORD_KEYFRAME || !format_take_keyframe(&found.payload, offset - base, keyframe)) {
        return source_damaged(offset, "the keyframe at this offset is malformed", error);
    }
    keyframe->read_on += base;
    keyframe->state_offset += base;
    for (size_t i = 0; i < format_link_count(keyframe->number); i++) {
        keyframe->links[i].offset += base;
    }
    return true;
}

static world_replay *open_file(const char *path, bool (*read)(world_replay *, world_error *), world_error *error)
{
    world_replay *replay = memory_zeroed(1, sizeof *replay);
    replay->name = memory_copy_text(text_equal(path, "-") ? "standard input" : path);
    if (!source_open(&replay->file, path, error) || !replay_read_preamble(replay, error) || !read(replay, error)) {
        world_error_at(error, "%s", replay->name);
        world_replay_close(replay);
        return NULL;
    }
    replay->info.parts = 1;
    replay->info.keyframes = replay->last_keyframe.number + 1;
    replay->info.last_hash = replay->last_keyframe.hash; // unless a seal follows it
    return replay;
}

world_replay *replay_open_header(const char *path, world_error *error)
{
    return open_file(path, replay_read_header, error);
}

static world_replay *open_folder(const char *folder, world_error *error)
{
    char *latest = parts_latest(folder);
    if (latest == NULL) {
        world_error_set(error, WORLD_NOT_FOUND,
                        "%.300s: is a folder with no recording in it; a world's has parts such as 000001.replay",
                        folder);
        return NULL;
    }
    world_replay *replay = open_file(latest, survey, error);
    free(latest);
    if (replay == NULL || !parts_join(replay, folder, error)) {
        world_replay_close(replay);
        return NULL;
    }
    free(replay->name);
    replay->name = memory_copy_text(folder);
    return replay;
}

world_replay *world_replay_open(const char *path, world_error *error)
{
    return parts_is_folder(path) ? open_folder(path, error) : open_file(path, survey, error);
}

const world_replay_info *world_replay_describe(const world_replay *replay)
{
    return &replay->info;
}

void world_replay_close(world_replay *replay)
{
    if (replay == NULL) {
        return;
    }
    source_close(&replay->file);
    world_writer_free(&replay->header);
    world_writer_free(&replay->result);
    free(replay->name);
    free(replay);
}
