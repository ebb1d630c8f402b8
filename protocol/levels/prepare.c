#include "protocol/levels/prepare.h"

#include <world/level_file.h>
#include <world/world.h>

#include "protocol/levels/format.h"
#include "protocol/levels/steps.h"
#include "scene/loading.h"

world_prepare_function *preparation_step_of(const world_command_def *command)
{
    return command->prepare != NULL ? command->prepare : steps_find(command->name);
}

bool preparation_begin(preparation *self, world *w, const world_request *request, const char *folder)
{
    const world_command_def *command = world_find_command(w, request->method);
    if (command == NULL || request->role > command->role) {
        return false;
    }
    world_prepare_function *step = preparation_step_of(command);
    if (step != NULL) {
        *self = (preparation){.request = *request, .step = step, .context = command->context, .folder = folder};
        steps_complete(w, request, &self->completed);
    }
    return step != NULL;
}

void preparation_run(preparation *self)
{
    world_value given = self->completed.buffer.size > 0 ? world_writer_value(&self->completed) : self->request.params;
    self->succeeded = self->step(
        &(world_preparation){given, self->folder, &self->params, &self->warnings, &self->error, self->context});
    if (self->succeeded) {
        self->request.params = world_writer_value(&self->params);
        self->request.parsed = false;
    } else if (self->error.reason == WORLD_OK) {
        world_error_set(&self->error, WORLD_INVALID, "preparing \"%s\" failed, and gave no reason",
                        self->request.method);
    }
}

bool preparation_finish(preparation *self, world *w)
{
    level_log_warnings(w, &self->warnings);
    return self->succeeded;
}

void preparation_free(preparation *self)
{
    world_writer_free(&self->completed);
    world_writer_free(&self->params);
    world_buffer_free(&self->warnings);
}

bool world_call_with_files(world *w, const char *folder, const world_request *request, world_writer *result)
{
    preparation job;
    if (!preparation_begin(&job, w, request, folder)) {
        return world_call(w, request, result);
    }
    preparation_run(&job);
    bool prepared = preparation_finish(&job, w);
    if (!prepared) {
        *world_last_error(w) = job.error;
    }
    if (!prepared && result != NULL) {
        world_writer_clear(result);
    }
    bool done = prepared && world_call(w, &job.request, result);
    preparation_free(&job);
    return done;
}

// Loads

typedef struct collector {
    load_batch *batch;
    world *world;
    const char *folder;
    size_t at_most;
} collector;

static bool collect(const world_request *load, void *context)
{
    const collector *into = context;
    world_request kept = {.method = load->method, .params = arena_copy_value(&into->batch->memory, load->params)};
    preparation job;
    if (preparation_begin(&job, into->world, &kept, into->folder)) {
        array_push(&into->batch->loads, job);
    }
    return into->batch->loads.count < into->at_most;
}

void load_batch_collect(load_batch *self, world *w, const char *folder, size_t at_most)
{
    loading_each(w, &self->seen, collect, &(collector){self, w, folder, at_most});
}

// An answer that nothing waits for any more is refused, which is no fault.
void load_batch_deliver(load_batch *self, size_t index, world *w)
{
    preparation *job = &self->loads.items[index];
    if (preparation_finish(job, w)) {
        world_call(w, &job->request, NULL);
    }
    preparation_free(job);
}

void load_batch_clear(load_batch *self)
{
    ARRAY_EACH(&self->loads, job) {
        preparation_free(job);
    }
    array_free(&self->loads);
    arena_free(&self->memory);
    *self = (load_batch){.seen = self->seen};
}

size_t world_deliver_loads(world *w, const char *folder, uint64_t *seen)
{
    load_batch batch = {.seen = *seen};
    load_batch_collect(&batch, w, folder, SIZE_MAX);
    *seen = batch.seen;
    size_t count = batch.loads.count;
    for (size_t i = 0; i < count; i++) {
        preparation_run(&batch.loads.items[i]);
        load_batch_deliver(&batch, i, w);
    }
    load_batch_clear(&batch);
    return count;
}
