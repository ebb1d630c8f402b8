#include <math.h>

#include "runtime/runtime.h"

static bool runs_before(const world_system_def *a, const world_system_def *b)
{
    return a->phase != b->phase ? a->phase < b->phase : a->priority < b->priority;
}

static bool check_system(world *w, const world_system_def *def)
{
    if (def->phase < WORLD_PRE_UPDATE || def->phase > WORLD_POST_UPDATE || isnan(def->priority)) {
        return world_fail(w, WORLD_INVALID, "system \"%s\" needs a phase, and a priority that is a number", def->name);
    }
    return registry_find(&w->schedule.by_name, def->name) == NULL ||
           world_fail(w, WORLD_EXISTS, "there is already a system named \"%s\"", def->name);
}

bool world_register_system(world *w, const world_system_def *def)
{
    if (!runtime_may_register(w, "system", def->name) || !check_system(w, def)) {
        return false;
    }
    scheduled_system *system = arena_allocate(&w->code, sizeof *system);
    system->def = *def;
    system->def.name = arena_copy_text(&w->code, def->name);
    system->def.query = (world_query_def){0};
    system->query = def->each != NULL ? world_register_query(w, &def->query) : NULL;
    registry_add(&w->schedule.by_name, system->def.name, system);

    size_t place = w->schedule.order.count;
    while (place > 0 && runs_before(def, &w->schedule.order.items[place - 1]->def)) {
        place--;
    }
    array_insert(&w->schedule.order, place, system);
    if (def->init != NULL) {
        def->init(w, def->context);
    }
    if (def->destroy != NULL) {
        world_add_cleanup(w, def->destroy, def->context);
    }
    return true;
}

void world_add_cleanup(world *w, world_cleanup *function, void *context)
{
    array_push(&w->schedule.cleanups, (cleanup){function, context});
}

void schedule_clean_up(world *w)
{
    while (w->schedule.cleanups.count > 0) {
        cleanup last = array_pop(&w->schedule.cleanups);
        last.function(w, last.context);
    }
}

static void run_system(world *w, const scheduled_system *system)
{
    const world_system_def *def = &system->def;
    if (def->update != NULL) {
        def->update(w, 1.0F / (float)world_rate(w), (double)runtime_current_tick(w) / world_rate(w), def->context);
    }
    if (def->each != NULL) {
        world_query_each(w, system->query, def->each, def->context);
    }
}

void schedule_run(world *w, world_phase phase)
{
    ARRAY_EACH(&w->schedule.order, each) {
        if ((*each)->def.phase == phase) {
            PROBED(w, on, run_system(w, *each), WORLD_CAUSE_SYSTEM, (*each)->def.name);
        }
    }
}

void schedule_free(schedule *self)
{
    registry_free(&self->by_name);
    array_free(&self->order);
    array_free(&self->cleanups);
}
