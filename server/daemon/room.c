// Every tick is made from the waker, in slices of time between which the loop serves its sockets. So no request can
// hold the loop by asking for ticks, and nothing here runs inside a caller's turn but the applying of its writes.

#include "server/daemon/room.h"

#include <world/player.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/daemon/caller.h"
#include "server/playback/playback.h"

enum { SLICE_NS = 2000000, LAG_WAIT_NS = 1000000, STATE_WAIT_NS = 4000000, SOON = 0 };

// Rooms that share a part of the period wake their thread once between them.
enum { STAGGER_PARTS = 16, SECOND_NS = 1000000000 };

const char *const room_ending_names[] = {"stopped", "finished", "deleted", "expired"};

bool room_is_lobby(const room *place)
{
    return place->name == NULL;
}

uint32_t room_player_limit(const world *w)
{
    return world_max_players(w) < WORLD_MAX_PLAYERS ? (uint32_t)world_max_players(w) : 0;
}

void room_publish(const room *place)
{
    room_gauges *gauges = place->def.gauges;
    if (gauges != NULL && !place->ledger.overtaken) {
        counter_set(&gauges->tick, world_tick(place->world));
        counter_set(&gauges->entities, world_entity_count(place->world));
        atomic_store_explicit(&gauges->players, (uint32_t)world_player_count(place->world), memory_order_relaxed);
        atomic_store_explicit(&gauges->max_players, room_player_limit(place->world), memory_order_relaxed);
        atomic_store_explicit(&gauges->connections, (uint32_t)place->tenancy.callers.count, memory_order_relaxed);
        atomic_store_explicit(&gauges->paused, place->paused, memory_order_relaxed);
    }
}

static bool has_finished(const room *place)
{
    return place->playback == NULL && world_is_finished(place->world);
}

static bool keeps_time(const room *place)
{
    return !place->paused && place->runs.count == 0;
}

static bool is_recordable(room *place)
{
    return ledger_lets_world_change(&place->ledger);
}

static bool has_halted(const room *place)
{
    return place->playback != NULL ? place->playback->halt != NULL : has_finished(place);
}

static void note_step(room *place)
{
    place->hash = world_hash(place->world);
    audience_tell_hash(&place->audience, world_tick(place->world), place->hash);
    ledger_note_step(&place->ledger);
}

static void look_for_loads(room *place)
{
    if (place->phase == ROOM_OPEN && place->playback == NULL) {
        loader_look(&place->loader);
    }
}

static void deliver_files(room *place)
{
    if (is_recordable(place)) {
        loader_deliver(&place->loader);
        watcher_deliver(&place->watcher);
    }
}

static void step(room *place)
{
    if (place->playback != NULL) {
        if (playback_step(place->playback)) {
            note_step(place);
        }
        playback_heed_halt(place->playback);
        return;
    }
    deliver_files(place);
    if (is_recordable(place) && world_step(place->world)) {
        note_step(place);
    } else if (is_recordable(place)) {
        world_log(place->world, WORLD_ERROR, "script", "paused: %s", world_last_error(place->world)->message);
        place->paused = true;
    }
    look_for_loads(place);
}

// Once for all the ticks since `last_tick`, as a frame loop would.
static void present(room *place, uint64_t last_tick)
{
    uint64_t ticks = world_tick(place->world) - last_tick;
    if (ticks > 0 && !ledger_has_stalled(&place->ledger)) {
        world_present(place->world, (double)ticks / world_rate(place->world));
    }
}

// The latest start, up to now, that puts its ticks in its own part of the period.
static uint64_t staggered_start_ns(const room *place, uint64_t now_ns)
{
    uint64_t period_ns = SECOND_NS / world_rate(place->world);
    uint64_t offset_ns = period_ns * (place->def.stagger % STAGGER_PARTS) / STAGGER_PARTS;
    return place->def.stagger != 0 ? now_ns - (now_ns % SECOND_NS + period_ns - offset_ns) % period_ns : now_ns;
}

static bool is_at_rest(const room *place)
{
    return place->paused && place->runs.count == 0 && place->phase == ROOM_OPEN;
}

// At rest no tick will come to send what is left, so the waker does.
static void send_state(room *place)
{
    if (state_feeds_send(&place->audience.feeds, place->world, is_at_rest(place)) && is_at_rest(place)) {
        waker_set(&place->waker, uv_hrtime() + STATE_WAIT_NS);
    }
}

// Time that was spent paused or in a run is not made up.
static void restart_clock(room *place)
{
    place->pace = pace_start_at_speed(world_rate(place->world), place->speed, staggered_start_ns(place, uv_hrtime()));
    if (keeps_time(place) && place->phase == ROOM_OPEN) {
        waker_set(&place->waker, pace_deadline_ns(&place->pace));
    }
}

// Returns the time.
static uint64_t meter_tick(room *place, uint64_t began_ns)
{
    uint64_t now_ns = uv_hrtime();
    histogram_add(&place->def.meters->tick_time, now_ns - began_ns);
    return now_ns;
}

