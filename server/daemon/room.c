#include "server/daemon/room.h"

#include <world/player.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/daemon/caller.h"
#include "server/daemon/stepper.h"

enum { STATE_WAIT_NS = 4000000 };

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

// A finish is noticed before anything is let out, so whoever hears of it finds the recording complete.
static void commit(room *place)
{
    if (stepper_has_finished(place) && !ledger_has_stalled(&place->ledger)) {
        room_close(place, ROOM_FINISHED);
    }
    stepper_look_for_loads(place);
    room_publish(place);
    ledger_commit(&place->ledger);
}

void room_settle(room *place)
{
    ledger_note_attention(&place->ledger);
    if (!stepper_keeps_time(place) || ledger_has_stalled(&place->ledger)) {
        queue_drain(&place->queue);
    }
    if (!stepper_keeps_time(place) && place->phase == ROOM_OPEN) {
        stepper_deliver_files(place);
    }
    if (is_at_rest(place) && place->audience.feeds.all.count > 0) {
        waker_set(&place->waker, WAKER_SOON);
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
    bool tick_has_inputs = stepper_keeps_time(place) && place->queue.calls.count > 0;
    queue_drain(&place->queue);
    if (tick_has_inputs && place->ending != ROOM_FINISHED) {
        stepper_step(place);
    }
    stepper_end_runs(place);
    state_feeds_send(&place->audience.feeds, place->world, true);
    if (place->playback != NULL) {
        place->playback->def->close(place->playback);
    }
    if (place->ending == ROOM_SHUT_DOWN && stepper_has_finished(place)) {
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
        stepper_refuse_runs(place);
        queue_drain(&place->queue);
        commit(place);
        return;
    }
    if (is_at_rest(place)) {
        queue_drain(&place->queue); // what waited for the ledger
        stepper_deliver_files(place);
    }
    stepper_make_ticks(place);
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
    waker_set(&place->waker, WAKER_SOON);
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
        .ceiling = {def->max_bytes},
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
        place->playback->def->open(place->playback, place);
    }
    if (def->watch) {
        watcher_start(&place->watcher, loop);
    }
    stepper_restart_clock(place);
    commit(place);
}

void room_close(room *place, room_ending ending)
{
    if (place->phase == ROOM_OPEN) {
        place->phase = ROOM_CLOSING;
        place->ending = ending;
        watcher_stop(&place->watcher);
        ledger_withhold(&place->ledger);
        waker_set(&place->waker, WAKER_SOON);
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
