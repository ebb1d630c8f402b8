#include "server/timing/meters.h"

enum { BEAT_MS = 1000, MILLISECOND_NS = 1000000 };

// Among them are the periods of 120, 60 and 30 Hz, so that a bucket says how many ticks fitted in theirs.
const uint64_t histogram_bounds_ns[HISTOGRAM_BOUNDS] = {
    10000,   50000,   100000,   250000,   500000,    1000000,   2000000,
    4000000, 8333000, 16667000, 33333000, 100000000, 250000000, 1000000000,
};

static void beat(uv_timer_t *heart)
{
    counter_set(&((meters *)heart->data)->beat_ns, uv_hrtime());
}

void meters_open(meters *self, uv_loop_t *loop)
{
    uv_timer_init(loop, &self->heart);
    self->heart.data = self;
    uv_timer_start(&self->heart, beat, 0, BEAT_MS);
    uv_unref((uv_handle_t *)&self->heart);
}

uint64_t meters_stall_ns(const meters *self)
{
    uint64_t beat_ns = counter_read(&self->beat_ns);
    uint64_t due_ns = beat_ns + (uint64_t)BEAT_MS * MILLISECOND_NS;
    uint64_t now_ns = uv_hrtime();
    return beat_ns != 0 && now_ns > due_ns ? now_ns - due_ns : 0;
}

void meters_count_error(meters *self, const world_error *error)
{
    if (error != NULL && (unsigned)error->reason < METERS_REASONS) {
        counter_add(&self->errors[error->reason], 1);
    }
}

void meters_count_client(meters *self, client_kind *counted, client_kind kind)
{
    if (*counted != kind) {
        counter_set(&self->clients[*counted], counter_read(&self->clients[*counted]) - 1);
        counter_add(&self->clients[kind], 1);
        *counted = kind;
    }
}

void histogram_add(histogram *self, uint64_t ns)
{
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BOUNDS && ns > histogram_bounds_ns[bucket]) {
        bucket++;
    }
    counter_add(&self->buckets[bucket], 1);
    counter_add(&self->sum_ns, ns);
}
