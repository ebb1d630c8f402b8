#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <world/difference_text.h>

#include "runtime/validate.h"
#include "tests/replica/replica.h"

enum { TICKS = 3, WATCHDOG_CALLS = 8, STREAM_ALLOWANCE_BYTES = 1 << 16 };

// libFuzzer stops if it sees no coverage at all, as in a build by gcc.
__attribute__((section("__libfuzzer_extra_counters"), used, aligned(64))) static volatile uint8_t reached[64];

int LLVMFuzzerInitialize(const int *count, char **const *arguments)
{
    static const char flag[] = "-dict=";
    for (int i = 1; i < *count; i++) {
        if (strncmp((*arguments)[i], flag, strlen(flag)) == 0) {
            fuzz_read_words((*arguments)[i] + strlen(flag));
        }
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    reached[0] = 1;
    fuzz_one(bytes, size);
    return 0;
}

// It counts calls and not time, so that a finding can be repeated.
static bool is_overdue(bool is_first, void *context)
{
    static int calls;
    calls = is_first ? 0 : calls + 1;
    return calls > WATCHDOG_CALLS;
}

world *fuzz_world(void)
{
    world *w = world_create(NULL, NULL);
    INVARIANT(w != NULL);
    world_set_watchdog(w, is_overdue, NULL);
    return w;
}

static void insist(bool holds, const world_error *error)
{
    if (!holds) {
        fprintf(stderr, "finding: %s\n", error->message);
        abort();
    }
}

static bool step_and_stream(world *w)
{
    streamer *shared = streamer_create(w);
    stream *feed = stream_create(&(stream_def){.format = STREAM_BINARY, .precision = 0.001});
    replica mirror = {0};
    world_buffer frame = {0};
    bool stepped = true;
    for (int i = 0; i < TICKS && stepped; i++) {
        stepped = world_step(w);
        streamer_catch_up(shared);
        frame.size = 0;
        stream_write(feed, shared, (stream_input){0}, STREAM_ALLOWANCE_BYTES, &frame);
        world_error error;
        insist(replica_apply_binary(&mirror, frame.bytes, frame.size, &error), &error);
    }
    world_buffer_free(&frame);
    replica_free(&mirror);
    stream_destroy(feed);
    streamer_destroy(shared);
    return stepped;
}

static world *copy_through_bytes(world *w)
{
    world_buffer bytes = {0};
    world_snapshot *snapshot = world_snapshot_take(w);
    world_snapshot_encode(snapshot, &bytes);
    world_snapshot_release(snapshot);

    world *copy = fuzz_world();
    snapshot = world_snapshot_decode(bytes.bytes, bytes.size, world_last_error(copy));
    insist(snapshot != NULL && world_restore(copy, snapshot), world_last_error(copy));
    world_snapshot_release(snapshot);
    world_buffer_free(&bytes);
    return copy;
}

static bool print_difference(const world_difference *difference, void *context)
{
    world_buffer line = {0};
    world_difference_print(difference, "original", "copy", &line);
    fprintf(stderr, "finding: %s\n", world_buffer_text(&line));
    world_buffer_free(&line);
    return true;
}

static void insist_on_the_same(world *w, world *copy)
{
    if (world_hash(copy) != world_hash(w)) {
        world_diff(w, world_snapshot_take(w), world_snapshot_take(copy), &(world_diff_def){print_difference});
        abort();
    }
}

void fuzz_play(world *w)
{
    if (!step_and_stream(w)) {
        return;
    }
    insist(runtime_validate(w), world_last_error(w));
    world *copy = copy_through_bytes(w);
    insist_on_the_same(w, copy);
    if (world_step(w) && world_step(copy)) {
        insist_on_the_same(w, copy);
    }
    world_destroy(copy);
}
