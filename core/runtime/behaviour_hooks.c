// Runs behaviours' hooks: those on the world first, then those on entities, each by kind and then by slot.

#include "runtime/runtime.h"

static void prepare(hook_call *call, const behaviour_kind *kind, const world_dependency *needs)
{
    call->self.needs = needs;
    call->self.context = kind->def.context;
    call->first_param = BEHAVIOUR_FIRST_PARAM;
    call->first_state = behaviour_first_state(kind);
}

void behaviour_run_hook(world *w, behaviour_kind *kind, world_instance instance, world_hook *hook)
{
    world_entity entity = behaviour_entity(instance);
    if (!runtime_enter(w)) {
        behaviour_fail_at(w, kind, entity);
        world_log(w, WORLD_ERROR, "behaviour", "a hook was skipped: %s", w->error.message);
        return;
    }
    world_dependency needs[WORLD_MAX_NEEDS] = {0};
    behaviour_resolve_needs(w, kind, entity, needs);
    hook_call call = hook_call_in_tick(w, NULL);
    prepare(&call, kind, needs);
    call.self.instance = instance;
    call.self.entity = entity;
    PROBED(w, detailed, hook(w, &call.self), WORLD_CAUSE_BEHAVIOUR, kind->def.name,
           behaviour_status(instance) == BEHAVIOUR_LEAVING ? "detach" : "attach", .entity = entity);
    hook_call_repair(&call);
    runtime_leave(w);
}

static const world_field error_data[] = {
    {"behaviour", WORLD_STRING, "Its kind's name.", .required = true},
    {"entity", WORLD_ENTITY, "Whose it is; null on the world."},
    {"id", WORLD_U64, "The instance's.", .required = true},
    {"message", WORLD_STRING, "What it lacks.", .required = true},
};

const event_def behaviour_error_event = {"behaviour:error",
                                         "A behaviour has been disabled, because something that it needs has gone.",
                                         WORLD_FIELDS(error_data)};

static void disable_for_need(world *w, behaviour_kind *kind, world_instance instance)
{
    world_entity entity = behaviour_entity(instance);
    behaviour_enable(instance, false);
    behaviour_check_needs(w, kind, entity, (world_value){0});
    behaviour_fail_at(w, kind, entity);
    world_log(w, WORLD_ERROR, "behaviour", "disabled %s", w->error.message);
    world_writer data = {0};
    if (events_begin(w, &behaviour_error_event, &data)) {
        world_write_text(&data, "behaviour", kind->def.name);
        world_write_id(&data, "entity", entity);
        world_write_id(&data, "id", instance.id);
        world_write_text(&data, "message", w->error.message);
        events_finish(w, &behaviour_error_event, &data);
    }
}

static inline bool meet_needs(world *w, behaviour_kind *kind, const world_self *self, world_dependency *needs)
{
    if (kind->need_count == 0 || behaviour_resolve_needs(w, kind, self->entity, needs)) {
        return true;
    }
    if (w->read_only == 0) {
        disable_for_need(w, kind, self->instance);
    }
    return false;
}

static inline void run_if_able(world *w, behaviour_kind *kind, world_hook *hook, const world_self *self,
                               world_dependency *needs)
{
    if (meet_needs(w, kind, self, needs)) {
        hook(w, self);
    }
}

// One that is attached meanwhile has not started, and one that is detached has no status, so the status alone says
// whom to visit. `probed_as` is the hook's name, or a constant NULL, which leaves the loop without the probe's branch.
__attribute__((always_inline)) static inline void run_rows(world *w, behaviour_kind *kind, world_schema *rows,
                                                           world_hook *hook, const char *probed_as, hook_call call)
{
    world_dependency needs[WORLD_MAX_NEEDS] = {0};
    prepare(&call, kind, needs);
    call.self.instance.schema = rows;
    for (size_t first = schema_next(rows, 0); first != NO_SLOT;
         first = schema_next(rows, (first / PAGE_SLOTS + 1) * PAGE_SLOTS)) {
        size_t page = first / PAGE_SLOTS;
        const uint32_t *statuses = column_page(&rows->columns[BEHAVIOUR_STATUS], page);
        const world_entity *entities = column_page(&rows->columns[BEHAVIOUR_ENTITY], page);
        EACH_BIT(mask_word(&rows->mask, page), i) {
            if (statuses[i] != BEHAVIOUR_RUNNING) {
                continue;
            }
            call.self.instance.id = table_id(rows->table, page * PAGE_SLOTS + i);
            call.self.entity = entities[i];
            if (probed_as == NULL) {
                run_if_able(w, kind, hook, &call.self, needs);
            } else {
                PROBED(w, detailed, run_if_able(w, kind, hook, &call.self, needs), WORLD_CAUSE_BEHAVIOUR,
                       kind->def.name, probed_as, .entity = entities[i]);
            }
        }
    }
    hook_call_finish(&call);
}

