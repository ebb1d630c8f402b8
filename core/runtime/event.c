#include "base/memory.h"
#include "base/value.h"
#include "runtime/runtime.h"
#include "runtime/subscription.h"

void events_install(world *w)
{
    static const world_field turn_fields[] = {{.name = "taken", .type = WORLD_U64, .read_only = true}};
    static const world_schema_def turns = {.name = "world:turns", .fields = WORLD_FIELDS(turn_fields)};
    w->events.turns = store_add_table(&w->store, &turns, NULL);
    w->events.silenced = store_add_table(&w->store, &(world_schema_def){.name = "world:silenced"}, NULL);
    events_declare(w, &step_event);
    events_declare(w, &behaviour_error_event);
}

void events_free(event_bus *self)
{
    ARRAY_EACH(&self->listeners, each) {
        free(each->pattern);
    }
    array_free(&self->declared);
    array_free(&self->listeners);
    registry_free(&self->handlers);
    world_writer_free(&self->held);
}

static world_listener_id add_listener(world *w, const char *pattern, listener fresh)
{
    if (!entity_check_name(pattern, &w->error)) {
        return world_error_within(&w->error, "pattern");
    }
    fresh.id = ++w->events.last_id;
    fresh.pattern = memory_copy_text(pattern);
    if (fresh.kind == LISTENER_CODE && runtime_is_setting_up(w)) {
        fresh.number = w->events.code_listener_count++;
    } else if (fresh.kind == LISTENER_CODE) {
        fresh.kind = LISTENER_LATE;
    }
    array_push(&w->events.listeners, fresh);
    return fresh.id;
}

world_listener_id world_on(world *w, const char *pattern, world_listener *function, void *context)
{
    return add_listener(w, pattern, (listener){.function = function, .context = context});
}

world_listener_id world_once(world *w, const char *pattern, world_listener *function, void *context)
{
    return add_listener(w, pattern, (listener){.function = function, .context = context, .once = true});
}

world_listener_id world_observe(world *w, const char *pattern, world_listener *function, void *context)
{
    return add_listener(w, pattern, (listener){.function = function, .context = context, .kind = LISTENER_OBSERVER});
}

world_listener_id events_listen_to(world *w, const void *topic, const char *name, world_listener *function,
                                   void *context)
{
    return add_listener(w, name, (listener){.topic = topic, .function = function, .context = context});
}

world_listener_id world_on_frame(world *w, world_update_function *function, void *context)
{
    return add_listener(w, "frame",
                        (listener){.topic = w, .frame = function, .context = context, .kind = LISTENER_LATE});
}

static void sweep(event_bus *self)
{
    if (self->emitting > 0 || !self->has_removed) {
        return;
    }
    size_t kept = 0;
    ARRAY_EACH(&self->listeners, each) {
        if (each->id != 0) {
            self->listeners.items[kept++] = *each;
        } else {
            free(each->pattern);
        }
    }
    self->listeners.count = kept;
    self->has_removed = false;
}

static bool is_on(const event_bus *self, const listener *each)
{
    return each->id != 0 && (each->kind != LISTENER_CODE || !schema_has(self->silenced, each->number));
}

static bool hears(const event_bus *self, const listener *each, const void *topic, const char *name)
{
    return each->topic == topic && is_on(self, each) && world_pattern_matches(each->pattern, name);
}

static bool is_state(const world *w, const listener *each)
{
    return each->kind == LISTENER_CODE && !runtime_is_setting_up(w) && !w->ending;
}

static void switch_off(world *w, listener *each)
{
    if (is_state(w, each)) {
        schema_add(w->events.silenced, each->number);
    } else {
        each->id = 0;
        w->events.has_removed = true;
    }
}

bool world_off(world *w, world_listener_id id)
{
    ARRAY_EACH(&w->events.listeners, each) {
        if (each->id != id || !is_on(&w->events, each)) {
            continue;
        }
        if (is_state(w, each) && !runtime_may_write(w)) {
            return false;
        }
        switch_off(w, each);
        sweep(&w->events);
        return true;
    }
    return world_fail(w, WORLD_NOT_FOUND, "no such listener is on");
}

