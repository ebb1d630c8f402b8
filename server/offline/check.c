// `worldd check`: gives each file to world_check, and reports on it.

#include "server/commands.h"

#include <inttypes.h>
#include <unistd.h>
#include <uv.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/text.h"
#include "replays/source.h"
#include "server/offline/check_report.h"
#include "server/offline/outputs.h"
#include "server/offline/run.h"
#include "server/simulation/ending.h"
#include "server/simulation/simulation.h"

#define MIN_SECONDS 1e-4 // a tick at the highest rate
#define MAX_SECONDS 1e11

enum { FIRST_PROGRESS_NS = 500000000, PROGRESS_EVERY_NS = 100000000, LONGEST_PATH_BYTES = 4096 };

static const cli_option check_options[] = {
    {.name = "seconds", .value = "S", .description = "Simulate this much. Default: 10, or a whole recording."},
    {.name = "ticks", .value = "N", .description = "Or make this many ticks."},
    {.name = "inputs", .value = "FILE", .description = "Apply these requests to each level."},
    {.name = "strict", .description = "Fail if a plug-in imports a suspect function, such as sin or time."},
    {.name = "timeout", .value = "SECONDS", .initial = "60", .description = "Fail a file if one tick takes this long."},
    {.name = "junit", .value = "FILE", .description = "Write a JUnit XML report."},
    {.name = "json", .description = "Print a line of JSON for each file."},
    {0},
};

// With any of these, a level that passes is run once more, as by `run`.
static const cli_option *const further_options[] = {run_file_options, outputs_options, simulation_script_options};

typedef struct checker {
    const cli_call *call;
    world_check_def def;
    ARRAY(const char *) plugins;
    ARRAY(const char *) command; // for the second process, less the file
    arena words;
    checked_file *files;
    size_t checked;
    uint64_t next_progress_ns;
    bool progress_shown;
    bool runs_again;
} checker;

static void show_log(world *w, void *context)
{
    cli_show_log(w, NULL);
}

static void show_progress(uint64_t tick, uint64_t last_tick, void *context)
{
    checker *c = context;
    if (uv_hrtime() >= c->next_progress_ns) {
        c->next_progress_ns = uv_hrtime() + PROGRESS_EVERY_NS;
        c->progress_shown = true;
        fprintf(stderr, "\033[Kfile %zu of %zu: tick %" PRIu64 " of %" PRIu64 "\r", c->checked + 1,
                c->call->repeats.count, tick, last_tick);
    }
}

// The second process is this program with the same options, less the report, and one file.
static void build_command(checker *c)
{
    char program[LONGEST_PATH_BYTES];
    size_t size = sizeof program;
    array_push(&c->command, arena_copy_text(&c->words, uv_exepath(program, &size) == 0 ? program : "worldd"));
    array_push(&c->command, "check");
    ARRAY_EACH(&c->call->settings, setting) {
        world_buffer word = {0};
        world_buffer_print(&word, "--%s%s%s", setting->option->name, setting->value != NULL ? "=" : "",
                           text_or_empty(setting->value));
        if (!text_equal(setting->option->name, "junit")) {
            array_push(&c->command, arena_copy_text(&c->words, world_buffer_text(&word)));
        }
        world_buffer_free(&word);
    }
    array_push(&c->command, "--");
}

static bool check_further_option(const cli_call *call, const cli_option *option, world_error *error)
{
    if (call->repeats.count > 1) {
        return world_error_set(error, WORLD_INVALID, "is for one level, and there are %zu files", call->repeats.count);
    }
    if (files_is_standard(cli_text(call, option->name))) {
        return world_error_set(error, WORLD_INVALID, "a check needs a file here, not -");
    }
    return simulation_check_level(call->arguments[0], "give that option to `worldd replay` or `worldd run`", error);
}

static bool read_further_options(checker *c, world_error *error)
{
    for (size_t i = 0; i < WORLD_COUNT(further_options); i++) {
        for (const cli_option *option = further_options[i]; option->name != NULL; option++) {
            bool is_given = cli_given(c->call, option->name);
            if (is_given && !check_further_option(c->call, option, error)) {
                return cli_blame(c->call, option->name, error);
            }
            c->runs_again |= is_given;
        }
    }
    return true;
}

static bool check_report_path(const cli_call *call, world_error *error)
{
    const char *junit = cli_text(call, "junit");
    if (files_is_standard(junit) && cli_given(call, "json")) {
        return world_error_set(error, WORLD_INVALID, "--json and --junit cannot both be standard output");
    }
    ARRAY_EACH(&call->repeats, path) {
        const files_entry files[] = {
            {.label = "FILE", .path = *path},
            {.label = "--inputs", .path = cli_text(call, "inputs")},
            {.label = "--expect", .path = cli_text(call, "expect")},
            {.label = "--junit", .path = junit, .written = true},
        };
        if (!files_check(call, files, WORLD_COUNT(files), error)) {
            return false;
        }
    }
    return true;
}