static void run_kind(world *w, behaviour_kind *kind, world_schema *rows, world_hook *hook, const char *hook_name,
                     hook_call call)
{
    if (w->probe.detailed) {
        run_rows(w, kind, rows, hook, hook_name, call);
    } else {
        run_rows(w, kind, rows, hook, NULL, call);
    }
}

// The hook is given by its offset in the definition.
static void run_kinds(world *w, size_t hook_offset, const char *hook_name, hook_call call)
{
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
            behaviour_kind *kind = entry->item;
            world_hook *hook = *(world_hook **)((char *)&kind->def + hook_offset);
            if (hook != NULL && kind->rows[scope]->count > 0) {
                PROBED(w, on, run_kind(w, kind, kind->rows[scope], hook, hook_name, call), WORLD_CAUSE_BEHAVIOURS,
                       kind->def.name, hook_name);
            }
        }
    }
}

void behaviours_update(world *w, world_phase phase)
{
    static const size_t hooks[] = {offsetof(world_behaviour_def, pre_update), offsetof(world_behaviour_def, update),
                                   offsetof(world_behaviour_def, post_update)};
    static const char *const names[] = {"pre_update", "update", "post_update"};
    if (w->behaviours.kinds.entries.count > 0) {
        run_kinds(w, hooks[phase - WORLD_PRE_UPDATE], names[phase - WORLD_PRE_UPDATE], hook_call_in_tick(w, NULL));
    }
}

void behaviours_present(world *w, float dt)
{
    run_kinds(w, offsetof(world_behaviour_def, frame), "frame", hook_call_in_frame(w, dt, NULL));
}

static void collect_new(world_schema *rows, uint64_t seen, instance_list *found)
{
    const column *statuses = &rows->columns[BEHAVIOUR_STATUS];
    if (rows->count == 0 || statuses->stamp <= seen) {
        return;
    }
    for (size_t page = column_next_changed(statuses, seen, 0); page != NO_SLOT;
         page = column_next_changed(statuses, seen, page + 1)) {
        const uint32_t *status = column_page(statuses, page);
        EACH_BIT(mask_word(&rows->mask, page), i) {
            if (status[i] == BEHAVIOUR_NEW) {
                array_push(found, (world_instance){rows, table_id(rows->table, page * PAGE_SLOTS + i)});
            }
        }
    }
}

static void start(world *w, world_instance instance)
{
    behaviour_kind *kind = behaviour_kind_of(w, instance);
    world_dependency needs[WORLD_MAX_NEEDS] = {0};
    hook_call call = hook_call_in_tick(w, NULL);
    prepare(&call, kind, needs);
    call.self.instance = instance;
    call.self.entity = behaviour_entity(instance);
    if (meet_needs(w, kind, &call.self, needs)) {
        behaviour_set_status(instance, BEHAVIOUR_RUNNING);
        if (kind->def.start != NULL) {
            PROBED(w, detailed, kind->def.start(w, &call.self), WORLD_CAUSE_BEHAVIOUR, kind->def.name, "start",
                   .entity = call.self.entity);
        }
    }
}

void behaviours_start(world *w)
{
    if (w->behaviours.kinds.entries.count == 0) {
        return;
    }
    instance_list found = {0};
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        ARRAY_EACH(&w->behaviours.kinds.entries, entry) {
            collect_new(((behaviour_kind *)entry->item)->rows[scope], w->behaviours.statuses_seen, &found);
        }
    }
    w->behaviours.statuses_seen = store_observe(&w->store);
    ARRAY_EACH(&found, each) {
        if (behaviour_status(*each) == BEHAVIOUR_NEW) {
            start(w, *each);
        }
    }
    array_free(&found);
}
