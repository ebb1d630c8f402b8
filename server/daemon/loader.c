#include "server/daemon/loader.h"

#include <world/log.h>

#include "base/memory.h"
#include "server/net/pool.h"

// A batch ends at whichever comes first. The rest of it is found again once its answers have changed the world.
enum { BATCH_LOADS = 256, BATCH_NS = 10000000 };

static void read_batch(void *context)
{
    loader *self = context;
    uint64_t until_ns = uv_hrtime() + BATCH_NS;
    do {
        preparation_run(&self->batch.loads.items[self->read_count++]);
    } while (self->read_count < self->batch.loads.count && uv_hrtime() < until_ns);
}

static void finish_reading(void *context)
{
    loader *self = context;
    self->reading = false;
    self->ready(self->context);
}

void loader_look(loader *self)
{
    if (self->batch.loads.count > 0 || self->has_warned) {
        return;
    }
    load_batch_collect(&self->batch, self->world, self->folder, BATCH_LOADS);
    if (self->batch.loads.count == 0) {
        return;
    }
    // A failure would be recorded for good, though all that is missing may be the argument.
    if (self->folder == NULL) {
        world_log(self->world, WORLD_WARNING, "assets",
                  "files stay unread, since there is no level folder; serve a LEVEL, also with --resume");
        self->has_warned = true;
        return;
    }
    self->reading = true;
    pool_work(self->loop, read_batch, finish_reading, self);
}

void loader_deliver(loader *self)
{
    if (self->reading || self->read_count == 0) {
        return;
    }
    for (size_t i = 0; i < self->read_count; i++) {
        load_batch_deliver(&self->batch, i, self->world);
    }
    self->read_count = 0;
    load_batch_clear(&self->batch);
}

void loader_free(loader *self)
{
    load_batch_clear(&self->batch);
}
