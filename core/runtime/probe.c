#include "runtime/runtime.h"

static void switch_on(probe_slot *self)
{
    self->on = true;
    self->detailed = self->def.detailed;
}

bool world_set_probe(world *w, const world_probe_def *probe)
{
    if (!runtime_is_idle(w, "set a probe")) {
        return false;
    }
    w->probe = (probe_slot){0};
    if (probe != NULL) {
        w->probe.def = *probe;
        switch_on(&w->probe);
    }
    return true;
}

typedef void probe_function(world *w, const world_cause *cause, void *context);

static inline void call_read_only(world *w, probe_function *function, const world_cause *cause)
{
    w->probe.on = w->probe.detailed = false;
    w->read_only++;
    w->depth++;
    function(w, cause, w->probe.def.context);
    w->depth--;
    w->read_only--;
    switch_on(&w->probe);
}

__attribute__((noinline)) static void call_keeping_error(world *w, probe_function *function, const world_cause *cause)
{
    world_error before = w->error;
    call_read_only(w, function, cause);
    w->error = before;
}

// An error may be on its way into a result, so the probe's own failures must not replace it. Most often there is none,
// and copying it would cost more than all the rest.
static void tell(world *w, probe_function *function, const world_cause *cause)
{
    if (function == NULL) {
        return;
    }
    if (w->error.message[0] != 0 || w->error.reason != WORLD_OK) {
        call_keeping_error(w, function, cause);
        return;
    }
    call_read_only(w, function, cause);
    w->error.reason = WORLD_OK;
    w->error.has_path = false;
    w->error.message[0] = 0;
}

void probe_enter(world *w, const world_cause *cause)
{
    tell(w, w->probe.def.enter, cause);
}

void probe_leave(world *w, const world_cause *cause)
{
    tell(w, w->probe.def.leave, cause);
}

static void tell_of_write(world *w, const world_cause *cause, void *context)
{
    (void)cause;
    w->probe.def.script_wrote(w, context);
}

void probe_script_wrote(world *w)
{
    tell(w, w->probe.def.script_wrote != NULL ? tell_of_write : NULL, NULL);
}

const char *world_cause_kind_name(world_cause_kind kind)
{
    static const char *const names[] = {
        [WORLD_CAUSE_COMMAND] = "command",       [WORLD_CAUSE_TICK] = "tick",
        [WORLD_CAUSE_MANAGEMENT] = "management", [WORLD_CAUSE_SERVICE] = "service",
        [WORLD_CAUSE_SYSTEM] = "system",         [WORLD_CAUSE_BEHAVIOURS] = "behaviours",
        [WORLD_CAUSE_REPAIR] = "repair",         [WORLD_CAUSE_BEHAVIOUR] = "behaviour",
        [WORLD_CAUSE_SCRIPT] = "script",         [WORLD_CAUSE_LISTENER] = "listener",
        [WORLD_CAUSE_HANDLER] = "handler",       [WORLD_CAUSE_TIMER] = "timer",
        [WORLD_CAUSE_FACTORY] = "factory",       [WORLD_CAUSE_DELETION] = "deletion",
    };
    return kind <= WORLD_CAUSE_DELETION ? names[kind] : "unknown";
}
