#include "replays/check/ways.h"

#include <inttypes.h>
#include <world/difference_text.h>
#include <world/level_file.h>
#include <world/plugin_file.h>
#include <world/recording.h>

#include "protocol/folder.h"
#include "protocol/inputs_file.h"
#include "protocol/levels/steps.h"
#include "replays/check/lane.h"
#include "replays/check/trace.h"
#include "replays/source.h"
#include "runtime/runtime.h"
#include "store/hash.h"

enum { ROLLBACK_TICKS = 8 };

typedef struct runner {
    const world_check_def *def;
    world_check_way way;
    int pipe;
    world_error error;

    world_plugin plugins[WORLD_MAX_PLUGINS];
    size_t plugin_count;
    world_settings settings;
    world_replay *replay; // NULL for a level
    char *folder;
    inputs_file inputs;
    bool inputs_deliver; // they say when each file arrived
    uint64_t last_tick;

    world *world;
    uint64_t loads_seen;
    tracer trace;
} runner;

static bool fail_as_world(runner *r)
{
    r->error = *world_last_error(r->world);
    return false;
}

static bool open_files(runner *r)
{
    for (const char *const *path = r->def->plugins; path != NULL && *path != NULL; path++) {
        if (r->plugin_count == WORLD_MAX_PLUGINS) {
            return world_error_set(&r->error, WORLD_LIMIT, "at most %d plug-ins can be given", WORLD_MAX_PLUGINS);
        }
        if (!world_open_plugin(*path, &r->plugins[r->plugin_count++], &r->error)) {
            return false;
        }
    }
    r->settings = r->def->settings;
    r->folder = folder_of(r->def->path != NULL ? r->def->path : "-");
    if (source_is_recording(r->def->path)) {
        r->replay = world_replay_open(r->def->path, &r->error);
        if (r->replay == NULL) {
            return false;
        }
        r->settings = world_replay_describe(r->replay)->settings;
    }
    r->settings.portable = r->def->settings.portable != (r->way == WORLD_CHECK_PORTABLE);
    return true;
}

static bool replace_world(runner *r)
{
    lane_restart_timeout(r->def);
    world_destroy(r->world);
    r->loads_seen = 0;
    r->world = world_create(&r->settings, &r->error);
    if (r->world == NULL) {
        return false;
    }
    if (r->way == WORLD_CHECK_PLAIN && r->def->watch != NULL) {
        r->def->watch(r->world, r->def->context);
    }
    return ((r->plugin_count == 0 || world_install_plugins(r->world, r->plugins, r->plugin_count)) &&
            (r->def->setup == NULL || r->def->setup(r->world, r->def->context))) ||
           fail_as_world(r);
}

static bool begin(runner *r)
{
    if (!replace_world(r)) {
        return false;
    }
    if (r->replay != NULL) {
        uint64_t first_tick = world_replay_describe(r->replay)->first_tick;
        return world_replay_seek(r->replay, r->world, first_tick, &r->error) == WORLD_REPLAY_OK;
    }
    return r->def->path == NULL || world_load_level_file(r->world, r->def->path) || fail_as_world(r);
}

static void keep_input(uint64_t tick, const world_request *input, void *context)
{
    inputs_file *inputs = context;
    inputs_file_entry entry = {.tick = tick, .request = *input};
    entry.request.method = arena_copy_text(&inputs->memory, input->method);
    entry.request.player = arena_copy_text(&inputs->memory, input->player);
    entry.request.params = arena_copy_value(&inputs->memory, input->params);
    array_push(&inputs->entries, entry);
}

static bool read_inputs(runner *r)
{
    r->inputs_deliver = r->replay != NULL;
    if (r->replay != NULL) {
        return world_replay_scan(r->replay, keep_input, &r->inputs, &r->error);
    }
    if (r->def->inputs != NULL && !inputs_file_read(r->def->inputs, r->world, &r->inputs, &r->error)) {
        return false;
    }
    ARRAY_EACH(&r->inputs.entries, input) {
        r->inputs_deliver |= steps_is_delivery(input->request.method);
    }
    return true;
}

static uint64_t choose_last_tick(const runner *r)
{
    bool given = r->def->ticks > 0 || r->def->seconds > 0;
    uint64_t asked = world_tick(r->world) + r->def->ticks + world_ticks_in(r->world, r->def->seconds);
    if (r->replay != NULL) {
        uint64_t recorded = world_replay_describe(r->replay)->last_tick;
        return given && asked < recorded ? asked : recorded;
    }
    size_t count = r->inputs.entries.count;
    uint64_t last_input = count > 0 ? r->inputs.entries.items[count - 1].tick : 0;
    uint64_t usual = world_ticks_in(r->world, WORLD_CHECK_DEFAULT_SECONDS);
    return given ? asked : last_input > usual ? last_input : usual;
}