bool world_is_heard(world *w, const char *name)
{
    ARRAY_EACH(&w->events.listeners, each) {
        if (hears(&w->events, each, NULL, name)) {
            return true;
        }
    }
    return w->events.subscriptions->count > 0 && subscriptions_match(w, name, NULL);
}

world_event events_make(const world *w, const char *name, world_value data)
{
    return (world_event){name, runtime_current_tick(w), data, value_id(world_value_get(data, "entity"))};
}

// The error may be on its way into a result or an event's data, so an observer's own failures must not replace it.
__attribute__((noinline)) static void let_observe(world *w, const listener *observer, const world_event *event)
{
    world_error before = w->error;
    w->read_only++;
    observer->function(w, event, observer->context);
    w->read_only--;
    w->error = before;
}

// Tells the observers among the first `count` listeners, or else the others.
static void tell(world *w, const void *topic, const world_event *event, size_t count, bool observers)
{
    w->events.emitting++;
    for (size_t i = 0; i < count; i++) {
        listener *each = &w->events.listeners.items[i];
        if ((each->kind == LISTENER_OBSERVER) != observers || !hears(&w->events, each, topic, event->name)) {
            continue;
        }
        if (each->once) {
            switch_off(w, each);
        }
        if (each->kind == LISTENER_CODE) {
            PROBED(w, detailed, each->function(w, event, each->context), WORLD_CAUSE_LISTENER, each->pattern,
                   .event = event->name);
        } else {
            let_observe(w, each, event);
        }
    }
    w->events.emitting--;
}

enum { HELD_NAME, HELD_FROM_ENGINE, HELD_IS_PRIVATE, HELD_PLAYER, HELD_DATA };

static void hold(event_bus *self, const world_event *event)
{
    ARRAY_EACH(&self->listeners, each) {
        if (each->kind == LISTENER_OBSERVER && world_pattern_matches(each->pattern, event->name)) {
            world_write_array(&self->held, NULL);
            world_write_text(&self->held, NULL, event->name);
            world_write_boolean(&self->held, NULL, event->reach.from_engine);
            world_write_boolean(&self->held, NULL, event->reach.is_private);
            world_write_text(&self->held, NULL, event->reach.player);
            world_write_value(&self->held, NULL, event->data);
            world_write_end(&self->held);
            return;
        }
    }
}

// One listener that emits twice would make 2^32 calls on the way to the bound, so passing it ends the whole cascade.
static bool enter_emit(world *w, const char *name)
{
    if (!w->events.overflowed && runtime_enter(w)) {
        return true;
    }
    world_fail(w, WORLD_LIMIT, "\"%.100s\" was dropped: events may be emitted %d deep inside one another at most", name,
               WORLD_MAX_EMIT_DEPTH);
    if (!w->events.overflowed) {
        world_log(w, WORLD_ERROR, "events", "%s", w->error.message);
    }
    w->events.overflowed = w->events.emitting > 0;
    return false;
}

static bool has_writer(const event_bus *self, const void *topic, const char *name)
{
    ARRAY_EACH(&self->listeners, each) {
        if (each->kind == LISTENER_CODE && hears(self, each, topic, name)) {
            return true;
        }
    }
    return false;
}

static bool emit(world *w, const void *topic, const char *name, world_value data, world_reach reach)
{
    event_bus *self = &w->events;
    world_event event = events_make(w, name, data);
    event.reach = reach;
    size_t count = self->listeners.count;
    callback_turns subscribed = {0};
    if (topic == NULL && self->subscriptions->count > 0) {
        subscriptions_match(w, name, &subscribed);
    }

    // The bound leaves a level for the tick or the command. Outside both, that level is taken here.
    bool is_outermost = w->depth == 0;
    w->depth += is_outermost;

    // Only listeners that can write count towards the bound, or an observer's presence could change a result.
    bool bounded = subscribed.count > 0 || has_writer(self, topic, name);
    bool allowed = !bounded || enter_emit(w, name);
    w->depth += !(bounded && allowed);
    bool observed = topic == NULL && (allowed || reach.from_engine);
    if (observed && self->holding) {
        hold(self, &event);
    } else if (observed) {
        tell(w, NULL, &event, count, true);
    }
    if (allowed) {
        tell(w, topic, &event, count, false);
    }
    if (allowed && subscribed.count > 0) {
        self->emitting++;
        subscriptions_tell(w, &subscribed, &event);
        self->emitting--;
    }
    if (subscribed.count > 0) {
        array_free(&subscribed);
    }
    self->overflowed &= self->emitting > 0;
    runtime_leave(w);
    w->depth -= is_outermost;
    sweep(self);
    return allowed;
}

