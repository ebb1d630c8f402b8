// `worldd run`: steps a level as fast as it can.

#include "server/commands.h"

#include <inttypes.h>
#include <signal.h>
#include <world/level_file.h>
#include <world/recording.h>

#include "protocol/file.h"
#include "protocol/folder.h"
#include "protocol/hashes_file.h"
#include "protocol/inputs_file.h"
#include "protocol/levels/steps.h"
#include "server/offline/outputs.h"
#include "server/offline/run.h"
#include "server/simulation/simulation.h"

#define MAX_SECONDS 1e11 // at any rate, fewer ticks than a JSON number can count

static const cli_option run_options[] = {
    {.name = "seconds", .value = "S", .description = "Simulate this much time."},
    {.name = "ticks", .value = "N", .description = "Or make this many ticks."},
    {.name = "inputs", .value = "FILE", .description = "Apply these requests, each just before the step to its tick."},
    {0},
};

const cli_option run_file_options[] = {
    {.name = "record", .value = "FILE", .description = "Write a recording."},
    {.name = "trace", .description = "Also record what each tick changed, so that a divergence names its field."},
    {.name = "expect", .value = "FILE", .description = "Compare with a hashes file; exit with 1 if it differs."},
    {0},
};

typedef struct runner {
    const cli_call *call;
    world *world;
    char *level_folder;
    uint64_t loads_seen;
    bool inputs_deliver; // they come from a recording, and so say when each file arrived
    double seconds;      // to run for, beyond `last_tick` as it is at first
    uint64_t last_tick;
    inputs_file inputs;
    size_t next_input;
    hashes_file expected;
    size_t next_expected;
    world_recorder *recorder;
    outputs out;
} runner;

static volatile sig_atomic_t stop_signal;

static void ask_to_stop(int signal_number)
{
    stop_signal = signal_number;
}

// The first signal stops the run after its tick, so that the files are whole. A second one ends it at once.
static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = ask_to_stop, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static bool check_standard_output(const cli_call *call, world_error *error)
{
    for (size_t i = 0; i < OUTPUT_COUNT && files_is_standard(cli_text(call, "record")); i++) {
        if (files_is_standard(cli_text(call, outputs_options[i].name))) {
            return world_error_set(error, WORLD_INVALID, "--record and --%s cannot both be standard output",
                                   outputs_options[i].name);
        }
    }
    return true;
}

static bool read_length(runner *r, world_error *error)
{
    if (cli_given(r->call, "seconds") == cli_given(r->call, "ticks")) {
        return world_error_set(error, WORLD_INVALID, "say how long to run with either --seconds S or --ticks N");
    }
    return cli_number(r->call, "seconds", 0, MAX_SECONDS, &r->seconds, error) &&
           cli_integer(r->call, "ticks", 0, WORLD_MAX_INTEGER, &r->last_tick, error);
}

static bool read_inputs(runner *r, world_error *error)
{
    const cli_call *call = r->call;
    if (cli_given(call, "trace") && !cli_given(call, "record")) {
        return world_error_set(error, WORLD_INVALID, "--trace: adds to a recording, so it needs --record FILE");
    }
    if (!simulation_check_level(call->arguments[0], "`worldd replay` runs it", error)) {
        return false;
    }
    r->world = simulation_open(call, call->arguments[0], error);
    if (r->world == NULL) {
        return false;
    }
    r->last_tick += world_ticks_in(r->world, r->seconds);
    const char *inputs = cli_text(call, "inputs");
    const char *expect = cli_text(call, "expect");
    return (inputs == NULL || inputs_file_read(inputs, r->world, &r->inputs, error)) &&
           (expect == NULL || hashes_file_read(expect, &r->expected, error));
}

static void arrange_loads(runner *r)
{
    r->level_folder = folder_of(r->call->arguments[0] != NULL ? r->call->arguments[0] : "-");
    ARRAY_EACH(&r->inputs.entries, input) {
        r->inputs_deliver |= steps_is_delivery(input->request.method);
    }
}

static bool begin_writing(runner *r, world_error *error)
{
    catch_signals();
    const char *path = cli_text(r->call, "record");
    if (path != NULL) {
        world_recorder_options options = {.overwrite = true, .buffered = true, .trace = cli_given(r->call, "trace")};
        r->recorder = world_recorder_start(r->world, path, &options, error);
    }
    return (path == NULL || r->recorder != NULL) && outputs_begin(&r->out, r->world, r->last_tick, error);
}

static const world_error *recording_failure(const runner *r)
{
    return r->recorder != NULL ? world_recorder_failure(r->recorder) : NULL;
}

static void apply_inputs(runner *r, uint64_t tick)
{
    // Whatever was asked for in one tick arrives first thing in the next, however long the disk takes.
    if (!r->inputs_deliver) {
        world_deliver_loads(r->world, r->level_folder, &r->loads_seen);
    }
    for (; r->next_input < r->inputs.entries.count; r->next_input++) {
        const inputs_file_entry *input = &r->inputs.entries.items[r->next_input];
        if (input->tick != tick || recording_failure(r) != NULL) {
            return;
        }
        if (!world_call_with_files(r->world, r->level_folder, &input->request, NULL) && recording_failure(r) == NULL) {
            outputs_clear_progress(&r->out);
            cli_warn("%s: line %zu: %s failed at tick %" PRIu64 ": %s", file_name(cli_text(r->call, "inputs")),
                     input->line, input->request.method, tick, world_last_error(r->world)->message);
        }
    }
}