// A replay that is asked for more speed than there is just goes as fast as it can.
static void note_skip(room *place, uint64_t now_ns)
{
    if (place->pace.skipped == 0 || place->playback != NULL) {
        return;
    }
    uint32_t rate = world_rate(place->world);
    counter_add(&place->def.meters->skipped_ticks, place->pace.skipped);
    uint64_t ticks = overload_note_skip(&place->overload, place->pace.skipped, rate, now_ns);
    if (ticks > 0) {
        world_log(place->world, WORLD_WARNING, "clock", "overloaded: the world has fallen %.1f s behind real time",
                  (double)ticks / rate);
    }
}

static void make_due_ticks(room *place)
{
    uint64_t now_ns = uv_hrtime();
    uint64_t until_ns = now_ns + SLICE_NS;
    uint64_t due_ns = pace_deadline_ns(&place->pace);
    while (now_ns < until_ns && !place->paused && !has_finished(place) && is_recordable(place) &&
           pace_take(&place->pace, now_ns)) {
        histogram_add(&place->def.meters->tick_lateness, now_ns - due_ns);
        note_skip(place, now_ns);
        queue_drain(&place->queue);
        step(place);
        now_ns = meter_tick(place, now_ns);
        due_ns = pace_deadline_ns(&place->pace);
    }
    if (place->phase == ROOM_OPEN) {
        waker_set(&place->waker, pace_deadline_ns(&place->pace));
    }
}

// Runs

static void answer_run(room *place, const room_run *run)
{
    world_writer result = {0};
    world_write_object(&result, NULL);
    audience_write_seal(&result, world_tick(place->world), place->hash);
    if (run->ticks > 0) {
        world_write_boolean(&result, "interrupted", true);
    }
    world_write_end(&result);
    queue_answer(&place->queue, &run->call, world_writer_value(&result), NULL);
    world_writer_free(&result);
    caller_note_run_over(run->call.from);
}

static void end_runs(room *place)
{
    ARRAY_EACH(&place->runs, run) {
        answer_run(place, run);
    }
    place->runs.count = 0;
}

static void refuse_runs(room *place)
{
    ARRAY_EACH(&place->runs, run) {
        queue_answer(&place->queue, &run->call, (world_value){0}, &place->ledger.refusal);
        caller_note_run_over(run->call.from);
    }
    place->runs.count = 0;
}

// Returns whether the run is over.
static bool make_slice(room *place, room_run *run)
{
    uint64_t now_ns = uv_hrtime();
    uint64_t until_ns = now_ns + SLICE_NS;
    for (; run->ticks > 0 && is_recordable(place) && now_ns < until_ns; run->ticks--) {
        if (has_halted(place)) {
            return true;
        }
        uint64_t tick = world_tick(place->world);
        step(place);
        now_ns = meter_tick(place, now_ns);
        if (place->playback == NULL && world_tick(place->world) == tick && is_recordable(place)) {
            return true;
        }
    }
    if (run->ticks > 0 || !is_recordable(place)) {
        return false;
    }
    if (!has_finished(place) && world_run(place->world, run->spare_seconds) > 0) {
        note_step(place);
    }
    return true;
}

static void continue_run(room *place)
{
    queue_drain(&place->queue);
    if (audience_is_behind(&place->audience)) {
        waker_set(&place->waker, uv_hrtime() + LAG_WAIT_NS);
        return;
    }
    room_run *run = &place->runs.items[0];
    if (run->call.from->link == NULL || make_slice(place, run)) {
        answer_run(place, run);
        array_remove(&place->runs, 0);
    }
    if (place->runs.count > 0) {
        waker_set(&place->waker, SOON);
    } else {
        restart_clock(place);
    }
}

void room_add_run(room *place, const room_run *run)
{
    run->call.from->awaits_run = true;
    array_push(&place->runs, *run);
    waker_set(&place->waker, SOON);
}

void room_pause(room *place)
{
    place->paused = true;
    end_runs(place);
}

void room_resume(room *place)
{
    if (place->paused && !has_halted(place)) {
        place->paused = false;
        restart_clock(place);
    }
}

void room_set_speed(room *place, double speed)
{
    place->speed = speed;
    restart_clock(place);
}

// A finish is noticed before anything is let out, so whoever hears of it finds the recording complete.
static void commit(room *place)
{
    if (has_finished(place) && !ledger_has_stalled(&place->ledger)) {
        room_close(place, ROOM_FINISHED);
    }
    look_for_loads(place);
    room_publish(place);
    ledger_commit(&place->ledger);
}

void room_settle(room *place)
{
    ledger_note_attention(&place->ledger);
    if (!keeps_time(place) || ledger_has_stalled(&place->ledger)) {
        queue_drain(&place->queue);
    }
    if (!keeps_time(place) && place->phase == ROOM_OPEN) {
        deliver_files(place);
    }
    if (is_at_rest(place) && place->audience.feeds.all.count > 0) {
        waker_set(&place->waker, SOON);
    }
    commit(place);
}

static void on_files_read(void *context)
{
    room *place = context;
    if (place->phase == ROOM_OPEN) {
        room_settle(place);
    }
}

// Its life

