// The manifest is written after a world's first recording and before its deletion takes effect, so a crash between the
// two leaves what the backend was last told. A finish is in the recording, so there the manifest may follow.

#include "server/rooms/listing.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "server/net/pool.h"
#include "server/rooms/founding.h"
#include "server/rooms/public_url.h"
#include "server/rooms/roster.h"

enum { SECOND_MS = 1000 };

const char *const listing_statuses[] = {"running", "finished", "failed", NULL};

static void advance(listing *self);

bool listing_is_main(const listing *self)
{
    return text_equal(self->name, FOUNDING_MAIN);
}

static const data_folder *folder_of(const listing *self)
{
    return self->roster->options->folder;
}

static bool is_recorded(const listing *self)
{
    return folder_of(self)->path != NULL;
}

static void begin_work(listing *self, pool_step *run, pool_step *finish)
{
    self->working = true;
    self->roster->busy++;
    pool_work(&self->roster->home->loop, run, finish, self);
}

// Its room

void listing_open(listing *self)
{
    roster *worlds = self->roster;
    double seconds = self->manifest.has_empty_seconds ? self->manifest.empty_seconds : worlds->options->empty_seconds;
    self->empty_ms = (uint64_t)ceil(seconds * SECOND_MS);
    self->worker = listing_is_main(self) ? worlds->home : roster_idlest_worker(worlds);
    self->stagger = listing_is_main(self) ? 0 : (uint32_t)(self->number / worlds->workers.count + 1);
    self->worker->load++;
    self->gauges.tick = world_tick(self->contents.world);
    self->gauges.entities = world_entity_count(self->contents.world);
    self->gauges.paused = self->paused;
    self->gauges.max_players = room_player_limit(self->contents.world);
    self->hosted = true;
    worlds->busy++;
    // The errand is sent first, so that it reaches the worker before any caller who has looked the world up.
    if (self->worker == worlds->home) {
        worker_open_room(self);
    } else {
        worker_post(self->worker, worker_open_room, self);
    }
    roster_set_status(self, LISTING_RUNNING);
}

typedef struct closing_order {
    worker *worker;
    uint64_t number;
    room_ending ending;
} closing_order;

static void obey(void *context)
{
    closing_order *order = context;
    worker_close_room(order->worker, order->number, order->ending);
    free(order);
}

void listing_close(listing *self, room_ending ending)
{
    if (self->hosted) {
        closing_order *order = memory_allocate(sizeof *order);
        *order = (closing_order){self->worker, self->number, ending};
        worker_post(self->worker, obey, order);
    }
}

void listing_fail(listing *self, const world_error *error)
{
    free(self->failure);
    self->failure = memory_copy_text(error->message);
    roster_set_status(self, LISTING_FAILED);
    cli_warn("world %s has failed: %s", self->name, error->message);
}

static void note_finish(listing *self)
{
    self->manifest.status = MANIFEST_FINISHED;
    self->manifest.tick = self->report.tick;
    self->manifest.hash = self->report.hash;
    self->manifest.result = self->report.result;
    self->report.result = (world_writer){0};
    self->unsaved = true;
    roster_set_status(self, LISTING_FINISHED);
}

void listing_note_closed(void *listed)
{
    listing *self = listed;
    roster *worlds = self->roster;
    const room_report *report = &self->report;
    self->hosted = false;
    self->worker->load--;
    if (report->failure.reason != WORLD_OK) {
        listing_fail(self, &report->failure);
        roster_note_failure(worlds, self, &report->failure);
    } else {
        cli_note("world %s %s at tick %" PRIu64 ", with hash %016" PRIx64, self->name,
                 room_ending_names[report->ending], report->tick, report->hash);
        self->doomed |= report->ending == ROOM_EXPIRED;
        if (report->ending == ROOM_FINISHED) {
            note_finish(self);
        }
    }
    advance(self);
    roster_note_done(worlds);
}

// Creating

static void build(void *context)
{
    listing *self = context;
    const roster *worlds = self->roster;
    room_contents *contents = &self->contents;
    world_error *error = &self->work_error;
    contents->name = memory_copy_text(self->name);
    bool is_built =
        founding_build(worlds->given, worlds->options->level_folder, self->creator->params, contents, error);
    self->succeeded =
        is_built && (!is_recorded(self) || (founding_record(worlds->given, folder_of(self), contents, error) &&
                                            manifest_save(folder_of(self), self->name, &self->text, error)));
    if (!self->succeeded) {
        self->creator->declined = is_built; // only this host's disk is at fault
        room_contents_free(contents);
    }
}