// Any tick but the last may be left out of the file: without that one, a file cut short would pass.
static bool is_as_expected(runner *r, world_error *error)
{
    if (r->expected.count == 0) {
        return true;
    }
    uint64_t tick = world_tick(r->world);
    const hashes_file_entry *next = &r->expected.items[r->next_expected];
    if (r->next_expected == r->expected.count || next->tick != tick) {
        return tick < r->last_tick ||
               world_error_set(error, WORLD_INVALID, "%s: has no hash for tick %" PRIu64 ", the last of this run",
                               file_name(cli_text(r->call, "expect")), tick);
    }
    r->next_expected++;
    uint64_t hash = world_hash(r->world);
    return hash == next->hash || world_error_set(error, WORLD_INVALID,
                                                 "%s: diverged at tick %" PRIu64 ": the expected hash is %016" PRIx64
                                                 ", this run's %016" PRIx64,
                                                 file_name(cli_text(r->call, "expect")), tick, next->hash, hash);
}

static int make_ticks(runner *r, world_error *error)
{
    arrange_loads(r);
    for (bool writable = true; is_as_expected(r, error); writable = outputs_tick(&r->out, r->world)) {
        uint64_t tick = world_tick(r->world);
        if (tick == r->last_tick || stop_signal != 0 || !writable) {
            return CLI_SUCCESS;
        }
        apply_inputs(r, tick + 1);
        if (recording_failure(r) != NULL || !world_step(r->world)) {
            *error = recording_failure(r) != NULL ? *recording_failure(r) : *world_last_error(r->world);
            return CLI_FAILURE;
        }
    }
    return CLI_DIFFERENCE;
}

static void note_what_is_left(const runner *r)
{
    uint64_t tick = world_tick(r->world);
    if (stop_signal != 0) {
        cli_note("interrupted after tick %" PRIu64 " of %" PRIu64, tick, r->last_tick);
    }
    if (tick == r->last_tick && r->next_input < r->inputs.entries.count) {
        const inputs_file_entry *first = &r->inputs.entries.items[r->next_input];
        cli_warn("%s: line %zu: tick %" PRIu64 " is after the run's end; inputs not applied: %zu",
                 file_name(cli_text(r->call, "inputs")), first->line, first->tick,
                 r->inputs.entries.count - r->next_input);
    }
    if (tick == r->last_tick && r->next_expected < r->expected.count) {
        cli_warn("%s: its hashes after tick %" PRIu64 " were not compared", file_name(cli_text(r->call, "expect")),
                 tick);
    }
}

// Outputs are opened last, so that a mistake in an input leaves no empty file behind.
static bool prepare(runner *r, world_error *error)
{
    const files_entry files[] = {
        {.label = "LEVEL", .path = r->call->arguments[0]},
        {.label = "--inputs", .path = cli_text(r->call, "inputs")},
        {.label = "--expect", .path = cli_text(r->call, "expect")},
        {.label = "--record", .path = cli_text(r->call, "record"), .written = true},
    };
    return check_standard_output(r->call, error) && files_check(r->call, files, WORLD_COUNT(files), error) &&
           read_inputs(r, error) && outputs_open(&r->out, r->call, files, WORLD_COUNT(files), error) &&
           begin_writing(r, error);
}

// Closes the files and frees the runner. `closing_line` may be NULL.
static int finish(runner *r, int status, FILE *closing_line)
{
    world_error error;
    if (status == CLI_SUCCESS) {
        note_what_is_left(r);
    }
    if (!world_recorder_close(r->recorder, &error) && status != CLI_FAILURE) {
        status = cli_report(&error);
    }
    status = outputs_close(&r->out, r->world, status, closing_line);
    free(r->level_folder);
    inputs_file_free(&r->inputs);
    array_free(&r->expected);
    world_destroy(r->world);

    // An unfinished run must not pass for a success, and a shell stops its script only for a death by the signal.
    if (stop_signal != 0) {
        fflush(stdout);
        raise(stop_signal);
    }
    return status;
}

static int simulate(runner *r, world_error *error)
{
    int status = prepare(r, error) ? make_ticks(r, error) : CLI_FAILURE;
    outputs_clear_progress(&r->out);
    return status;
}

int run_again(const cli_call *call, uint64_t *tick, world_error *difference)
{
    runner r = {.call = call, .last_tick = *tick};
    int status = simulate(&r, difference);
    if (status == CLI_FAILURE) {
        cli_report(difference);
    } else {
        *tick = world_tick(r.world);
    }
    return finish(&r, status, NULL);
}

static int run(const cli_call *call)
{
    runner r = {.call = call};
    world_error error;
    int status = read_length(&r, &error) ? simulate(&r, &error) : CLI_FAILURE;
    if (status != CLI_SUCCESS) {
        cli_report(&error);
    }
    return finish(&r, status, files_is_standard(cli_text(call, "record")) ? stderr : stdout);
}

const cli_command run_command = {
    .name = "run",
    .summary = "Steps a level as fast as it can.",
    .description = "Give --seconds or --ticks. The last line of output has the final tick, hash and number of "
                   "entities. A FILE of - is standard input or output.",
    .examples = "worldd run arena.json --seconds 10 --record arena.replay --hashes arena.hashes\n"
                "worldd run arena.json --seconds 10 --expect arena.hashes",
    .arguments = {{.name = "LEVEL",
                   .description = "The level to load. Default: an empty world.",
                   .is_file = true,
                   .optional = true}},
    .options = {run_options, run_file_options, outputs_options, files_options, simulation_start_options,
                simulation_options, simulation_script_options},
    .run = run,
};
