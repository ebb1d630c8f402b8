// A part is an outermost cause other than the tick itself, so the parts never overlap and add up to the total. What
// runs between two ticks, as inputs do, counts towards the later.

#include "server/timing/profiler.h"

#include <time.h>
#include <world/world.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/text.h"

// Reading the clock twice would add a tenth to a quick command. So in a flood of one method, only some are timed, and
// each stands for those after it.
enum { ALWAYS_TIMED = 256, THEN_ONE_IN = 16 };

// Milliseconds, each at its tick modulo PROFILER_TICKS.
typedef float series[PROFILER_TICKS];

typedef struct part {
    world_cause_kind kind;
    char *name;
    uint64_t pending_ns, latest_ns;
    size_t pending_calls;
    size_t idle_ticks;
    series ms;
} part;

struct profiler {
    ARRAY(part *) parts;
    size_t last_found; // parts mostly repeat or keep their order, so the search begins here
    size_t depth;
    part *running; // NULL if it is new
    bool is_timed;
    uint64_t tick_began_ns, part_began_ns;
    uint64_t outside_ns; // of the parts since the last tick
    bool in_tick;
    uint64_t last_tick;
    size_t tick_count; // how many ticks up to that one are held
    series total, other;
};

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static float in_ms(uint64_t ns)
{
    return (float)((double)ns * 1e-6);
}

static void free_part(part *gone)
{
    free(gone->name);
    free(gone);
}

static const char *name_of(const world_cause *cause)
{
    return cause->name != NULL ? cause->name : cause->kind == WORLD_CAUSE_REPAIR ? "hash" : "management";
}

static part *find_part(profiler *self, const world_cause *cause)
{
    for (size_t tried = 0; tried < self->parts.count; tried++, self->last_found++) {
        self->last_found = self->last_found < self->parts.count ? self->last_found : 0;
        part *each = self->parts.items[self->last_found];
        if (each->kind == cause->kind && text_equal(each->name, name_of(cause))) {
            return each;
        }
    }
    return NULL;
}

// NULL past the limit.
static part *add_part(profiler *self, const world_cause *cause)
{
    if (self->parts.count == PROFILER_MAX_PARTS) {
        return NULL;
    }
    part *made = memory_zeroed(1, sizeof *made);
    made->kind = cause->kind;
    made->name = memory_copy_text(name_of(cause));
    array_push(&self->parts, made);
    return made;
}

static void end_tick(profiler *self, uint64_t tick, uint64_t total_ns)
{
    // After a seek or a discarded tick, the earlier ones are of another history.
    self->tick_count = tick == self->last_tick + 1 ? self->tick_count + (self->tick_count < PROFILER_TICKS) : 1;
    self->last_tick = tick;
    size_t row = tick % PROFILER_TICKS;
    uint64_t other_ns = total_ns;
    for (size_t i = self->parts.count; i-- > 0;) {
        part *each = self->parts.items[i];
        each->ms[row] = in_ms(each->pending_ns);
        each->idle_ticks = each->pending_ns == 0 ? each->idle_ticks + 1 : 0;
        other_ns -= each->pending_ns;
        each->pending_ns = each->pending_calls = 0;
        if (each->idle_ticks == PROFILER_TICKS) {
            free_part(each);
            array_remove(&self->parts, i);
        }
    }
    self->total[row] = in_ms(total_ns);
    self->other[row] = in_ms(other_ns);
    self->outside_ns = 0;
}

static void enter(world *w, const world_cause *cause, void *context)
{
    profiler *self = context;
    if (cause->kind == WORLD_CAUSE_TICK) {
        self->in_tick = true;
        self->tick_began_ns = now_ns();
    } else if (self->depth++ == 0) {
        self->running = find_part(self, cause);
        size_t calls = self->running != NULL && !self->in_tick ? self->running->pending_calls++ : 0;
        self->is_timed = calls < ALWAYS_TIMED || calls % THEN_ONE_IN == 0;
        self->part_began_ns = self->is_timed ? now_ns() : 0;
    }
}

// A client's reads are no part of any tick.
static bool is_read(world *w, const world_cause *cause)
{
    const world_command_def *command = cause->kind == WORLD_CAUSE_COMMAND ? world_find_command(w, cause->name) : NULL;
    return command != NULL && !command->writes;
}

static void leave(world *w, const world_cause *cause, void *context)
{
    profiler *self = context;
    if (cause->kind == WORLD_CAUSE_TICK) {
        self->in_tick = false;
        end_tick(self, world_tick(w), now_ns() - self->tick_began_ns + self->outside_ns);
    } else if (--self->depth == 0) {
        part *found = self->running;
        uint64_t spent_ns = self->is_timed ? now_ns() - self->part_began_ns : found->latest_ns;
        if (found == NULL && is_read(w, cause)) {
            return;
        }
        self->outside_ns += self->in_tick ? 0 : spent_ns;
        found = found != NULL ? found : add_part(self, cause);
        if (found != NULL) {
            found->pending_ns += spent_ns;
            found->latest_ns = spent_ns;
        }
    }
}

profiler *profiler_start(world *w)
{
    profiler *self = memory_zeroed(1, sizeof *self);
    self->last_tick = world_tick(w);
    INVARIANT(world_set_probe(w, &(world_probe_def){.enter = enter, .leave = leave, .context = self}));
    return self;
}

void profiler_free(profiler *self)
{
    if (self != NULL) {
        ARRAY_EACH(&self->parts, each) {
            free_part(*each);
        }
        array_free(&self->parts);
        free(self);
    }
}

// Describing

typedef struct window {
    uint64_t first_tick;
    size_t count;
    bool with_series;
} window;

static void describe_series(const series ms, window shown, world_writer *result)
{
    float values[PROFILER_TICKS];
    double sum = 0;
    float most = 0;
    for (size_t i = 0; i < shown.count; i++) {
        values[i] = ms[(shown.first_tick + i) % PROFILER_TICKS];
        sum += (double)values[i];
        most = values[i] > most ? values[i] : most;
    }
    world_write_float(result, "mean", shown.count > 0 ? (float)(sum / (double)shown.count) : 0);
    world_write_float(result, "max", most);
    if (shown.with_series) {
        world_write_floats(result, "series", values, shown.count);
    }
}

static void describe_part(const char *kind, const char *name, const series ms, window shown, world_writer *result)
{
    world_write_object(result, NULL);
    world_write_text(result, "kind", kind);
    world_write_text(result, "name", name);
    describe_series(ms, shown, result);
    world_write_end(result);
}

void profiler_describe(const profiler *self, uint64_t after, size_t most_ticks, bool with_series, world_writer *result)
{
    size_t count = self->tick_count < most_ticks ? self->tick_count : most_ticks;
    if (after <= self->last_tick && self->last_tick - after < count) {
        count = (size_t)(self->last_tick - after);
    }
    window shown = {self->last_tick + 1 - count, count, with_series};
    world_write_number(result, "tick", (double)self->last_tick);
    world_write_number(result, "ticks", (double)count);
    world_write_object(result, "total");
    describe_series(self->total, shown, result);
    world_write_end(result);
    world_write_array(result, "parts");
    ARRAY_EACH(&self->parts, each) {
        const char *kind = (*each)->kind == WORLD_CAUSE_REPAIR || (*each)->kind == WORLD_CAUSE_MANAGEMENT
                               ? "engine"
                               : world_cause_kind_name((*each)->kind);
        describe_part(kind, (*each)->name, (*each)->ms, shown, result);
    }
    describe_part("engine", "other", self->other, shown, result);
    world_write_end(result);
}
