// Plays one level with its inputs, and writes what each target would read of that into a folder for each target.
//
//     fuzz-seeds NAME LEVEL [INPUTS]
//
// The paths are under the project's root, and the folders in the working one.

#include <stdio.h>
#include <stdlib.h>
#include <world/json.h>
#include <world/level_file.h>
#include <world/recording.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "protocol/folder.h"
#include "protocol/inputs_file.h"
#include "protocol/levels/rig.h"
#include "protocol/stream/stream.h"

enum { TICKS = 10, RECORDED_TICKS = 4, SETTLING_TICKS = 90, PATH_BYTES = 4096, FEEDS = 3 };

static const char *name;

// Takes the place of zstd's own, and makes a frame of one block that is not compressed (RFC 8878, section 3.1.1).
size_t ZSTD_compress(void *dst, size_t dstCapacity, const void *src, size_t srcSize, int compressionLevel)
{
    uint8_t head[12] = {0x28, 0xB5, 0x2F, 0xFD, 0xA0};
    if (dstCapacity < sizeof head + srcSize || srcSize > ZSTD_BLOCKSIZE_MAX) {
        return SIZE_MAX;
    }
    memcpy(head + 5, &srcSize, 4);
    memcpy(head + 9, &(size_t){srcSize << 3 | 1}, 3);
    memcpy(dst, head, sizeof head);
    memcpy((uint8_t *)dst + sizeof head, src, srcSize);
    return sizeof head + srcSize;
}

static void insist(bool succeeded, world *w)
{
    if (!succeeded) {
        fprintf(stderr, "%s: %s\n", name, world_last_error(w)->message);
        _Exit(1);
    }
}

// Frees the bytes.
static void save(const char *target, const char *ending, world_buffer *bytes)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s.%s", target, name, ending);
    FILE *file = fopen(path, "wb");
    INVARIANT(file != NULL && fwrite(bytes->bytes, 1, bytes->size, file) == bytes->size && fclose(file) == 0);
    world_buffer_free(bytes);
}

static void save_json(const char *target, const char *ending, world_value value)
{
    world_buffer text = {0};
    world_json_print(value, &text);
    save(target, ending, &text);
}

static void save_exports(world *w, const char *folder)
{
    world_writer native = {0};
    world_writer rig = {0};
    world_buffer warnings = {0};
    save_json("levels", "native", world_export_level(w, folder, &native));
    if (rig_export(w, world_writer_value(&native), &rig, &warnings)) {
        save_json("levels", "rig", world_writer_value(&rig));
    }
    world_buffer_free(&warnings);
    world_writer_free(&rig);
    world_writer_free(&native);
}

static void save_snapshot(world *w, const char *ending)
{
    world_buffer bytes = {0};
    world_snapshot *snapshot = world_snapshot_take(w);
    world_snapshot_encode(snapshot, &bytes);
    world_snapshot_release(snapshot);
    save("snapshots", ending, &bytes);
}

static void save_requests(const char *level, const inputs_file *inputs)
{
    world_buffer batch = {0};
    world_buffer_print(&batch, "[{\"method\":\"loadLevel\",\"params\":{\"path\":\"%s\"}}", level);
    ARRAY_EACH(&inputs->entries, entry) {
        const world_request *request = &entry->request;
        const char *id = request->player != NULL ? "\"id\":\"a\"," : entry->line % 4 != 0 ? "\"id\":1," : "";
        world_buffer_print(&batch, ",{%s\"method\":\"%s\",\"params\":", id, request->method);
        world_json_print(request->params, &batch);
        world_buffer_print(&batch, "}");
    }
    world_buffer_print(&batch, "]");
    save("requests", "batch", &batch);
}

static void add_frame(stream *feed, streamer *shared, bool is_json, world_buffer *frames)
{
    world_buffer frame = {0};
    stream_write(feed, shared, (stream_input){true, 1, 1}, SIZE_MAX, &frame);
    if (is_json) {
        world_buffer_print(frames, frames->size == 0 ? "[" : ",");
    } else {
        bytes_put_varint(frames, frame.size);
    }
    world_buffer_append(frames, frame.bytes, frame.size);
    world_buffer_free(&frame);
}

// Inputs that are due later come in the last tick, where some may be refused.
static void step(world *w, const char *folder, const inputs_file *inputs)
{
    uint64_t tick = world_tick(w) + 1;
    world_deliver_loads(w, folder, &(uint64_t){0});
    ARRAY_EACH(&inputs->entries, entry) {
        if ((entry->tick < TICKS ? entry->tick : TICKS) == tick) {
            world_call_with_files(w, folder, &entry->request, NULL);
        }
    }
    insist(world_step(w), w);
}

static void play(world *w, const char *folder, const inputs_file *inputs)
{
    static const char *const endings[FEEDS] = {"json", "exact", "rounded"};
    stream *feeds[FEEDS] = {stream_create(&(stream_def){.format = STREAM_JSON}),
                            stream_create(&(stream_def){.format = STREAM_BINARY}),
                            stream_create(&(stream_def){.format = STREAM_BINARY, .precision = 0.01})};
    world_buffer frames[FEEDS] = {0};
    streamer *shared = streamer_create(w);
    while (world_tick(w) < TICKS) {
        step(w, folder, inputs);
        streamer_catch_up(shared);
        for (size_t i = 0; i < FEEDS; i++) {
            add_frame(feeds[i], shared, i == 0, &frames[i]);
        }
        if (world_tick(w) == RECORDED_TICKS) {
            save_snapshot(w, "early");
        }
    }
    world_buffer_print(&frames[0], "]");
    for (size_t i = 0; i < FEEDS; i++) {
        save("stream", endings[i], &frames[i]);
        stream_destroy(feeds[i]);
    }
    streamer_destroy(shared);
    while (world_tick(w) < SETTLING_TICKS) {
        step(w, folder, inputs);
    }
    save_snapshot(w, "late");
}

static void record(world *w, const char *folder, const inputs_file *inputs)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "recordings/%s.replay", name);
    world_recorder_options options = {.keyframe_ticks = 2, .overwrite = true, .trace = true};
    world_recorder *recorder = world_recorder_start(w, path, &options, world_last_error(w));
    insist(recorder != NULL, w);
    while (world_tick(w) < RECORDED_TICKS) {
        step(w, folder, inputs);
    }
    insist(world_recorder_close(recorder, world_last_error(w)), w);
}

static world *load(const char *path)
{
    world *w = world_create(NULL, NULL);
    insist(world_load_level_file(w, path), w);
    return w;
}

int main(int count, char **arguments)
{
    INVARIANT(count == 3 || count == 4);
    name = arguments[1];
    char path[PATH_BYTES];
    snprintf(path, sizeof path, SOURCE_ROOT "/%s", arguments[2]);
    char *folder = folder_of(path);
    world *played = load(path);
    world *recorded = load(path);
    inputs_file inputs = {0};
    if (count == 4) {
        snprintf(path, sizeof path, SOURCE_ROOT "/%s", arguments[3]);
        insist(inputs_file_read(path, played, &inputs, world_last_error(played)), played);
    }
    save_exports(played, folder);
    save_requests(arguments[2], &inputs);
    play(played, folder, &inputs);
    record(recorded, folder, &inputs);
    inputs_file_free(&inputs);
    world_destroy(recorded);
    world_destroy(played);
    free(folder);
    return 0;
}
