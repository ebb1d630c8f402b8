// Timers are rows, and a binary heap over them is a cache, so a tick in which none is due looks at one entry.
// A cancelled timer's entry stays until it comes up, or until such entries are the majority.

#include "runtime/timer.h"

#include <world/service.h>

#include "runtime/callback.h"
#include "runtime/owner.h"

enum { TIMER_EVENT = CALLBACK_FIELD_COUNT, TIMER_START, TIMER_DELAY, TIMER_REPEAT, TIMER_FIRED, TIMER_DUE };

static const world_field timer_fields[] = {
    CALLBACK_FIELDS,
    [TIMER_EVENT] = {.name = "event", .type = WORLD_STRING, .read_only = true},
    [TIMER_START] = {.name = "start", .type = WORLD_U64, .read_only = true},
    [TIMER_DELAY] = {.name = "delay", .type = WORLD_F64, .read_only = true}, // in ticks, with their fraction
    [TIMER_REPEAT] = {.name = "repeat", .type = WORLD_BOOL, .read_only = true},
    [TIMER_FIRED] = {.name = "fired", .type = WORLD_U64, .read_only = true},
    [TIMER_DUE] = {.name = "due", .type = WORLD_U64, .read_only = true},
};

typedef struct timer_entry {
    uint64_t due;
    callback_turn turn;
} timer_entry;

typedef struct timers {
    world_schema *rows;
    ARRAY(timer_entry) heap;
    bool outdated; // the heap must be built afresh before it is read
    world_timer firing;
    timer_observer *started;
    void *observer_context;
} timers;

static timers *timers_of(const world *w)
{
    return runtime_state_of(w, &timer_module);
}

static bool is_before(const timer_entry *a, const timer_entry *b)
{
    return a->due != b->due ? a->due < b->due : callback_compare_turns(&a->turn, &b->turn) < 0;
}

static void push(timers *self, size_t slot)
{
    timer_entry fresh = {COLUMN_GET(&self->rows->columns[TIMER_DUE], uint64_t, slot),
                         callback_turn_of(self->rows, slot)};
    size_t place = self->heap.count;
    array_push(&self->heap, fresh);
    for (; place > 0 && is_before(&fresh, &self->heap.items[(place - 1) / 2]); place = (place - 1) / 2) {
        self->heap.items[place] = self->heap.items[(place - 1) / 2];
    }
    self->heap.items[place] = fresh;
}

static world_timer pop(timers *self)
{
    timer_entry *entries = self->heap.items;
    world_timer first = entries[0].turn.id;
    timer_entry last = array_pop(&self->heap);
    size_t place = 0;
    for (size_t child = 1; child < self->heap.count; place = child, child = 2 * child + 1) {
        child += child + 1 < self->heap.count && is_before(&entries[child + 1], &entries[child]);
        if (!is_before(&entries[child], &last)) {
            break;
        }
        entries[place] = entries[child];
    }
    entries[place] = last;
    return first;
}

static bool has_due(timers *self, uint64_t tick)
{
    if (self->outdated || self->heap.count > 2 * self->rows->count + PAGE_SLOTS) {
        self->outdated = false;
        self->heap.count = 0;
        EACH_ROW(self->rows, slot) {
            push(self, slot);
        }
    }
    return self->heap.count > 0 && self->heap.items[0].due <= tick;
}

// Each firing is counted from the start, so that rounding does not add up. It always comes after `now`.
static void arm(timers *self, size_t slot, uint64_t now)
{
    column *fields = self->rows->columns;
    double firings = (double)COLUMN_GET(&fields[TIMER_FIRED], uint64_t, slot) + 1;
    uint64_t due = COLUMN_GET(&fields[TIMER_START], uint64_t, slot) +
                   runtime_ticks_to_reach(firings * COLUMN_GET(&fields[TIMER_DELAY], double, slot));
    COLUMN_EDIT(&fields[TIMER_DUE], uint64_t, slot) = due > now ? due : now + 1;
    push(self, slot);
}

static bool check_def(world *w, const world_timer_def *def)
{
    if (!(def->seconds >= 0 && def->seconds <= WORLD_MAX_TIMER_SECONDS)) {
        return world_fail(w, WORLD_INVALID, "seconds: must be from 0 to %g, not %g", WORLD_MAX_TIMER_SECONDS,
                          def->seconds);
    }
    if ((double)def->ticks > WORLD_MAX_TIMER_TICKS) {
        return world_fail(w, WORLD_INVALID, "ticks: must be at most %g", WORLD_MAX_TIMER_TICKS);
    }
    if (def->seconds > 0 && def->ticks > 0) {
        return world_fail(w, WORLD_INVALID, "a timer takes seconds or ticks, not both");
    }
    if ((def->handler == NULL) == (def->event == NULL)) {
        return world_fail(w, WORLD_INVALID, "a timer takes either a handler to call or an event to emit");
    }
    return def->event == NULL || entity_check_name(def->event, &w->error) || world_error_within(&w->error, "event");
}

world_timer world_start_timer(world *w, const world_timer_def *def)
{
    timers *self = timers_of(w);
    size_t slot = check_def(w, def) ? callback_add(w, self->rows, def->handler, def->argument, def->owner) : NO_SLOT;
    if (slot == NO_SLOT) {
        return 0;
    }
    uint64_t now = world_tick(w) + w->stepping;
    double delay = (double)def->ticks + def->seconds * world_rate(w);
    column *fields = self->rows->columns;
    column_write_text(&fields[TIMER_EVENT], slot, def->event);
    column_write(&fields[TIMER_START], slot, &now);
    column_write(&fields[TIMER_DELAY], slot, &delay);
    column_write(&fields[TIMER_REPEAT], slot, &def->repeat);
    arm(self, slot, now);
    world_timer timer = table_id(self->rows->table, slot);
    if (self->started != NULL) {
        self->started(w, timer, self->observer_context);
    }
    return timer;
}