static bool prepare(checker *c, world_error *error)
{
    const cli_call *call = c->call;
    if (cli_given(call, "seconds") && cli_given(call, "ticks")) {
        return world_error_set(error, WORLD_INVALID, "give either --seconds S or --ticks N, not both");
    }
    do {
        const char *path = cli_text_at(call, "plugin", c->plugins.count);
        array_push(&c->plugins, path);
    } while (c->plugins.items[c->plugins.count - 1] != NULL);
    build_command(c);
    c->next_progress_ns = uv_hrtime() + FIRST_PROGRESS_NS;
    c->def = (world_check_def){.plugins = c->plugins.items,
                               .inputs = cli_text(call, "inputs"),
                               .strict = cli_given(call, "strict"),
                               .watch = show_log,
                               .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                               .context = c};
    uint64_t timeout_seconds = 0;
    if (!cli_integer(call, "timeout", 1, INT32_MAX, &timeout_seconds, error)) {
        return false;
    }
    c->def.timeout_seconds = (uint32_t)timeout_seconds;
    return cli_number(call, "seconds", MIN_SECONDS, MAX_SECONDS, &c->def.seconds, error) &&
           cli_integer(call, "ticks", 1, WORLD_MAX_INTEGER, &c->def.ticks, error) &&
           simulation_read_settings(call, &c->def.settings, error) && read_further_options(c, error) &&
           check_report_path(call, error);
}

static void warn_of_imports(const char *lines)
{
    while (*lines != 0) {
        size_t size = strcspn(lines, "\n");
        cli_warn("%.*s", (int)size, lines);
        lines += size + (lines[size] != 0);
    }
}

// A recording that was cut short passes as far as it goes.
static void warn_of_ending(const char *path)
{
    world_error ignored;
    world_replay *replay = source_is_recording(path) ? world_replay_open(path, &ignored) : NULL;
    if (replay != NULL) {
        ending_warn(path, world_replay_describe(replay));
    }
    world_replay_close(replay);
}

// For a level that has passed. Returns the exit status; a failure has been reported.
static int run_once_more(const cli_call *call, world_check_result *result)
{
    world_error difference;
    int status = run_again(call, &result->tick, &difference);
    if (status == CLI_DIFFERENCE) {
        result->outcome = WORLD_CHECK_DIFFERED;
        result->way = WORLD_CHECK_RECORDED;
        result->hint = "the game has changed since the hashes were written, or depends on the machine that wrote them";
        snprintf(result->message, sizeof result->message, "%s", difference.message);
    } else if (status == CLI_FAILURE) {
        result->outcome = WORLD_CHECK_UNUSABLE;
        snprintf(result->message, sizeof result->message, "%.300s: is deterministic, but its last run failed",
                 call->arguments[0]);
    }
    return status;
}

static int check_file(checker *c, checked_file *file)
{
    uint64_t started_ns = uv_hrtime();
    array_push(&c->command, file->path);
    array_push(&c->command, NULL);
    c->def.path = file->path;
    c->def.command = c->command.items;
    bool passed = world_check(&c->def, &file->result);
    c->command.count -= 2;
    if (c->progress_shown) {
        fputs("\033[K", stderr);
    }
    passed = passed && (!c->runs_again || run_once_more(c->call, &file->result) == CLI_SUCCESS);
    file->seconds = (double)(uv_hrtime() - started_ns) / 1e9;
    if (c->checked == 0) {
        warn_of_imports(file->result.warnings);
    }
    bool unusable = file->result.outcome == WORLD_CHECK_UNUSABLE;
    if (!unusable) {
        warn_of_ending(file->path);
    }
    if (cli_given(c->call, "json")) {
        check_report_json(file, stdout);
    } else if (!unusable) {
        check_report_text(file, files_is_standard(cli_text(c->call, "junit")) ? stderr : stdout);
    }
    fflush(stdout);
    return unusable ? cli_fail("%s", file->result.message) : passed ? CLI_SUCCESS : CLI_DIFFERENCE;
}

static int check_files(checker *c)
{
    int worst = CLI_SUCCESS;
    size_t passed = 0;
    c->files = memory_zeroed(c->call->repeats.count, sizeof *c->files);
    for (; c->checked < c->call->repeats.count; c->checked++) {
        c->files[c->checked].path = c->call->repeats.items[c->checked];
        int status = check_file(c, &c->files[c->checked]);
        worst = status > worst ? status : worst;
        passed += status == CLI_SUCCESS;
    }
    if (c->checked > 1) {
        cli_note("%zu of %zu files passed", passed, c->checked);
    }
    const char *junit = cli_text(c->call, "junit");
    if (junit != NULL) {
        world_buffer xml = {0};
        world_error error;
        check_report_junit(c->files, c->checked, &xml);
        worst = files_replace(junit, &xml, &error) ? worst : cli_report(&error);
        world_buffer_free(&xml);
    }
    return worst;
}

static int check(const cli_call *call)
{
    checker c = {.call = call};
    world_error error;
    int status = prepare(&c, &error) ? check_files(&c) : cli_report(&error);
    free(c.files);
    array_free(&c.plugins);
    array_free(&c.command);
    arena_free(&c.words);
    return status;
}

const cli_command check_command = {
    .name = "check",
    .summary = "Hunts for nondeterminism in levels and recordings.",
    .description = "Runs each file twice, in a second process, with portable code, restored at every tick, rolled "
                   "back, and with a full hash. Names the first tick that differs, with the entity, the property, "
                   "both values and the writer. Exits with 1 for a difference or a crash, and with 2 if a file "
                   "cannot be used. Given one level and any option from --record to --script-timeout, it then runs the "
                   "level once more for those, as `run` does.",
    .examples = "worldd check levels/*.json --plugin game.so --junit report.xml\n"
                "worldd check match.replay --plugin game.so --json",
    .arguments = {{.name = "FILE", .description = "Levels or recordings.", .repeatable = true}},
    .options = {check_options, run_file_options, outputs_options, simulation_script_options, files_options,
                simulation_start_options, simulation_options},
    .run = check,
};
