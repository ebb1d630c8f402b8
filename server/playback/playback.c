#include "server/playback/playback.h"

#include "server/cli/cli.h"
#include "server/daemon/caller.h"
#include "server/daemon/room.h"

enum { SLICE_NS = 1000000 };

static const world_replay_info *info_of(const playback *self)
{
    return world_replay_describe(self->served.replay);
}

static void note_divergence(playback *self, uint64_t tick, const world_error *error)
{
    if (self->divergence.reason == WORLD_OK || tick < self->diverged_tick) {
        self->divergence = *error;
        self->diverged_tick = tick;
        cli_warn("%s", error->message);
    }
}

static void note_outcome(playback *self, const playhead *head, world_replay_status status, const world_error *error)
{
    if (status == WORLD_REPLAY_DIVERGED) {
        note_divergence(self, head->tick, error);
    } else if (status == WORLD_REPLAY_FAILED && self->failure.reason == WORLD_OK) {
        self->failure = *error;
        cli_warn("%s", error->message);
    }
}

// The served world

static void update_halt(playback *self, world_replay_status status)
{
    if (status == WORLD_REPLAY_DIVERGED || status == WORLD_REPLAY_FAILED) {
        self->projector.halt = status == WORLD_REPLAY_DIVERGED ? "diverged" : "failed";
    } else {
        self->projector.halt = self->served.tick == info_of(self)->last_tick ? "end" : NULL;
    }
}

static bool step(projector *part)
{
    playback *self = playback_of(part);
    world_error error;
    world_replay_status status = playhead_step(&self->served, &error);
    note_outcome(self, &self->served, status, &error);
    update_halt(self, status);
    return status == WORLD_REPLAY_OK || status == WORLD_REPLAY_DIVERGED;
}

static world_writer *begin_announcement(room *place)
{
    world_writer *params = audience_begin_notification(&place->audience);
    audience_write_seal(params, world_tick(place->world), place->hash);
    return params;
}

static void heed_halt(projector *part)
{
    playback *self = playback_of(part);
    if (self->projector.halt != NULL) {
        self->room->paused = true;
        world_write_text(begin_announcement(self->room), "reason", self->projector.halt);
        audience_tell_all(&self->room->audience, "halt");
    }
}

static bool jump(playback *self, world_replay_status status, world_writer *result, world_error *error)
{
    room *place = self->room;
    uint64_t from = self->served.tick;
    if (!playhead_join(&self->served, &self->lanes[LANE_SEEKS].head, error)) {
        return false;
    }
    place->hash = world_hash(place->world);
    world_write_number(begin_announcement(place), "from", (double)from);
    audience_tell_all(&place->audience, "seek");
    update_halt(self, status);
    heed_halt(&self->projector);
    audience_write_seal(result, self->served.tick, place->hash);
    return true;
}

static uint64_t ticks_in(projector *part, double seconds)
{
    playback *self = playback_of(part);
    const world *w = self->served.world;
    uint64_t ticks = world_ticks_in(w, seconds + self->spare_seconds);
    double spare_seconds = seconds + self->spare_seconds - (double)ticks / world_rate(w);
    self->spare_seconds = spare_seconds > 0 ? spare_seconds : 0;
    return ticks;
}

// Errands

static void dismiss(playback *self, playback_lane *lane, world_value result, const world_error *error)
{
    playback_errand done = lane->errands.items[0];
    array_remove(&lane->errands, 0);
    queue_answer(&self->room->queue, &done.call, result, error);
    scan_free(&done.scan);
    caller_note_run_over(done.call.from);
}

static void answer(playback *self, playback_lane *lane, world_replay_status status, world_error *error)
{
    scan *found = &lane->errands.items[0].scan;
    world_writer result = {0};
    world_write_object(&result, NULL);
    bool answered = status != WORLD_REPLAY_FAILED && (found->kind == SCAN_SEEK ? jump(self, status, &result, error)
                                                                               : scan_finish(found, &result, error));
    if (status == WORLD_REPLAY_DIVERGED) {
        world_write_number(&result, "diverged", (double)lane->head.tick);
    }
    world_write_end(&result);
    dismiss(self, lane, world_writer_value(&result), answered ? NULL : error);
    world_writer_free(&result);
}

