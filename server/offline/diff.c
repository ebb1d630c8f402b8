// `worldd diff`: where two recordings, or two state files, first differ.

#include "server/commands.h"

#include <inttypes.h>
#include <world/difference_text.h>

#include "protocol/difference_text.h"
#include "protocol/file.h"
#include "protocol/results.h"
#include "protocol/state_file.h"
#include "replays/compare.h"
#include "replays/trace.h"
#include "runtime/diff_values.h"
#include "server/offline/differences.h"
#include "server/offline/files.h"
#include "server/simulation/ending.h"
#include "server/simulation/simulation.h"

enum { SIDES = 2 };

static const cli_option diff_options[] = {
    {.name = "json", .description = "Print one JSON object instead of lines."},
    {.name = "limit", .value = "N", .initial = "50", .description = "List at most this many fields."},
    {0},
};

// Findings are made in both forms, and one is printed at the end, so that a failure prints half of neither.
typedef struct differ {
    const cli_call *call;
    world *world;
    world_replay *replays[SIDES];
    bool reproduces[SIDES]; // as far as is known
    bool differs;
    world_error lack; // why a recording cannot be run at all, such as a missing plug-in
    results_stream json;
    world_buffer text;
    differences fields;
} differ;

static void begin_fields(differ *d)
{
    world_write_array(&d->json.value, "fields");
}

static void end_fields(differ *d, double tick)
{
    differences *fields = &d->fields;
    world_write_end(&d->json.value);
    world_write_number(&d->json.value, "fieldCount", (double)fields->count);
    if (tick >= 0) {
        world_write_number(&d->json.value, "fieldsTick", tick);
        world_buffer_print(&d->text, "fields that differ at tick %.0f: %" PRIu64 "\n", tick, fields->count);
    } else if (fields->count > 0) {
        world_buffer_print(&d->text, "fields that differ: %" PRIu64 "\n", fields->count);
    }
    world_buffer_print(&d->text, "%s", world_buffer_text(&fields->lines));
    if (fields->count > fields->limit) {
        world_buffer_print(&d->text, "  and %" PRIu64 " more; --limit N lists them\n", fields->count - fields->limit);
    }
    d->differs |= fields->count > 0;
}

// Notes something that both files have, if it differs. The label is what people read; the key, tools.
static void compare_fact(differ *d, const char *key, const char *label, world_value a, world_value b)
{
    if (world_value_equal(a, b)) {
        return;
    }
    d->differs = true;
    world_write_object(&d->json.value, key);
    world_write_value(&d->json.value, "a", a);
    world_write_value(&d->json.value, "b", b);
    world_write_end(&d->json.value);
    world_buffer_print(&d->text, "%s: ", label);
    difference_print_values(a, b, d->fields.a_name, d->fields.b_name, &d->text);
    world_buffer_print(&d->text, "\n");
}

static void compare_numbers(differ *d, const char *key, const char *label, uint64_t a, uint64_t b)
{
    world_writer both = {0};
    world_write_array(&both, NULL);
    world_write_number(&both, NULL, (double)a);
    world_write_number(&both, NULL, (double)b);
    world_write_end(&both);
    world_value list = world_writer_value(&both);
    compare_fact(d, key, label, world_value_at(list, 0), world_value_at(list, 1));
    world_writer_free(&both);
}

// State files

static bool diff_state_files(differ *d, world_error *error)
{
    world_writer memory[SIDES] = {0};
    world_value a = state_file_read(d->call->arguments[0], &memory[0], error);
    world_value b = a.bytes != NULL ? state_file_read(d->call->arguments[1], &memory[1], error) : a;
    if (b.bytes != NULL) {
        compare_fact(d, "lastTick", "tick", world_value_get(a, "tick"), world_value_get(b, "tick"));
        compare_fact(d, "hash", "hash", world_value_get(a, "hash"), world_value_get(b, "hash"));
        begin_fields(d);
        state_file_diff(d->world, a, b, differences_add, &d->fields);
        end_fields(d, -1);
    }
    world_writer_free(&memory[0]);
    world_writer_free(&memory[1]);
    return b.bytes != NULL;
}

