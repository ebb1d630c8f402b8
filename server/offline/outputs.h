// What `run` and `replay` both write: --state, --hashes, --events, the progress line and the closing line.

#ifndef SERVER_OFFLINE_OUTPUTS_H
#define SERVER_OFFLINE_OUTPUTS_H

#include "protocol/results.h"
#include "server/offline/files.h"

extern const cli_option outputs_options[];

enum { OUTPUT_STATE, OUTPUT_HASHES, OUTPUT_EVENTS, OUTPUT_COUNT };

// A zeroed one can be closed.
typedef struct outputs {
    const char *paths[OUTPUT_COUNT];
    results_stream streams[OUTPUT_COUNT];
    world_listener_id observer; // of events, or 0

    bool on_terminal, progress_shown;
    uint64_t first_tick, last_tick;
    uint64_t next_progress_ms;
} outputs;

// Opens the files and checks them against the command's others, without changing what any holds.
bool outputs_open(outputs *out, const cli_call *call, const files_entry *others, size_t count, world_error *error);

// Whether something is written for each tick, so that none may be skipped.
bool outputs_cover_ticks(const outputs *out);

// Empties the files, and writes the present tick's hash. `out` must then stay in place while the world runs.
bool outputs_begin(outputs *out, world *w, uint64_t last_tick, world_error *error);

// After each step. False if a write has failed, which outputs_close will report.
bool outputs_tick(outputs *out, world *w);

// Takes the progress line away, to make room for a message.
void outputs_clear_progress(outputs *out);

// Unless `status` is CLI_FAILURE, writes the state of `w`, and then any closing line. Returns the exit status.
int outputs_close(outputs *out, world *w, int status, FILE *closing_line);

#endif
