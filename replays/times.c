#include "replays/times.h"

#include "replays/replay.h"

enum { SECOND_MS = 1000, TOLERANCE_MS = 50 };

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static uint64_t expected_ms(time_point known, uint64_t tick, uint32_t rate)
{
    return known.time_ms + (tick - known.tick) * SECOND_MS / rate;
}

static void write_if_unexpected(timekeeper *keeper, appender *file, time_point point)
{
    if (distance(expected_ms(keeper->written, point.tick, keeper->rate), point.time_ms) > TOLERANCE_MS) {
        uint8_t payload[2 * BYTES_MAX_VARINT];
        const uint8_t *end = bytes_store_varint(bytes_store_varint(payload, point.tick), point.time_ms);
        appender_add(file, RECORD_TIME, payload, (size_t)(end - payload));
        keeper->written = point;
    }
}

void times_settle(timekeeper *keeper, appender *file)
{
    if (keeper->latest.tick > keeper->written.tick) {
        write_if_unexpected(keeper, file, keeper->latest);
    }
}

void times_note_tick(timekeeper *keeper, appender *file, time_point made)
{
    // Every tick of a racing clock is unexpected, so it gets a point only now and then.
    if (distance(keeper->written.time_ms, made.time_ms) > TOLERANCE_MS) {
        times_settle(keeper, file);
        write_if_unexpected(keeper, file, made);
    }
    keeper->latest = made;
}

// Leaves the point alone if the record holds none.
static bool take_point(record *found, time_point *point, world_error *error)
{
    format_keyframe keyframe;
    if (found->kind == RECORD_KEYFRAME && format_take_keyframe(&found->payload, found->offset, &keyframe)) {
        *point = (time_point){keyframe.tick, keyframe.time_ms};
    } else if (found->kind == RECORD_TIME) {
        point->tick = bytes_take_varint(&found->payload);
        point->time_ms = bytes_take_varint(&found->payload);
    }
    return !found->payload.failed || source_damaged(found->offset, "the record at this offset is malformed", error);
}

// `after` is left alone if no point is later.
static bool find_neighbours(world_replay *replay, uint64_t time_ms, time_point *before, time_point *after,
                            world_error *error)
{
    format_keyframe keyframe;
    if (!replay_find_keyframe_by_time(replay, time_ms, &keyframe, error)) {
        return false;
    }
    *before = (time_point){keyframe.tick, keyframe.time_ms};
    record found;
    for (uint64_t offset = keyframe.read_on; offset < replay->end_offset; offset = found.next_offset) {
        time_point point = {0};
        if (!source_record(&replay->file, offset, &found, error) || !take_point(&found, &point, error)) {
            return false;
        }
        if (point.tick <= before->tick || point.tick > replay->info.last_tick) {
            continue;
        }
        if (point.time_ms > time_ms) {
            *after = point;
            break;
        }
        *before = point;
    }
    return true;
}

bool times_find(world_replay *replay, uint64_t time_ms, time_point *found, world_error *error)
{
    time_point before;
    time_point after = {replay->info.last_tick + 1, UINT64_MAX};
    if (!find_neighbours(replay, time_ms, &before, &after, error)) {
        return world_error_at(error, "%s", replay->name);
    }
    *found = before;
    if (time_ms <= before.time_ms || after.tick <= before.tick) {
        return true;
    }
    // Ticks that came slowly came at the rate and then stopped. Ticks that came fast are spread evenly.
    double span_ticks = (double)(after.tick - before.tick);
    double racing = span_ticks * SECOND_MS / (double)(after.time_ms - before.time_ms);
    double rate = racing > replay->info.settings.rate ? racing : replay->info.settings.rate;
    double ticks = (double)(time_ms - before.time_ms) * rate / SECOND_MS;
    uint64_t passed = (uint64_t)(ticks < span_ticks - 1 ? ticks : span_ticks - 1);
    *found = (time_point){before.tick + passed, before.time_ms + (uint64_t)((double)passed * SECOND_MS / rate)};
    return true;
}
