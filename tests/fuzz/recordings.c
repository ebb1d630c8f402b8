// A recording is listed, sought in, verified, explained and resumed.
//
// The mutator mends the checksums, and the seeds' zstd frames hold their bytes as they are. So changes reach every
// reader, and a finding is still a file that `worldd` takes.

#include <stdio.h>
#include <unistd.h>

#include "replays/format.h"
#include "tests/fuzz/fuzz.h"

static void mend_checksums(uint8_t *bytes, size_t size)
{
    bytes_reader reader = bytes_reader_of(bytes, size);
    format_preamble preamble;
    world_error error;
    if (bytes_take(&reader, FORMAT_PREAMBLE_BYTES) == NULL ||
        !format_take_preamble(bytes, FORMAT_PREAMBLE_BYTES, &preamble, &error)) {
        return;
    }
    world_buffer mended = {0};
    while (!reader.failed) {
        size_t offset = (size_t)(reader.at - bytes);
        uint8_t kind = bytes_take_u8(&reader);
        uint64_t payload_bytes = bytes_take_varint(&reader);
        const uint8_t *payload = bytes_take(&reader, payload_bytes);
        if (bytes_take(&reader, FORMAT_CHECKSUM_BYTES) != NULL) {
            mended.size = 0;
            format_put_record(&mended, preamble.salt, offset, kind, payload, payload_bytes);
            memcpy(bytes + offset, mended.bytes, mended.size);
        }
    }
    world_buffer_free(&mended);
}

// Records point at one another by offset, so most changes are kept to a few bytes that stay in place.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    enum { WINDOW_BYTES = 8, RARELY = 16 };
    if (size > WINDOW_BYTES && seed % RARELY > 1) {
        LLVMFuzzerMutate(bytes + seed / RARELY % (size - WINDOW_BYTES), WINDOW_BYTES, WINDOW_BYTES);
    } else {
        size = LLVMFuzzerMutate(bytes, size, room);
    }
    if (seed % RARELY != 0) {
        mend_checksums(bytes, size);
    }
    return size;
}

static bool accept_difference(const world_difference *difference, void *context)
{
    return true;
}

static void read_and_resume(world_replay *replay, const char *path)
{
    world_error error;
    world *w = fuzz_world();
    world_replay_scan(replay, NULL, NULL, &error);
    if (world_replay_verify(replay, w, &error) == WORLD_REPLAY_DIVERGED) {
        world_replay_explain(replay, w, &(world_diff_def){.visit = accept_difference}, &(uint64_t){0}, &error);
    }
    world_replay_seek(replay, w, world_replay_describe(replay)->last_tick - 1, &error);
    world_recorder *recorder = world_recorder_resume(w, path, NULL, &error);
    if (recorder != NULL) {
        world_step(w);
    }
    world_recorder_close(recorder, &error);
    world_destroy(w);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "fuzz-%d.replay", (int)getpid());
    FILE *file = fopen(path, "wb");
    INVARIANT(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    world_error error;
    world_replay *replay = world_replay_open(path, &error);
    if (replay != NULL) {
        read_and_resume(replay, path);
    }
    world_replay_close(replay);
    remove(path);
}