void timer_observe(world *w, timer_observer *started, void *context)
{
    timers_of(w)->started = started;
    timers_of(w)->observer_context = context;
}

world_id timer_firing(const world *w)
{
    return timers_of(w)->firing;
}

bool world_cancel_timer(world *w, world_timer timer)
{
    return callback_remove(w, timers_of(w)->rows, timer, "timer");
}

uint64_t world_timer_due(const world *w, world_timer timer)
{
    const world_schema *rows = timers_of(w)->rows;
    return schema_has_id(rows, timer) ? COLUMN_GET(&rows->columns[TIMER_DUE], uint64_t, id_slot(timer)) : 0;
}

static void fire(world *w, timers *self, size_t slot, uint64_t now)
{
    column *fields = self->rows->columns;
    bool repeats = COLUMN_GET(&fields[TIMER_REPEAT], bool, slot);
    if (repeats) {
        COLUMN_EDIT(&fields[TIMER_FIRED], uint64_t, slot)++;
        arm(self, slot, now);
    }
    blob *name = COLUMN_GET(&fields[TIMER_EVENT], blob *, slot);
    blob *label = name != NULL ? name : COLUMN_GET(&fields[CALLBACK_HANDLER], blob *, slot);
    const world_event event = {name != NULL ? blob_text(name) : "timer", now};
    blob_retain(label);
    PROBED(w, detailed, callback_run(w, self->rows, slot, event, !repeats), WORLD_CAUSE_TIMER, blob_text(label));
    blob_release(label);
}

static void fire_due(world *w, const world_self *service)
{
    timers *self = service->context;
    uint64_t now = runtime_current_tick(w);
    while (has_due(self, now)) {
        world_timer timer = pop(self);
        if (schema_has_id(self->rows, timer)) {
            self->firing = timer;
            fire(w, self, id_slot(timer), now);
            self->firing = 0;
        }
    }
}

enum { START_SECONDS, START_TICKS, START_REPEAT, START_HANDLER, START_EVENT, START_ARGUMENT, START_OWNER };

static const world_field start_params[] = {
    [START_SECONDS] = {"seconds", WORLD_F64, "The delay, rounded up to a tick.", .max = WORLD_MAX_TIMER_SECONDS},
    [START_TICKS] = {"ticks", WORLD_U64, "The delay, in place of seconds.", .max = WORLD_MAX_TIMER_TICKS},
    [START_REPEAT] = {"repeat", WORLD_BOOL, "Fire at each multiple of the delay."},
    [START_HANDLER] = {"handler", WORLD_STRING, "A registered handler to call."},
    [START_EVENT] = {"event", WORLD_STRING, "An event to emit, in place of a handler."},
    [START_ARGUMENT] = {"argument", WORLD_VALUE, "For the handler, or the event's data."},
    [START_OWNER] = {"owner", WORLD_ENTITY, "An entity whose deletion cancels the timer."},
};

static const char *text_if_any(const char *text)
{
    return text_or_empty(text)[0] != 0 ? text : NULL;
}

static bool run_start(world *w, const world_invocation *call)
{
    const world_timer_def def = {
        .seconds = call->params[START_SECONDS].number,
        .ticks = (uint64_t)call->params[START_TICKS].number,
        .repeat = call->params[START_REPEAT].boolean,
        .handler = text_if_any(call->params[START_HANDLER].text),
        .event = text_if_any(call->params[START_EVENT].text),
        .argument = call->params[START_ARGUMENT].value,
        .owner = {.id = call->params[START_OWNER].entity},
    };
    world_timer timer = world_start_timer(w, &def);
    world_write_id(call->result, "timer", timer);
    world_write_number(call->result, "due", (double)world_timer_due(w, timer));
    return timer != 0;
}

static const world_field cancel_params[] = {{"timer", WORLD_U64, "From startTimer.", .required = true}};

static bool run_cancel(world *w, const world_invocation *call)
{
    return world_cancel_timer(w, (world_timer)call->params[0].number);
}

static void cancel_owned(world *w, world_instance owner)
{
    callback_remove_owned(timers_of(w)->rows, owner);
}

static void install(world *w, void *state)
{
    static const world_schema_def def = {.name = "world:timers", .fields = WORLD_FIELDS(timer_fields)};
    static const world_command_def commands[] = {
        {"startTimer", "Calls a handler or emits an event later.", WORLD_FIELDS(start_params), .writes = true,
         .run = run_start},
        {"cancelTimer", "Cancels a timer.", WORLD_FIELDS(cancel_params), .writes = true, .run = run_cancel},
    };
    ((timers *)state)->rows = store_add_table(&w->store, &def, NULL);
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
    world_register_service(w, &(world_service_def){.name = "timers", .fixed_update = fire_due, .context = state});
    runtime_on_owner_gone(w, timers_of(w)->rows, cancel_owned);
}

static void destroy(void *state)
{
    array_free(&((timers *)state)->heap);
}

static void restored(world *w, void *state, uint64_t seen)
{
    (void)w;
    timers *self = state;
    const world_schema *rows = self->rows;
    self->outdated |= rows->mask.stamp > seen || rows->table->generations.stamp > seen ||
                      rows->columns[TIMER_DUE].stamp > seen || rows->columns[CALLBACK_ORDER].stamp > seen;
}

const runtime_module timer_module = {
    .state_bytes = sizeof(timers),
    .install = install,
    .destroy = destroy,
    .restored = restored,
};
