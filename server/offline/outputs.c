#include "server/offline/outputs.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "protocol/hashes_file.h"

enum { MAX_OTHER_FILES = 4, FIRST_PROGRESS_MS = 500, PROGRESS_EVERY_MS = 100 };

const cli_option outputs_options[] = {
    [OUTPUT_STATE] = {.name = "state", .value = "FILE", .description = "Write the last state, as JSON."},
    [OUTPUT_HASHES] = {.name = "hashes", .value = "FILE", .description = "Write a line `TICK HASH` for each tick."},
    [OUTPUT_EVENTS] = {.name = "events", .value = "FILE", .description = "Write a line of JSON for each event."},
    {0},
};

bool outputs_open(outputs *out, const cli_call *call, const files_entry *others, size_t count, world_error *error)
{
    static const char *const labels[OUTPUT_COUNT] = {"--state", "--hashes", "--events"};
    files_entry entries[MAX_OTHER_FILES + OUTPUT_COUNT];
    INVARIANT(count <= MAX_OTHER_FILES);
    for (size_t i = 0; i < count; i++) {
        entries[i] = others[i];
    }
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        out->paths[i] = cli_text(call, outputs_options[i].name);
        entries[count + i] = (files_entry){.label = labels[i], .path = out->paths[i], .written = true};
        if (!files_open(out->paths[i], &out->streams[i].file, error)) {
            return false;
        }
    }
    return files_check(call, entries, count + OUTPUT_COUNT, error);
}

bool outputs_cover_ticks(const outputs *out)
{
    return out->paths[OUTPUT_HASHES] != NULL || out->paths[OUTPUT_EVENTS] != NULL;
}

static uint64_t now_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void write_event(world *w, const world_event *event, void *context)
{
    (void)w;
    results_write_event(context, event);
}

bool outputs_begin(outputs *out, world *w, uint64_t last_tick, world_error *error)
{
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        if (!files_empty(out->paths[i], out->streams[i].file, error)) {
            return false;
        }
    }
    if (out->paths[OUTPUT_EVENTS] != NULL) {
        out->observer = world_observe(w, "*", write_event, &out->streams[OUTPUT_EVENTS]);
    }
    bool streams_to_terminal = isatty(STDOUT_FILENO) && (files_is_standard(out->paths[OUTPUT_HASHES]) ||
                                                         files_is_standard(out->paths[OUTPUT_EVENTS]));
    out->on_terminal = isatty(STDERR_FILENO) && !streams_to_terminal;
    out->first_tick = world_tick(w);
    out->last_tick = last_tick;
    out->next_progress_ms = now_ms() + FIRST_PROGRESS_MS;
    outputs_tick(out, w);
    return true;
}

static void show_progress(outputs *out, uint64_t tick)
{
    uint64_t now = now_ms();
    if (now < out->next_progress_ms || tick <= out->first_tick) {
        return;
    }
    out->next_progress_ms = now + PROGRESS_EVERY_MS;
    out->progress_shown = true;
    // The cursor goes back to the start, so that a log line is written over this one and not after it.
    fprintf(stderr, "\033[Ktick %" PRIu64 " of %" PRIu64 " (%" PRIu64 "%%)\r", tick, out->last_tick,
            100 * (tick - out->first_tick) / (out->last_tick - out->first_tick));
}

void outputs_clear_progress(outputs *out)
{
    if (out->progress_shown) {
        fputs("\033[K", stderr);
        out->progress_shown = false;
    }
}

bool outputs_tick(outputs *out, world *w)
{
    FILE *hashes = out->streams[OUTPUT_HASHES].file;
    FILE *events = out->streams[OUTPUT_EVENTS].file;
    if (hashes != NULL) {
        hashes_file_write_line(hashes, world_tick(w), world_hash(w));
    }
    if (out->on_terminal) {
        show_progress(out, world_tick(w));
    }
    return (hashes == NULL || !ferror(hashes)) && (events == NULL || !ferror(events));
}

int outputs_close(outputs *out, world *w, int status, FILE *closing_line)
{
    outputs_clear_progress(out);
    if (out->observer != 0) {
        world_off(w, out->observer); // the world may run on, and outlive the file
    }
    if (status != CLI_FAILURE && out->paths[OUTPUT_STATE] != NULL) {
        results_write_state(&out->streams[OUTPUT_STATE], w);
    }
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        world_error error;
        if (!files_close(out->paths[i], out->streams[i].file, &error)) {
            status = cli_report(&error);
        }
        results_stream_free(&out->streams[i]);
    }
    if (status != CLI_FAILURE && closing_line != NULL) {
        results_write_closing_line(closing_line, w);
    }
    return status;
}
