// Calls into scripts, and what follows a fault.

#include "base/memory.h"
#include "script/program.h"

// A snapshot may be taken between any two inputs, so no budget may reach from one to the next. Calls straight from C
// have no command around them, and get a budget each.
static inline void renew_budget(script_program *program)
{
    world *w = program->api.world;
    if (!w->stepping && program->depth == 0 && w->log.commands == 0 && !w->log.after_tick) {
        w->occasions++;
    }
    if (program->occasion != w->occasions) {
        program->occasion = w->occasions;
        program->has_skipped = false;
        sandbox_begin_tick(program->sandbox);
    }
}

// Pushes the `self` of the next depth, as this instance's. The caller leaves that depth.
static inline void enter(script_program *program, script_instance instance, world_entity entity)
{
    lua_State *L = program->lua;
    INVARIANT(program->depth < SCRIPT_MAX_DEPTH);
    script_frame *frame = &program->frames[program->depth++];
    frame->read_only = program->api.world->read_only;
    *frame->instance = instance;
    if (program->depth == 1) {
        lua_pushvalue(L, program->outermost + OUTERMOST_KEY);
        api_push_entity(L, entity);
        lua_rawset(L, program->outermost + OUTERMOST_MEMBERS);
        lua_pushvalue(L, program->outermost + OUTERMOST_SELF);
        return;
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, frame->members);
    api_push_entity(L, entity);
    lua_setfield(L, -2, "entity");
    lua_pop(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, frame->self);
}

// A nested call starts from whatever C function is running, which may have used its share of the stack.
static inline void make_room(const script_program *program)
{
    if (program->depth > 0) {
        bool has_room = lua_checkstack(program->lua, LUA_MINSTACK);
        INVARIANT(has_room);
    }
}

static inline const sandbox_fault *call_as(const script *owner, world_entity entity, int argument_count, int cost)
{
    script_program *program = owner->program;
    const sandbox_fault *fault = NULL;
    PROBED(program->api.world, detailed, fault = sandbox_call_straight(program->sandbox, argument_count, cost),
           WORLD_CAUSE_SCRIPT, owner->kind.def.name, .entity = entity);
    return fault;
}

static const world_field error_data[] = {
    {"script", WORLD_STRING, "Its name.", .required = true},
    {"entity", WORLD_ENTITY, "Whose it is; null on the world."},
    {"id", WORLD_U64, "The instance's.", .required = true},
    {"message", WORLD_STRING, "The error, with its file and line.", .required = true},
    {"traceback", WORLD_STRING, "The calls that led there.", .required = true},
};

const event_def script_error_event = {"script:error", "A script has failed.", WORLD_FIELDS(error_data)};

static void announce(world *w, script_instance instance, world_entity entity, const char *message,
                     const char *traceback)
{
    world_writer data = {0};
    if (events_begin(w, &script_error_event, &data)) {
        world_write_id(&data, "entity", entity);
        world_write_id(&data, "id", instance.row.id);
        world_write_text(&data, "message", message);
        world_write_text(&data, "script", instance.script->kind.def.name);
        world_write_text(&data, "traceback", traceback);
        events_finish(w, &script_error_event, &data);
    }
}

typedef enum consequence { STAYS, STOPS, STARTS_AGAIN } consequence;

__attribute__((noinline)) static void report(script_instance instance, world_entity entity, const sandbox_fault *fault,
                                             consequence wanted)
{
    script_program *program = instance.script->program;
    world *w = program->api.world;
    if (fault->is_overrun && watchdog_note_overrun(w, fault->message)) {
        watchdog_check(w);
        return;
    }
    char *message = memory_copy_text(fault->message);
    char *traceback = memory_copy_text(fault->traceback);

    bool may_write = w->read_only == 0;
    bool disables = may_write && wanted != STAYS && world_is_enabled(w, instance.row);
    if (disables) {
        bool is_new = wanted == STARTS_AGAIN || behaviour_awaits_start(instance.row);
        behaviour_set_status(instance.row, is_new ? BEHAVIOUR_NEW_FAULTED : BEHAVIOUR_FAULTED);
    }
    if (may_write || program->last_reported != map_digest_text(message)) {
        program->last_reported = map_digest_text(message);
        world_log(w, WORLD_ERROR, "script", "\"%s\" on %s %s: %s\n%s", instance.script->kind.def.name,
                  entity != 0 ? entity_label_of(&w->store, entity).text : "the world",
                  disables ? "is disabled" : "failed", message, traceback);
    }
    if (may_write) {
        announce(w, instance, entity, message, traceback);
    }
    world_fail(w, WORLD_INVALID, "%s", message);
    free(traceback);
    free(message);
}

__attribute__((noinline)) static bool skip(script_instance instance)
{
    static const sandbox_fault spent = {"scripts have spent the tick's budget, so its remaining calls are skipped", ""};
    script_program *program = instance.script->program;
    if (!program->has_skipped) {
        program->has_skipped = true;
        report(instance, instance.row.id != 0 ? behaviour_entity(instance.row) : 0, &spent, STAYS);
    }
    return world_fail(program->api.world, WORLD_LIMIT, "%s", spent.message);
}

