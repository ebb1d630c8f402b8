#include "server/storage/rollover.h"

#include "base/memory.h"
#include "replays/parts.h"
#include "server/cli/cli.h"
#include "server/net/pool.h"

static void prune(const rollover *self)
{
    char *home = data_folder_path(self->rules->folder, self->world_name, ".");
    world_error error;
    if (!parts_prune(home, self->rules->kept_parts, &error)) {
        cli_warn("world %s: old parts stay: %s", self->world_name, error.message);
    }
    free(home);
}

static void run(void *context)
{
    rollover *self = context;
    char *path = data_folder_next(self->rules->folder, self->world_name, &self->error);
    self->succeeded = path != NULL && succession_run(self->job, path, &self->error);
    if (self->succeeded) {
        data_folder_set_latest(self->rules->folder, self->world_name, path);
        cli_note("recording on in %s", path);
    }
    if (self->succeeded && self->rules->kept_parts > 0) {
        prune(self);
    }
    free(path);
}

static void finish(void *context)
{
    rollover *self = context;
    succession_finish(self->recorder, self->job, &self->error);
    self->job = NULL;
    self->done(self->context, self->succeeded ? NULL : &self->error);
}

void rollover_start(rollover *self, uv_loop_t *loop, world_recorder *recorder, const session_table *sessions)
{
    world_writer saved = {0};
    session_table_save(sessions, &saved);
    self->recorder = recorder;
    self->job = succession_begin(recorder, world_writer_value(&saved), &self->error);
    world_writer_free(&saved);
    if (self->job != NULL) {
        pool_work(loop, run, finish, self);
    } else {
        self->done(self->context, &self->error);
    }
}