static bool emit_for_user(world *w, const char *name, world_value data, world_reach reach)
{
    if (!runtime_may_write(w)) {
        return false;
    }
    if (!entity_check_name(name, &w->error)) {
        return world_error_within(&w->error, "name");
    }
    // Listeners may change whatever the name and the data point into.
    world_writer copy = {0};
    world_buffer kept = {0};
    bool emitted = runtime_accept_value(w, &data, &copy);
    if (emitted) {
        size_t name_bytes = strlen(name) + 1;
        world_buffer_append(&kept, name, name_bytes);
        world_buffer_append(&kept, data.bytes, world_value_size(data));
        emitted =
            emit(w, NULL, (const char *)kept.bytes, (world_value){data.bytes ? kept.bytes + name_bytes : NULL}, reach);
    }
    world_buffer_free(&kept);
    world_writer_free(&copy);
    return emitted;
}

bool world_emit(world *w, const char *name, world_value data)
{
    return emit_for_user(w, name, data, (world_reach){0});
}

bool world_emit_to(world *w, const char *player, const char *name, world_value data)
{
    if (player != NULL && !entity_check_name(player, &w->error)) {
        return world_error_within(&w->error, "player");
    }
    char *kept = player != NULL ? memory_copy_text(player) : NULL;
    bool emitted = emit_for_user(w, name, data, (world_reach){.is_private = true, .player = kept});
    free(kept);
    return emitted;
}

void events_declare(world *w, const event_def *def)
{
    array_push(&w->events.declared, def);
}

bool events_open(world *w, const event_def *def, world_writer *data)
{
    if (!world_is_heard(w, def->name)) {
        return false;
    }
    world_write_object(data, NULL);
    return true;
}

void events_finish(world *w, const event_def *def, world_writer *data)
{
    world_write_end(data);
    if (w->events.audit != NULL) {
        w->events.audit(w, def, world_writer_value(data));
    }
    emit(w, NULL, def->name, world_writer_value(data), (world_reach){.from_engine = true});
    world_writer_free(data);
}

void events_emit_on(world *w, const void *topic, const char *name, world_value data)
{
    emit(w, topic, name, data, (world_reach){.from_engine = true});
}

void events_call_frames(world *w, float dt, double time)
{
    event_bus *self = &w->events;
    self->emitting++;
    for (size_t i = 0, count = self->listeners.count; i < count; i++) {
        const listener *each = &self->listeners.items[i];
        if (each->frame != NULL && each->id != 0) {
            each->frame(w, dt, time, each->context);
        }
    }
    self->emitting--;
    sweep(self);
}

void events_hold(world *w)
{
    INVARIANT(!w->events.holding);
    w->events.holding = true;
    world_write_array(&w->events.held, NULL);
}

void events_release(world *w, bool happened)
{
    world_writer held = w->events.held;
    w->events.held = (world_writer){0};
    w->events.holding = false;
    world_write_end(&held);
    WORLD_EACH_ITEM(happened ? world_writer_value(&held) : (world_value){0}, item) {
        world_event event = events_make(w, world_value_text(world_value_at(item.value, HELD_NAME)),
                                        world_value_at(item.value, HELD_DATA));
        event.reach = (world_reach){world_value_boolean(world_value_at(item.value, HELD_FROM_ENGINE)),
                                    world_value_boolean(world_value_at(item.value, HELD_IS_PRIVATE)),
                                    world_value_text(world_value_at(item.value, HELD_PLAYER))};
        tell(w, NULL, &event, w->events.listeners.count, true);
    }
    sweep(&w->events);
    world_writer_free(&held);
}
