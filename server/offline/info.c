// `worldd info`: checks a recording's records and describes it, without simulating.

#include "server/commands.h"

#include <inttypes.h>
#include <time.h>

#include "protocol/inputs_file.h"
#include "protocol/results.h"
#include "server/offline/files.h"
#include "server/simulation/ending.h"

static const cli_option info_options[] = {
    {.name = "inputs", .value = "FILE", .description = "Write the inputs, in the form that `run --inputs` takes."},
    {0},
};

static void count_input(uint64_t tick, const world_request *input, void *context)
{
    (void)tick;
    (void)input;
    ++*(uint64_t *)context;
}

static void write_input(uint64_t tick, const world_request *input, void *context)
{
    results_stream *out = context;
    inputs_file_describe(tick, input, &out->value);
    results_write_line(out);
}

static bool export_inputs(const cli_call *call, world_replay *replay, world_error *error)
{
    const char *path = cli_text(call, "inputs");
    const files_entry files[] = {
        {.label = "the recording", .path = call->arguments[0]},
        {.label = "--inputs", .path = path, .written = true},
    };
    results_stream out = {0};
    bool written = files_check(call, files, WORLD_COUNT(files), error) && files_open(path, &out.file, error) &&
                   files_empty(path, out.file, error) && world_replay_scan(replay, write_input, &out, error);
    results_stream_free(&out);
    return files_close(path, out.file, error) && written;
}

static void write_time(world_writer *writer, const char *key, uint64_t time_ms)
{
    time_t seconds = (time_t)(time_ms / 1000);
    struct tm parts;
    char text[64];
    bool known = gmtime_r(&seconds, &parts) != NULL && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts) > 0;
    world_write_text(writer, key, known ? text : NULL);
}

static void describe(const world_replay_info *info, uint64_t inputs, world_writer *writer)
{
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, info->last_hash);
    world_write_object(writer, NULL);
    world_write_number(writer, "format", info->format);
    world_write_number(writer, "rules", info->rules);
    world_write_value(writer, "writer", world_value_get(info->header, "writer"));
    write_time(writer, "started", info->started_ms);
    world_write_number(writer, "rate", info->settings.rate);
    world_write_number(writer, "seed", (double)info->settings.seed);
    world_write_value(writer, "plugins", world_value_get(info->header, "plugins"));
    world_write_number(writer, "firstTick", (double)info->first_tick);
    world_write_number(writer, "tick", (double)info->last_tick);
    world_write_text(writer, "hash", hash);
    world_write_number(writer, "seconds", (double)(info->last_tick - info->first_tick) / info->settings.rate);
    world_write_number(writer, "inputs", (double)inputs);
    world_write_number(writer, "unsealedInputs", (double)info->unsealed_inputs);
    world_write_number(writer, "parts", (double)info->parts);
    world_write_number(writer, "keyframes", (double)info->keyframes);
    world_write_number(writer, "bytes", (double)(info->earlier_bytes + info->size_bytes + info->torn_bytes));
    world_write_number(writer, "tornBytes", (double)info->torn_bytes);
    world_write_boolean(writer, "closed", info->closed);
    world_write_end(writer);
}

static int info(const cli_call *call)
{
    world_error error;
    world_replay *replay = world_replay_open(call->arguments[0], &error);
    if (replay == NULL) {
        return cli_report(&error);
    }
    const world_replay_info *recording = world_replay_describe(replay);
    ending_warn(call->arguments[0], recording);

    // The whole file is checked before the export begins, so that damage leaves no half of one.
    uint64_t inputs = 0;
    bool good = world_replay_scan(replay, count_input, &inputs, &error) &&
                (!cli_given(call, "inputs") || export_inputs(call, replay, &error));
    if (good) {
        results_stream out = {.file = files_is_standard(cli_text(call, "inputs")) ? stderr : stdout};
        describe(recording, inputs, &out.value);
        results_write_line(&out);
        results_stream_free(&out);
    }
    world_replay_close(replay);
    return good ? CLI_SUCCESS : cli_report(&error);
}

const cli_command info_command = {
    .name = "info",
    .summary = "Describes a recording as one JSON object.",
    .description = "It checks every record's checksum, but simulates nothing. With `--inputs -`, the description goes "
                   "to standard error, so that the inputs can be piped.",
    .examples = "worldd info match.replay --inputs match.jsonl",
    .arguments = {{.name = "FILE", .description = "The recording."}},
    .options = {info_options, files_options},
    .run = info,
};