// Recordings

// What the file holds needs no code, and is the truth about that run. Failing that, this build may reproduce it.
static world_snapshot *state_at(differ *d, size_t side, uint64_t tick)
{
    world_error error;
    world_snapshot *state = trace_state_at(d->replays[side], tick, &error);
    if (state != NULL || !d->reproduces[side]) {
        return state;
    }
    world_replay_status status = world_replay_seek(d->replays[side], d->world, tick, &error);
    d->reproduces[side] = status == WORLD_REPLAY_OK;
    if (status == WORLD_REPLAY_FAILED && error.reason == WORLD_UNSUPPORTED) {
        d->lack = error;
    }
    if (!d->reproduces[side]) {
        cli_warn("%s; only the states that it holds can be compared", error.message);
    }
    return d->reproduces[side] ? world_snapshot_take(d->world) : NULL;
}

// Moves `tick` on to the next whose state a recording holds. False if there is none.
static bool skip_to_held_state(world_replay *replay, uint64_t *tick)
{
    trace_found found;
    world_error error;
    if (*tick >= replay->info.last_tick || !trace_state_from(replay, *tick + 1, &found, &error)) {
        return false;
    }
    world_snapshot_release(found.state);
    *tick = found.tick;
    return true;
}

// Fails if the fields could have been named with something that the user has left out.
static bool compare_fields(differ *d, uint64_t tick, uint64_t last_tick, world_error *error)
{
    world_snapshot *states[SIDES] = {0};
    for (bool going = true; going && tick <= last_tick;) {
        world_snapshot_release(states[0]);
        states[0] = state_at(d, 0, tick);
        states[1] = states[0] != NULL ? state_at(d, 1, tick) : NULL;
        going = states[1] == NULL && skip_to_held_state(d->replays[states[0] != NULL], &tick);
    }
    if (states[1] != NULL) {
        world_restore(d->world, states[0]); // for what its level declares; the comparison can do without
        begin_fields(d);
        world_diff(d->world, states[0], states[1], &(world_diff_def){differences_add, &d->fields});
        end_fields(d, (double)tick);
    } else if (d->lack.message[0] == 0) {
        cli_note("cannot name the fields: no later state is known of both; record with --trace");
    } else {
        *error = d->lack;
    }
    bool compared = states[1] != NULL || d->lack.message[0] == 0;
    world_snapshot_release(states[0]);
    world_snapshot_release(states[1]);
    return compared;
}

// A long input is cut, perhaps before the part that differs.
static bool print_input_part(const world_difference *part, void *context)
{
    differ *d = context;
    if (part->property[0] != 0) {
        world_buffer_print(&d->text, "  ");
        world_difference_print(part, d->fields.a_name, d->fields.b_name, &d->text);
        world_buffer_print(&d->text, "\n");
    }
    return false;
}

static void report_input(differ *d, const comparison *found)
{
    char label[96];
    snprintf(label, sizeof label, "first differing input, number %zu of tick %" PRIu64, found->input_index + 1,
             found->input_tick);
    world_write_number(&d->json.value, "inputTick", (double)found->input_tick);
    world_write_number(&d->json.value, "inputIndex", (double)found->input_index);
    world_difference whole = {
        .property = "", .a = world_writer_value(&found->inputs[0]), .b = world_writer_value(&found->inputs[1])};
    compare_fact(d, "input", label, whole.a, whole.b);
    diff_values(&whole, print_input_part, d);
}

static void report_hash(differ *d, const comparison *found)
{
    char text[64];
    world_writer hashes[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++) {
        snprintf(text, sizeof text, "%016" PRIx64, found->hashes[side]);
        world_write_text(&hashes[side], NULL, text);
    }
    snprintf(text, sizeof text, "first differing hash, at tick %" PRIu64, found->hash_tick);
    world_write_number(&d->json.value, "tick", (double)found->hash_tick);
    compare_fact(d, "hash", text, world_writer_value(&hashes[0]), world_writer_value(&hashes[1]));
    world_writer_free(&hashes[0]);
    world_writer_free(&hashes[1]);
}

