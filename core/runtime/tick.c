// The tick, and the ways of asking for ticks.

#include <inttypes.h>

#include "runtime/runtime.h"
#include "runtime/service.h"
#include "runtime/tick.h"
#include "store/hash.h"

// Sums of doubles fall a hair short: ten times 0.1 s must still be a whole second.
#define SLACK_TICKS 1e-6

static void report_nan(const column *where, world_id id, void *context)
{
    world *w = context;
    if (where->schema->table == w->store.entities) {
        world_log(w, WORLD_WARNING, "state", "%s of %s was NaN, and is now 0", where->name,
                  entity_label_of(&w->store, id).text);
    } else {
        world_log(w, WORLD_WARNING, "state", "%s of row %" PRIu64 " was NaN, and is now 0", where->name, id);
    }
}

static const world_field step_data[] = {
    {"tick", WORLD_U64, "The tick that is ending.", .required = true},
};

const event_def step_event = {"world:step", "At the end of each tick.", WORLD_FIELDS(step_data)};

static void announce_step(world *w)
{
    world_writer data = {0};
    if (events_begin(w, &step_event, &data)) {
        world_write_number(&data, "tick", (double)runtime_current_tick(w));
        events_finish(w, &step_event, &data);
    }
}

static uint64_t seal(world *w)
{
    COLUMN_EDIT(&w->globals->columns[GLOBAL_TICK], uint64_t, 0)++;
    store_release_slots(&w->store);
    store_sweep(&w->store);
    w->log.after_tick = true;
    uint64_t hash = hash_seal(&w->store, report_nan, w);
    w->log.after_tick = false;
    return hash;
}

static void manage_objects(world *w)
{
    for (size_t i = 0; i < w->module_count; i++) {
        if (w->modules[i].module->begin_tick != NULL) {
            w->modules[i].module->begin_tick(w, w->modules[i].state);
        }
    }
    behaviours_start(w);
}

static uint64_t make_tick(world *w)
{
    PROBED(w, on, manage_objects(w), WORLD_CAUSE_MANAGEMENT);
    services_update(w);
    for (world_phase phase = WORLD_PRE_UPDATE; phase <= WORLD_POST_UPDATE; phase++) {
        schedule_run(w, phase);
        behaviours_update(w, phase);
    }
    announce_step(w);
    membership_sweep(w);
    w->stepping = false;
    uint64_t hash = 0;
    if (!w->watchdog.is_spoilt) {
        PROBED(w, on, hash = seal(w), WORLD_CAUSE_REPAIR);
    }
    return hash;
}

static bool step(world *w, uint64_t *hash)
{
    if (!watchdog_check(w)) {
        return false;
    }
    if (world_tick(w) == WORLD_MAX_INTEGER) {
        return world_fail(w, WORLD_LIMIT, "cannot step: ticks are counted up to 2^53");
    }
    world_snapshot *mark = watchdog_mark(w);
    w->started = true;
    w->stepping = true;
    w->occasions++;
    w->depth++;
    PROBED(w, on, *hash = make_tick(w), WORLD_CAUSE_TICK);
    w->depth--;
    bool is_made = !w->watchdog.is_spoilt || watchdog_discard_tick(w, mark);
    world_snapshot_release(mark);
    w->input_round += is_made;
    if (is_made && w->commands.journal.seal != NULL) {
        w->commands.journal.seal(w, world_tick(w), *hash, w->commands.journal.context);
    }
    return is_made;
}

bool tick_step(world *w, uint64_t *hash)
{
    return runtime_is_idle(w, "step") && step(w, hash);
}

bool world_step(world *w)
{
    uint64_t hash = 0;
    return tick_step(w, &hash);
}

static uint64_t whole_ticks(double ticks)
{
    ticks += SLACK_TICKS;
    return ticks >= (double)WORLD_MAX_INTEGER ? WORLD_MAX_INTEGER : ticks >= 1 ? (uint64_t)ticks : 0;
}

uint64_t runtime_ticks_to_reach(double ticks)
{
    uint64_t whole = whole_ticks(ticks);
    return whole + (ticks - (double)whole > SLACK_TICKS);
}

uint64_t world_ticks_in(const world *w, double seconds)
{
    return whole_ticks(seconds * world_rate(w));
}

static bool may_run(world *w, double seconds)
{
    return runtime_is_idle(w, "step") && (seconds >= 0 || world_fail(w, WORLD_INVALID, "cannot run for %g s", seconds));
}

uint64_t world_run(world *w, double seconds)
{
    if (!may_run(w, seconds)) {
        return 0;
    }
    if (seconds * world_rate(w) > (double)WORLD_MAX_INTEGER) {
        return world_fail(w, WORLD_LIMIT, "cannot run for %g s: ticks are counted up to 2^53", seconds);
    }
    double owed = w->ticks_owed + seconds * world_rate(w);
    uint64_t ticks = whole_ticks(owed);
    w->ticks_owed = owed - (double)ticks;
    uint64_t made = 0;
    for (uint64_t hash = 0; made < ticks && step(w, &hash);) {
        made++;
    }
    return made;
}

bool world_present(world *w, double real_dt)
{
    if (!runtime_is_idle(w, "present")) {
        return false;
    }
    w->read_only++;
    w->occasions++;
    w->log.after_tick = true;
    services_present(w, (float)real_dt);
    behaviours_present(w, (float)real_dt);
    events_call_frames(w, (float)real_dt, (double)world_tick(w) / world_rate(w));
    w->log.after_tick = false;
    w->read_only--;
    return true;
}

uint64_t world_advance(world *w, double real_dt)
{
    if (!may_run(w, real_dt)) {
        return 0;
    }
    double frame = real_dt < w->settings.max_frame ? real_dt : w->settings.max_frame;
    uint64_t ticks = world_run(w, frame);
    world_present(w, frame);
    return ticks;
}

uint64_t world_hash(world *w)
{
    return hash_peek(&w->store, w->depth == 0);
}