static void finish_building(void *context)
{
    listing *self = context;
    roster *worlds = self->roster;
    self->working = false;
    if (self->succeeded) {
        listing_open(self);
        listing_describe(self, &self->creator->result);
        petition_answer(self->creator, NULL);
    } else {
        petition_answer(self->creator, &self->work_error);
        roster_remove(worlds, self);
        self = NULL;
    }
    if (self != NULL && worlds->stopping) {
        listing_close(self, ROOM_SHUT_DOWN);
    }
    roster_note_built(worlds);
    roster_note_done(worlds);
}

void listing_build(listing *self)
{
    manifest_print(&self->manifest, &self->text);
    begin_work(self, build, finish_building);
}

// Saving and deleting

static void answer_deleters(listing *self, const world_error *error)
{
    ARRAY_EACH(&self->deleters, asked) {
        listing_describe(self, &(*asked)->result);
        petition_answer(*asked, error);
    }
    self->deleters.count = 0;
}

bool listing_save_now(listing *self, world_error *error)
{
    manifest_print(&self->manifest, &self->text);
    return manifest_save(folder_of(self), self->name, &self->text, error);
}

static void save(void *context)
{
    listing *self = context;
    self->succeeded = manifest_save(folder_of(self), self->name, &self->text, &self->work_error);
}

static void finish_saving(void *context)
{
    listing *self = context;
    roster *worlds = self->roster;
    self->working = false;
    if (!self->succeeded && self->buried) {
        self->buried = false;
        self->doomed = false;
        answer_deleters(self, &self->work_error);
    }
    if (!self->succeeded && !self->hosted && self->status == LISTING_RUNNING) {
        listing_fail(self, &self->work_error);
    } else if (!self->succeeded) {
        cli_warn("world %s: %s", self->name, self->work_error.message);
    }
    advance(self);
    roster_note_done(worlds);
}

static void begin_saving(listing *self)
{
    manifest saved = self->manifest;
    saved.status = self->doomed ? MANIFEST_DELETED : saved.status;
    self->buried = self->doomed;
    self->unsaved = false;
    self->text.size = 0;
    manifest_print(&saved, &self->text);
    begin_work(self, save, finish_saving);
}

// May free it.
static void advance(listing *self)
{
    if (self->working) {
        return;
    }
    if (is_recorded(self) && !self->buried && (self->doomed || self->unsaved)) {
        begin_saving(self);
    } else if (self->doomed && self->hosted) {
        listing_close(self, ROOM_DELETED);
    } else if (self->doomed) {
        answer_deleters(self, NULL);
        roster_remove(self->roster, self);
    }
}

void listing_delete(listing *self, petition *asked)
{
    array_push(&self->deleters, asked);
    self->doomed = true;
    advance(self);
}

// Describing

static void write_or_null(world_writer *writer, const char *key, const world_writer *kept)
{
    if (kept->buffer.size > 0) {
        world_write_value(writer, key, world_writer_value(kept));
    } else {
        world_write_null(writer, key);
    }
}

void listing_describe(const listing *self, world_writer *writer)
{
    world_buffer url = {0};
    public_url_of_world(self->roster->options->public_url, self->name, &url);
    const room_gauges *gauges = &self->gauges;
    uint32_t max_players = self->hosted ? gauges->max_players : self->manifest.max_players;
    bool is_gone = self->doomed && !self->hosted && !self->working && self->status == LISTING_RUNNING;
    world_write_text(writer, "world", self->name);
    world_write_text(writer, "url", world_buffer_text(&url));
    world_buffer_free(&url);
    world_write_text(writer, "status", is_gone ? "deleted" : listing_statuses[self->status]);
    world_write_number(writer, "players", self->hosted ? gauges->players : 0);
    world_write_number(writer, "connections", self->hosted ? gauges->connections : 0);
    if (max_players > 0) {
        world_write_number(writer, "maxPlayers", max_players);
    } else {
        world_write_null(writer, "maxPlayers");
    }
    write_or_null(writer, "params", &self->manifest.params);
    world_write_number(writer, "created", (double)self->manifest.created_ms);
    if (self->status == LISTING_FINISHED) {
        audience_write_seal(writer, self->manifest.tick, self->manifest.hash);
        write_or_null(writer, "result", &self->manifest.result);
    } else {
        world_write_number(writer, "tick", (double)gauges->tick);
    }
    if (self->hosted) {
        world_write_number(writer, "entities", (double)gauges->entities);
        world_write_boolean(writer, "paused", gauges->paused);
        world_write_boolean(writer, "stalled", gauges->recording.stalled);
        world_write_number(writer, "thread", (double)self->worker->index);
    }
    if (self->status == LISTING_FAILED) {
        world_write_text(writer, "error", self->failure);
    }
}

void listing_free(listing *self)
{
    room_contents_free(&self->contents);
    manifest_free(&self->manifest);
    world_writer_free(&self->report.result);
    world_buffer_free(&self->text);
    array_free(&self->deleters);
    free(self->failure);
    free(self);
}
