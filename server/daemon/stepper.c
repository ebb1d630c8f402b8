// Every tick is made from the waker, in slices of time between which the loop serves its sockets. So no request can
// hold the loop by asking for ticks, and nothing here runs inside a caller's turn but the applying of its writes.

#include "server/daemon/stepper.h"

#include <world/player.h>

#include "server/daemon/caller.h"

enum { SLICE_NS = 2000000, LAG_WAIT_NS = 1000000 };

// Rooms that share a part of the period wake their thread once between them.
enum { STAGGER_PARTS = 16, SECOND_NS = 1000000000 };

bool stepper_has_finished(const room *place)
{
    return place->playback == NULL && world_is_finished(place->world);
}

bool stepper_keeps_time(const room *place)
{
    return !place->paused && place->runs.count == 0;
}

static bool is_recordable(room *place)
{
    return ledger_lets_world_change(&place->ledger);
}

static bool has_halted(const room *place)
{
    return place->playback != NULL ? place->playback->halt != NULL : stepper_has_finished(place);
}

static void note_step(room *place)
{
    place->hash = world_hash(place->world);
    audience_tell_hash(&place->audience, world_tick(place->world), place->hash);
    ledger_note_step(&place->ledger);
}

void stepper_look_for_loads(room *place)
{
    if (place->phase == ROOM_OPEN && place->playback == NULL) {
        loader_look(&place->loader);
    }
}

void stepper_deliver_files(room *place)
{
    if (is_recordable(place)) {
        loader_deliver(&place->loader);
        watcher_deliver(&place->watcher);
    }
}

void stepper_step(room *place)
{
    if (place->playback != NULL) {
        if (place->playback->def->step(place->playback)) {
            note_step(place);
        }
        place->playback->def->heed_halt(place->playback);
        return;
    }
    stepper_deliver_files(place);
    if (is_recordable(place) && world_step(place->world)) {
        note_step(place);
    } else if (is_recordable(place)) {
        world_log(place->world, WORLD_ERROR, "script", "paused: %s", world_last_error(place->world)->message);
        place->paused = true;
    }
    stepper_look_for_loads(place);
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

// Time that was spent paused or in a run is not made up.
void stepper_restart_clock(room *place)
{
    place->pace = pace_start_at_speed(world_rate(place->world), place->speed, staggered_start_ns(place, uv_hrtime()));
    if (stepper_keeps_time(place) && place->phase == ROOM_OPEN) {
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
    while (now_ns < until_ns && !place->paused && !stepper_has_finished(place) && is_recordable(place) &&
           pace_take(&place->pace, now_ns)) {
        histogram_add(&place->def.meters->tick_lateness, now_ns - due_ns);
        note_skip(place, now_ns);
        queue_drain(&place->queue);
        stepper_step(place);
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

void stepper_end_runs(room *place)
{
    ARRAY_EACH(&place->runs, run) {
        answer_run(place, run);
    }
    place->runs.count = 0;
}

void stepper_refuse_runs(room *place)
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
        stepper_step(place);
        now_ns = meter_tick(place, now_ns);
        if (place->playback == NULL && world_tick(place->world) == tick && is_recordable(place)) {
            return true;
        }
    }
    if (run->ticks > 0 || !is_recordable(place)) {
        return false;
    }
    if (!stepper_has_finished(place) && world_run(place->world, run->spare_seconds) > 0) {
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
        waker_set(&place->waker, WAKER_SOON);
    } else {
        stepper_restart_clock(place);
    }
}

void stepper_add_run(room *place, const room_run *run)
{
    run->call.from->awaits_run = true;
    array_push(&place->runs, *run);
    waker_set(&place->waker, WAKER_SOON);
}

void stepper_pause(room *place)
{
    place->paused = true;
    stepper_end_runs(place);
}

void stepper_resume(room *place)
{
    if (place->paused && !has_halted(place)) {
        place->paused = false;
        stepper_restart_clock(place);
    }
}

void stepper_set_speed(room *place, double speed)
{
    place->speed = speed;
    stepper_restart_clock(place);
}

void stepper_make_ticks(room *place)
{
    uint64_t last_tick = world_tick(place->world);
    if ((place->runs.count > 0 || !place->paused) && ceiling_is_passed(&place->ceiling, place->world)) {
        stepper_pause(place);
        queue_drain(&place->queue);
    } else if (place->runs.count > 0) {
        continue_run(place);
    } else if (!place->paused) {
        make_due_ticks(place);
    }
    present(place, last_tick);
}
