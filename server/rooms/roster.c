#include "server/rooms/roster.h"

#include "base/memory.h"
#include "base/text.h"
#include "server/rooms/founding.h"

// Few enough that a burst of new worlds leaves threads of the pool for the syncs of those that run.
enum { MAX_BUILDING = 4 };

const world_error roster_starting = {.reason = WORLD_UNAVAILABLE, .message = "the daemon is starting"};
const world_error roster_stopping = {.reason = WORLD_UNAVAILABLE, .message = "the daemon is shutting down"};

// Listings

size_t roster_position(const roster *self, const char *name)
{
    size_t low = 0;
    size_t high = self->listings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(self->listings.items[middle]->name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

listing *roster_find(const roster *self, const char *name, world_error *error)
{
    size_t position = roster_position(self, name);
    if (position < self->listings.count && text_equal(self->listings.items[position]->name, name)) {
        return self->listings.items[position];
    }
    world_error_set(error, WORLD_NOT_FOUND, "there is no world \"%.100s\"", name);
    return NULL;
}

listing *roster_add(roster *self, const char *name)
{
    listing *listed = memory_zeroed(1, sizeof *listed);
    listed->roster = self;
    listed->number = ++self->last_number;
    listed->status = LISTING_STARTING;
    snprintf(listed->name, sizeof listed->name, "%s", name);
    size_t position = roster_position(self, name);
    uv_mutex_lock(&self->lock);
    array_insert(&self->listings, position, listed);
    uv_mutex_unlock(&self->lock);
    return listed;
}

void roster_set_status(listing *listed, listing_status status)
{
    uv_mutex_lock(&listed->roster->lock);
    listed->status = status;
    uv_mutex_unlock(&listed->roster->lock);
}

void roster_remove(roster *self, listing *listed)
{
    size_t position = roster_position(self, listed->name);
    uv_mutex_lock(&self->lock);
    array_remove(&self->listings, position);
    uv_mutex_unlock(&self->lock);
    listing_free(listed);
}

bool roster_locate(roster *self, const char *name, worker **found, uint64_t *number, world_error *error)
{
    uv_mutex_lock(&self->lock);
    const listing *listed = roster_find(self, name, error);
    bool runs = listed != NULL && listed->status == LISTING_RUNNING;
    if (runs) {
        *found = listed->worker;
        *number = listed->number;
    } else if (listed != NULL && listed->status == LISTING_STARTING) {
        world_error_set(error, WORLD_NOT_FOUND, "the world \"%s\" is still being created", name);
    } else if (listed != NULL) {
        world_error_set(error, WORLD_UNAVAILABLE, "the world \"%s\" has %s", name, listing_statuses[listed->status]);
    }
    uv_mutex_unlock(&self->lock);
    return runs;
}

room *roster_first_room(roster *self)
{
    const listing *listed = roster_find(self, FOUNDING_MAIN, NULL);
    room *place = listed != NULL ? worker_find_room(self->home, listed->number) : NULL;
    return place != NULL && place->phase == ROOM_OPEN ? place : &self->home->lobby;
}

// Of equals, the last: the first has the listener to serve too.
worker *roster_idlest_worker(const roster *self)
{
    worker *idlest = self->home;
    ARRAY_EACH(&self->workers, each) {
        idlest = (*each)->load <= idlest->load ? *each : idlest;
    }
    return idlest;
}

static void build_next(roster *self)
{
    if (self->unbuilt.count > 0 && self->building < MAX_BUILDING) {
        self->building++;
        listing_build(self->unbuilt.items[0]);
        array_remove(&self->unbuilt, 0);
    }
}

void roster_build(roster *self, listing *listed)
{
    array_push(&self->unbuilt, listed);
    build_next(self);
}

void roster_note_built(roster *self)
{
    self->building--;
    build_next(self);
}

// Shutting down

static void answer_stopper(const roster *self, petition *asked)
{
    petition_answer(asked, self->failure.reason != WORLD_OK ? &self->failure : NULL);
}

void roster_note_done(roster *self)
{
    if (--self->busy > 0 || !self->stopping) {
        return;
    }
    self->stopped = true;
    data_folder_close(self->options->folder);
    ARRAY_EACH(&self->stoppers, asked) {
        answer_stopper(self, *asked);
    }
    ARRAY_EACH(&self->workers, each) {
        worker_post(*each, worker_stop, *each);
    }
}

void roster_shut_down(roster *self, petition *asked)
{
    if (asked != NULL && self->stopped) {
        answer_stopper(self, asked);
    } else if (asked != NULL) {
        array_push(&self->stoppers, asked);
    }
    if (self->stopping) {
        return;
    }
    self->stopping = true;
    self->busy++;
    self->on_stopping(self->context);
    ARRAY_EACH(&self->unbuilt, listed) {
        (*listed)->creator->declined = true;
        petition_answer((*listed)->creator, &roster_stopping);
        roster_remove(self, *listed);
    }
    self->unbuilt.count = 0;
    ARRAY_EACH(&self->listings, listed) {
        listing_close(*listed, ROOM_SHUT_DOWN);
    }
    roster_note_done(self);
}

// A daemon that has nothing but `main` is of no use without it, and exiting lets a supervisor start it again.
void roster_note_failure(roster *self, const listing *listed, const world_error *failure)
{
    bool was_alone = listing_is_main(listed) && self->listings.count == 1;
    if (self->failure.reason == WORLD_OK && (was_alone || self->stopping)) {
        self->failure = *failure;
        world_error_at(&self->failure, "stopped, because the recording failed");
        roster_shut_down(self, NULL);
    }
}

// Its life

bool roster_open(roster *self, world_error *error)
{
    INVARIANT(uv_mutex_init(&self->lock) == 0);
    for (size_t i = 0; i < self->options->threads; i++) {
        worker *made = worker_create(self, error);
        if (made == NULL) {
            return false;
        }
        made->index = i;
        array_push(&self->workers, made);
    }
    self->home = self->workers.items[0];
    return true;
}

void roster_start(roster *self)
{
    uv_update_time(&self->home->loop);
    self->started = true;
    ARRAY_EACH(&self->listings, listed) {
        if ((*listed)->status == LISTING_STARTING) {
            listing_open(*listed);
        }
    }
}

bool roster_run(roster *self, world_error *error)
{
    for (size_t i = 1; i < self->workers.count; i++) {
        INVARIANT(uv_thread_create(&self->workers.items[i]->thread, worker_run, self->workers.items[i]) == 0);
    }
    worker_run(self->home);
    for (size_t i = 1; i < self->workers.count; i++) {
        uv_thread_join(&self->workers.items[i]->thread);
    }
    *error = self->failure;
    return error->reason == WORLD_OK;
}

void roster_free(roster *self)
{
    ARRAY_EACH(&self->listings, listed) {
        listing_free(*listed);
    }
    ARRAY_EACH(&self->workers, each) {
        worker_destroy(*each);
    }
    array_free(&self->listings);
    array_free(&self->workers);
    array_free(&self->unbuilt);
    array_free(&self->stoppers);
    uv_mutex_destroy(&self->lock);
}
