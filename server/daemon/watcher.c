#include "server/daemon/watcher.h"

#include <world/log.h>

#include "base/map.h"
#include "base/memory.h"
#include "protocol/levels/script_files.h"
#include "server/net/pool.h"

enum { PERIOD_MS = 100 };

static uint64_t digest_paths(world *w)
{
    world_writer paths = {0};
    script_files_list(w, &paths);
    uint64_t digest = map_digest(paths.buffer.bytes, paths.buffer.size);
    world_writer_free(&paths);
    return digest;
}

static void forget_job(watcher *self)
{
    preparation_free(&self->job);
    self->job = (preparation){0};
    self->phase = self->phase != WATCHER_OFF ? WATCHER_WAITING : WATCHER_OFF;
}

static void read_files(void *context)
{
    preparation_run(&((watcher *)context)->job);
}

// Only what reads the same twice running counts, since a file may be half written, or missing for a moment.
static void finish_reading(void *context)
{
    watcher *self = context;
    self->reading = false;
    world_value params = self->job.request.params;
    uint64_t digest = self->job.error.reason == WORLD_OK ? map_digest(params.bytes, world_value_size(params))
                                                         : map_digest_text(self->job.error.message);
    bool is_due = self->phase == WATCHER_READING && digest == self->seen && digest != self->tried;
    self->seen = digest;
    if (is_due) {
        self->phase = WATCHER_READY;
        self->ready(self->context);
    } else {
        forget_job(self);
    }
}

static void look(uv_timer_t *timer)
{
    watcher *self = timer->data;
    if (self->phase == WATCHER_WAITING &&
        preparation_begin(&self->job, self->world, &(world_request){.method = "reload"}, self->folder)) {
        self->phase = WATCHER_READING;
        self->reading = true;
        self->paths = digest_paths(self->world);
        pool_work(timer->loop, read_files, finish_reading, self);
    }
}

void watcher_start(watcher *self, uv_loop_t *loop)
{
    self->phase = WATCHER_WAITING;
    self->timer.data = self;
    uv_timer_init(loop, &self->timer);
    uv_timer_start(&self->timer, look, 0, PERIOD_MS);
}

static bool differs_from_running(world *w, world_value params)
{
    world_writer listed = {0};
    world_call(w, &(world_request){.method = "scripts"}, &listed);
    world_value running = world_value_get(world_writer_value(&listed), "scripts");
    bool differs = false;
    WORLD_EACH_ITEM(world_value_get(params, "scripts"), script) {
        differs |= !world_value_equal(script.value, world_value_get(running, script.key));
    }
    world_writer_free(&listed);
    return differs;
}

static void reload(watcher *self)
{
    world *w = self->world;
    if (!preparation_finish(&self->job, w)) {
        world_log(w, WORLD_ERROR, "script", "the old scripts go on: %s", self->job.error.message);
    } else if (!differs_from_running(w, self->job.request.params)) {
        return;
    } else if (world_call(w, &self->job.request, NULL)) {
        world_log(w, WORLD_INFO, "script", "reloaded");
    } else {
        world_log(w, WORLD_ERROR, "script", "the old scripts go on: %s", world_last_error(w)->message);
    }
}

void watcher_deliver(watcher *self)
{
    if (self->phase != WATCHER_READY) {
        return;
    }
    // If the level has changed meanwhile, these are the last one's files.
    if (self->paths == digest_paths(self->world)) {
        self->tried = self->seen;
        reload(self);
    }
    forget_job(self);
}

void watcher_stop(watcher *self)
{
    if (self->phase != WATCHER_OFF) {
        self->phase = WATCHER_OFF;
        uv_close((uv_handle_t *)&self->timer, NULL);
    }
}

void watcher_free(watcher *self)
{
    preparation_free(&self->job);
}