static void wind_up(room *place)
{
    bool tick_has_inputs = keeps_time(place) && place->queue.calls.count > 0;
    queue_drain(&place->queue);
    if (tick_has_inputs && place->ending != ROOM_FINISHED) {
        step(place);
    }
    end_runs(place);
    state_feeds_send(&place->audience.feeds, place->world, true);
    if (place->playback != NULL) {
        playback_close(place->playback);
    }
    if (place->ending == ROOM_SHUT_DOWN && has_finished(place)) {
        place->ending = ROOM_FINISHED;
    }
    tenancy_give_notice(place);
    room_publish(place);
    waker_cancel(&place->waker);
    ledger_close(&place->ledger);
}

static void on_waking(void *context)
{
    room *place = context;
    if (place->ledger.rolling) {
        return;
    }
    if (place->phase == ROOM_CLOSING) {
        wind_up(place);
        return;
    }
    if (ledger_has_stalled(&place->ledger)) {
        refuse_runs(place);
        queue_drain(&place->queue);
        commit(place);
        return;
    }
    if (is_at_rest(place)) {
        queue_drain(&place->queue); // what waited for the ledger
        deliver_files(place);
    }
    uint64_t last_tick = world_tick(place->world);
    if (place->runs.count > 0) {
        continue_run(place);
    } else if (!place->paused) {
        make_due_ticks(place);
    }
    present(place, last_tick);
    send_state(place);
    commit(place);
}

static void on_recording_changed(void *context)
{
    room *place = context;
    const char *path = recorder_path(place->ledger.def.recorder);
    if (!text_equal(path, place->recording_path)) {
        free(place->recording_path);
        place->recording_path = memory_copy_text(path);
    }
    waker_set(&place->waker, SOON);
}

static void on_recording_closed(void *context)
{
    room *place = context;
    place->phase = ROOM_CLOSED;
    attendance_close(&place->attendance);
    place->def.closed(place->def.context);
    tenancy_note_closed(place);
}

void room_open(room *place, uv_loop_t *loop, room_contents *contents, const room_def *def)
{
    *place = (room){
        .def = *def,
        .loop = loop,
        .name = contents->name,
        .world = contents->world,
        .hash = contents->hash,
        .recording_path = contents->recording_path,
        .queue = {.room = place},
        .audience.world = contents->world,
        .loader = {contents->world, loop, def->level_folder, on_files_read, place},
        .watcher = {contents->world, def->level_folder, on_files_read, place},
        .playback = contents->playback,
        .paused = def->paused || contents->must_pause,
        .speed = def->speed != 0 ? def->speed : 1,
        .waker = {def->clock, on_waking, place},
    };
    place->profiler = def->profiled ? profiler_start(place->world) : NULL;
    ledger_open(&place->ledger, loop,
                &(ledger_def){contents->recorder, def->sync_always, on_recording_changed, on_recording_closed, place,
                              def->clock, def->gauges != NULL ? &def->gauges->recording : NULL, place->name,
                              &place->attendance.table, def->parts});
    tenancy_open(place);
    attendance_open(&place->attendance, place, &contents->sessions, contents->resumed);
    *contents = (room_contents){0};
    if (place->playback != NULL) {
        playback_open(place->playback, place);
    }
    if (def->watch) {
        watcher_start(&place->watcher, loop);
    }
    restart_clock(place);
    commit(place);
}

void room_close(room *place, room_ending ending)
{
    if (place->phase == ROOM_OPEN) {
        place->phase = ROOM_CLOSING;
        place->ending = ending;
        watcher_stop(&place->watcher);
        ledger_withhold(&place->ledger);
        waker_set(&place->waker, SOON);
    }
}

void room_explain_closing(const room *place, world_error *error)
{
    if (place->phase == ROOM_CLOSED && place->ledger.failure.reason != WORLD_OK) {
        world_error_set(error, WORLD_UNAVAILABLE, "the world \"%s\" has failed: %s", place->name,
                        place->ledger.failure.message);
    } else if (place->ending == ROOM_SHUT_DOWN) {
        world_error_set(error, WORLD_UNAVAILABLE, "the daemon is shutting down");
    } else {
        world_error_set(error, WORLD_UNAVAILABLE, "the world \"%s\" has %s%s", place->name,
                        place->ending == ROOM_DELETED ? "been " : "", room_ending_names[place->ending]);
    }
}

void room_free(room *place)
{
    waker_cancel(&place->waker);
    tenancy_free(place);
    array_free(&place->runs);
    attendance_free(&place->attendance);
    audience_free(&place->audience);
    ledger_free(&place->ledger);
    loader_free(&place->loader);
    watcher_free(&place->watcher);
    queue_free(&place->queue);
    free(place->recording_path);
    world_destroy(place->world);
    profiler_free(place->profiler);
    free(place->name);
}

void room_contents_free(room_contents *contents)
{
    world_error ignored;
    world_recorder_close(contents->recorder, &ignored);
    world_destroy(contents->world);
    free(contents->recording_path);
    session_table_free(&contents->sessions);
    free(contents->name);
    *contents = (room_contents){0};
}