static size_t first_input_from(const inputs_file *inputs, uint64_t tick)
{
    size_t low = 0;
    for (size_t high = inputs->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (inputs->entries.items[middle].tick < tick) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// A recording's inputs are self-contained already, and those that fail did so when they were recorded.
static void apply_input(runner *r, const inputs_file_entry *input)
{
    if (r->replay != NULL) {
        world_call(r->world, &input->request, NULL);
    } else if (!world_call_with_files(r->world, r->folder, &input->request, NULL)) {
        world_log(r->world, WORLD_WARNING, "check", "%s: line %zu: %s failed: %s", r->def->inputs, input->line,
                  input->request.method, world_last_error(r->world)->message);
    }
}

static bool step(runner *r)
{
    uint64_t tick = world_tick(r->world) + 1;
    lane_restart_timeout(r->def);
    if (!r->inputs_deliver) {
        world_deliver_loads(r->world, r->folder, &r->loads_seen);
    }
    for (size_t i = first_input_from(&r->inputs, tick), end = first_input_from(&r->inputs, tick + 1); i < end; i++) {
        apply_input(r, &r->inputs.entries.items[i]);
    }
    return world_step(r->world) || fail_as_world(r);
}

static bool step_to(runner *r, uint64_t tick)
{
    while (world_tick(r->world) < tick) {
        if (!step(r)) {
            return false;
        }
    }
    return true;
}

static bool move_to_fresh_world(runner *r)
{
    world_buffer bytes = {0};
    world_snapshot *snapshot = world_snapshot_take(r->world);
    world_snapshot_encode(snapshot, &bytes);
    world_snapshot_release(snapshot);
    snapshot = world_snapshot_decode(bytes.bytes, bytes.size, &r->error);
    bool moved = snapshot != NULL && replace_world(r) && (world_restore(r->world, snapshot) || fail_as_world(r));
    world_snapshot_release(snapshot);
    world_buffer_free(&bytes);
    return moved;
}

static bool go_ahead_and_back(runner *r)
{
    uint64_t ahead = world_tick(r->world) + ROLLBACK_TICKS;
    world_snapshot *snapshot = world_snapshot_take(r->world);
    world_set_probe(r->world, NULL);
    bool back = step_to(r, ahead < r->last_tick ? ahead : r->last_tick) &&
                (world_restore(r->world, snapshot) || fail_as_world(r));
    world_snapshot_release(snapshot);
    r->loads_seen = 0;
    return back;
}

static bool disturb(runner *r, uint64_t ticks_made)
{
    bool moves = r->way == WORLD_CHECK_RESTORED;
    if (!moves && (r->way != WORLD_CHECK_ROLLED_BACK || ticks_made % ROLLBACK_TICKS != 0)) {
        return true;
    }
    if (!(moves ? move_to_fresh_world(r) : go_ahead_and_back(r))) {
        return false;
    }
    trace_follow(&r->trace, r->world, "restoring a snapshot");
    return true;
}

static void send_tick(runner *r)
{
    frame_header header = {FRAME_TICK, world_tick(r->world), r->last_tick, world_hash(r->world), r->trace.bytes.size};
    header.skipped_stamp = r->way == WORLD_CHECK_FULL_HASH && hash_from_scratch(&r->world->store) != header.hash;
    lane_send(r->pipe, header, r->trace.bytes.bytes);
    lane_restart_timeout(r->def);
    trace_clear(&r->trace);
}

static frame_kind run_traced(runner *r)
{
    r->trace.distrusts_stamps = r->way == WORLD_CHECK_FULL_HASH;
    r->trace.stack_fill = r->way == WORLD_CHECK_SECOND_PROCESS ? LANE_UNINITIALISED_FILL : 0;
    trace_follow(&r->trace, r->world, "loading the level");
    send_tick(r);
    for (uint64_t made = 0; world_tick(r->world) < r->last_tick; made++) {
        if (!disturb(r, made) || !step(r)) {
            return FRAME_FAILED;
        }
        send_tick(r);
    }
    return FRAME_END;
}

static bool keep_difference(const world_difference *difference, void *context)
{
    world_difference_print(difference, "recorded", "replayed", context);
    return false;
}

// A recording holds a state only at its keyframes and its end, unless it has a trace.
static void explain_divergence(runner *r)
{
    world_buffer line = {0};
    world_error divergence = r->error;
    uint64_t tick = 0;
    bool explained = world_replay_explain(
        r->replay, r->world, &(world_diff_def){.visit = keep_difference, .context = &line}, &tick, &r->error);
    r->error = divergence;
    if (explained && line.size > 0) {
        world_error_set(&r->error, divergence.reason, "at tick %" PRIu64 ", %.400s", tick, world_buffer_text(&line));
    }
    world_buffer_free(&line);
}

static frame_kind run_recorded(runner *r)
{
    world_replay_status status = WORLD_REPLAY_OK;
    while (status == WORLD_REPLAY_OK) {
        send_tick(r);
        if (world_tick(r->world) == r->last_tick) {
            return FRAME_END;
        }
        status = world_replay_step(r->replay, r->world, &r->error);
    }
    if (status != WORLD_REPLAY_DIVERGED) {
        return FRAME_FAILED;
    }
    explain_divergence(r);
    return FRAME_DIVERGED;
}

static frame_kind run(runner *r)
{
    if (!open_files(r) || !begin(r) || !read_inputs(r)) {
        return FRAME_FAILED;
    }
    r->last_tick = choose_last_tick(r);
    if (r->way == WORLD_CHECK_TWICE && !(step_to(r, r->last_tick) && begin(r))) {
        return FRAME_FAILED;
    }
    return r->way == WORLD_CHECK_RECORDED ? run_recorded(r) : run_traced(r);
}

void ways_run(const world_check_def *def, world_check_way way, int pipe, culprit_mark *mark)
{
    runner r = {.def = def, .way = way, .pipe = pipe, .trace = {.mark = mark}};
    frame_kind ending = run(&r);
    size_t size = ending == FRAME_END ? 0 : strlen(r.error.message);
    lane_send(pipe, (frame_header){.kind = ending, .body_bytes = size}, r.error.message);
}
