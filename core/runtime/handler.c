// Handlers: listeners with a name, which is all that state can hold of one.

#include "runtime/runtime.h"

typedef struct handler {
    world_listener *function;
    void *context;
} handler;

bool world_register_handler(world *w, const char *name, world_listener *function, void *context)
{
    if (!runtime_may_register(w, "handler", name)) {
        return false;
    }
    handler *kept = arena_copy(&w->code, &(handler){function, context}, sizeof *kept);
    return registry_add(&w->events.handlers, arena_copy_text(&w->code, name), kept) ||
           world_fail(w, WORLD_EXISTS, "there is already a handler named \"%s\"", name);
}

bool events_check_handler(world *w, const char *name)
{
    return registry_require(&w->events.handlers, text_or_empty(name), "handler", &w->error) != NULL;
}

static void report_unhandled(world *w, const char *name)
{
    world_log(w, WORLD_ERROR, "events", "%s was not handled: %s", name, w->error.message);
}

void events_tell_handler(world *w, const char *handler_name, const world_event *event)
{
    const handler *found = registry_require(&w->events.handlers, handler_name, "handler", &w->error);
    if (found == NULL) {
        report_unhandled(w, event->name);
        return;
    }
    PROBED(w, detailed, found->function(w, event, found->context), WORLD_CAUSE_HANDLER, handler_name,
           .event = event->name);
}

void events_call_handler(world *w, const char *handler_name, const char *name, world_value data, world_value argument)
{
    if (!runtime_enter(w)) {
        report_unhandled(w, name);
        return;
    }
    world_event event = events_make(w, name, data);
    event.argument = argument;
    events_tell_handler(w, handler_name, &event);
    runtime_leave(w);
}