// Those that come after the budget has gone are not to blame for it, so they only miss their turn.
static inline bool may_call(script_instance instance)
{
    script_program *program = instance.script->program;
    if (program->api.world->watchdog.is_spoilt) {
        return watchdog_check(program->api.world);
    }
    renew_budget(program);
    return !sandbox_tick_is_spent(program->sandbox) || skip(instance);
}

// Hooks

__attribute__((always_inline)) static inline void run_hook(world *w, const world_self *self, script_hook hook)
{
    script_instance instance = {self->context, self->instance};
    script_program *program = instance.script->program;
    lua_State *L = program->lua;
    bool takes_time = hook >= SCRIPT_PRE_UPDATE && hook <= SCRIPT_FRAME;
    if ((hook == SCRIPT_FRAME && program->has_lost_frames) || !may_call(instance)) {
        if (hook == SCRIPT_START && world_is_enabled(w, instance.row)) {
            behaviour_set_status(instance.row, BEHAVIOUR_NEW);
        }
        return;
    }
    make_room(program);
    lua_rawgeti(L, LUA_REGISTRYINDEX, instance.script->hooks[hook]);
    script_plan *plan = &instance.script->plans[hook];
    bool is_exposed = plan->is_exposed && program->depth == 0;
    if (is_exposed) {
        program->frames[program->depth++].read_only = w->read_only;
        exposure_begin(program, plan, instance, self->entity);
    } else {
        enter(program, instance, self->entity);
    }
    if (takes_time) {
        lua_pushnumber(L, hook == SCRIPT_FRAME ? self->dt
                                               : 1.0 / COLUMN_GET(&w->globals->columns[GLOBAL_RATE], uint32_t, 0));
    }
    const sandbox_fault *fault = call_as(instance.script, self->entity, 1 + takes_time, plan->straight_cost);
    if (is_exposed) {
        exposure_end(program);
    }
    program->depth--;
    if (fault != NULL) {
        program->has_lost_frames |= hook == SCRIPT_FRAME && fault->is_overrun;
        report(instance, self->entity, fault, hook == SCRIPT_START ? STARTS_AGAIN : STOPS);
    }
}

#define DEFINE_HOOK(name, hook)                                                                                        \
    static void name(world *w, const world_self *self)                                                                 \
    {                                                                                                                  \
        run_hook(w, self, hook);                                                                                       \
    }

DEFINE_HOOK(attach, SCRIPT_ATTACH)
DEFINE_HOOK(start, SCRIPT_START)
DEFINE_HOOK(pre_update, SCRIPT_PRE_UPDATE)
DEFINE_HOOK(update, SCRIPT_UPDATE)
DEFINE_HOOK(post_update, SCRIPT_POST_UPDATE)
DEFINE_HOOK(frame, SCRIPT_FRAME)
DEFINE_HOOK(detach, SCRIPT_DETACH)

world_hook *const calls_hooks[SCRIPT_HOOK_COUNT] = {attach, start, pre_update, update, post_update, frame, detach};

// Other calls

// Making the arguments can fail too, so that is done inside the protected call.
static int push_and_call(lua_State *L)
{
    const script_call *call = lua_touserdata(L, 2);
    lua_settop(L, 1);
    if (call->instance.row.id == 0) {
        lua_pushnil(L);
        lua_replace(L, 1);
    }
    lua_call(L, call->push(L, call->context), 2);
    if (call->take != NULL) {
        call->take(L, call->context);
    }
    return 0;
}

bool calls_run(const script_call *call)
{
    script_program *program = call->instance.script->program;
    world_entity entity = call->instance.row.id != 0 ? behaviour_entity(call->instance.row) : 0;
    if (!may_call(call->instance)) {
        return false;
    }
    script_call copy = *call;
    make_room(program);
    lua_pushcfunction(program->lua, push_and_call);
    enter(program, call->instance, entity);
    lua_pushlightuserdata(program->lua, &copy);
    const sandbox_fault *fault = call_as(call->instance.script, entity, 2, 0);
    program->depth--;
    if (fault != NULL && fault->is_overrun && call->has_overrun != NULL) {
        *call->has_overrun = true;
    }
    if (fault != NULL) {
        report(call->instance, entity, fault, call->spares_instance ? STAYS : STOPS);
    }
    return fault == NULL;
}

bool calls_run_aside(const script_call *call)
{
    script_program *program = call->instance.script->program;
    world *w = program->api.world;
    if (program->depth > 0) {
        // The command accounts for one. Any more is an observer's, and a running call's count cannot be put aside.
        return w->read_only <= program->frames[program->depth - 1].read_only + 1
                   ? calls_run(call)
                   : world_fail(w, WORLD_FORBIDDEN, "an observer cannot call a script's command while a script runs");
    }
    renew_budget(program);
    int64_t left = sandbox_tick_left(program->sandbox);
    bool has_skipped = program->has_skipped;
    sandbox_begin_tick(program->sandbox);
    bool done = calls_run(call);
    sandbox_resume_tick(program->sandbox, left);
    program->has_skipped = has_skipped;
    return done;
}
