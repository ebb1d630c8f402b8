// A small recorded session for tests to read, cut and damage.

#ifndef TESTS_REPLAYS_SAMPLE_H
#define TESTS_REPLAYS_SAMPLE_H

#include <world/recording.h>

#include "tests/end_to_end/process.h"
#include "tests/support.h"

enum { SAMPLE_MAX_TICKS = 300 };

typedef struct sample {
    const char *path;
    uint64_t hashes[SAMPLE_MAX_TICKS + 1];
    size_t ends[SAMPLE_MAX_TICKS + 1]; // the file's size after each tick
    uint8_t *bytes;
    size_t size;
} sample;

// Creates a moving entity in every third tick, and closes the file.
sample sample_record(uint64_t ticks, uint64_t keyframe_ticks);

size_t sample_file_size(const char *path);

// Opens and verifies in a fresh world. `info` may be NULL; its header is gone by then.
world_replay_status sample_verify(const char *path, world_replay_info *info, world_error *error);

#endif
