// Worlds are replayed side by side in the pool, while the first loop turns.

#include "server/rooms/revival.h"

#include "base/memory.h"
#include "base/text.h"
#include "server/net/pool.h"
#include "server/rooms/founding.h"

typedef struct revival {
    roster *worlds;
    bool resumes;
    size_t out, running, left;
} revival;

typedef struct resumption {
    revival *of;
    listing *listed;
    bool succeeded;
    world_error error;
} resumption;

static void resume(void *context)
{
    resumption *job = context;
    const roster *worlds = job->listed->roster;
    room_contents *contents = &job->listed->contents;
    contents->name = memory_copy_text(job->listed->name);
    contents->recording_path = data_folder_latest(worlds->options->folder, contents->name);
    job->succeeded = contents->recording_path != NULL
                         ? founding_resume(worlds->given, worlds->options->folder, contents, &job->error)
                         : world_error_set(&job->error, WORLD_NOT_FOUND, "its folder holds no recording");
}

static void finish_resuming(void *context)
{
    resumption *job = context;
    revival *self = job->of;
    self->out--;
    if (job->succeeded) {
        self->running++;
        job->listed->paused = self->worlds->options->paused;
    } else {
        room_contents_free(&job->listed->contents);
        listing_fail(job->listed, &job->error);
    }
    free(job);
}

static void list(revival *self, const char *name, const manifest *kept, const world_error *damage)
{
    listing *listed = roster_add(self->worlds, name);
    listed->manifest = *kept;
    if (damage != NULL) {
        listing_fail(listed, damage);
    } else if (kept->status == MANIFEST_FINISHED) {
        roster_set_status(listed, LISTING_FINISHED);
    } else {
        resumption *job = memory_allocate(sizeof *job);
        *job = (resumption){.of = self, .listed = listed};
        self->out++;
        pool_work(&self->worlds->home->loop, resume, finish_resuming, job);
    }
}

static void consider(const char *name, void *context)
{
    revival *self = context;
    if (!address_is_world_name(name) || text_equal(name, FOUNDING_MAIN)) {
        return;
    }
    manifest kept = {0};
    world_error error;
    bool is_read = manifest_read(self->worlds->options->folder, name, &kept, &error);
    if (is_read ? kept.status == MANIFEST_DELETED : error.reason == WORLD_NOT_FOUND) {
        manifest_free(&kept);
    } else if (!self->resumes && kept.status != MANIFEST_FINISHED) {
        self->left++;
        manifest_free(&kept);
    } else {
        list(self, name, &kept, is_read ? NULL : &error);
    }
}

size_t revival_run(roster *worlds, bool resumes)
{
    revival self = {.worlds = worlds, .resumes = resumes};
    data_folder_each_world(worlds->options->folder, consider, &self);
    while (self.out > 0) {
        uv_run(&worlds->home->loop, UV_RUN_ONCE);
    }
    if (self.left > 0) {
        cli_note("worlds in %s that only --resume brings back: %zu", worlds->options->folder->path, self.left);
    }
    return self.running;
}