static bool report(differ *d, const comparison *found, world_error *error)
{
    const world_replay_info *a = world_replay_describe(d->replays[0]);
    const world_replay_info *b = world_replay_describe(d->replays[1]);
    compare_numbers(d, "rules", "rules", a->rules, b->rules);
    compare_numbers(d, "rate", "rate", a->settings.rate, b->settings.rate);
    compare_numbers(d, "seed", "seed", a->settings.seed, b->settings.seed);
    compare_numbers(d, "firstTick", "first tick", a->first_tick, b->first_tick);
    compare_numbers(d, "lastTick", "last tick", a->last_tick, b->last_tick);
    if (found->inputs_differ) {
        report_input(d, found);
    }
    if (found->hashes_differ) {
        report_hash(d, found);
        return compare_fields(d, found->hash_tick, found->last_tick, error);
    }
    if (found->first_tick > found->last_tick) {
        world_buffer_print(&d->text, "they have no tick in common\n");
    } else {
        world_buffer_print(&d->text, "the %s agree from tick %" PRIu64 " to %" PRIu64 "\n",
                           found->inputs_differ ? "hashes" : "inputs and hashes", found->first_tick, found->last_tick);
    }
    return true;
}

static bool diff_recordings(differ *d, world_error *error)
{
    for (size_t side = 0; side < SIDES; side++) {
        d->replays[side] = world_replay_open(d->call->arguments[side], error);
        if (d->replays[side] == NULL) {
            return false;
        }
        ending_warn(d->call->arguments[side], world_replay_describe(d->replays[side]));
        d->reproduces[side] = true;
    }
    comparison found;
    bool compared = comparison_make(&found, d->replays[0], d->replays[1], error) && report(d, &found, error);
    comparison_free(&found);
    return compared;
}

static bool compare(differ *d, world_error *error)
{
    const char *const *paths = d->call->arguments;
    if (files_is_standard(paths[0]) && files_is_standard(paths[1])) {
        return world_error_set(error, WORLD_INVALID, "A and B cannot both be standard input");
    }
    if (!cli_integer(d->call, "limit", 0, WORLD_MAX_INTEGER, &d->fields.limit, error)) {
        return false;
    }
    d->world = simulation_create(d->call, &(world_settings){0}, error);
    bool has_recording = source_is_recording(paths[0]) || source_is_recording(paths[1]);
    return d->world != NULL && (has_recording ? diff_recordings(d, error) : diff_state_files(d, error));
}

static int diff(const cli_call *call)
{
    differ d = {.call = call, .json.file = stdout, .fields = {.a_name = "A", .b_name = "B"}};
    d.fields.values = cli_given(call, "json") ? &d.json.value : NULL;
    world_write_object(&d.json.value, NULL);
    world_error error;
    int status = compare(&d, &error) ? (d.differs ? CLI_DIFFERENCE : CLI_SUCCESS) : cli_report(&error);
    if (status != CLI_FAILURE && cli_given(call, "json")) {
        world_write_boolean(&d.json.value, "same", !d.differs);
        world_write_end(&d.json.value);
        results_write_line(&d.json);
    } else if (status != CLI_FAILURE) {
        fputs(d.text.size > 0 ? world_buffer_text(&d.text) : "the states agree\n", stdout);
    }
    results_stream_free(&d.json);
    world_buffer_free(&d.text);
    world_buffer_free(&d.fields.lines);
    world_replay_close(d.replays[0]);
    world_replay_close(d.replays[1]);
    world_destroy(d.world);
    return status;
}

const cli_command diff_command = {
    .name = "diff",
    .summary = "Compares two recordings or two state files, down to the field.",
    .description = "For recordings, it names the first input and the first hash that differ, and then the fields at "
                   "that tick. Exits with 0 if the files agree, and with 1 if they differ. One may be - for standard "
                   "input.",
    .examples = "worldd diff linux.replay mac.replay\n"
                "worldd diff before.json after.json --json",
    .arguments = {{.name = "A", .description = "A recording, or a state file.", .is_file = true},
                  {.name = "B", .description = "Another of the same kind.", .is_file = true}},
    .options = {diff_options, simulation_options, simulation_script_options},
    .run = diff,
};
