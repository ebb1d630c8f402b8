// How scripts hear events and timers. Each entry of a module's `events` is one subscription, whatever the number of
// its instances; those that an event concerns are found through the index of their entities.

#include <world/subscription.h>

#include "runtime/callback.h"
#include "scene/scene.h"
#include "script/program.h"

#define EVENTS_HANDLER "script:events"

// A subscription's or a timer's argument is an array of these. Anyone may name the handlers, so neither trusts it.
enum { LISTENER_SCRIPT, LISTENER_PATTERN };
enum { CALL_FUNCTION, CALL_ARGUMENT, CALL_IS_TIMER };

typedef struct delivery {
    const world_event *event;
    const script *to;
    int function;
} delivery;

static int push_event(lua_State *L, void *context)
{
    const delivery *self = context;
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->function);
    lua_pushvalue(L, 1);
    api_push_event_data(L, self->event);
    lua_pushstring(L, self->event->name);
    return 3;
}

static void collect(const script *owner, world_entity entity, instance_list *found)
{
    for (world_instance each = behaviour_find(&owner->kind, entity, 0); each.id != 0;
         each = behaviour_find(&owner->kind, entity, id_slot(each.id) + 1)) {
        array_push(found, each);
    }
}

static void collect_concerned(const script *owner, world_value data, instance_list *found)
{
    static const char *const members[] = {"entity", "zone", "a", "b"};
    world_entity named[WORLD_COUNT(members)] = {0};
    collect(owner, 0, found);
    for (size_t i = 0; owner->kind.rows[SCOPE_ENTITY]->count > 0 && i < WORLD_COUNT(members); i++) {
        world_value member = world_value_get(data, members[i]);
        double number =
            world_value_shape(member) == WORLD_OBJECT ? (double)api_marked_entity(member) : world_value_number(member);
        named[i] = number >= 1 && number <= (double)WORLD_MAX_INTEGER ? (world_entity)number : 0;
        bool is_new = named[i] != 0 && (double)named[i] == number;
        for (size_t earlier = 0; earlier < i; earlier++) {
            is_new &= named[earlier] != named[i];
        }
        if (is_new) {
            collect(owner, named[i], found);
        }
    }
}

static void tell_instances(world *w, script *owner, int function, const world_event *event)
{
    instance_list found = {0};
    collect_concerned(owner, event->data, &found);
    ARRAY_EACH(&found, each) {
        if (world_is_enabled(w, *each)) {
            calls_run(&(script_call){{owner, *each}, push_event, .context = &(delivery){event, owner, function}});
        }
    }
    array_free(&found);
}

static const char *text_at(world_value list, size_t index)
{
    return text_or_empty(world_value_text(world_value_at(list, index)));
}

static void hear(world *w, const world_event *event, void *context)
{
    const behaviour_kind *kind = registry_find(&w->behaviours.kinds, text_at(event->argument, LISTENER_SCRIPT));
    if (kind == NULL || kind->declaration == NULL) {
        return;
    }
    script *owner = kind->def.context;
    ARRAY_EACH(&owner->listeners, each) {
        if (text_equal(each->pattern, text_at(event->argument, LISTENER_PATTERN))) {
            tell_instances(w, owner, each->function, event);
        }
    }
}

static int push_callback(lua_State *L, void *context)
{
    const delivery *self = context;
    world_value stored = self->event->argument;
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->to->table);
    if (lua_getfield(L, -1, text_at(stored, CALL_FUNCTION)) != LUA_TFUNCTION) {
        luaL_error(L, "a timer or a subscription calls \"%s\", which the module no longer has",
                   text_at(stored, CALL_FUNCTION));
    }
    int function = lua_gettop(L);
    lua_pushvalue(L, 1);
    if (!world_value_boolean(world_value_at(stored, CALL_IS_TIMER))) {
        api_push_event_data(L, self->event);
        lua_pushstring(L, self->event->name);
    }
    api_push_value(L, world_value_at(stored, CALL_ARGUMENT));
    return lua_gettop(L) - function;
}

static void call_back(world *w, const world_event *event, void *context)
{
    script *owner = script_of(w, event->owner);
    if (owner != NULL && world_is_enabled(w, event->owner)) {
        calls_run(&(script_call){{owner, event->owner}, push_callback, .context = &(delivery){event, owner}});
    }
}

void script_events_write_call(world_writer *writer, const char *function, world_value argument, bool is_timer)
{
    world_write_array(writer, NULL);
    world_write_text(writer, NULL, function);
    if (argument.bytes != NULL) {
        world_write_value(writer, NULL, argument);
    } else {
        world_write_null(writer, NULL);
    }
    world_write_boolean(writer, NULL, is_timer);
    world_write_end(writer);
}

void script_events_install(world *w)
{
    world_register_handler(w, EVENTS_HANDLER, hear, NULL);
    scene_of(w)->level_handler = EVENTS_HANDLER;
    world_register_handler(w, SCRIPT_CALLBACK_HANDLER, call_back, NULL);
}

static void subscribe(world *w, const script *owner, const char *pattern)
{
    world_writer argument = {0};
    world_write_array(&argument, NULL);
    world_write_text(&argument, NULL, owner->kind.def.name);
    world_write_text(&argument, NULL, pattern);
    world_write_end(&argument);
    world_subscribe(w, &(world_subscription_def){pattern, EVENTS_HANDLER, world_writer_value(&argument)});
    world_writer_free(&argument);
}

void script_events_subscribe(world *w, const script_program *program)
{
    world_schema *rows = w->events.subscriptions;
    EACH_ROW(rows, slot) {
        if (text_equal(column_text(&rows->columns[CALLBACK_HANDLER], slot), EVENTS_HANDLER)) {
            table_remove_slot(rows->table, slot);
        }
    }
    for (size_t i = 0; program != NULL && i < program->scripts.entries.count; i++) {
        const script *owner = program->scripts.entries.items[i].item;
        ARRAY_EACH(&owner->listeners, each) {
            subscribe(w, owner, each->pattern);
        }
    }
}
