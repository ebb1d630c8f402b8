#include "server/rooms/worker.h"

#include <world/player.h>

#include "base/memory.h"
#include "server/rooms/entrance.h"
#include "server/rooms/methods.h"
#include "server/rooms/roster.h"

typedef struct hosted_room {
    room room;
    listing *listed; // until it has closed
} hosted_room;

// A lobby is a room whose world is empty and never steps, so that a caller always has a queue and a gate.
static bool open_lobby(worker *self, world_error *error)
{
    room_contents contents = {.world = world_create(&(world_settings){0}, error)};
    if (contents.world == NULL) {
        return false;
    }
    room_open(&self->lobby, &self->loop, &contents,
              &(room_def){.worker = self,
                          .guide = entrance_move,
                          .methods = &daemon_methods,
                          .meters = &self->meters,
                          .clock = &self->clock,
                          .authority = self->roster->authority,
                          .paused = true});
    return true;
}

worker *worker_create(roster *worlds, world_error *error)
{
    worker *self = memory_zeroed(1, sizeof *self);
    self->roster = worlds;
    int status = uv_loop_init(&self->loop);
    if (status < 0) {
        world_error_set(error, WORLD_UNAVAILABLE, "cannot start an event loop: %s", uv_strerror(status));
        free(self);
        return NULL;
    }
    hub_open(&self->hub, &self->loop);
    meters_open(&self->meters, &self->loop);
    if (!alarm_clock_open(&self->clock, &self->loop, error) || !open_lobby(self, error)) {
        worker_destroy(self);
        return NULL;
    }
    return self;
}

void worker_run(void *self)
{
    uv_run(&((worker *)self)->loop, UV_RUN_DEFAULT);
}

void worker_post(worker *self, void (*run)(void *context), void *context)
{
    INVARIANT(hub_post(&self->hub, (hub_errand){run, context}));
}

// Stopping

static void release_if_done(worker *self)
{
    if (self->stopping && self->petitions == 0 && self->rooms == 0) {
        alarm_clock_release(&self->clock);
    }
}

// A petition's answer comes through the hub, so that stays open for it.
static void close_hub_if_done(worker *self)
{
    if (self->stopping && self->petitions == 0) {
        hub_close(&self->hub);
        release_if_done(self);
    }
}

void worker_stop(void *self)
{
    ((worker *)self)->stopping = true;
    close_hub_if_done(self);
}

void worker_note_petition_over(worker *self)
{
    self->petitions--;
    close_hub_if_done(self);
}

// Rooms

room *worker_find_room(const worker *self, uint64_t number)
{
    return (room *)(uintptr_t)map_get(&self->open_rooms, number); // NOLINT(performance-no-int-to-ptr)
}

// The roster hears before any caller does, so whoever is told of the end finds it in `worlds`.
static void on_room_closed(void *context)
{
    hosted_room *hosted = context;
    room *place = &hosted->room;
    listing *listed = hosted->listed;
    worker *self = place->def.worker;
    map_set(&self->open_rooms, listed->number, 0);
    place->def.gauges = NULL;
    listed->report = (room_report){place->ending, world_tick(place->world), place->hash, place->ledger.failure};
    world_write_value(&listed->report.result, NULL, world_result(place->world));
    worker_post(self->roster->home, listing_note_closed, listed);
}

static void on_room_vacated(void *context)
{
    hosted_room *hosted = context;
    worker *self = hosted->room.def.worker;
    room_free(&hosted->room);
    free(hosted);
    self->rooms--;
    release_if_done(self);
}

void worker_open_room(void *listed_pointer)
{
    listing *listed = listed_pointer;
    worker *self = listed->worker;
    const host_options *options = self->roster->options;
    bool is_main = listing_is_main(listed);
    hosted_room *hosted = memory_zeroed(1, sizeof *hosted);
    hosted->listed = listed;
    self->rooms++;
    map_set(&self->open_rooms, listed->number, (uintptr_t)&hosted->room);
    room_open(&hosted->room, &self->loop, &listed->contents,
              &(room_def){
                  .worker = self,
                  .guide = entrance_move,
                  .methods = &daemon_methods,
                  .clock = &self->clock,
                  .authority = self->roster->authority,
                  .meters = &self->meters,
                  .gauges = &listed->gauges,
                  .profiled = is_main,
                  .paused = listed->paused,
                  .speed = options->speed,
                  .stagger = listed->stagger,
                  .max_bytes = options->max_world_bytes,
                  .sync_always = options->sync_always,
                  .parts = &options->parts,
                  .watch = options->watch && is_main,
                  .level_folder = options->level_folder,
                  .empty_ms = is_main ? 0 : listed->empty_ms,
                  .closed = on_room_closed,
                  .vacated = on_room_vacated,
                  .context = hosted,
              });
}

void worker_close_room(worker *self, uint64_t number, room_ending ending)
{
    room *place = worker_find_room(self, number);
    if (place != NULL) {
        room_close(place, ending);
    }
}

static void close_handle(uv_handle_t *handle, void *context)
{
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void worker_destroy(worker *self)
{
    uv_walk(&self->loop, close_handle, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    INVARIANT(uv_loop_close(&self->loop) == 0);
    if (self->lobby.world != NULL) {
        room_free(&self->lobby);
    }
    alarm_clock_free(&self->clock);
    map_free(&self->open_rooms);
    free(self);
}