static void work_in(playback *self, playback_lane *lane)
{
    playback_errand *first = &lane->errands.items[0];
    if (first->call.from->link == NULL) {
        dismiss(self, lane, (world_value){0}, &(world_error){.reason = WORLD_UNAVAILABLE});
        return;
    }
    world_error error;
    world_replay_status status = WORLD_REPLAY_OK;
    for (uint64_t until_ns = uv_hrtime() + SLICE_NS; status == WORLD_REPLAY_OK && uv_hrtime() < until_ns;) {
        status = scan_advance(&first->scan, &lane->head, &error);
    }
    if (status != WORLD_REPLAY_OK) {
        note_outcome(self, &lane->head, status, &error);
        answer(self, lane, status, &error);
    }
}

// One pass from the start, as `replay` makes. Its world is then given up.
static void verify(playback *self)
{
    playhead *head = &self->verifier;
    uint64_t last_tick = replay_last_compared_tick(head->replay);
    world_error error;
    world_replay_status status =
        head->offset == 0 ? playhead_approach(head, self->verified_tick, &error) : WORLD_REPLAY_OK;
    for (uint64_t until_ns = uv_hrtime() + SLICE_NS; status == WORLD_REPLAY_OK && uv_hrtime() < until_ns;) {
        self->verified_tick = head->tick;
        status = head->tick < last_tick ? playhead_step(head, &error) : WORLD_REPLAY_END;
    }
    if (status != WORLD_REPLAY_OK) {
        note_outcome(self, head, status, &error);
        world_destroy(head->world);
        head->world = NULL;
    }
}

static void work(uv_idle_t *handle)
{
    playback *self = handle->data;
    bool busy = false;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        if (self->lanes[i].errands.count > 0) {
            work_in(self, &self->lanes[i]);
            busy = true;
        }
    }
    if (busy) {
        ledger_commit(&self->room->ledger);
    } else if (self->verifier.world != NULL) {
        verify(self);
    } else {
        uv_idle_stop(handle);
    }
}

void playback_add_errand(playback *self, const call *asking, const scan *question)
{
    static const size_t lanes[] = {[SCAN_SEEK] = LANE_SEEKS,
                                   [SCAN_INPUTS] = LANE_INPUTS,
                                   [SCAN_EVENTS] = LANE_STATES,
                                   [SCAN_SAMPLES] = LANE_STATES};
    asking->from->awaits_run = true;
    array_push(&self->lanes[lanes[question->kind]].errands, (playback_errand){*asking, *question});
    uv_idle_start(&self->work, work);
}

// Its life

static void begin(projector *part, room *place)
{
    playback *self = playback_of(part);
    self->room = place;
    self->verified_tick = info_of(self)->first_tick;
    uv_idle_init(place->loop, &self->work);
    self->work.data = self;
    uv_idle_start(&self->work, work);
    update_halt(self, WORLD_REPLAY_OK);
    heed_halt(&self->projector);
}

static void describe(projector *part, world_writer *writer)
{
    const playback *self = playback_of(part);
    world_write_object(writer, "replay");
    world_write_number(writer, "firstTick", (double)info_of(self)->first_tick);
    world_write_number(writer, "lastTick", (double)info_of(self)->last_tick);
    world_write_number(writer, "speed", self->room->speed);
    world_write_text(writer, "halt", self->projector.halt);
    world_write_number(writer, "verifiedTick", (double)self->verified_tick);
    world_write_boolean(writer, "verifying", self->verifier.world != NULL);
    if (self->divergence.reason == WORLD_OK) {
        world_write_null(writer, "divergence");
    } else {
        world_write_object(writer, "divergence");
        world_write_number(writer, "tick", (double)self->diverged_tick);
        world_write_text(writer, "message", self->divergence.message);
        world_write_end(writer);
    }
    world_write_text(writer, "failure", self->failure.reason != WORLD_OK ? self->failure.message : NULL);
    if (self->swaps_scripts) {
        world_write_number(writer, "scriptsFrom", (double)replay_last_compared_tick(self->served.replay));
    }
    world_write_end(writer);
}

static void end(projector *part)
{
    playback *self = playback_of(part);
    world_error error;
    room_explain_closing(self->room, &error);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        while (self->lanes[i].errands.count > 0) {
            dismiss(self, &self->lanes[i], (world_value){0}, &error);
        }
    }
    uv_close((uv_handle_t *)&self->work, NULL);
}

const projector_def playback_projector = {
    .methods = &playback_methods,
    .open = begin,
    .step = step,
    .heed_halt = heed_halt,
    .ticks_in = ticks_in,
    .describe = describe,
    .close = end,
};

void playback_free(playback *self)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        world_destroy(self->lanes[i].head.world);
        array_free(&self->lanes[i].errands);
    }
    world_destroy(self->verifier.world);
}
